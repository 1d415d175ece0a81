"""Gets deleted rows out of SQLite's file and its log, and their words out of the cached search indexes."""

import sqlite3
from contextlib import closing

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.installation import Command
from hermes_memory_os.base.language import Words
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.runner import JobKind, Runner
from hermes_memory_os.storage.failures import unavailable
from hermes_memory_os.storage.sqlite import SQLite

WAIT_SECONDS = 10
_STAYS_IN_POSTGRES = Words(
    "PostgreSQL keeps deleted rows in its files and WAL until it reuses the space; `VACUUM FULL` hastens that.",
    "PostgreSQL 在重用空间之前，仍会把已删除的行留在数据文件和 WAL 中；可运行 `VACUUM FULL`。",
)


def _scrub(core: Core, _job: object = None) -> None:
    """Does nothing on PostgreSQL, whose files are the server's. Raises if a reader kept the log from being emptied."""
    database = core.database
    if not isinstance(database, SQLite):
        return
    try:
        with closing(database.connect(WAIT_SECONDS)) as connection:
            # `secure_delete` alone leaves copies in pages that were split or moved.
            connection.execute("VACUUM")
            # A TRUNCATE checkpoint holds the write lock. On a store without a WAL it does nothing.
            busy = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
    except sqlite3.Error as error:
        raise unavailable(database.description, error) from error
    if busy:
        raise MemoryOSError(
            "store_busy",
            "Another process is still reading the store, so its file has not been cleaned yet.",
            "另一个进程仍在读取记忆库，因此文件尚未清理。",
        )


def scrub_or_queue(core: Core, namespace: str) -> list[Words]:
    """What the person must be told of the bytes that are left. `namespace` gets the job."""
    core.indexes.files.drop_all()
    if not isinstance(core.database, SQLite):
        return [_STAYS_IN_POSTGRES]
    try:
        _scrub(core)
    except MemoryOSError as error:
        core.service(Runner).enqueue(SCRUB, namespace, {})
        core.service(Runner).wake([SCRUB])
        still_in_the_file = Words(
            f"The text can no longer be found, but is still in the database file's free space. {error} "
            f"That is tried again by itself, or now with `{Command('jobs --run')}`.",
            f"这些文字已搜不到，但仍留在数据库文件的空闲空间里。{error.words.zh}"
            f"稍后会自动重试，也可运行 `{Command('jobs --run')}`。",
        )
        return [still_in_the_file]
    return []


SCRUB = JobKind("scrub", _scrub, slow=True, attempts=50)
