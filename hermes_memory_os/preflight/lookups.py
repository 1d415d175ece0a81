"""The gate's two uses of the store: a rule's lesson, and a memory check. Neither may hold up a call for long."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

from hermes_memory_os.base.boundary import unexpected
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.evidence import searching
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.uri import Uri

T = TypeVar("T")
_SECONDS = 5


class Lookups:
    def __init__(self, core: Core) -> None:
        self._core = core
        self._workers = ThreadPoolExecutor(2, "memory-os-gate")

    def finds(self, scope: Scope, query: str) -> bool:
        """Whether a search finds a fact or a recorded turn."""

        def search() -> bool:
            facts = Graph(self._core, scope).search(query, 5)
            return any(not hit.version.expired for hit in facts) or bool(searching.find(self._core, scope, query, 1))

        return self._in_time(search)

    def lesson(self, scope: Scope, uri: str) -> str:
        """As the caller may read it, so a rule shows nobody's private memory to another. "" if it cannot be had."""
        try:
            entry = self._in_time(lambda: Graph(self._core, scope).find(Uri.parse(uri)))
        except MemoryOSError:
            return ""
        return entry.version.content if entry and entry.version else ""

    def close(self) -> None:
        self._workers.shutdown(cancel_futures=True)

    def _in_time(self, work: Callable[[], T]) -> T:
        future = self._workers.submit(work)
        if not wait([future], _SECONDS).done:
            future.cancel()
            raise MemoryOSError(
                "timed_out", f"Memory did not answer within {_SECONDS} s.", f"记忆在 {_SECONDS} 秒内没有响应。"
            )
        if (error := future.exception()) and not isinstance(error, MemoryOSError):
            raise unexpected("a rule's search", error) from error
        return future.result()
