"""Calls a model or a server that may never answer."""

import logging
import threading
import time
from collections.abc import Callable
from typing import TypeVar

from hermes_memory_os.base.deadlines import Deadline, Pending
from hermes_memory_os.base.errors import MemoryOSError

log = logging.getLogger(__name__)

T = TypeVar("T")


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

    def start(self, work: Callable[[], T], due: Deadline) -> Pending[T | None] | None:
        """None while the breaker is open, or an earlier call is overdue. Work that fails gives None."""
        due = Deadline(due.left)  # its own, since `_running` tells calls apart by it
        with self._lock:
            if time.monotonic() < self._again_at or any(not earlier.left for earlier in self._running):
                return None
            self._running.add(due)
        return Pending(self._name, self._watch, work, due)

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
