"""The table of requests after which a skill was opened. It holds no text, so it is no second copy of what was said."""

from sqlalchemy import Column, Index, Integer, LargeBinary, Table, Text

from hermes_memory_os.storage.schema import Moment, Name, Serial, metadata

skill_uses = Table(
    "skill_uses",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("namespace", Name, nullable=False),
    Column("skill", Name, nullable=False),
    Column("used_at", Moment, nullable=False),
    Column("analyser", Integer, nullable=False),
    Column("terms", LargeBinary, nullable=False),  # hashes, sorted
    Column("embedder", Text, nullable=False),  # empty if there was none
    Column("vector", LargeBinary, nullable=False),
    Index("skill_uses_by_skill", "namespace", "skill"),
    sqlite_autoincrement=True,
)
