"""Reads the overlay's tables from one read-only snapshot."""

from dataclasses import dataclass
from json import loads
from typing import Any

import asyncpg

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.storage.addresses import address
from hermes_memory_os.storage.failures import cause_of
from hermes_memory_os.storage.isolation import quoted
from hermes_memory_os.storage.postgres import FAILURES, run_to_end
from hermes_memory_os.storage.settings import PostgresSettings
from hermes_memory_os.storage.url_options import connecting

Row = dict[str, Any]

_READ = ("mg_nodes", "mg_memories", "mg_edges", "mg_paths", "mg_glossary_keywords")
_NEEDED = {"mg_nodes", "mg_memories", "mg_edges", "mg_paths"}
_TABLES = r"""
    SELECT relname, has_table_privilege(oid, 'SELECT') FROM pg_class
    WHERE relkind = 'r' AND relname LIKE 'mg\_%' AND pg_table_is_visible(oid) ORDER BY relname
"""
# What the overlay's set_app_context('', true) does. Not every installation has that function.
_AS_ADMIN = "SELECT set_config('app.current_namespace', '', true), set_config('app.is_admin', 'true', true)"
_PLAIN_SCANS = """
    SET LOCAL enable_indexscan = off; SET LOCAL enable_indexonlyscan = off; SET LOCAL enable_bitmapscan = off;
    SET LOCAL max_parallel_workers_per_gather = 0
"""


@dataclass
class Tables:
    rows: dict[str, list[Row]]
    totals: dict[str, int | None]  # of every mg_ table; None if this role may not read it
    uses: dict[str, int]  # how many lines of the access log each node has


def snapshot(url: str) -> Tables:
    try:
        return run_to_end(_read(url))
    except FAILURES as error:
        where, cause = address(url), cause_of(error)
        raise MemoryOSError(
            "overlay_unavailable",
            f"Cannot read the overlay's database ({where}): {cause}. Nothing was imported. Check --url.",
            f"无法读取 overlay 的数据库（{where}）：{cause}。未导入任何内容，请检查 --url。",
        ) from error


async def _read(url: str) -> Tables:
    dsn = connecting(url, PostgresSettings.model_validate({})).dsn
    connection = await asyncpg.connect(dsn, timeout=10, statement_cache_size=0)  # a pooler keeps no statement
    try:
        async with connection.transaction(isolation="repeatable_read", readonly=True):
            await connection.execute(_AS_ADMIN)
            await connection.execute(_PLAIN_SCANS)
            readable = dict(map(tuple, await connection.fetch(_TABLES)))
            if missing := sorted(_NEEDED - readable.keys()):
                raise MemoryOSError(
                    "nothing_to_import",
                    f"{address(url)} has no table {missing[0]}, so it is not the overlay's database, which is usually "
                    "named hindsight. Nothing was imported.",
                    f"{address(url)} 中没有 {missing[0]} 表，不是 overlay 的数据库（通常名为 hindsight）。"
                    "未导入任何内容。",
                )
            found = Tables({name: [] for name in _READ}, {}, {})
            for name, may in readable.items():
                found.totals[name] = await _total(connection, name) if may or name in _READ else None
                if name in _READ:
                    found.rows[name] = [dict(row) for row in await connection.fetch(f"SELECT * FROM {name}")]
                    _check_all_seen(name, found)
            if readable.get("mg_access_logs"):
                uses = await connection.fetch("SELECT node_uuid, count(*) FROM mg_access_logs GROUP BY node_uuid")
                found.uses = dict(map(tuple, uses))
            return found
    finally:
        await connection.close()


async def _total(connection: Any, table: str) -> int:
    """With the rows that a policy hides, which a count would leave out without a word."""
    plan = loads(await connection.fetchval(f"EXPLAIN (ANALYZE, FORMAT JSON) SELECT * FROM {quoted(table)}"))[0]["Plan"]
    return int(plan["Actual Rows"] + plan.get("Rows Removed by Filter", 0))


def _check_all_seen(table: str, found: Tables) -> None:
    if hidden := (found.totals[table] or 0) - len(found.rows[table]):
        raise MemoryOSError(
            "rows_hidden",
            f"Row-level security hides {hidden} rows of {table} from this role, so nothing was imported. "
            "Give --url for the tables' owner or a superuser.",
            f"行级安全对当前角色隐藏了 {table} 的 {hidden} 行，因此未导入任何内容。"
            "请用 --url 指定表的所有者或超级用户。",
        )
