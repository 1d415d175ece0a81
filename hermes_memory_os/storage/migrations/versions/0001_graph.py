"""Namespaces, the search feed and the graph."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
NAME = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
MOMENT = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "namespaces",
        sa.Column("namespace", NAME, primary_key=True),
        sa.Column("epoch", sa.Text, nullable=False),
        sa.Column("counter", sa.BigInteger, nullable=False),
    )
    op.create_table(
        "search_records",
        sa.Column("namespace", NAME, primary_key=True),
        sa.Column("kind", NAME, primary_key=True),
        sa.Column("key", NAME, primary_key=True),
        sa.Column("counter", sa.BigInteger, nullable=False),
        sa.Column("removed", sa.Boolean, nullable=False),
        sa.Column("analyser", sa.Integer),
        sa.Column("terms", sa.LargeBinary),
        sa.Index("search_records_by_counter", "namespace", "kind", "counter"),
    )
    op.create_table(
        "nodes",
        sa.Column("id", NAME, primary_key=True),
        sa.Column("namespace", NAME, nullable=False),
        sa.Column("version_id", sa.BigInteger),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.Column("accessed_at", MOMENT),
        sa.Column("access_count", sa.Integer, nullable=False),
        sa.Index("nodes_by_namespace", "namespace"),
    )
    op.create_table(
        "versions",
        sa.Column("id", SERIAL, primary_key=True),
        sa.Column("namespace", NAME, nullable=False),
        sa.Column("node_id", NAME, sa.ForeignKey("nodes.id"), nullable=False),
        sa.Column("uri", NAME, nullable=False),
        sa.Column("content", sa.Text, nullable=False),
        sa.Column("digest", sa.BigInteger, nullable=False),
        sa.Column("priority", sa.Integer, nullable=False),
        sa.Column("disclosure", sa.Text, nullable=False),
        sa.Column("valid_until", MOMENT),
        sa.Column("author", sa.Text, nullable=False),
        sa.Column("stated_at", MOMENT, nullable=False),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.Column("retired_at", MOMENT),
        sa.Column("replaced_by", sa.BigInteger),
        sa.Column("copy_of", sa.BigInteger),
        sa.Index("versions_by_node", "node_id"),
        sa.Index("versions_by_uri", "namespace", "uri"),
        sa.Index("versions_by_digest", "namespace", "digest"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "paths",
        sa.Column("namespace", NAME, primary_key=True),
        sa.Column("uri", NAME, primary_key=True),
        sa.Column("parent", NAME, nullable=False),
        sa.Column("node_id", NAME, sa.ForeignKey("nodes.id")),
        sa.Column("is_alias", sa.Boolean, nullable=False),
        sa.Index("paths_by_parent", "namespace", "parent"),
        sa.Index("paths_by_node", "node_id"),
    )
    op.create_table(
        "glossary",
        sa.Column("node_id", NAME, sa.ForeignKey("nodes.id"), primary_key=True),
        sa.Column("keyword", NAME, primary_key=True),
        sa.Column("namespace", NAME, nullable=False),
        sa.Index("glossary_by_namespace", "namespace"),
    )
    op.create_table(
        "changesets",
        sa.Column("id", SERIAL, primary_key=True),
        sa.Column("namespace", NAME, nullable=False),
        sa.Column("author", sa.Text, nullable=False),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.Column("action", sa.Text, nullable=False),
        sa.Column("uri", NAME, nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Column("before", sa.JSON, nullable=False),
        sa.Column("after", sa.JSON, nullable=False),
        sa.Column("undone_by", sa.BigInteger),
        sa.Index("changesets_by_uri", "namespace", "uri"),
        sqlite_autoincrement=True,
    )
