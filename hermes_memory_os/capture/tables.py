"""Proposals, the shadow log, and what is noted about conversations."""

from sqlalchemy import JSON, BigInteger, Column, Index, Table, Text

from hermes_memory_os.storage.schema import Moment, Name, Serial, metadata

proposals = Table(
    "proposals",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("namespace", Name, nullable=False),  # that it would change
    Column("proposer", Name, nullable=False),  # the namespace that it came from, which differs for a share
    Column("author", Text, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("cause", Text, nullable=False),
    Column("write", JSON, nullable=False),
    Column("origin", JSON, nullable=False),
    Column("before", Text, nullable=False),  # the text that it would replace or delete
    Column("status", Text, nullable=False),
    Column("decided_at", Moment),
    Column("decided_by", Text, nullable=False),
    Column("uri", Name, nullable=False),  # where it ended up
    Column("changeset", BigInteger),
    Column("readback", JSON(none_as_null=True)),
    Index("proposals_by_status", "namespace", "status"),
    sqlite_autoincrement=True,
)

shadow_log = Table(
    "shadow_log",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("namespace", Name, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("conversation", Name, nullable=False),
    Column("turn_id", Name, nullable=False),
    Column("mode", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("decision", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("uri", Name, nullable=False),
    Column("notice", Text, nullable=False),  # what the next reply is to say about it; empty once said
    Index("shadow_log_by_namespace", "namespace", "id"),
    sqlite_autoincrement=True,
)

marks = Table(
    "marks",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("namespace", Name, nullable=False),
    Column("conversation", Name, nullable=False),
    Column("source", Text, nullable=False),  # a URL, or the name of the tool that brought outside content
    Column("created_at", Moment, nullable=False),
    Index("marks_by_conversation", "namespace", "conversation"),
    sqlite_autoincrement=True,
)

pauses = Table(
    "pauses",
    metadata,
    Column("namespace", Name, primary_key=True),
    Column("created_at", Moment, nullable=False),
)
