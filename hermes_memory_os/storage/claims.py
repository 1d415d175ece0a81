"""Which feature is responsible for which stored data, so that nothing is missed when a namespace moves or goes.

A namespace's cron jobs have namespaces of their own, which move and go with it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from sqlalchemy import Connection, Table, delete, select, union, update

from hermes_memory_os.base.scope import holder_of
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
    # Called with (connection, namespace) before the rows are erased, to queue what must go from other systems.
    before_erase: Callable[[Connection, str], None] | None = None
    # From (home, namespace) to the files and folders that hold only that namespace's data.
    paths_of: Callable[[Path, str], Sequence[Path]] | None = None
    # Called with (home, source, target) after the rows have moved.
    merge_files: Callable[[Path, str, str], None] | None = None


def erase(connection: Connection, claims: Sequence[Claim], namespace: str) -> None:
    counters.advance(connection, namespace)
    names = [namespace, *_jobs_of(connection, claims, namespace)]
    for claim, name in product(claims, names):
        if claim.before_erase:
            claim.before_erase(connection, name)
    for table in (*reversed(_tables(claims)), namespaces):
        connection.execute(delete(table).where(table.c.namespace.in_(names)))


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
    for job in _jobs_of(connection, claims, source):
        merge(connection, claims, job, job.removesuffix(source) + target)


def paths_of(home: Path, claims: Sequence[Claim], namespace: str) -> list[Path]:
    """The files and folders that are exported and erased with the rows."""
    return [path for claim in claims if claim.paths_of for path in claim.paths_of(home, namespace) if path.exists()]


def merge_files(home: Path, claims: Sequence[Claim], source: str, target: str) -> None:
    """Call it after `merge` has committed."""
    for claim in claims:
        if claim.merge_files and source != target:
            claim.merge_files(home, source, target)


def _jobs_of(connection: Connection, claims: Sequence[Claim], holder: str) -> list[str]:
    """The namespaces of the holder's cron jobs. Every table is asked, since a job may have no counter yet."""
    columns = [table.c.namespace for table in (namespaces, *_tables(claims))]
    # A range, which an index serves on both databases, as it would not a LIKE.
    of_jobs = union(*(select(column).where(column > "cron:", column < "cron;") for column in columns))
    return sorted(name for name in connection.scalars(of_jobs) if name != holder and holder_of(name) == holder)


def _tables(claims: Sequence[Claim]) -> list[Table]:
    return [table for claim in claims for table in claim.tables]
