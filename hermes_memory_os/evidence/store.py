"""Writes and reads recorded turns, each inside the caller's transaction."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any, Literal, NamedTuple

from sqlalchemy import Connection, bindparam, func, insert, select, update

from hermes_memory_os.evidence.tables import KIND, key_of, turns
from hermes_memory_os.search import feed, sqlite_reads
from hermes_memory_os.storage.counters import advance
from hermes_memory_os.storage.inserts import insert_many
from hermes_memory_os.storage.rows import last_ids, reserve_ids
from hermes_memory_os.storage.schema import batches


class Name(NamedTuple):
    """What tells a turn from the others of its namespace, also after an export."""

    session: str
    turn_id: str
    role: str


class Row(NamedTuple):
    session: str
    turn_id: str
    role: Literal["person", "assistant"]
    speaker: str
    author: str
    text: str
    said_at: datetime
    outside: bool = False
    project: str = ""

    @property
    def name(self) -> Name:
        return Name(self.session, self.turn_id, self.role)


_NAMED = select(turns.c.session, turns.c.turn_id, turns.c.role, turns.c.id).where(
    turns.c.namespace == bindparam("name"), turns.c.turn_id.in_(bindparam("ids", expanding=True))
)
_ROWS = select(turns.c.id, turns.c.namespace, *(turns.c[name] for name in Row._fields))
_BY_ID = _ROWS.where(turns.c.id.in_(bindparam("ids", expanding=True)))
_BY_ID_SQL = f"SELECT id, namespace, {', '.join(Row._fields)} FROM turns WHERE id"
_REPLACE = update(turns).where(turns.c.id == bindparam("row"))


def put(connection: Connection, namespace: str, rows: Sequence[Row]) -> int:
    """Add turns, or replace those of the same session, id and role. Returns the namespace's counter."""
    counter = advance(connection, namespace)
    named = {row.name: row for row in rows}
    known = ids_of(connection, namespace, named)
    ids = list(known.values())
    if known:
        connection.execute(_REPLACE, [{**named[name]._asdict(), "row": row_id} for name, row_id in known.items()])
    if new := [{**row._asdict(), "namespace": namespace} for name, row in named.items() if name not in known]:
        ids += connection.scalars(insert(turns).returning(turns.c.id), new)
    feed.mark(connection, namespace, KIND, counter, {key_of(row_id): True for row_id in ids})
    return counter


def ids_of(connection: Connection, namespace: str, names: Collection[Name]) -> dict[Name, int]:
    """The row of each of those turns that is recorded."""
    return {
        Name(session, turn_id, role): row_id
        for ids in batches(list({name.turn_id for name in names}))
        for session, turn_id, role, row_id in connection.execute(_NAMED, {"name": namespace, "ids": ids})
        if (session, turn_id, role) in names
    }


def add_in_bulk(connection: Connection, namespace: str, new: Sequence[tuple[Row, bytes | None]]) -> None:
    """Turns that are not yet recorded, each with its search terms. Only in a bulk write, which nobody else joins."""
    counter, first = advance(connection, namespace), last_ids(connection, [turns])[turns.name] + 1
    numbered = list(enumerate(new, first))
    values = [(row_id, namespace, *row) for row_id, (row, _) in numbered]
    insert_many(connection, turns, ("id", "namespace", *Row._fields), values)
    reserve_ids(connection, [turns], {})
    feed.add_new(connection, namespace, KIND, counter, {key_of(row_id): terms for row_id, (_, terms) in numbered})


def by_key(connection: Connection, namespaces: Sequence[str], keys: Sequence[str]) -> dict[str, Row]:
    """A turn that is gone, or in another namespace, is left out."""
    found = (row for some in batches(keys) for row in _by_id(connection, list(map(int, some))))
    return {key_of(row[0]): Row(*row[2:]) for row in found if row[1] in namespaces}


def _by_id(connection: Connection, ids: list[int]) -> Sequence[Sequence[Any]]:
    if (rows := sqlite_reads.rows_in(connection, _BY_ID_SQL, ids)) is None:
        return connection.execute(_BY_ID, {"ids": ids}).all()
    return [
        (*row, datetime.fromisoformat(f"{said_at}+00:00"), bool(outside), project)
        for *row, said_at, outside, project in rows
    ]


def by_turn_id(connection: Connection, namespace: str, turn_ids: Sequence[str]) -> dict[str, Row]:
    """By key, of whichever session and role."""
    queries = (_ROWS.where(turns.c.namespace == namespace, turns.c.turn_id.in_(ids)) for ids in batches(turn_ids))
    return {key_of(row[0]): Row(*row[2:]) for query in queries for row in connection.execute(query)}


def latest(connection: Connection, namespace: str, limit: int, **only: str) -> list[Row]:
    """What people said, newest first. `only` may name an `author` or a `session`."""
    spoken = _ROWS.filter_by(namespace=namespace, role="person", **only)
    newest = spoken.order_by(turns.c.said_at.desc(), turns.c.id.desc()).limit(limit)
    return [Row(*row[2:]) for row in connection.execute(newest)]


def count(connection: Connection, namespaces: Sequence[str]) -> int:
    return connection.scalar(select(func.count()).where(turns.c.namespace.in_(namespaces))) or 0
