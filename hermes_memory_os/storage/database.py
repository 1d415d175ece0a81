"""The interface of a store, which SQLite and PostgreSQL both implement."""

from collections.abc import Callable, Collection
from typing import Protocol, TypeVar

from sqlalchemy import Connection

T = TypeVar("T")

# The namespace, or namespaces, whose rows a transaction may see and change.
Within = str | Collection[str]
# For work that spans namespaces by its nature: the job queue, the roster, upkeep, and erase, merge and export.
EVERYONE = "*"


class Database(Protocol):
    """Runs a function in one transaction, for a caller on any thread, inside or outside an event loop.

    The function must not call the database again (it would deadlock), and must not block or compute for long (on
    PostgreSQL that stalls every caller). Failures of the database arrive as `MemoryOSError`.

    PostgreSQL hides the rows outside `within` and refuses to write any. That is a second guard: SQLite has none, so
    every query still filters by namespace itself.
    """

    @property
    def description(self) -> str:
        """Where the store is, without a password."""

    def read(self, work: Callable[[Connection], T], within: Within) -> T:
        """Run against one snapshot."""

    def write(self, work: Callable[[Connection], T], within: Within) -> T:
        """Commit durably, or change nothing if `work` raises."""

    def bulk(self, work: Callable[[Connection], T], *, writes: bool) -> T:
        """One transaction over every namespace that may take long and block. While it `writes`, nobody else does."""

    def exists(self) -> bool: ...

    def stray_schema(self) -> str | None:
        """Another schema, in which an earlier release may have put this profile's store."""

    def prepare(self, *, also_moved: bool = False) -> None:
        """Create or upgrade the store if need be. One that has moved away is refused, unless `also_moved`."""

    def close(self) -> None: ...
