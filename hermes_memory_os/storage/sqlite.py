"""The default store: one SQLite file in WAL mode, used from the calling thread."""

import os
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from sqlalchemy import Connection, QueuePool, create_engine
from sqlalchemy.exc import SQLAlchemyError

from hermes_memory_os.profile import data_folder, make_data_folder
from hermes_memory_os.storage import migrate
from hermes_memory_os.storage.database import Within
from hermes_memory_os.storage.failures import unavailable

T = TypeVar("T")

BUSY_SECONDS = 30


class SQLite:
    def __init__(self, home: Path) -> None:
        self.path = data_folder(home) / "memory.db"
        self.description = f"SQLite, {self.path}"
        self._engine = create_engine(
            "sqlite://", creator=self._connect, poolclass=QueuePool, max_overflow=-1, hide_parameters=True
        )
        self._pid = os.getpid()
        self._writer = threading.Lock()
        try:
            with self._reporting():
                self._prepare(home)
        except BaseException:
            self.close()
            raise

    def read(self, work: Callable[[Connection], T], within: Within = ()) -> T:
        self._notice_fork()
        return self._transact("BEGIN", work)

    def write(self, work: Callable[[Connection], T], within: Within = ()) -> T:
        self._notice_fork()
        # SQLite waits for its lock by sleeping and polling, so our own threads queue here instead.
        if not self._writer.acquire(timeout=BUSY_SECONDS):
            raise unavailable(self.description, TimeoutError(f"another write took over {BUSY_SECONDS} s"))
        try:
            # A plain BEGIN fails at once, without waiting, when it later needs the write lock.
            return self._transact("BEGIN IMMEDIATE", work)
        finally:
            self._writer.release()

    def close(self) -> None:
        self._engine.dispose()

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self.path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False)
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA synchronous = FULL")
        return connection

    def _prepare(self, home: Path) -> None:
        from filelock import FileLock

        folder = make_data_folder(home)
        if self.path.exists() and self.read(migrate.is_current):
            return
        with migrate.ONE_AT_A_TIME, FileLock(folder / "migrate.lock", timeout=10 * BUSY_SECONDS):
            # Only when new: closing any descriptor of an open database drops this process's locks on it.
            if not self.path.exists():
                self.path.touch(mode=0o600)
            with self._engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            self.write(migrate.upgrade)

    def _transact(self, begin: str, work: Callable[[Connection], T]) -> T:
        with self._reporting(), self._engine.begin() as connection:
            connection.exec_driver_sql(begin)
            return work(connection)

    def _notice_fork(self) -> None:
        if self._pid != os.getpid():
            self._engine.dispose(close=False)
            self._writer = threading.Lock()
            self._pid = os.getpid()

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except (SQLAlchemyError, sqlite3.Error, OSError) as error:
            raise unavailable(self.description, error) from error
