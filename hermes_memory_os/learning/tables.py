"""The turns that wait to be read, the calls that were made, and what must not be learned again."""

from sqlalchemy import JSON, Boolean, Column, Index, Integer, Table

from hermes_memory_os.storage.schema import Moment, Name, Serial, metadata

learning_queue = Table(
    "learning_queue",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("namespace", Name, nullable=False),
    Column("session", Name, nullable=False),
    Column("turn_id", Name, nullable=False),
    Column("route", JSON, nullable=False),  # a `Route`, or {} if it is not known
    Column("tokens", Integer, nullable=False),
    Column("failures", Integer, nullable=False),
    Column("created_at", Moment, nullable=False),
    Index("learning_queue_by_namespace", "namespace"),
    sqlite_autoincrement=True,
)

learning_calls = Table(
    "learning_calls",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("namespace", Name, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("tokens", Integer, nullable=False),
    Column("asked", Boolean, nullable=False),  # by `learn`, so the daily cap does not apply
    sqlite_autoincrement=True,
)

forgotten_facts = Table(
    "forgotten_facts",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("namespace", Name, nullable=False),
    Column("fingerprint", Name, nullable=False),  # one hash of all the fact's words
    Index("forgotten_facts_by_fingerprint", "namespace", "fingerprint"),
    sqlite_autoincrement=True,
)
