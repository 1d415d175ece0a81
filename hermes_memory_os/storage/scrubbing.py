"""Gets deleted rows out of SQLite's file and its log, where they otherwise stay readable."""

from __future__ import annotations

import sqlite3
from contextlib import closing
from typing import TYPE_CHECKING

from hermes_memory_os.errors import MemoryOSError
from hermes_memory_os.storage.failures import unavailable
from hermes_memory_os.storage.jobs import JobKind
from hermes_memory_os.storage.sqlite import SQLite

if TYPE_CHECKING:
    from hermes_memory_os.core import Core

WAIT_SECONDS = 10


def scrub(core: Core) -> bool:
    """False on PostgreSQL, whose files are the server's. Raises if a reader kept the log from being emptied."""
    database = core.database
    if not isinstance(database, SQLite):
        return False
    try:
        uri = f"{database.path.as_uri()}?mode=rw"
        with closing(sqlite3.connect(uri, uri=True, timeout=WAIT_SECONDS, isolation_level=None)) as connection:
            # `secure_delete` alone leaves copies in pages that were split or moved.
            connection.execute("VACUUM")
            busy = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
    except sqlite3.Error as error:
        raise unavailable(database.description, error) from error
    if busy:
        raise MemoryOSError(
            "store_busy",
            "Another process is still reading the store, so its file has not been cleaned yet.",
            "另一个进程仍在读取记忆库，因此文件尚未清理。",
        )
    return True


def _scrub_job(core: Core, _job: object) -> None:
    scrub(core)


SCRUB = JobKind("scrub", _scrub_job, slow=True, attempts=50)
