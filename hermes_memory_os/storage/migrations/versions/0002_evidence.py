"""The job table, and recorded turns."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
NAME = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
MOMENT = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "jobs",
        sa.Column("id", SERIAL, primary_key=True),
        sa.Column("namespace", NAME, nullable=False),
        sa.Column("kind", NAME, nullable=False),
        sa.Column("payload", sa.JSON, nullable=False),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.Column("due_at", MOMENT),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("runner", sa.Text, nullable=False),
        sa.Column("error", sa.Text, nullable=False),
        sa.Index("jobs_by_kind", "kind", "namespace", "id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "turns",
        sa.Column("id", SERIAL, primary_key=True),
        sa.Column("namespace", NAME, nullable=False),
        sa.Column("session", NAME, nullable=False),
        sa.Column("turn_id", NAME, nullable=False),
        sa.Column("role", sa.Text, nullable=False),
        sa.Column("speaker", sa.Text, nullable=False),
        sa.Column("author", sa.Text, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("said_at", MOMENT, nullable=False),
        sa.Column("outside", sa.Boolean, nullable=False),
        sa.Index("turns_by_name", "namespace", "turn_id", "session"),
        sa.Index("turns_by_time", "namespace", "said_at"),
        sqlite_autoincrement=True,
    )
