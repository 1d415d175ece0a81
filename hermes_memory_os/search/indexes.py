"""A process's indexes: loaded on first use, brought up to date before each search, and dropped when idle."""

import logging
import threading
from collections import OrderedDict
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import tzinfo
from functools import partial
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.search import feed
from hermes_memory_os.search.embedder import Meaning
from hermes_memory_os.search.query import Query
from hermes_memory_os.search.scoring import Found, find
from hermes_memory_os.search.settings import SearchSettings
from hermes_memory_os.search.shelf import Shelf
from hermes_memory_os.search.shelf_files import Filed, ShelfFiles
from hermes_memory_os.search.sqlite_reads import positions
from hermes_memory_os.search.windows import Windows, as_numbers
from hermes_memory_os.storage.counters import Position
from hermes_memory_os.storage.database import Database
from hermes_memory_os.storage.schema import batches

log = logging.getLogger(__name__)

T = TypeVar("T")
Reader = Callable[[Connection, Sequence[str], Sequence[str]], Mapping[str, T]]  # (connection, namespaces, keys)

_UNWRITTEN = Position("", 0)
_MANY_RECORDS = 15_000  # loading more than this takes a good part of a second
_COST_OF_UNANALYSED = 50  # a record without terms takes as long as this many with them
_FEW_WRITES = 10
_WORTH_A_FILE = 5000  # records; fewer are loaded from the store in a twentieth of a second


@dataclass
class _Cached:
    shelf: Shelf = field(default_factory=Shelf)
    position: Position = _UNWRITTEN
    vectors_at: int = 0  # the counter up to which the shelf has its model's vectors
    is_behind: bool = True  # as far as this process knows
    is_busy: bool = False  # it is taking in many records
    size: int = 0
    lock: threading.Lock = field(default_factory=threading.Lock)


