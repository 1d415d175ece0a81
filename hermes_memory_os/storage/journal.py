"""How SQLite makes a commit safe: a write-ahead log on a local disk, and a rollback journal on any other."""

import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

LOG_BYTES = 4 * 2**20  # about where SQLite would make a checkpoint by itself

# The log's index is memory that all processes share. A network share, a FUSE mount or a folder that is shared with a
# virtual machine may not keep it the same for all, and says nothing. So a file system must be known to get a log.
_LOCAL = frozenset(
    {"ext2", "ext3", "ext4", "xfs", "btrfs", "bcachefs", "zfs", "f2fs", "jfs", "tmpfs", "overlay"}
    | {"apfs", "hfs", "ufs", "ntfs", "ntfs3", "refs"}
)


def is_on_local_disk(path: Path) -> bool:
    import psutil

    try:
        mounts = psutil.disk_partitions(all=True)
    except OSError:
        return False
    # A later mount hides an earlier one at the same place.
    by_place = {Path(mount.mountpoint): mount for mount in mounts}
    mount = next((by_place[folder] for folder in path.resolve().parents if folder in by_place), None)
    # Windows names the file system of a share's server, and calls the drive remote.
    return mount is not None and mount.fstype.lower() in _LOCAL and "remote" not in mount.opts.split(",")


def configure(connection: sqlite3.Connection) -> None:
    # FULL, and with a rollback journal also a sync of its removal, which is what commits.
    connection.execute("PRAGMA synchronous = EXTRA")
    # On macOS a plain fsync leaves the data in the drive's cache, in any order. Other systems ignore this.
    connection.execute("PRAGMA fullfsync = ON")
    connection.execute("PRAGMA wal_autocheckpoint = 0")  # see `checkpoint`
    connection.execute(f"PRAGMA journal_size_limit = {LOG_BYTES}")


def choose(connection: sqlite3.Connection, path: Path) -> None:
    """Set the kind of journal of a new file."""
    connection.execute(f"PRAGMA journal_mode = {'WAL' if is_on_local_disk(path) else 'DELETE'}")
    connection.execute("PRAGMA user_version = 0")  # writes the header, since an empty file counts as damaged


def leave_log_if_unsafe(connect: Callable[[], sqlite3.Connection], path: Path) -> None:
    """Switch to a rollback journal, and never back: a folder that is local here may be a share for another process.

    SQLite refuses while another process has the store open, and the next to open it then tries again.
    """
    if is_on_local_disk(path):
        return
    with suppress(sqlite3.OperationalError), closing(connect()) as connection:
        connection.execute("PRAGMA locking_mode = EXCLUSIVE")  # with which the log is read without shared memory
        configure(connection)
        connection.execute("PRAGMA journal_mode = DELETE")


def checkpoint(connect: Callable[[], sqlite3.Connection], path: Path) -> None:
    """Move a long log into the file while no write can commit. If that fails, the next write tries again.

    SQLite's own checkpoints run beside writers, and before 3.51.3 one that starts just as a writer resets the log
    loses commits: https://sqlite.org/wal.html#walresetbug
    """
    with suppress(OSError, sqlite3.Error):
        if Path(f"{path}-wal").stat().st_size > LOG_BYTES:
            with closing(connect()) as mover, closing(connect()) as lock:
                lock.execute("BEGIN IMMEDIATE")
                mover.execute("PRAGMA wal_checkpoint(PASSIVE)")
