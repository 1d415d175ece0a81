"""Works out the preview of an erasure beside the page that waits for it. In a large memory it takes seconds."""

import threading
from collections.abc import Callable

from cachetools import TTLCache

from hermes_memory_os.base.deadlines import Pending
from hermes_memory_os.erase.forgetting import ErasurePlan
from hermes_memory_os.evidence import store
from hermes_memory_os.graph import catalog
from hermes_memory_os.graph.catalog import FactFilter
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.storage.counters import positions

READ_AT_ONCE = 2000  # facts and turns
_KEPT_SECONDS = 600


class LongPreviews:
    def __init__(self, _core: Core) -> None:
        self._running: TTLCache[object, Pending[ErasurePlan]] = TTLCache(32, _KEPT_SECONDS)
        self._lock = threading.Lock()

    def take(self, graph: Graph, asked: object, make_plan: Callable[[], ErasurePlan]) -> ErasurePlan | None:
        """None while it is being made. A plan is handed out once, and never after another erasure."""
        if graph.read(store.count) + graph.read(catalog.count, FactFilter()) <= READ_AT_ONCE:
            return make_plan()
        key = graph.scope, asked, frozenset(position.epoch for position in graph.read(positions).values())
        with self._lock:
            if key not in self._running:
                self._running[key] = Pending("preview", make_plan)
                return None
            return self._running.pop(key).result() if self._running[key].done() else None
