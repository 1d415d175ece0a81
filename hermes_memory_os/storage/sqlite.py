"""The default store: one SQLite file, used from the calling thread."""

import os
import shutil
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import TypeVar, cast

from sqlalchemy import Connection, NullPool, QueuePool, create_engine
from sqlalchemy.exc import SQLAlchemyError

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Words
from hermes_memory_os.base.profile import data_folder, make_data_folder
from hermes_memory_os.storage import backups, journal, migrate, store_notices
from hermes_memory_os.storage.database import Within
from hermes_memory_os.storage.failures import BUSY, DAMAGED, StoreFault, unavailable
from hermes_memory_os.storage.upgrade import upgrade

T = TypeVar("T")

SQLITE_FILE = "memory.db"
LOCK = "migrate.lock"
BUSY_SECONDS = 30
_LOGS = ("-wal", "-shm", "-journal")
_OLDEST = (3, 35)  # the first with RETURNING
_EMPTY = Words("the file is empty, and so not a database", "文件是空的，不是数据库")


class SQLite:
    def __init__(self, home: Path, name: str = SQLITE_FILE) -> None:
        self._home = home
        self.path = data_folder(home).absolute() / name
        self.description = f"SQLite, {self.path}"
        self._engine = create_engine(
            "sqlite://",
            creator=lambda: self.connect(),
            poolclass=QueuePool,
            max_overflow=-1,
            hide_parameters=True,
            pool_use_lifo=True,  # each connection that is used fills a page cache of its own
        )
        self._pid = os.getpid()
        self._inode = 0
        self._writer = threading.Lock()

    def exists(self) -> bool:
        with self._reporting():
            return self.path.exists()

    def stray_schema(self) -> None:
        return None

    def prepare(self, *, also_moved: bool = False) -> None:
        is_current = partial(migrate.is_current, also_moved=also_moved)
        _check_version()
        with self._reporting():
            make_data_folder(self._home)
            if self.path.exists() and not self._is_copy():
                journal.leave_log_if_unsafe(partial(self._open, 0), self.path)
                if self.read(is_current, ()):
                    return
            with migrate.ONE_AT_A_TIME, self.lock():
                if not self.path.exists():
                    self._create()
                elif self._is_copy():
                    self._adopt_copy()
                if not self.read(is_current, ()):
                    if self.read(migrate.stored_revision, ()) is None:
                        raise StoreFault(DAMAGED, Words("the file is not a database of memories", "该文件不是记忆库"))
                    self.bulk(partial(upgrade, home=self._home), writes=True)

    def read(self, work: Callable[[Connection], T], within: Within) -> T:
        self._notice_changes()
        with self._reporting(), self._engine.connect() as connection:
            _begin(connection, "BEGIN")  # the pool ends it
            return work(connection)

    def write(self, work: Callable[[Connection], T], within: Within) -> T:
        def checked(connection: Connection) -> T:
            migrate.check_writable(connection)
            return work(connection)

        return self.bulk(checked, writes=True)

    def bulk(self, work: Callable[[Connection], T], *, writes: bool) -> T:
        if not writes:
            return self.read(work, ()) if self.has_log() else self._read_copy(work)
        self._notice_changes()
        # SQLite waits for its lock by sleeping and polling, so our own threads queue here instead.
        if not self._writer.acquire(timeout=BUSY_SECONDS):
            cause = Words(f"another write took over {BUSY_SECONDS} s", f"另一次写入用时超过 {BUSY_SECONDS} 秒")
            raise unavailable(self.description, StoreFault(BUSY, cause))
        try:
            with self._reporting(), self._engine.begin() as connection:
                # A plain BEGIN fails at once, without waiting, when it later needs the write lock.
                _begin(connection, "BEGIN IMMEDIATE")
                result = work(connection)
            journal.checkpoint(partial(self.connect, 0), self.path)
            return result
        finally:
            self._writer.release()

    def has_log(self) -> bool:
        """False with a rollback journal."""
        return self.read(lambda connection: connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal", ())

    def connect(self, wait_seconds: float = BUSY_SECONDS) -> sqlite3.Connection:
        connection = self._open(wait_seconds)
        connection.execute("PRAGMA foreign_keys = ON")
        journal.configure(connection)
        return connection

    def close(self) -> None:
        self._engine.dispose()

    def lock(self) -> AbstractContextManager[object]:
        """Held by whoever creates, upgrades or replaces the file."""
        from filelock import FileLock

        return FileLock(self.path.with_name(LOCK), timeout=20 * BUSY_SECONDS)

    @contextmanager
    def draft(self) -> Iterator["SQLite"]:
        """A new store beside this one, which takes its place once the block has ended well. Hold `lock`."""
        draft = SQLite(self._home, f"{self.path.name}.new")
        try:
            draft.start_anew("head")
            yield draft
            with self._reporting():
                draft._empty_log()  # closing would do it too, but would not report a full disk
            draft.close()
            # A log without its file is all that is left of some store, and must not be played into this one.
            with self._reporting():
                self._set_aside("", *_LOGS)
                draft.path.replace(self.path)
        finally:
            draft.close()
            draft.remove()

    def start_anew(self, revision: str) -> None:
        """For drafts and scratch stores only."""
        with self._reporting():
            self.remove()
            self.path.touch(mode=0o600)
            with closing(self.connect()) as connection:
                journal.choose(connection, self.path)
        self.bulk(partial(migrate.apply, revision=revision), writes=True)

    def remove(self) -> None:
        for suffix in ("", *_LOGS):
            Path(f"{self.path}{suffix}").unlink(missing_ok=True)

    def _create(self) -> None:
        """The file appears whole or not at all, so one that is empty has been damaged."""
        backups.set_aside(self._home, backups.DAILY)
        with self.draft():
            pass

    def _is_copy(self) -> bool:
        """SQLite's backup call, which ``hermes backup`` uses, starts the count of schema changes again at 1."""
        if not self.path.stat().st_size:  # opening it would delete its log
            raise StoreFault(DAMAGED, _EMPTY)
        with closing(sqlite3.connect(f"{_uri(self.path)}?immutable=1", uri=True)) as bare:
            try:
                return bool(bare.execute("PRAGMA schema_version").fetchone()[0] == 1)
            except sqlite3.DatabaseError:  # read without a lock, perhaps in the middle of a checkpoint
                return False

    def _adopt_copy(self) -> None:
        """``hermes import`` writes over the file and leaves the old one's log, which would corrupt it."""
        self._set_aside(*_LOGS)
        journal.leave_log_if_unsafe(partial(self._open, 0), self.path)
        if self.read(migrate.stored_revision, ()) is None:
            return
        with closing(self.connect()) as connection:
            connection.executescript("BEGIN; CREATE TABLE adopted (id); DROP TABLE adopted; COMMIT")
        self._empty_log()

    def _empty_log(self) -> None:
        with closing(self.connect()) as connection:
            if connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                raise StoreFault(BUSY, Words("database is locked", "数据库已被锁定"))

    def _set_aside(self, *suffixes: str) -> None:
        stamp = f"{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}"
        for suffix in suffixes:
            if not (path := Path(f"{self.path}{suffix}")).exists():
                continue
            if suffix == "-shm" or not path.stat().st_size:
                path.unlink()
            else:
                (folder := path.parent / backups.FOLDER).mkdir(mode=0o700, exist_ok=True)
                # The store itself is copied, so that there is no moment without one, in which an empty one is made.
                (shutil.move if suffix else shutil.copy2)(path, folder / f"set-aside-{stamp}.db{suffix}")

    def _open(self, wait_seconds: float) -> sqlite3.Connection:
        # mode=rw: a file that has gone is reported, not made anew.
        uri = f"{_uri(self.path)}?mode=rw"
        return sqlite3.connect(uri, uri=True, timeout=wait_seconds, isolation_level=None, check_same_thread=False)

    def _read_copy(self, work: Callable[[Connection], T]) -> T:
        """With a rollback journal a reader holds up every writer, so a long one reads a temporary copy."""

        def copy_into(copy: sqlite3.Connection, connection: Connection) -> None:
            # This takes the lock, and unlike the backup call gives up waiting for it.
            connection.exec_driver_sql("PRAGMA schema_version")
            cast(sqlite3.Connection, connection.connection.driver_connection).backup(copy)

        with self._reporting(), closing(sqlite3.connect("", isolation_level=None)) as copy:
            self.read(partial(copy_into, copy), ())
            engine = create_engine("sqlite://", creator=lambda: copy, poolclass=NullPool, hide_parameters=True)
            with engine.connect() as connection:
                return work(connection)

    def _notice_changes(self) -> None:
        if self._pid != os.getpid():
            self._engine.dispose(close=False)
            self._writer = threading.Lock()
            self._pid = os.getpid()
        # An open connection would go on writing to a file that was deleted or replaced.
        with self._reporting():
            try:
                status = self.path.stat()
            except FileNotFoundError:
                self._engine.dispose()
                raise store_notices.missing(self._home, self.description) from None
            if not status.st_size:
                raise StoreFault(DAMAGED, _EMPTY)
        if status.st_ino != self._inode:
            self._engine.dispose()
            self._inode = status.st_ino

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except (SQLAlchemyError, sqlite3.Error, OSError) as error:
            self._engine.dispose()  # a connection that found the file read-only would stay so
            raise unavailable(self.description, error) from error


def _begin(connection: Connection, statement: str) -> None:
    """Straight to the driver: through SQLAlchemy this one word costs a search a sixth of its time."""
    cast(sqlite3.Connection, connection.connection.driver_connection).execute(statement)


def _uri(path: Path) -> str:
    """SQLite takes no host, so that of a Windows share goes into the path."""
    uri = path.as_uri()
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)


def _check_version() -> None:
    if sqlite3.sqlite_version_info < _OLDEST:
        found, needed = (".".join(map(str, version)) for version in (sqlite3.sqlite_version_info, _OLDEST))
        raise MemoryOSError(
            "sqlite_too_old",
            f"This Python has SQLite {found}, and the memory store needs {needed} or later. Nothing was changed. Run "
            "Hermes on a Python that brings its own, as those of `uv python install` do, or set "
            "MEMORY_OS_DATABASE_URL to a PostgreSQL database.",
            f"当前 Python 的 SQLite 是 {found}，记忆库需要 {needed} 或更高版本。未做任何更改。"
            "请改用自带 SQLite 的 Python（如 `uv python install` 安装的）运行 Hermes，"
            "或把 MEMORY_OS_DATABASE_URL 设为一个 PostgreSQL 数据库。",
        )


def check_integrity(connection: Connection) -> None:
    """Reads every page, so it also finds damage that no query has met yet."""
    if (finding := connection.exec_driver_sql("PRAGMA integrity_check(1)").scalar_one()) != "ok":
        flaw = finding.splitlines()[-1]
        raise StoreFault(DAMAGED, Words(f"database disk image is malformed ({flaw})", f"完整性检查未通过（{flaw}）"))
