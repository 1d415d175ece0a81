"""Provenance, proposals, the shadow log, marked conversations and pauses."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
NAME = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
MOMENT = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.add_column("versions", sa.Column("origin", sa.JSON))
    op.create_table(
        "proposals",
        sa.Column("id", SERIAL, primary_key=True),
        sa.Column("namespace", NAME, nullable=False),
        sa.Column("proposer", NAME, nullable=False),
        sa.Column("author", sa.Text, nullable=False),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.Column("cause", sa.Text, nullable=False),
        sa.Column("write", sa.JSON, nullable=False),
        sa.Column("origin", sa.JSON, nullable=False),
        sa.Column("before", sa.Text, nullable=False),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("decided_at", MOMENT),
        sa.Column("decided_by", sa.Text, nullable=False),
        sa.Column("uri", NAME, nullable=False),
        sa.Column("changeset", sa.BigInteger),
        sa.Column("readback", sa.JSON),
        sa.Index("proposals_by_status", "namespace", "status"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "shadow_log",
        sa.Column("id", SERIAL, primary_key=True),
        sa.Column("namespace", NAME, nullable=False),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.Column("conversation", NAME, nullable=False),
        sa.Column("turn_id", NAME, nullable=False),
        sa.Column("mode", sa.Text, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("decision", sa.Text, nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Column("uri", NAME, nullable=False),
        sa.Column("notice", sa.Text, nullable=False),
        sa.Index("shadow_log_by_namespace", "namespace", "id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "marks",
        sa.Column("id", SERIAL, primary_key=True),
        sa.Column("namespace", NAME, nullable=False),
        sa.Column("conversation", NAME, nullable=False),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.Index("marks_by_conversation", "namespace", "conversation"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "pauses",
        sa.Column("namespace", NAME, primary_key=True),
        sa.Column("created_at", MOMENT, nullable=False),
    )
