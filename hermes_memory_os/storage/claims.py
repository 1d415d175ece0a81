"""Which feature answers for which stored data, so that nothing is missed when a namespace moves or goes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Table, delete, select, update

from hermes_memory_os.storage import counters
from hermes_memory_os.storage.schema import namespaces


@dataclass(frozen=True)
class Claim:
    # Each has a `namespace` column. A table comes after those that it refers to.
    tables: Sequence[Table] = ()
    # Glob patterns for entries of the data folder.
    files: Sequence[str] = ()
    # Called with (connection, source, target) before the rows move, to settle those that would collide.
    before_merge: Callable[[Connection, str, str], None] | None = None


def erase(connection: Connection, claims: Sequence[Claim], namespace: str) -> None:
    counters.advance(connection, namespace)
    for table in (*reversed(_tables(claims)), namespaces):
        connection.execute(delete(table).where(table.c.namespace == namespace))


def export(connection: Connection, claims: Sequence[Claim], namespace: str) -> dict[str, list[dict[str, Any]]]:
    queries = {t.name: select(t).where(t.c.namespace == namespace).order_by(*t.primary_key) for t in _tables(claims)}
    return {name: [dict(row) for row in connection.execute(query).mappings()] for name, query in queries.items()}


def merge(connection: Connection, claims: Sequence[Claim], source: str, target: str) -> None:
    """Move all rows of `source` into `target`."""
    if source == target:
        return
    # Sorted, so that two merges cannot each hold the lock that the other waits for.
    counter = max(counters.advance(connection, namespace) for namespace in sorted((source, target)))
    for claim in claims:
        if claim.before_merge:
            claim.before_merge(connection, source, target)
    for table in _tables(claims):
        connection.execute(update(table).where(table.c.namespace == source).values(namespace=target))
    connection.execute(delete(namespaces).where(namespaces.c.namespace == source))
    # The moved rows carry the source's counter values, and later writes must come after them.
    connection.execute(update(namespaces).where(namespaces.c.namespace == target).values(counter=counter))
    counters.new_epoch(connection, target)


def _tables(claims: Sequence[Claim]) -> list[Table]:
    return [table for claim in claims for table in claim.tables]
