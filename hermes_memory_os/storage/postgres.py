"""A store in one PostgreSQL schema. Store functions run on a private event-loop thread that holds the pool.

Nothing outlives a transaction: no setting, lock or prepared statement. A pooler may drop start-up parameters, and give
each transaction another connection, which other clients have used.
"""

import asyncio
import logging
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
from sqlalchemy.ext.asyncio import AsyncEngine, create_async_engine
from sqlalchemy.schema import CreateSchema

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.installation import Command
from hermes_memory_os.storage import isolation, migrate
from hermes_memory_os.storage.addresses import address
from hermes_memory_os.storage.database import EVERYONE, Within
from hermes_memory_os.storage.failures import outcome_unknown, unavailable
from hermes_memory_os.storage.settings import PostgresSettings
from hermes_memory_os.storage.upgrade import upgrade
from hermes_memory_os.storage.url_options import connecting

log = logging.getLogger(__name__)

T = TypeVar("T")

# Beyond the server's own time-out, so that a slow statement ends in a certain "nothing was changed".
GRACE_SECONDS = 5
_LOCK_SECONDS = 600

FAILURES = (SQLAlchemyError, asyncpg.PostgresError, asyncpg.InterfaceError, OSError)

_ENTER = f"""
    SELECT set_config('{isolation.SETTING}', $1::text[]::text, true), set_config('search_path', $2, true),
        set_config('statement_timeout', $3, true), set_config('lock_timeout', $4, true),
        set_config('idle_in_transaction_session_timeout', $5, true)
"""

# The schema of the store that the search path leads to, if this role may read it. Other programs use Alembic too.
_STORE_ON_PATH = text("""
    SELECT nspname FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE c.oid = to_regclass('alembic_version') AND has_table_privilege(c.oid, 'SELECT')
      AND (SELECT count(*) FROM pg_class WHERE relnamespace = n.oid AND relname IN ('namespaces', 'changesets')) = 2
""")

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
        self._connecting = connecting(url, settings)
        for note in self._connecting.notes:
            log.info("%s", note.en)
        self._home = home
        self._settings = settings
        self.schema = schema
        self.description = f"PostgreSQL, {address(url)}, schema {schema}"
        # Every write shares this lock, and a bulk write takes it alone.
        self._lock_key = zlib.crc32(f"memory-os:{schema}".encode())
        self._starting = threading.Lock()
        self._start()

    def exists(self) -> bool:
        return self.read(migrate.stored_revision, ()) is not None

    def stray_schema(self) -> str | None:
        def look(connection: Connection) -> str | None:
            connection.exec_driver_sql("SET LOCAL search_path TO DEFAULT")
            found = connection.scalar(_STORE_ON_PATH)
            return None if found in (None, self.schema) or migrate.is_moved(connection) else str(found)

        return self.read(look, ())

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
            connection.exec_driver_sql(_ENTER, self._entry([EVERYONE], statement=0, lock=_LOCK_SECONDS, idle=0))
            if writes:
                connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({self._lock_key})")
            return work(connection)

        async def transact() -> T:
            nonlocal committing
            level = "READ COMMITTED" if writes else "REPEATABLE READ"
            engine = self._new_engine(poolclass=NullPool, isolation_level=level)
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
        self._engine = self._new_engine(
            pool_size=self._settings.pool_size,
            max_overflow=0,
            pool_timeout=self._settings.statement_seconds,
            pool_use_lifo=True,
            isolation_level="READ COMMITTED",
        )
        self._snapshots = self._engine.execution_options(isolation_level="REPEATABLE READ")
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="memory-os-postgres", daemon=True)
        self._thread.start()
        self._pid = os.getpid()

    def _new_engine(self, **options: Any) -> AsyncEngine:
        arguments = {
            "dsn": self._connecting.dsn,  # asyncpg reads the URL itself, so that libpq's options, such as sslmode, work
            "timeout": self._connecting.seconds,
            "server_settings": {"application_name": "hermes-memory-os"},
            # Statements have no name, so asyncpg sends each one's text along with its values, in one round trip.
            "statement_cache_size": 0,
            "prepared_statement_name_func": lambda: "",
        }
        return create_async_engine("postgresql+asyncpg://", connect_args=arguments, hide_parameters=True, **options)

    def _entry(self, names: list[str], *, statement: float, lock: float, idle: float) -> tuple[object, ...]:
        """The values for `_ENTER`. The time-outs are in seconds, and 0 means none."""
        return names, isolation.quoted(self.schema), *(str(round(1000 * each)) for each in (statement, lock, idle))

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
        upgrade(connection, self._home)
        isolation.secure(connection)

    def _run(self, work: Callable[[Connection], T], within: Within, *, writes: bool) -> T:
        with self._starting:
            if self._pid != os.getpid():  # a forked child has the pool's sockets but not the loop's thread
                _inherited.append((self._engine, self._loop))
                self._start()
        names = [within] if isinstance(within, str) else list(within)
        seconds = self._settings.statement_seconds
        # A gateway that freezes in the middle of a write must not keep a namespace locked for the others.
        entry = self._entry(names, statement=seconds, lock=seconds, idle=seconds + GRACE_SECONDS)
        begun = committing = False

        def prepared(connection: Connection) -> T:
            nonlocal begun
            # The statement time-out holds from the next statement on, and so the lock time-out bounds this wait.
            lock = f", pg_advisory_xact_lock_shared({self._lock_key})" if writes else ""
            connection.exec_driver_sql(_ENTER + lock, entry)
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
