"""Hermes' store of conversations, as one caller may see it.

Temporary views hide its tables on a read-only connection of our own, so each of Hermes' queries filters before its
limit. A table that is not described here looks empty.
"""

import re
import sqlite3
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from hermes_memory_os.base.language import Words
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.host import hermes
from hermes_memory_os.host.guards import withheld
from hermes_memory_os.people import conversations
from hermes_memory_os.transcripts import forgotten_messages
from hermes_memory_os.transcripts.sessions import columns_of, sessions_in

# The rows that stay in sight. Any other table with a `session_id` shows those of the visible conversations.
_ROWS = {
    "sessions": "id IN temp.visible",
    "messages": "+session_id IN temp.visible AND id NOT IN temp.forgotten",
    "state_meta": "key LIKE 'fts%'",  # the state of the search indexes; the rest is conversations' goals and the like
    "schema_version": "TRUE",
    "telegram_dm_topic_mode": "TRUE",
}
# The columns of `sessions` that name a row of `system_prompts`, which holds people's notes.
_STORED_PROMPTS = ("system_prompt_hash", "tool_names")
_INDEX_HINT = re.compile(r"\bINDEXED BY \w+")
# Until Hermes 0.20, these are found out only when a store is opened for writing.
_SEARCH_ABILITIES = ("_fts_enabled", "_trigram_available")


class _WithoutIndexHints:
    """A connection. A view has no indexes for a query to name, though SQLite still uses those of its table."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def execute(self, query: str, *parameters: Any) -> sqlite3.Cursor:
        return self._connection.execute(_INDEX_HINT.sub("", query), *parameters)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._connection, name)


def open_view(scope: Scope | None, store: Any, wrap: str, marks: forgotten_messages.Marks) -> tuple[Any, set[str]]:
    """A view of `store`, Hermes' SessionDB, which the caller closes, and the ids of the conversations in it.

    Without a `scope` every conversation is in it. What `marks` name is left out, with those conversations' titles.
    Raises ``withheld`` if this Hermes reads past the view.
    """
    core = hermes.core()
    with ExitStack() as on_failure:
        # One that is read-only has a single connection. The others read through a pool.
        limited = hermes.resolve("hermes_state", "SessionDB")(db_path=Path(store.db_path), read_only=True)
        on_failure.callback(limited.close)
        for ability in _SEARCH_ABILITIES:
            setattr(limited, ability, getattr(store, ability, False))
        connection = limited._conn
        connection.execute("PRAGMA busy_timeout = 10000")
        sessions = sessions_in(connection)
        visible = conversations.visible(core, scope, sessions) if scope else {session.id for session in sessions}
        forgotten = _note_forgotten(connection, visible, marks)
        _hide_all_but(connection, visible)
        limited._conn = _WithoutIndexHints(connection)

        hidden = next((session.id for session in reversed(sessions) if session.id not in visible), None)
        shows_others = hidden and (limited.get_session(hidden) or limited.get_messages(hidden))
        if shows_others or _shows_forgotten(limited, forgotten):
            raise withheld(Words("past conversations", "历史对话"), wrap)
        on_failure.pop_all()
    return limited, visible


def _note_forgotten(
    connection: sqlite3.Connection, visible: set[str], marks: forgotten_messages.Marks
) -> dict[str, set[int]]:
    """The messages to hide, by conversation."""
    forgotten = {name: ids for name, ids in forgotten_messages.hidden_in(connection, marks).items() if name in visible}
    connection.execute("CREATE TEMP TABLE untitled (id TEXT PRIMARY KEY)")
    connection.executemany("INSERT INTO temp.untitled VALUES (?)", ((session,) for session in forgotten))
    connection.execute("CREATE TEMP TABLE forgotten (id INTEGER PRIMARY KEY)")
    messages = ((message,) for messages in forgotten.values() for message in messages)
    connection.executemany("INSERT INTO temp.forgotten VALUES (?)", messages)
    return forgotten


def _shows_forgotten(store: Any, forgotten: dict[str, set[int]]) -> bool:
    """Tried on one conversation."""
    session = next((session for session, messages in forgotten.items() if messages), None)
    return session is not None and any(message["id"] in forgotten[session] for message in store.get_messages(session))


def _hide_all_but(connection: sqlite3.Connection, visible: set[str]) -> None:
    connection.execute("CREATE TEMP TABLE visible (id TEXT PRIMARY KEY)")
    connection.executemany("INSERT INTO temp.visible VALUES (?)", ((session,) for session in visible))
    schema = dict(connection.execute("SELECT name, sql FROM main.sqlite_master WHERE type IN ('table', 'view')"))
    # A view of a search index could not be searched. Hermes joins each hit to `messages`, which drops the others'.
    indexes = {name for name, sql in schema.items() if sql.startswith("CREATE VIRTUAL TABLE")}
    for name in schema.keys() - indexes:
        if not name.startswith("sqlite_"):
            columns = _session_columns(connection) if name == "sessions" else "*"
            rows = _rows_in_sight(connection, name)
            connection.execute(f'CREATE TEMP VIEW "{name}" AS SELECT {columns} FROM main."{name}" WHERE {rows}')


def _session_columns(connection: sqlite3.Connection) -> str:
    """A model wrote the title from the conversation, so it may say a forgotten thing in other words."""
    title = "CASE WHEN id NOT IN temp.untitled THEN title END AS title"
    return ", ".join(title if name == "title" else f'"{name}"' for name in sorted(columns_of(connection, "sessions")))


def _rows_in_sight(connection: sqlite3.Connection, table: str) -> str:
    if table in _ROWS:
        return _ROWS[table]
    if table == "system_prompts":
        columns = columns_of(connection, "sessions").intersection(_STORED_PROMPTS)
        return " OR ".join(f"hash IN (SELECT {column} FROM temp.sessions)" for column in columns) or "FALSE"
    # The plus keeps SQLite from walking all of the caller's conversations where a query has a better index.
    return "+session_id IN temp.visible" if "session_id" in columns_of(connection, table) else "FALSE"