class Indexes:
    def __init__(self, database: Database, settings: SearchSettings, files: ShelfFiles) -> None:
        self._database, self.files = database, files
        self._cap = settings.memory_mb * 2**20
        # Least recently used first. Not cachetools, which takes a size only once and would evict an index in use.
        self._cache: OrderedDict[tuple[str, str], _Cached] = OrderedDict()
        self._lock = threading.Lock()

    def search(self, collection: feed.Collection, namespaces: Sequence[str], query: Query, limit: int) -> Found:
        """Rank the namespaces' records together. To show a hit, use `fetch`."""
        return self.fetch(collection, namespaces, query, limit, lambda *_: {})[0]

    def fetch(
        self,
        collection: feed.Collection,
        namespaces: Sequence[str],
        query: Query,
        limit: int,
        read: Reader[T],
        *,
        without: int = 0,
        windows: Windows | None = None,
    ) -> tuple[Found, Mapping[str, T]]:
        """`search`, and the hits as the database has them now, by key. It also searches through `windows`."""
        in_part = [name for name in windows.by_namespace if name not in namespaces] if windows else []
        namespaces = [*namespaces, *in_part]
        cached = {namespace: self._entry(namespace, collection.kind) for namespace in namespaces}

        def attempt() -> tuple[Found, Mapping[str, T], bool]:
            shelves = {name: entry.shelf for name, entry in cached.items()}
            visible = {name: self._visible(name, cached[name], windows) for name in in_part} if windows else {}
            found = find(shelves, query, limit, without=without, visible=visible)

            def check(connection: Connection) -> tuple[Found, Mapping[str, T], bool]:
                stored, keys = positions(connection, namespaces), [match.key for match in found.matches]
                current = all(stored.get(name, _UNWRITTEN) == entry.position for name, entry in cached.items())
                return found, read(connection, namespaces, keys) if keys else {}, current

            return self._database.read(check, namespaces)

        with ExitStack() as held:
            for namespace in sorted(cached):
                held.enter_context(cached[namespace].lock)
                held.callback(setattr, cached[namespace], "is_busy", False)
            # Mostly nothing has changed, and the one transaction that reads the hits can confirm it.
            if not query.meaning and not any(entry.is_behind for entry in cached.values()):
                found, rows, current = attempt()
                if current:
                    return found, rows
            self._catch_up(collection, cached, query.zone)
            for namespace, entry in cached.items():
                if query.meaning and entry.position != _UNWRITTEN:
                    self._catch_up_vectors(collection.kind, namespace, entry, query.meaning)
                entry.size = entry.shelf.size
            found, rows, _ = attempt()
        self._evict(keep=namespaces)
        return found, rows

    def is_busy(self, collections: Sequence[feed.Collection], namespaces: Sequence[str]) -> bool:
        """Whether a search of these is held up by a long load."""
        entries = (self._cache.get((name, collection.kind)) for name in namespaces for collection in collections)
        return any(entry and entry.is_busy for entry in entries)

    def analyse(self, collection: feed.Collection, namespace: str, counter: int, zone: tzinfo | None = None) -> None:
        """Store the terms of the records that the committed write `counter` marked. Never fails that write."""
        with self._lock:
            loaded = {kind: entry for (name, kind), entry in self._cache.items() if name == namespace}
        for entry in loaded.values():
            entry.is_behind = True
        changed = partial(feed.since, namespace=namespace, collection=collection, counter=counter - 1)
        try:
            delta = self._database.read(changed, namespace)
            self._save(collection, namespace, delta.analyse(zone))
            if collection.kind in loaded and not _is_much(delta):
                self._follow(collection, namespace, loaded[collection.kind], counter, zone)
        except MemoryOSError as error:
            log.warning("Search terms are left for the next search to work out: %s", error)

    def renew_files(
        self, collections: Sequence[feed.Collection], namespaces: Sequence[str], zone: tzinfo | None
    ) -> None:
        """Makes each file anew, so that it is current and holds nothing of what was deleted. Any other file goes."""
        paths = {self.files.path(name, one.kind): (one, name) for one in collections for name in namespaces}
        self.files.drop_all(but=paths)
        for path, (collection, namespace) in paths.items():
            if path.exists():
                position = self._position_of(namespace)
                shelf = self._load(collection, namespace, _Cached(), zone)
                self.files.drop(namespace, collection.kind)
                self._file(collection.kind, namespace, shelf, position)

    def _follow(
        self, collection: feed.Collection, namespace: str, entry: _Cached, counter: int, zone: tzinfo | None
    ) -> None:
        """Take a write into an index that is in use and nearly current, so that the next turn does not have to."""
        if entry.lock.acquire(blocking=False):
            try:
                is_near = entry.position != _UNWRITTEN and 0 < counter - entry.position.counter <= _FEW_WRITES
                if is_near and not entry.shelf.is_wasteful:
                    self._catch_up(collection, {namespace: entry}, zone)
                    entry.size = entry.shelf.size
            finally:
                entry.is_busy = False
                entry.lock.release()

    def _visible(self, namespace: str, entry: _Cached, windows: Windows) -> NDArray[np.bool_]:
        """By slot. A record that changes gets a new slot, so each slot's span is read only once."""
        shelf = entry.shelf
        new = shelf.index.keys[len(shelf.spans) :]
        entry.is_busy |= len(new) > _MANY_RECORDS
        for keys in batches(new, feed.PAGE):
            spans = self._database.read(partial(windows.spans_of, namespace=namespace, keys=keys), namespace)
            shelf.spans = np.concatenate([shelf.spans, as_numbers([spans.get(key) for key in keys])])
        return shelf.index.alive & windows.inside(namespace, shelf.spans)

    def _entry(self, namespace: str, kind: str) -> _Cached:
        with self._lock:
            if (namespace, kind) not in self._cache:
                self._cache[namespace, kind] = _Cached()
            self._cache.move_to_end((namespace, kind))
            return self._cache[namespace, kind]

    def _catch_up(self, collection: feed.Collection, cached: dict[str, _Cached], zone: tzinfo | None) -> None:
        def read(connection: Connection) -> dict[str, tuple[Position, feed.Delta | None]]:
            stored = positions(connection, list(cached))
            behind = {}
            for namespace, entry in cached.items():
                if (position := stored.get(namespace, _UNWRITTEN)) != entry.position:
                    follows = position.epoch == entry.position.epoch and position.counter > entry.position.counter
                    usable = follows and not entry.shelf.is_wasteful
                    delta = feed.since(connection, namespace, collection, entry.position.counter) if usable else None
                    behind[namespace] = position, delta
            return behind

        for entry in cached.values():
            entry.is_behind = False
        for namespace, (position, delta) in self._database.read(read, list(cached)).items():
            entry = cached[namespace]
            if delta is None:
                # Emptied first, so that a load that fails leaves nothing stale.
                entry.shelf, entry.position = Shelf(), _UNWRITTEN
                entry.shelf, delta = self._open(collection, namespace, position, entry, zone)
            if delta and delta.keys:
                entry.is_busy |= _is_much(delta)
                analysed = [(record.key, record.terms) for record in delta.analyse(zone)]
                entry.shelf.update(delta.removed, delta.ready + analysed)
            entry.position = position

    def _open(
        self, collection: feed.Collection, namespace: str, position: Position, entry: _Cached, zone: tzinfo | None
    ) -> tuple[Shelf, feed.Delta | None]:
        """The shelf from its file, with what has changed since, or else from the store."""
        if filed := self.files.read(namespace, collection.kind):
            since = partial(_changes_since, namespace=namespace, collection=collection, filed=filed)
            if delta := self._database.read(since, namespace):
                return filed.shelf, delta
        self.files.drop(namespace, collection.kind)
        shelf = self._load(collection, namespace, entry, zone)
        self._file(collection.kind, namespace, shelf, position)
        return shelf, None

    def _file(self, kind: str, namespace: str, shelf: Shelf, position: Position) -> None:
        if len(shelf.index) < _WORTH_A_FILE:
            return
        writes = partial(feed.last_writes, namespace=namespace, kind=kind, counter=position.counter)
        self.files.write(namespace, kind, Filed(shelf, position, self._database.read(writes, namespace)))
        # An erasure changes the epoch and then deletes the files. One that came meanwhile may have missed this one.
        if self._position_of(namespace).epoch != position.epoch:
            self.files.drop(namespace, kind)

    def _position_of(self, namespace: str) -> Position:
        stored = self._database.read(lambda connection: positions(connection, [namespace]), namespace)
        return stored.get(namespace, _UNWRITTEN)

    def _load(self, collection: feed.Collection, namespace: str, entry: _Cached, zone: tzinfo | None) -> Shelf:
        """What changes between two pages has a later counter, so the next search catches up with it."""
        shelf, after = Shelf(), ""
        while True:
            next_page = partial(feed.page, namespace=namespace, collection=collection, after_key=after)
            delta = self._database.read(next_page, namespace)
            entry.is_busy |= _is_much(delta)
            self._save(collection, namespace, analysed := delta.analyse(zone))
            shelf.update((), delta.ready + [(record.key, record.terms) for record in analysed])
            if not (after := delta.last_key):
                return shelf

    def _catch_up_vectors(self, kind: str, namespace: str, entry: _Cached, meaning: Meaning) -> None:
        def read(after: int | str) -> list[tuple[str, bytes]]:
            query = partial(feed.vectors_after, namespace=namespace, kind=kind, model=meaning.model, after=after)
            return self._database.read(query, namespace)

        if entry.shelf.use_model(meaning.model, len(meaning.vector)) or not entry.vectors_at:
            entry.vectors_at, after = 0, ""
            entry.is_busy |= len(entry.shelf.index) > _MANY_RECORDS
            while rows := read(after):
                entry.shelf.add_vectors(rows)
                after = rows[-1][0]
        elif entry.vectors_at < entry.position.counter and (rows := read(entry.vectors_at)):
            entry.shelf.add_vectors(rows)
        entry.vectors_at = entry.position.counter

    def _save(self, collection: feed.Collection, namespace: str, analysed: list[feed.Analysed]) -> None:
        try:
            if analysed:
                save = partial(feed.save, namespace=namespace, kind=collection.kind, analysed=analysed)
                self._database.write(save, namespace)
        except MemoryOSError as error:
            log.warning("Search terms were not stored, and will be worked out again: %s", error)

    def _evict(self, keep: Sequence[str]) -> None:
        """A turn needs each kind of its namespaces' indexes, so none of those goes, however large they are."""
        with self._lock:
            total = sum(entry.size for entry in self._cache.values())
            for name in list(self._cache):
                if total > self._cap and name[0] not in keep:
                    total -= self._cache.pop(name).size


def _changes_since(
    connection: Connection, namespace: str, collection: feed.Collection, filed: Filed
) -> feed.Delta | None:
    """None if the file is of another history than the store's, or so far behind that a new one is due."""
    stored, counter = positions(connection, [namespace]).get(namespace, _UNWRITTEN), filed.position.counter
    if stored.epoch != filed.position.epoch or stored.counter < counter:
        return None
    if feed.count_since(connection, namespace, collection.kind, counter) >= _WORTH_A_FILE:
        return None
    delta = feed.since(connection, namespace, collection, counter)
    changed = delta.keys
    unchanged = [write for write in filed.last_writes if write.key not in changed]
    in_the_store = feed.last_writes(connection, namespace, collection.kind, counter)
    return delta if unchanged and unchanged == in_the_store[: len(unchanged)] else None


def _is_much(delta: feed.Delta) -> bool:
    return len(delta.ready) + _COST_OF_UNANALYSED * len(delta.unanalysed) > _MANY_RECORDS
