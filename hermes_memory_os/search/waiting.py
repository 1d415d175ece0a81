"""Waits that end on time: for an index that is loading, and for a model or server that may never answer."""

import contextvars
import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Generic, TypeVar

from hermes_memory_os.errors import MemoryOSError

log = logging.getLogger(__name__)

T = TypeVar("T")

# Within a second, with room for what follows the wait.
WAIT_SECONDS = 0.7


class Deadline:
    def __init__(self, seconds: float = WAIT_SECONDS) -> None:
        self._end = time.monotonic() + seconds

    @property
    def left(self) -> float:
        return max(self._end - time.monotonic(), 0.0)


class Pending(Generic[T]):
    """Work on a thread of its own. It runs on when nobody waits any more, so what it loads serves the next turn."""

    def __init__(self, name: str, work: Callable[[], T]) -> None:
        self._future: Future[T] = Future()
        # Not an executor, whose threads would keep Hermes from exiting.
        run = contextvars.copy_context().run
        threading.Thread(target=run, args=(self._run, work), name=f"memory-os-{name}", daemon=True).start()

    def by(self, deadline: Deadline | None) -> T | None:
        """The result, or None if it is late. Raises what the work raised."""
        done = wait([self._future], deadline.left if deadline else None).done
        return self._future.result() if done else None

    def _run(self, work: Callable[[], T]) -> None:
        try:
            self._future.set_result(work())
        except Exception as error:  # noqa: BLE001 - not handled, only carried to the thread that waits
            self._future.set_exception(error)


class Breaker:
    """Spares each turn the wait for something that keeps failing or being late, and tries it again now and then."""

    FAILURES = 3
    PAUSE_SECONDS = 30.0

    def __init__(self, name: str) -> None:
        self._name = name
        self._failures = 0
        self._again_at = 0.0
        self._running: set[Deadline] = set()
        self._lock = threading.Lock()

    def start(self, work: Callable[[], T], due: Deadline | None = None) -> Pending[T | None] | None:
        """None while the breaker is open, or an earlier call is overdue. Work that fails gives None."""
        due = Deadline(due.left) if due else Deadline()  # its own, since `_running` tells calls apart by it
        with self._lock:
            if time.monotonic() < self._again_at or any(not earlier.left for earlier in self._running):
                return None
            self._running.add(due)
        return Pending(self._name, lambda: self._watch(work, due))

    def _watch(self, work: Callable[[], T], due: Deadline) -> T | None:
        result = None
        try:
            result = work()
        except MemoryOSError as error:
            log.warning("%s: %s", self._name, error)
        finally:
            with self._lock:
                self._running.discard(due)
                self._failures = 0 if result is not None and due.left else self._failures + 1
                if self._failures >= self.FAILURES:
                    doublings = min(self._failures - self.FAILURES, 4)
                    self._again_at = time.monotonic() + self.PAUSE_SECONDS * 2**doublings
        return result
