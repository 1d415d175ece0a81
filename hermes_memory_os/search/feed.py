"""The table from which every process builds and updates its indexes.

A write only marks the records that it touched. Their terms are worked out after the commit, since segmenting does not
belong in a transaction, and whoever meets a record without current terms analyses it. The same path serves a writer
that died halfway and a release with a new analyser.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import BigInteger, Boolean, Column, Connection, Index, Integer, LargeBinary, Table, bindparam, select

from hermes_memory_os.search.index import encode
from hermes_memory_os.storage.counters import upsert
from hermes_memory_os.storage.schema import Name, metadata
from hermes_memory_os.text.terms import ANALYSER

records = Table(
    "search_records",
    metadata,
    Column("namespace", Name, primary_key=True),
    Column("kind", Name, primary_key=True),
    Column("key", Name, primary_key=True),
    Column("counter", BigInteger, nullable=False),  # the namespace's, at the record's last change
    Column("removed", Boolean, nullable=False),
    Column("analyser", Integer),
    Column("terms", LargeBinary),
    Index("search_records_by_counter", "namespace", "kind", "counter"),
)


@dataclass(frozen=True)
class Collection:
    """A kind of record. Its keys must be unique in the whole store, so that namespaces can be merged."""

    kind: str
    texts: Callable[[Connection, str, Sequence[str]], Mapping[str, str]]  # (connection, namespace, keys)


class Analysed(NamedTuple):
    key: str
    counter: int
    terms: bytes


@dataclass(frozen=True)
class Delta:
    """The records that changed after some counter."""

    removed: list[str]
    ready: list[tuple[str, bytes]]
    unanalysed: list[tuple[str, int, str]]  # key, counter, text

    def analyse(self) -> list[Analysed]:
        return [Analysed(key, counter, encode(text)) for key, counter, text in self.unanalysed]


def mark(connection: Connection, namespace: str, kind: str, counter: int, present: Mapping[str, bool]) -> None:
    """Note that these records changed, and whether each still exists."""
    if not present:
        return
    insert = upsert(connection, records)
    renewed = {name: insert.excluded[name] for name in ("counter", "removed", "analyser", "terms")}
    common = {"namespace": namespace, "kind": kind, "counter": counter, "analyser": None, "terms": None}
    connection.execute(
        insert.on_conflict_do_update(index_elements=list(records.primary_key), set_=renewed),
        [{**common, "key": key, "removed": not exists} for key, exists in present.items()],
    )


_IN_COLLECTION = (records.c.namespace == bindparam("name")) & (records.c.kind == bindparam("of_kind"))
_SINCE = (
    select(records.c.key, records.c.counter, records.c.removed, records.c.analyser, records.c.terms)
    .where(_IN_COLLECTION, records.c.counter > bindparam("after"))
    .order_by(records.c.counter, records.c.key)
)
_SAVE = (
    records.update()
    .where(_IN_COLLECTION, records.c.key == bindparam("of_key"), records.c.counter == bindparam("at"))
    .values(analyser=ANALYSER, terms=bindparam("encoded"))
)


def since(connection: Connection, namespace: str, collection: Collection, counter: int) -> Delta:
    delta = Delta([], [], [])
    waiting = {}
    rows = connection.execute(_SINCE, {"name": namespace, "of_kind": collection.kind, "after": counter})
    for key, changed_at, removed, analyser, terms in rows:
        if removed:
            delta.removed.append(key)
        elif analyser == ANALYSER:
            delta.ready.append((key, terms))
        else:
            waiting[key] = changed_at
    texts = collection.texts(connection, namespace, list(waiting)) if waiting else {}
    delta.unanalysed.extend((key, changed_at, texts.get(key, "")) for key, changed_at in waiting.items())
    return delta


def save(connection: Connection, namespace: str, kind: str, analysed: Sequence[Analysed]) -> None:
    """Store terms, except for a record that has changed again in the meantime."""
    common = {"name": namespace, "of_kind": kind}
    connection.execute(_SAVE, [{**common, "of_key": key, "at": at, "encoded": terms} for key, at, terms in analysed])
