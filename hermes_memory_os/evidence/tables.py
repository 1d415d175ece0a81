"""The tables of recorded turns and of Hindsight's banks."""

from sqlalchemy import Boolean, Column, Index, Table, Text, false

from hermes_memory_os.storage.schema import Moment, Name, Serial, metadata

KIND = "turn"
RECORD_JOB = "record"

turns = Table(
    "turns",
    metadata,
    Column("id", Serial, primary_key=True),  # gives the order within a session
    Column("namespace", Name, nullable=False),
    Column("session", Name, nullable=False),
    Column("turn_id", Name, nullable=False),  # a person's words and the reply to them share one
    Column("role", Text, nullable=False),  # person or assistant
    Column("speaker", Text, nullable=False),  # a display name
    Column("author", Text, nullable=False),  # the account whose turn it was
    Column("text", Text, nullable=False),
    Column("said_at", Moment, nullable=False),
    Column("outside", Boolean, nullable=False),  # a reply that may repeat outside content
    Column("project", Text, nullable=False, server_default=""),
    Column("learned", Boolean, nullable=False, server_default=false()),  # the background pass has read it
    Index("turns_by_name", "namespace", "turn_id", "session"),
    Index("turns_by_time", "namespace", "said_at"),
    sqlite_autoincrement=True,
)

banks = Table(
    "hindsight_banks",
    metadata,
    Column("namespace", Name, primary_key=True),
    Column("bank", Name, nullable=False),
)


def key_of(row_id: int) -> str:
    """A turn's key in the search feed. Padded, so that keys sort as the ids do."""
    return f"{row_id:012d}"
