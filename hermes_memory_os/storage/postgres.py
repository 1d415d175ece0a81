"""A store in one PostgreSQL schema. Store functions run on a private event-loop thread that holds the pool."""

import asyncio
import os
import threading
import zlib
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import asyncpg
from sqlalchemy import Connection, NullPool, inspect, text
from sqlalchemy.exc import DBAPIError, SQLAlchemyError
from sqlalchemy.ext.asyncio import create_async_engine
from sqlalchemy.schema import CreateSchema

from hermes_memory_os.errors import MemoryOSError
from hermes_memory_os.installation import Command
from hermes_memory_os.storage import isolation, migrate
from hermes_memory_os.storage.addresses import address, dsn_of
from hermes_memory_os.storage.database import EVERYONE, Within
from hermes_memory_os.storage.failures import outcome_unknown, unavailable
from hermes_memory_os.storage.settings import PostgresSettings

T = TypeVar("T")

# Beyond the server's own time-out, so that a slow statement ends in a certain "nothing was changed".
GRACE_SECONDS = 5
_LOCK_SECONDS = 600

FAILURES = (SQLAlchemyError, asyncpg.PostgresError, asyncpg.InterfaceError, OSError)

_MAY_MIGRATE = text("""
    SELECT coalesce(
        (SELECT pg_has_role(relowner, 'USAGE') FROM pg_class WHERE oid = to_regclass('alembic_version')),
        (SELECT has_schema_privilege(oid, 'CREATE') FROM pg_namespace WHERE nspname = :schema),
        has_database_privilege(current_database(), 'CREATE'))
""")

# What a forked child took over. Collecting it would take the parent's sockets out of the poller that the two share.
_inherited: list[object] = []


