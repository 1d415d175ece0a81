"""Which conversations a conversation continues, from Hermes' own record of its sessions."""

import logging
import sqlite3

from hermes_memory_os.capture.conversations import Lineage
from hermes_memory_os.core import Core
from hermes_memory_os.host.session_line import line_of

log = logging.getLogger(__name__)


class HermesLineage:
    def __init__(self, core: Core) -> None:
        self._home = core.home

    def ancestors(self, conversation: str) -> list[str]:
        try:
            return [name for name in line_of(self._home, conversation) if name != conversation]
        except sqlite3.Error as error:
            log.warning("Hermes' sessions could not be read: %s", error)
            return []


ADAPTERS = {Lineage: HermesLineage}
