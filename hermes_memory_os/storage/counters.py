"""Each namespace's epoch and counter, by which any process can tell whether its caches are current."""

import secrets
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from sqlalchemy import Connection, Table, bindparam, select, update
from sqlalchemy.dialects import sqlite

from hermes_memory_os.storage.schema import namespaces

if TYPE_CHECKING:
    from sqlalchemy.dialects import postgresql


class Position(NamedTuple):
    epoch: str
    counter: int


def upsert(connection: Connection, table: Table) -> "sqlite.Insert | postgresql.Insert":
    """An INSERT that takes ``on_conflict_do_*`` on either database."""
    if connection.dialect.name != "postgresql":
        return sqlite.insert(table)
    from sqlalchemy.dialects import postgresql  # slow to load

    return postgresql.insert(table)


_ADVANCE = (
    update(namespaces)
    .where(namespaces.c.namespace == bindparam("name"))
    .values(counter=namespaces.c.counter + 1)
    .returning(namespaces.c.counter)
)
_POSITIONS = select(namespaces).where(namespaces.c.namespace.in_(bindparam("names", expanding=True)))


def advance(connection: Connection, namespace: str) -> int:
    """Raise the counter and return it.

    Call this first in a write. It locks the namespace until the commit, so what the transaction then reads stays true,
    and counters become visible in order, which a PostgreSQL sequence would not promise.
    """
    while (counter := connection.scalar(_ADVANCE, {"name": namespace})) is None:
        row = {"namespace": namespace, "epoch": secrets.token_hex(8), "counter": 0}
        connection.execute(upsert(connection, namespaces).values(row).on_conflict_do_nothing())
    return int(counter)


def new_epoch(connection: Connection, namespace: str) -> None:
    """Make every process drop what it has cached of the namespace."""
    connection.execute(update(namespaces).where(namespaces.c.namespace == namespace).values(epoch=secrets.token_hex(8)))


def positions(connection: Connection, names: Sequence[str]) -> dict[str, Position]:
    """A namespace that was never written to is left out."""
    rows = connection.execute(_POSITIONS, {"names": list(names)})
    return {row.namespace: Position(row.epoch, row.counter) for row in rows}
