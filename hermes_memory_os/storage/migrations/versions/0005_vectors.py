"""Vectors for search by meaning, and the Hindsight bank of each namespace."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

NAME = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "search_vectors",
        sa.Column("namespace", NAME, primary_key=True),
        sa.Column("kind", NAME, primary_key=True),
        sa.Column("key", NAME, primary_key=True),
        sa.Column("counter", sa.BigInteger, nullable=False),
        sa.Column("model", NAME, nullable=False),
        sa.Column("vector", sa.LargeBinary, nullable=False),
        sa.Index("search_vectors_by_counter", "namespace", "kind", "counter"),
    )
    op.create_table(
        "hindsight_banks",
        sa.Column("namespace", NAME, primary_key=True),
        sa.Column("bank", NAME, nullable=False),
    )
