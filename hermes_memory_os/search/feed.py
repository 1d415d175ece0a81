"""The table from which every process builds and updates its indexes.

A write only marks the records that it touched. Their terms are worked out after the commit, since segmenting does not
belong in a transaction, and whoever meets a record without current terms analyses it. The same path serves a writer
that died halfway and a release with a new analyser.
"""

import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import tzinfo
from typing import Any, NamedTuple

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Connection,
    Index,
    Integer,
    LargeBinary,
    Table,
    bindparam,
    func,
    select,
)

from hermes_memory_os.search.documents import ENCODING, Document
from hermes_memory_os.storage.counters import upsert
from hermes_memory_os.storage.inserts import insert_many
from hermes_memory_os.storage.schema import Name, metadata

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

# A record has one vector at most, and loses it when it changes.
vectors = Table(
    "search_vectors",
    metadata,
    Column("namespace", Name, primary_key=True),
    Column("kind", Name, primary_key=True),
    Column("key", Name, primary_key=True),
    Column("counter", BigInteger, nullable=False),  # the namespace's, when the vector was stored
    Column("model", Name, nullable=False),
    Column("vector", LargeBinary, nullable=False),
    Index("search_vectors_by_counter", "namespace", "kind", "counter"),
)

PAGE = 20_000
_WRITES_COMPARED = 64


@dataclass(frozen=True)
class Collection:
    """A kind of record. Its keys must be unique in the whole store, so that namespaces can be merged."""

    kind: str
    documents: Callable[[Connection, str, Sequence[str]], Mapping[str, Document]]  # (connection, namespace, keys)


class Analysed(NamedTuple):
    key: str
    counter: int
    terms: bytes


class LastWrite(NamedTuple):
    key: str
    counter: int
    checksum: int  # of its terms


@dataclass(frozen=True)
class Delta:
    """The records that changed after some counter."""

    removed: list[str]
    ready: list[tuple[str, bytes]]
    unanalysed: list[tuple[str, int, Document]]  # key, counter, document
    last_key: str = ""  # of a full `page`, after which the next one starts

    @property
    def keys(self) -> set[str]:
        return {*self.removed, *(key for key, _ in self.ready), *(key for key, _, _ in self.unanalysed)}

    def analyse(self, zone: tzinfo | None) -> list[Analysed]:
        return [Analysed(key, counter, document.encode(zone)) for key, counter, document in self.unanalysed]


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
    connection.execute(_DROP_VECTOR, [{"name": namespace, "of_kind": kind, "of_key": key} for key in present])


def add_new(connection: Connection, namespace: str, kind: str, counter: int, terms: Mapping[str, bytes | None]) -> None:
    """`mark`, for records whose keys were never used and whose terms may be known already."""
    rows = [(namespace, kind, key, counter, False, ENCODING if one else None, one) for key, one in terms.items()]
    insert_many(connection, records, records.c.keys(), rows)


_IN_COLLECTION = (records.c.namespace == bindparam("name")) & (records.c.kind == bindparam("of_kind"))
_RECORDS = select(records.c.key, records.c.counter, records.c.removed, records.c.analyser, records.c.terms)
_SINCE = _RECORDS.where(_IN_COLLECTION, records.c.counter > bindparam("after"))
_PAGE = _RECORDS.where(_IN_COLLECTION, records.c.key > bindparam("after")).order_by(records.c.key).limit(PAGE)
_LAST = (
    select(records.c.key, records.c.counter, records.c.terms)
    .where(_IN_COLLECTION, records.c.counter <= bindparam("until"))
    .order_by(records.c.counter.desc(), records.c.key.desc())
    .limit(_WRITES_COMPARED)
)
_OF_COLLECTION = (vectors.c.namespace == bindparam("name")) & (vectors.c.kind == bindparam("of_kind"))
_DROP_VECTOR = vectors.delete().where(_OF_COLLECTION, vectors.c.key == bindparam("of_key"))
_VECTORS = select(vectors.c.key, vectors.c.vector).where(_OF_COLLECTION, vectors.c.model == bindparam("tag"))
_VECTORS_SINCE = _VECTORS.where(vectors.c.counter > bindparam("after"))
_VECTORS_PAGE = _VECTORS.where(vectors.c.key > bindparam("after")).order_by(vectors.c.key).limit(PAGE // 4)
_SAVE = (
    records.update()
    .where(_IN_COLLECTION, records.c.key == bindparam("of_key"), records.c.counter == bindparam("at"))
    .values(analyser=ENCODING, terms=bindparam("encoded"))
)


def since(connection: Connection, namespace: str, collection: Collection, counter: int) -> Delta:
    rows = connection.execute(_SINCE, {"name": namespace, "of_kind": collection.kind, "after": counter})
    # Sorted here, since an ORDER BY leads SQLite to walk the whole collection.
    return _delta(connection, namespace, collection, sorted(map(tuple, rows)))


def page(connection: Connection, namespace: str, collection: Collection, after_key: str) -> Delta:
    """A part of the whole collection, small enough to hold in memory and to keep no other caller waiting."""
    rows = connection.execute(_PAGE, {"name": namespace, "of_kind": collection.kind, "after": after_key}).all()
    return _delta(connection, namespace, collection, rows, rows[-1].key if len(rows) == PAGE else "")


def last_writes(connection: Connection, namespace: str, kind: str, counter: int) -> list[LastWrite]:
    """The records that changed last before that counter or at it, and not since. Newest first."""
    rows = connection.execute(_LAST, {"name": namespace, "of_kind": kind, "until": counter})
    return [LastWrite(key, changed_at, zlib.crc32(terms or b"")) for key, changed_at, terms in rows]


def count_since(connection: Connection, namespace: str, kind: str, counter: int) -> int:
    changed = select(func.count()).where(_IN_COLLECTION, records.c.counter > counter)
    return connection.scalar(changed, {"name": namespace, "of_kind": kind}) or 0


def vectors_after(
    connection: Connection, namespace: str, kind: str, model: str, after: int | str
) -> list[tuple[str, bytes]]:
    """A model's vectors: all since a counter, or a page of those after a key."""
    given = {"name": namespace, "of_kind": kind, "tag": model, "after": after}
    rows = connection.execute(_VECTORS_SINCE if isinstance(after, int) else _VECTORS_PAGE, given)
    return [(key, vector) for key, vector in rows]


def _delta(
    connection: Connection, namespace: str, collection: Collection, rows: Iterable[Sequence[Any]], last_key: str = ""
) -> Delta:
    delta = Delta([], [], [], last_key)
    waiting = {}
    for key, changed_at, removed, analyser, terms in rows:
        if removed:
            delta.removed.append(key)
        elif analyser == ENCODING:
            delta.ready.append((key, terms))
        else:
            waiting[key] = changed_at
    found = collection.documents(connection, namespace, list(waiting)) if waiting else {}
    delta.unanalysed.extend((key, changed_at, found.get(key, Document(""))) for key, changed_at in waiting.items())
    return delta


def save(connection: Connection, namespace: str, kind: str, analysed: Sequence[Analysed]) -> None:
    """Store terms, except for a record that has changed again in the meantime."""
    common = {"name": namespace, "of_kind": kind}
    connection.execute(_SAVE, [{**common, "of_key": key, "at": at, "encoded": terms} for key, at, terms in analysed])
