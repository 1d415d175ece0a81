"""Accounts, trusted rooms, link codes, and whose each conversation is."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
NAME = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "accounts",
        sa.Column("account", NAME, primary_key=True),
        sa.Column("namespace", NAME, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("chat", sa.Text, nullable=False),
    )
    op.create_table("trusted_rooms", sa.Column("namespace", NAME, primary_key=True))
    op.create_table(
        "link_attempts",
        sa.Column("id", SERIAL, primary_key=True),
        sa.Column("namespace", NAME, nullable=False),
        sa.Column("made_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("digest", NAME),
    )
    op.create_table(
        "conversations",
        sa.Column("session", NAME, primary_key=True),
        sa.Column("namespace", NAME, primary_key=True),
        sa.Index("conversations_by_namespace", "namespace"),
    )
