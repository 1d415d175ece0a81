"""Reads a conversation's line in Hermes' record: itself, and those that it continues."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

# Since Hermes 0.20, a session (`child`) notes that it began empty when its parent was reset.
_STARTED_AFRESH = """coalesce(
    CASE WHEN json_valid(child.model_config) THEN json_extract(child.model_config, '$._reset_from') END
    = child.parent_session_id, FALSE
)"""
# A session that follows a reset starts empty. A branch does not, however its parent ends later.
_CONTINUES = f"""
    (coalesce(parent.end_reason, '') NOT IN ('session_reset', 'new_session') AND NOT {_STARTED_AFRESH})
    OR instr(child.model_config, '_branched_from')
"""
_LINE = f"""
WITH RECURSIVE line(id, source) AS (
    SELECT id, source FROM sessions WHERE id = ? UNION
    SELECT parent.id, parent.source FROM line
    JOIN sessions AS child ON child.id = line.id
    JOIN sessions AS parent ON parent.id = child.parent_session_id
    WHERE {_CONTINUES}
)
SELECT id, source FROM line LIMIT 200
"""


class Session(NamedTuple):
    """As far as Hermes recorded it."""

    id: str
    parent: str = ""  # the session that it continues after a compaction, or that started it
    platform: str = ""
    user_id: str = ""
    chat_type: str = ""
    chat_id: str = ""


def read_only(store: Path, *, wait_seconds: float) -> closing[sqlite3.Connection]:
    """Hermes' ``state.db``, for a `with` block."""
    return closing(sqlite3.connect(f"{store.absolute().as_uri()}?mode=ro", uri=True, timeout=wait_seconds))


def line_of(home: Path, conversation: str) -> dict[str, str]:
    """The conversation and those that it continues, each with the platform that it began on. Raises if unreadable."""
    if not (path := home / "state.db").exists():
        return {}
    with read_only(path, wait_seconds=2) as sessions:
        return dict(sessions.execute(_LINE, [conversation]))


def parents_in(connection: sqlite3.Connection) -> dict[str, str]:
    """For each conversation that continues another, that one."""
    pairs = "main.sessions AS child JOIN main.sessions AS parent ON parent.id = child.parent_session_id"
    return dict(map(tuple, connection.execute(f"SELECT child.id, parent.id FROM {pairs} WHERE {_CONTINUES}")))


def sessions_in(connection: sqlite3.Connection) -> list[Session]:
    present = columns_of(connection, "sessions")
    # Until Hermes 0.17, there are no such columns.
    chat = ", ".join(name if name in present else "NULL" for name in ("chat_type", "chat_id"))
    parent = f"CASE WHEN NOT {_STARTED_AFRESH} THEN parent_session_id END"
    rows = connection.execute(f"SELECT id, {parent}, source, user_id, {chat} FROM sessions AS child")
    return [Session(*(str(value or "") for value in row)) for row in rows]


def columns_of(connection: sqlite3.Connection, table: str) -> set[str]:
    return {name for (name,) in connection.execute("SELECT name FROM pragma_table_info(?, 'main')", [table])}
