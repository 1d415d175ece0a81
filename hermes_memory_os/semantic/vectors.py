"""Gives each record a vector of the configured model. Every batch is committed, so the work can resume."""

import threading
import time
from collections.abc import Iterator, Sequence
from functools import partial

from sqlalchemy import Connection, select

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.runner import Runner
from hermes_memory_os.search import rate_limits
from hermes_memory_os.search.feed import Collection, records, vectors
from hermes_memory_os.search.remote import RemoteError
from hermes_memory_os.search.shelf import VECTOR
from hermes_memory_os.semantic.endpoint import may_be_about_a_text
from hermes_memory_os.semantic.model import Model, model_of
from hermes_memory_os.storage import counters
from hermes_memory_os.storage.schema import batches

_PAUSE_AFTER_FAILURE_SECONDS = 60

Waiting = tuple[str, int]  # a record's key and counter


def waiting(connection: Connection, namespace: str, kind: str, tag: str, after: int = 0) -> list[Waiting]:
    """The records that changed after a counter and have no vector of this model, newest first."""
    has_one = select(vectors.c.key).where(
        *(vectors.c[name] == records.c[name] for name in ("namespace", "kind", "key")), vectors.c.model == tag
    )
    query = select(records.c.key, records.c.counter).where(
        records.c.namespace == namespace,
        records.c.kind == kind,
        records.c.counter > after,
        ~records.c.removed,
        ~has_one.exists(),
    )
    newest_first = sorted(((counter, key) for key, counter in connection.execute(query)), reverse=True)
    return [(key, counter) for counter, key in newest_first]


def tag_of(core: Core, model: Model) -> str:
    """What the model's vectors are stored under. Like `fill` it waits out a rate limit, so it is not for a turn."""
    with rate_limits.waiting_them_out(core.service(Runner).closing):
        return model.current_tag()


def fill(core: Core, model: Model, collection: Collection, namespace: str, todo: Sequence[Waiting]) -> Iterator[int]:
    """Embed these records, and yield how many after each batch."""
    for batch in batches(todo, model.batch_size):
        keys = [key for key, _ in batch]
        documents = core.database.read(partial(_passages, collection, namespace, keys), namespace)
        if documents:
            with rate_limits.waiting_them_out(core.service(Runner).closing):
                tag, made = _embed(model, list(documents.values()))
            rows = dict(zip(documents, made, strict=True))
            core.database.write(partial(_save, namespace, collection.kind, tag, dict(batch), rows), namespace)
        yield len(batch)


def _passages(collection: Collection, namespace: str, keys: Sequence[str], connection: Connection) -> dict[str, str]:
    return {key: document.passage for key, document in collection.documents(connection, namespace, keys).items()}


def _embed(model: Model, texts: Sequence[str]) -> tuple[str, list[bytes]]:
    """A text that the server refuses at any length gets an empty vector, so that it does not hold up the others."""
    try:
        made = model.passages(texts)
    except RemoteError as error:
        if not may_be_about_a_text(error):
            raise
        tag = model.meaning(".").model  # raises if the server refuses everything
        if len(texts) == 1:
            return tag, [b""]
        return tag, [_embed(model, [text])[1][0] for text in texts]
    return model.tag(made.shape[1]), [row.astype(VECTOR).tobytes() for row in made]


def _save(
    namespace: str, kind: str, tag: str, read_at: dict[str, int], made: dict[str, bytes], connection: Connection
) -> None:
    """Not for a record that has changed or gone since it was read."""
    if not counters.positions(connection, [namespace]):
        return
    counter = counters.advance(connection, namespace)
    ours = records.c.namespace == namespace, records.c.kind == kind, records.c.key.in_(made), ~records.c.removed
    rows = [
        {"namespace": namespace, "kind": kind, "key": key, "counter": counter, "model": tag, "vector": made[key]}
        for key, changed_at in connection.execute(select(records.c.key, records.c.counter).where(*ours))
        if changed_at == read_at[key]
    ]
    if rows:
        insert = counters.upsert(connection, vectors)
        renewed = {name: insert.excluded[name] for name in ("counter", "model", "vector")}
        connection.execute(insert.on_conflict_do_update(index_elements=list(vectors.primary_key), set_=renewed), rows)


class Background:
    """One for each core. What is left when the process ends is found again by the next search."""

    def __init__(self, core: Core) -> None:
        self._core = core
        self._runner = core.service(Runner)
        self._wanted: dict[tuple[Collection, str], None] = {}
        self._done: dict[tuple[Collection, str], tuple[str, counters.Position]] = {}
        self._not_before = 0.0
        self._lock = threading.Lock()

    def want(self, collection: Collection, namespaces: Sequence[str]) -> None:
        if time.monotonic() >= self._not_before:
            with self._lock:
                self._wanted.update(dict.fromkeys((collection, namespace) for namespace in namespaces))
            self._runner.in_background("vectors", self._work)

    def _work(self) -> None:
        try:
            while (model := model_of(self._core)) and (place := self._next()):
                self._fill(model, *place)
        except MemoryOSError:
            self._not_before = time.monotonic() + _PAUSE_AFTER_FAILURE_SECONDS
            raise

    def _next(self) -> tuple[Collection, str] | None:
        with self._lock:
            if place := next(iter(self._wanted), None):
                del self._wanted[place]
            return None if self._runner.closing.is_set() else place

    def _fill(self, model: Model, collection: Collection, namespace: str) -> None:
        database = self._core.database
        position = database.read(partial(counters.positions, names=[namespace]), namespace).get(namespace)
        if position is None:
            return
        tag = tag_of(self._core, model)
        done_tag, done = self._done.get((collection, namespace), ("", position))
        after = done.counter if (done_tag, done.epoch) == (tag, position.epoch) else 0
        read_waiting = partial(waiting, namespace=namespace, kind=collection.kind, tag=tag, after=after)
        todo = database.read(read_waiting, namespace)
        for _ in fill(self._core, model, collection, namespace, todo):
            if self._runner.closing.is_set() or model_of(self._core) is not model:
                return
        self._done[collection, namespace] = tag, position
