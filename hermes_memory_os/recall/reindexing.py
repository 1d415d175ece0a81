"""Brings every namespace's terms and vectors up to date now, and not when a search first misses them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from sqlalchemy import Connection, delete, select, update

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.evidence.hindsight import sync
from hermes_memory_os.evidence.hindsight.client import client_of, is_on
from hermes_memory_os.evidence.searching import TURNS
from hermes_memory_os.graph.searching import FACTS, FORMER_FACTS
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.runner import Runner
from hermes_memory_os.search import feed
from hermes_memory_os.search.query import Query
from hermes_memory_os.semantic import vectors
from hermes_memory_os.semantic.model import Model, model_of
from hermes_memory_os.storage import counters, schema
from hermes_memory_os.storage.database import EVERYONE

Progress = Callable[[int, int], object]  # is told how many vectors are made, of how many


@dataclass(frozen=True)
class Reindexed:
    records: int
    vectors: int  # made by this run
    model: str  # empty without embeddings
    sent: int  # turns queued for Hindsight


def reindex(core: Core, progress: Progress | None = None, *, anew: bool = False, hindsight: bool = False) -> Reindexed:
    if hindsight and not (is_on(core) and client_of(core)):  # which raises for bad settings before anything is queued
        raise MemoryOSError(
            "bad_config",
            "Nothing is sent to Hindsight unless memory_os.hindsight.url is set and Hermes' own Hindsight provider is "
            "off. Nothing was changed.",
            "只有设置了 memory_os.hindsight.url 且未启用 Hermes 自带的 Hindsight 时才会发送。未做任何更改。",
        )
    database, model = core.database, model_of(core)
    tag = vectors.tag_of(core, model) if model else ""  # before anything is discarded, since it may fail
    names = database.read(lambda connection: list(connection.scalars(select(schema.namespaces.c.namespace))), EVERYONE)
    records = 0
    for name in names:
        if anew:
            database.write(partial(_discard, namespace=name), name)
        empty = Query(zone=core.config.timezone)
        records += sum(core.indexes.search(kind, [name], empty, 1).records for kind in (FACTS, TURNS))
        core.indexes.search(FORMER_FACTS, [name], empty, 1)

    made = _embed_missing(core, model, tag, names, progress) if model else 0
    sent = 0
    if hindsight:
        sent = sum(database.write(partial(sync.queue_all, namespace=name), name) for name in names)
        if failures := core.service(Runner).drain([sync.SYNC]):
            raise failures[0]
    return Reindexed(records, made, tag, sent)


def _embed_missing(core: Core, model: Model, tag: str, names: list[str], progress: Progress | None) -> int:
    waiting = {
        (kind, name): core.database.read(partial(vectors.waiting, namespace=name, kind=kind.kind, tag=tag), name)
        for kind in (FACTS, TURNS)
        for name in names
    }
    made, total = 0, sum(map(len, waiting.values()))
    for (kind, name), todo in waiting.items():
        for count in vectors.fill(core, model, kind, name, todo):
            made += count
            if progress:
                progress(made, total)
    return made


def _discard(connection: Connection, namespace: str) -> None:
    counters.advance(connection, namespace)
    connection.execute(delete(feed.vectors).where(feed.vectors.c.namespace == namespace))
    connection.execute(update(feed.records).where(feed.records.c.namespace == namespace).values(analyser=None))
    counters.new_epoch(connection, namespace)
