"""A store in one PostgreSQL schema. Store functions run on a private event-loop thread that holds the pool."""

import asyncio
import os
import re
import threading
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar
from urllib.parse import urlsplit

import asyncpg
from sqlalchemy import Connection, func, inspect, select
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.ext.asyncio import create_async_engine
from sqlalchemy.schema import CreateSchema

from hermes_memory_os.errors import MemoryOSError
from hermes_memory_os.storage import migrate
from hermes_memory_os.storage.database import Within
from hermes_memory_os.storage.failures import outcome_unknown, unavailable

T = TypeVar("T")

CONNECT_SECONDS = 5
WAIT_SECONDS = 30
MIGRATION_SECONDS = 600

_SCHEME = re.compile(r"postgres(?:ql)?(?:\+\w+)?://", re.IGNORECASE)
_FAILURES = (SQLAlchemyError, asyncpg.PostgresError, asyncpg.InterfaceError, OSError)


class Postgres:
    def __init__(self, url: str, schema: str) -> None:
        self._dsn = _SCHEME.sub("postgresql://", url, count=1)
        self.schema = schema
        self.description = f"PostgreSQL, {_address(self._dsn)}, schema {schema}"
        self._starting = threading.Lock()
        self._start()
        try:
            if not self.read(migrate.is_current):
                with migrate.ONE_AT_A_TIME:
                    self._run(self._migrate, writes=True, seconds=MIGRATION_SECONDS)
        except BaseException:
            self.close()
            raise

    def read(self, work: Callable[[Connection], T], within: Within = ()) -> T:
        return self._run(work, writes=False, seconds=WAIT_SECONDS)

    def write(self, work: Callable[[Connection], T], within: Within = ()) -> T:
        return self._run(work, writes=True, seconds=WAIT_SECONDS)

    def close(self) -> None:
        if self._pid == os.getpid() and self._thread.is_alive():
            with suppress(*_FAILURES):  # the server may be gone, and the connections with it
                asyncio.run_coroutine_threadsafe(self._engine.dispose(), self._loop).result(CONNECT_SECONDS)
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()

    def _start(self) -> None:
        self._engine = create_async_engine(
            "postgresql+asyncpg://", async_creator=self._connect, pool_pre_ping=True, hide_parameters=True
        )
        self._snapshots = self._engine.execution_options(isolation_level="REPEATABLE READ")
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="memory-os-postgres", daemon=True)
        self._thread.start()
        self._pid = os.getpid()

    async def _connect(self) -> Any:
        # asyncpg reads the URL itself, so that libpq's options, such as sslmode, work.
        settings = {"search_path": f'"{self.schema}"', "application_name": "hermes-memory-os"}
        return await asyncpg.connect(self._dsn, timeout=CONNECT_SECONDS, server_settings=settings)

    def _migrate(self, connection: Connection) -> None:
        connection.execute(select(func.pg_advisory_xact_lock(zlib.crc32(f"memory-os:{self.schema}".encode()))))
        # CREATE SCHEMA IF NOT EXISTS needs a right that the owner of an existing schema may lack.
        if not inspect(connection).has_schema(self.schema):
            connection.execute(CreateSchema(self.schema))
        migrate.upgrade(connection)

    def _run(self, work: Callable[[Connection], T], *, writes: bool, seconds: float) -> T:
        with self._starting:
            if self._pid != os.getpid():  # a forked child has the pool's sockets but not the loop's thread
                self._engine.sync_engine.dispose(close=False)
                self._start()
        committing = False

        async def transact() -> T:
            nonlocal committing
            async with (self._engine if writes else self._snapshots).begin() as connection:
                result = await connection.run_sync(work)
                committing = writes
            return result

        future = asyncio.run_coroutine_threadsafe(transact(), self._loop)
        try:
            return future.result(seconds)
        except _FAILURES as error:
            abandoned = future.cancel()
            if committing or (writes and abandoned):
                raise outcome_unknown(self.description) from error
            raise unavailable(self.description, error) from error


def _address(dsn: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(dsn)
        if parts.scheme == "postgresql" and "@" not in parts.path + parts.query + parts.fragment:
            return f"{parts.hostname or 'local'}:{parts.port or 5432}{parts.path}"
    # The URL is not quoted, because it may hold a password.
    raise MemoryOSError(
        "bad_config",
        "The database URL (MEMORY_OS_DATABASE_URL or memory_os.database_url) must look like "
        "postgresql://user:password@host:5432/database, with special characters percent-encoded. "
        "Nothing was changed; correct it, or remove it to use SQLite.",
        "数据库 URL（MEMORY_OS_DATABASE_URL 或 memory_os.database_url）应形如 "
        "postgresql://user:password@host:5432/database，特殊字符需百分号编码。"
        "未做任何更改；请修正，或删除它以使用 SQLite。",
    )
