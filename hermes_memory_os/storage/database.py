"""The interface of a store, and the choice between the two databases."""

import hashlib
import re
from collections.abc import Callable, Collection
from contextlib import ExitStack
from pathlib import Path
from typing import Protocol, TypeVar

from sqlalchemy import Connection

from hermes_memory_os.config import Config, General
from hermes_memory_os.profile import default_home, root_of
from hermes_memory_os.storage.settings import PostgresSettings

T = TypeVar("T")

URL_VARIABLE = "MEMORY_OS_DATABASE_URL"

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

    def prepare(self, *, also_moved: bool = False) -> None:
        """Create or upgrade the store if need be. One that has moved away is refused, unless `also_moved`."""

    def close(self) -> None: ...


def open_database(config: Config, url: str | None = None, *, also_moved: bool = False) -> Database:
    """Open the profile's store, or its like at `url`. An empty URL means SQLite."""
    database: Database
    if url := database_url(config) if url is None else url:
        from hermes_memory_os.storage.postgres import Postgres

        database = Postgres(url, schema_of(config), config.home, config.section(PostgresSettings))
    else:
        from hermes_memory_os.storage.sqlite import SQLite

        database = SQLite(config.home)
    with ExitStack() as unless_ready:
        unless_ready.callback(database.close)
        database.prepare(also_moved=also_moved)
        unless_ready.pop_all()
    return database


def database_url(config: Config) -> str:
    written = config.section(General).database_url
    return (config.variable(URL_VARIABLE) or config.expand("memory_os.database_url", written)).strip()


def schema_of(config: Config) -> str:
    return config.section(General).store or default_schema(config.home)


def default_schema(home: Path) -> str:
    """Named after the profile. A home outside Hermes' own layout has no profile name, so its path tells it apart."""
    home = home.resolve()
    if home == default_home().resolve():
        return "hermes_default"
    name = "hermes_" + re.sub(r"[^a-z0-9_-]", "", home.name.lower())
    if root_of(home) != home and name == f"hermes_{home.name}" and len(name) <= 63:
        return name
    return f"{name[:50]}_{hashlib.sha256(bytes(home)).hexdigest()[:10]}"
