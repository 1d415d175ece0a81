"""Which conversations a conversation continues, from Hermes' own record of its sessions."""

import logging
import sqlite3
from contextlib import closing

from hermes_memory_os.capture.conversations import Lineage
from hermes_memory_os.core import Core

log = logging.getLogger(__name__)

_ANCESTORS = """
WITH RECURSIVE line(id) AS (
    SELECT ? UNION
    SELECT parent.id FROM line
    JOIN sessions AS child ON child.id = line.id
    JOIN sessions AS parent ON parent.id = child.parent_session_id
    WHERE coalesce(parent.end_reason, '') NOT IN ('session_reset', 'new_session')
)
SELECT id FROM line LIMIT 200 OFFSET 1
"""


class HermesLineage:
    def __init__(self, core: Core) -> None:
        self._path = core.home.absolute() / "state.db"

    def ancestors(self, conversation: str) -> list[str]:
        if not self._path.exists():
            return []
        try:
            with closing(sqlite3.connect(f"{self._path.as_uri()}?mode=ro", uri=True, timeout=2)) as sessions:
                return [row[0] for row in sessions.execute(_ANCESTORS, [conversation])]
        except sqlite3.Error as error:
            log.warning("Hermes' sessions could not be read: %s", error)
            return []


ADAPTERS = {Lineage: HermesLineage}
