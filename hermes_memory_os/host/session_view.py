"""Hermes' store of conversations, as one caller may see it.

Temporary views hide its two tables on a connection of our own, so each of Hermes' queries, whichever index it uses,
filters before its limit.
"""

import copy
import sqlite3
import threading
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hermes_memory_os.core import Core
from hermes_memory_os.host.guards import withheld
from hermes_memory_os.people import conversations
from hermes_memory_os.scope import Scope

_ORIGIN_COLUMNS = ("id", "parent_session_id", "source", "user_id", "chat_type", "chat_id")  # 0.16 lacks the last two
_VIEWS = """
CREATE TEMP VIEW sessions AS SELECT * FROM main.sessions WHERE id IN temp.visible;
CREATE TEMP VIEW messages AS SELECT * FROM main.messages WHERE +session_id IN temp.visible;
"""


@dataclass(frozen=True)
class View:
    store: Any  # stands in for Hermes' SessionDB
    visible: set[str]
    connection: sqlite3.Connection

    def close(self) -> None:
        self.connection.close()


def open_view(core: Core, scope: Scope, store: Any, wrap: str) -> View:
    """`store` is Hermes' SessionDB. Raises ``withheld`` if this Hermes reads past the view."""
    address = f"{Path(store.db_path).absolute().as_uri()}?mode=ro"
    with ExitStack() as on_failure:
        connection = sqlite3.connect(address, uri=True, check_same_thread=False, timeout=10, isolation_level=None)
        on_failure.callback(connection.close)
        connection.row_factory = sqlite3.Row
        sessions = _sessions(connection)
        visible = conversations.visible(core, scope, sessions)
        connection.execute("CREATE TEMP TABLE visible (id TEXT PRIMARY KEY)")
        connection.executemany("INSERT INTO temp.visible VALUES (?)", ((session,) for session in visible))
        connection.executescript(_VIEWS)

        limited = copy.copy(store)
        limited._conn, limited._lock = connection, threading.Lock()
        hidden = next((session.id for session in reversed(sessions) if session.id not in visible), None)
        if hidden and (limited.get_session(hidden) or limited.get_messages(hidden)):
            raise withheld(("past conversations", "历史对话"), wrap)
        on_failure.pop_all()
    return View(limited, visible, connection)


def _sessions(connection: sqlite3.Connection) -> list[conversations.Session]:
    present = {column["name"] for column in connection.execute("PRAGMA table_info(sessions)")}
    columns = ", ".join(f"coalesce({name}, '')" if name in present else "''" for name in _ORIGIN_COLUMNS)
    return [conversations.Session(*map(str, row)) for row in connection.execute(f"SELECT {columns} FROM sessions")]
