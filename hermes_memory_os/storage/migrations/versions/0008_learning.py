"""Labels on facts, the project of a turn, and what the background pass keeps."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
NAME = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
MOMENT = sa.DateTime(timezone=True)


def upgrade() -> None:
    for label in ("kind", "project", "day", "repeats", "occasions", "keywords", "pin"):
        op.add_column("versions", sa.Column(label, sa.Text, nullable=False, server_default=""))
    op.add_column("turns", sa.Column("project", sa.Text, nullable=False, server_default=""))
    op.add_column("turns", sa.Column("learned", sa.Boolean, nullable=False, server_default=sa.false()))
    op.create_table(
        "fact_sources",
        sa.Column("node_id", NAME, primary_key=True),
        sa.Column("turn_id", NAME, primary_key=True),
        sa.Column("session", NAME, primary_key=True),
        sa.Column("digest", sa.BigInteger, primary_key=True),
        sa.Column("namespace", NAME, nullable=False),
        sa.Index("fact_sources_by_turn", "namespace", "turn_id"),
    )
    op.create_table(
        "learning_queue",
        sa.Column("id", SERIAL, primary_key=True),
        sa.Column("namespace", NAME, nullable=False),
        sa.Column("session", NAME, nullable=False),
        sa.Column("turn_id", NAME, nullable=False),
        sa.Column("route", sa.JSON, nullable=False),
        sa.Column("tokens", sa.Integer, nullable=False),
        sa.Column("failures", sa.Integer, nullable=False),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.Index("learning_queue_by_namespace", "namespace"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "learning_calls",
        sa.Column("id", SERIAL, primary_key=True),
        sa.Column("namespace", NAME, nullable=False),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.Column("tokens", sa.Integer, nullable=False),
        sa.Column("asked", sa.Boolean, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "forgotten_facts",
        sa.Column("id", SERIAL, primary_key=True),
        sa.Column("namespace", NAME, nullable=False),
        sa.Column("fingerprint", NAME, nullable=False),
        sa.Index("forgotten_facts_by_fingerprint", "namespace", "fingerprint"),
        sqlite_autoincrement=True,
    )
    # The pass takes the place of these jobs. Their turns are recorded, and `learn` reads them.
    op.execute("DELETE FROM jobs WHERE kind = 'extract'")