class Postgres:
    def __init__(self, url: str, schema: str, home: Path, settings: PostgresSettings) -> None:
        self._dsn = dsn_of(url, settings)
        self._home = home
        self._settings = settings
        self.schema = schema
        self.description = f"PostgreSQL, {address(url)}, schema {schema}"
        # Every write shares this lock, and a bulk write takes it alone.
        self._lock_key = zlib.crc32(f"memory-os:{schema}".encode())
        self._starting = threading.Lock()
        self._start()

    def prepare(self, *, also_moved: bool = False) -> None:
        if not self.read(partial(migrate.is_current, also_moved=also_moved), ()):
            with migrate.ONE_AT_A_TIME:
                self.bulk(partial(self._migrate, also_moved=also_moved), writes=True)

    def read(self, work: Callable[[Connection], T], within: Within) -> T:
        return self._run(work, within, writes=False)

    def write(self, work: Callable[[Connection], T], within: Within) -> T:
        return self._run(work, within, writes=True)

    def bulk(self, work: Callable[[Connection], T], *, writes: bool) -> T:
        """On a connection and a loop of its own, so that it stalls nobody in this process."""
        committing = False

        def prepared(connection: Connection) -> T:
            connection.exec_driver_sql(isolation.ENTER, ([EVERYONE],))
            if writes:
                connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({self._lock_key})")
            return work(connection)

        async def transact() -> T:
            nonlocal committing
            connect = partial(self._connect, statement_timeout=0, lock_timeout=_LOCK_SECONDS)
            engine = create_async_engine(
                "postgresql+asyncpg://",
                async_creator=connect,
                poolclass=NullPool,
                hide_parameters=True,
                isolation_level="READ COMMITTED" if writes else "REPEATABLE READ",
            )
            async with engine.begin() as connection:
                result = await connection.run_sync(prepared)
                committing = writes
            return result

        try:
            return run_to_end(transact())
        except FAILURES as error:
            raise (outcome_unknown(self.description) if committing else unavailable(self.description, error)) from error

    def close(self) -> None:
        if self._pid == os.getpid() and self._thread.is_alive():
            with suppress(*FAILURES):  # the server may be gone, and the connections with it
                closed = asyncio.run_coroutine_threadsafe(self._engine.dispose(), self._loop)
                closed.result(self._settings.connect_seconds)
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join(self._settings.connect_seconds)
            if not self._thread.is_alive():
                self._loop.close()

    def _start(self) -> None:
        seconds = self._settings.statement_seconds
        # A gateway that freezes in the middle of a write must not keep a namespace locked for the others.
        idle = seconds + GRACE_SECONDS
        self._engine = create_async_engine(
            "postgresql+asyncpg://",
            async_creator=partial(self._connect, statement_timeout=seconds, idle_in_transaction_session_timeout=idle),
            pool_size=self._settings.pool_size,
            max_overflow=0,
            pool_timeout=seconds,
            pool_use_lifo=True,
            hide_parameters=True,
            isolation_level="READ COMMITTED",
        )
        self._snapshots = self._engine.execution_options(isolation_level="REPEATABLE READ")
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="memory-os-postgres", daemon=True)
        self._thread.start()
        self._pid = os.getpid()

    async def _connect(self, **time_outs: float) -> Any:
        # asyncpg reads the URL itself, so that libpq's options, such as sslmode, work.
        settings = {"search_path": isolation.quoted(self.schema), "application_name": "hermes-memory-os"}
        settings |= {name: str(round(1000 * seconds)) for name, seconds in time_outs.items()}
        return await asyncpg.connect(self._dsn, timeout=self._settings.connect_seconds, server_settings=settings)

    def _migrate(self, connection: Connection, also_moved: bool) -> None:
        if migrate.is_current(connection, also_moved=also_moved):  # another process came first
            return
        if not connection.scalar(_MAY_MIGRATE, {"schema": self.schema}):
            raise MemoryOSError(
                "needs_db_init",
                f"The memory store ({self.description}) must be created or upgraded, which this database role may not "
                f"do. Nothing was changed. Run `{Command('db init --admin-url URL')}`.",
                f"记忆库（{self.description}）需要创建或升级，但当前数据库角色没有这个权限。未做任何更改。"
                f"请运行 `{Command('db init --admin-url URL')}`。",
            )
        # CREATE SCHEMA IF NOT EXISTS needs a right that the owner of an existing schema may lack.
        if not inspect(connection).has_schema(self.schema):
            connection.execute(CreateSchema(self.schema))
        migrate.upgrade(connection, self._home)
        isolation.secure(connection)

    def _run(self, work: Callable[[Connection], T], within: Within, *, writes: bool) -> T:
        with self._starting:
            if self._pid != os.getpid():  # a forked child has the pool's sockets but not the loop's thread
                _inherited.append((self._engine, self._loop))
                self._start()
        names = [within] if isinstance(within, str) else list(within)
        begun = committing = False

        def prepared(connection: Connection) -> T:
            nonlocal begun
            lock = f", pg_advisory_xact_lock_shared({self._lock_key})" if writes else ""
            connection.exec_driver_sql(isolation.ENTER + lock, (names,))
            begun = True
            if writes:
                migrate.check_writable(connection)
            return work(connection)

        async def transact() -> T:
            nonlocal committing
            async with (self._engine if writes else self._snapshots).begin() as connection:
                result = await connection.run_sync(prepared)
                committing = writes
            return result

        async def reconnecting() -> T:
            try:
                return await transact()
            except DBAPIError as error:
                # A restart shows at the first statement, and has made SQLAlchemy drop the whole pool.
                if begun or not error.connection_invalidated:
                    raise
            return await transact()

        future = asyncio.run_coroutine_threadsafe(reconnecting(), self._loop)
        try:
            return future.result(self._settings.statement_seconds + GRACE_SECONDS)
        except FAILURES as error:
            abandoned = future.cancel()
            if committing or (writes and abandoned):
                raise outcome_unknown(self.description) from error
            raise unavailable(self.description, error) from error


def run_to_end(work: Coroutine[Any, Any, T]) -> T:
    """In the caller's thread if it has no loop, so that Ctrl-C rolls the work back."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(asyncio.run, work).result()
    return asyncio.run(work)
