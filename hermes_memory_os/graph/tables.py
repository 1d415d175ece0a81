"""The graph's tables. A node is a fact's identity, a version its text, and a path one of its names."""

from sqlalchemy import JSON, BigInteger, Boolean, Column, ForeignKey, Index, Integer, Table, Text

from hermes_memory_os.storage.schema import Moment, Name, Serial, metadata

nodes = Table(
    "nodes",
    metadata,
    Column("id", Name, primary_key=True),
    Column("namespace", Name, nullable=False),
    Column("version_id", BigInteger),  # null once deleted
    Column("created_at", Moment, nullable=False),
    Column("accessed_at", Moment),
    Column("access_count", Integer, nullable=False),
    Index("nodes_by_namespace", "namespace"),
)

versions = Table(
    "versions",
    metadata,
    Column("id", Serial, primary_key=True),  # the tools' memory_id
    Column("namespace", Name, nullable=False),
    Column("node_id", Name, ForeignKey("nodes.id"), nullable=False),
    Column("uri", Name, nullable=False),  # so that a deleted fact can be found by its name
    Column("content", Text, nullable=False),
    Column("digest", BigInteger, nullable=False),
    Column("priority", Integer, nullable=False),
    Column("disclosure", Text, nullable=False),
    Column("valid_until", Moment),
    Column("author", Text, nullable=False),
    Column("stated_at", Moment, nullable=False),  # when the text was first saved
    Column("created_at", Moment, nullable=False),  # current from here ...
    Column("retired_at", Moment),  # ... to here
    Column("replaced_by", BigInteger),
    Column("copy_of", BigInteger),  # undo brings a version back as a copy, so that history stays one line
    Column("origin", JSON(none_as_null=True)),  # an `Origin`, see kernel/writes.py
    # The labels, which `Draft` explains.
    *(
        Column(label, Text, nullable=False, server_default="")
        for label in ("kind", "project", "day", "repeats", "occasions", "keywords", "pin")
    ),
    Index("versions_by_node", "node_id"),
    Index("versions_by_uri", "namespace", "uri"),
    Index("versions_by_digest", "namespace", "digest"),
    sqlite_autoincrement=True,
)

paths = Table(
    "paths",
    metadata,
    Column("namespace", Name, primary_key=True),
    Column("uri", Name, primary_key=True),
    Column("parent", Name, nullable=False),
    Column("node_id", Name, ForeignKey("nodes.id")),  # null for a folder, which only has children
    Column("is_alias", Boolean, nullable=False),  # an alias never has children
    Index("paths_by_parent", "namespace", "parent"),
    Index("paths_by_node", "node_id"),
)

glossary = Table(
    "glossary",
    metadata,
    Column("node_id", Name, ForeignKey("nodes.id"), primary_key=True),
    Column("keyword", Name, primary_key=True),
    Column("namespace", Name, nullable=False),
    Index("glossary_by_namespace", "namespace"),
)

# The turns in which a fact was said. `digest` is of the text that the turn bore out.
fact_sources = Table(
    "fact_sources",
    metadata,
    Column("node_id", Name, primary_key=True),
    Column("turn_id", Name, primary_key=True),
    Column("session", Name, primary_key=True),
    Column("digest", BigInteger, primary_key=True),
    Column("namespace", Name, nullable=False),
    Index("fact_sources_by_turn", "namespace", "turn_id"),
)

# `before` and `after` refer to versions by id and hold no fact's text.
changesets = Table(
    "changesets",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("namespace", Name, nullable=False),
    Column("author", Text, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("action", Text, nullable=False),
    Column("uri", Name, nullable=False),
    Column("reason", Text, nullable=False),
    Column("before", JSON, nullable=False),
    Column("after", JSON, nullable=False),
    Column("undone_by", BigInteger),
    Index("changesets_by_uri", "namespace", "uri"),
    sqlite_autoincrement=True,
)
