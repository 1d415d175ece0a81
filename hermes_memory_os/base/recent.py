"""A bounded map for what a long-running process remembers."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

from cachetools import LRUCache

V = TypeVar("V")


class Recent(Generic[V]):
    """An `LRUCache` that several threads can use. The empty key is never stored."""

    def __init__(self, capacity: int = 4096) -> None:
        self._entries: LRUCache[str, V] = LRUCache(capacity)
        self._lock = threading.RLock()

    def put(self, key: str, value: V) -> None:
        with self._lock:
            if key:
                self._entries[key] = value

    def get(self, key: str) -> V | None:
        with self._lock:
            return self._entries.get(key)

    def get_or_make(self, key: str, make: Callable[[], V]) -> V:
        with self._lock:
            if (value := self.get(key)) is None:
                self.put(key, value := make())
            return value

    def pop(self, key: str) -> V | None:
        with self._lock:
            return self._entries.pop(key, None)

    def values(self) -> list[V]:
        with self._lock:
            return list(self._entries.values())
