"""A process's indexes: loaded on first use, brought up to date before each search, and dropped when idle."""

import logging
import threading
from collections import OrderedDict
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field

from pydantic import Field
from sqlalchemy import Connection

from hermes_memory_os.config import Section
from hermes_memory_os.errors import MemoryOSError
from hermes_memory_os.search import feed
from hermes_memory_os.search.index import Index
from hermes_memory_os.search.ranking import Ranking, query_terms, rank
from hermes_memory_os.storage.counters import Position, positions
from hermes_memory_os.storage.database import Database

log = logging.getLogger(__name__)

_UNWRITTEN = Position("", 0)


class SearchSettings(Section):
    key = "search"

    memory_mb: int = Field(
        256, ge=0, description="Above this total, the least recently used indexes leave memory. Read at start."
    )


@dataclass
class _Cached:
    index: Index = field(default_factory=Index)
    position: Position = _UNWRITTEN
    size: int = 0
    lock: threading.Lock = field(default_factory=threading.Lock)


class Indexes:
    def __init__(self, database: Database, settings: SearchSettings) -> None:
        self._database = database
        self._cap = settings.memory_mb * 2**20
        self._cache: OrderedDict[tuple[str, str], _Cached] = OrderedDict()
        self._lock = threading.Lock()

    def search(self, collection: feed.Collection, namespaces: Sequence[str], query: str, limit: int) -> Ranking:
        """Rank the namespaces' records together. Read each hit from the database before showing it."""
        wanted = query_terms(query)
        cached = {namespace: self._entry(namespace, collection.kind) for namespace in namespaces}
        with ExitStack() as held:
            for namespace in sorted(cached):
                held.enter_context(cached[namespace].lock)
            changed = self._catch_up(collection, cached)
            ranking = rank({namespace: entry.index for namespace, entry in cached.items()}, wanted, limit)
        if changed:
            self._evict(keep=len(cached))
        return ranking

    def analyse(self, collection: feed.Collection, namespace: str, counter: int) -> None:
        """Store the terms of the records that the committed write `counter` marked. Never fails that write."""
        try:
            delta = self._database.read(
                lambda connection: feed.since(connection, namespace, collection, counter - 1), namespace
            )
        except MemoryOSError as error:
            log.warning("Search terms are left for the next search to work out: %s", error)
        else:
            self._save(collection, namespace, delta.analyse())

    def _entry(self, namespace: str, kind: str) -> _Cached:
        with self._lock:
            if (namespace, kind) not in self._cache:
                self._cache[namespace, kind] = _Cached()
            self._cache.move_to_end((namespace, kind))
            return self._cache[namespace, kind]

    def _catch_up(self, collection: feed.Collection, cached: dict[str, _Cached]) -> bool:
        def read(connection: Connection) -> dict[str, tuple[Position, bool, feed.Delta]]:
            stored = positions(connection, list(cached))
            behind = {}
            for namespace, entry in cached.items():
                position = stored.get(namespace, _UNWRITTEN)
                if position != entry.position:
                    anew = position.epoch != entry.position.epoch or position.counter < entry.position.counter
                    delta = feed.since(connection, namespace, collection, 0 if anew else entry.position.counter)
                    behind[namespace] = position, anew, delta
            return behind

        behind = self._database.read(read, list(cached))
        for namespace, (position, anew, delta) in behind.items():
            entry = cached[namespace]
            analysed = delta.analyse()
            if anew:
                entry.index = Index()
                self._save(collection, namespace, analysed)
            entry.index.remove(delta.removed)
            entry.index.put(delta.ready + [(record.key, record.terms) for record in analysed])
            entry.position, entry.size = position, entry.index.size
        return bool(behind)

    def _save(self, collection: feed.Collection, namespace: str, analysed: list[feed.Analysed]) -> None:
        try:
            if analysed:
                self._database.write(
                    lambda connection: feed.save(connection, namespace, collection.kind, analysed), namespace
                )
        except MemoryOSError as error:
            log.warning("Search terms were not stored, and will be worked out again: %s", error)

    def _evict(self, keep: int) -> None:
        with self._lock:
            total = sum(entry.size for entry in self._cache.values())
            while total > self._cap and len(self._cache) > keep:
                total -= self._cache.popitem(last=False)[1].size
