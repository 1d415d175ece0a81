"""Tells what is new from what was imported before and has been erased since, which must not come back."""

import hashlib

from sqlalchemy import Column, Connection, Table, delete, select

from hermes_memory_os.storage.inserts import insert_many
from hermes_memory_os.storage.schema import Name, batches, metadata

# One for each thing that an import has brought in. It holds no text, and stays when the thing is erased.
import_receipts = Table(
    "import_receipts", metadata, Column("namespace", Name, primary_key=True), Column("digest", Name, primary_key=True)
)


class Receipts:
    """Of one namespace. A thing is named by its kind and whatever identifies it at its source."""

    def __init__(self, connection: Connection, namespace: str, *, heeded: bool = True) -> None:
        self._namespace, self._heeded = namespace, heeded
        self._stored = set(connection.scalars(select(import_receipts.c.digest).filter_by(namespace=namespace)))
        self._added: set[str] = set()

    def has(self, *name: str) -> bool:
        """Whether an earlier import brought it in."""
        return self._heeded and bool(self._stored) and _digest(name) in self._stored

    def add(self, *name: str) -> bool:
        """Returns whether this import meets it for the first time."""
        before = len(self._added)
        self._added.add(_digest(name))
        return len(self._added) > before

    def save(self, connection: Connection) -> None:
        for some in batches(sorted(self._added - self._stored), 5000):
            insert_many(connection, import_receipts, ("namespace", "digest"), [(self._namespace, one) for one in some])


def drop_twins(connection: Connection, source: str, target: str) -> None:
    """Before a merge: what both sides have imported needs one receipt."""
    theirs = select(import_receipts.c.digest).filter_by(namespace=target)
    connection.execute(delete(import_receipts).filter_by(namespace=source).where(import_receipts.c.digest.in_(theirs)))


def _digest(name: tuple[str, ...]) -> str:
    return hashlib.sha256("\0".join(name).encode(errors="backslashreplace")).hexdigest()[:16]
