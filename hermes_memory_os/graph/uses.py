"""Counts how often each fact is read or recalled. Uses are written in batches, so that a turn waits for no write."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Iterable, Sequence

from sqlalchemy import Connection, bindparam, select, update

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.graph.tables import nodes
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.storage.database import EVERYONE
from hermes_memory_os.storage.schema import now

log = logging.getLogger(__name__)

_BATCH_SECONDS = 60
_USED = (
    update(nodes)
    .where(nodes.c.id == bindparam("node"))
    .values(accessed_at=bindparam("at"), access_count=nodes.c.access_count + bindparam("times"))
)
_COUNTS = select(nodes.c.id, nodes.c.access_count).where(nodes.c.id.in_(bindparam("ids", expanding=True)))


def counts(connection: Connection, node_ids: Sequence[str]) -> dict[str, int]:
    return {row.id: row.access_count for row in connection.execute(_COUNTS, {"ids": node_ids})}


class Uses:
    """One for each core. Callers pass only nodes that they were allowed to read."""

    def __init__(self, core: Core) -> None:
        self._core = core
        self._waiting: Counter[str] = Counter()
        self._written_at = -float(_BATCH_SECONDS)
        self._lock = threading.Lock()

    def note(self, node_ids: Iterable[str], *, at_once: bool = False) -> None:
        with self._lock:
            self._waiting.update(node_ids)
        if at_once:
            self.write()

    def write_if_due(self) -> None:
        """A process's first batch is always due, since ``hermes -z`` has no second turn."""
        if time.monotonic() - self._written_at >= _BATCH_SECONDS:
            self.write()

    def write(self) -> None:
        """Bookkeeping, which must not fail its caller."""
        with self._lock:
            waiting, self._waiting = self._waiting, Counter()
        if not waiting:
            return
        self._written_at = time.monotonic()
        # Sorted, so that two processes lock the rows in one order.
        rows = [{"node": node_id, "times": times, "at": now()} for node_id, times in sorted(waiting.items())]
        try:
            self._core.database.write(lambda connection: connection.execute(_USED, rows), EVERYONE)
        except MemoryOSError as error:
            log.warning("The use of some facts was not noted: %s", error)

    close = write
