"""Which conversations a conversation continues and what it called, from Hermes' own record of its sessions."""

import json
import sqlite3
from collections.abc import Collection

from hermes_memory_os.base.boundary import log
from hermes_memory_os.capture.guard.conversations import Lineage
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.transcripts.sessions import line_of, read_only


class HermesLineage:
    def __init__(self, core: Core) -> None:
        self._home = core.home

    def ancestors(self, conversation: str) -> list[str]:
        try:
            return [name for name in line_of(self._home, conversation) if name != conversation]
        except sqlite3.Error as error:
            log.warning("Hermes' sessions could not be read: %s", error)
            return []

    def calls(self, conversations: Collection[str]) -> list[tuple[str, str]]:
        if not (path := self._home.absolute() / "state.db").exists():
            return []
        query = "SELECT tool_calls FROM messages WHERE session_id = ? AND json_valid(tool_calls)"
        try:
            with read_only(path, wait_seconds=2) as sessions:
                stored = [json.loads(row[0]) for name in conversations for row in sessions.execute(query, [name])]
        except sqlite3.Error as error:
            log.warning("Hermes' sessions could not be read: %s", error)
            return []
        # Some of Hermes' writers leave out the `function` around a call.
        calls = (call.get("function", call) for some in stored for call in some or ())
        return [(str(call.get("name")), str(call.get("arguments"))) for call in calls]


ADAPTERS = {Lineage: HermesLineage}
