"""What ``doctor`` exercises of the database and its backups."""

import secrets
import shutil
import tempfile
import time
from contextlib import closing
from ipaddress import ip_address
from pathlib import Path
from typing import Any, cast

from sqlalchemy import Connection, delete, select, text

from hermes_memory_os.base.errors import DOCTOR
from hermes_memory_os.base.installation import Command
from hermes_memory_os.base.language import Language, Words
from hermes_memory_os.base.profile import make_data_folder
from hermes_memory_os.graph.health import PROBE_FACT, probe
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.health import Health, outcome
from hermes_memory_os.storage import backups, counters, isolation, journal, rows, url_options
from hermes_memory_os.storage.archive import Archive
from hermes_memory_os.storage.opening import database_url
from hermes_memory_os.storage.schema import namespaces
from hermes_memory_os.storage.settings import PostgresSettings
from hermes_memory_os.storage.sqlite import SQLite, check_integrity
from hermes_memory_os.transfer import exporting
from hermes_memory_os.upkeep.daily import DAY_SECONDS

_INIT = Command("db init --admin-url URL")
_TLS = "memory_os.postgres.tls: verify-full"
_LOW_BYTES = 50 * 2**20
_LINK = text("SELECT ssl, host(inet_client_addr()), pid FROM pg_stat_ssl WHERE pid = pg_backend_pid()")


def check_database(core: Core, language: Language) -> Health:
    database = core.database
    return _check_sqlite(database, language) if isinstance(database, SQLite) else _check_postgres(core, language)


def _check_sqlite(database: SQLite, language: Language) -> Health:
    database.bulk(check_integrity, writes=False)
    if database.has_log() and not journal.is_on_local_disk(database.path):
        detail = language.pick(
            "the store has a write-ahead log, which this mount may corrupt, and another process keeps it so",
            "记忆库在用预写日志，这种挂载方式可能损坏它；因另一个进程正在使用而无法切换",
        )
        fix = language.pick(
            f"Stop Hermes and the console, then run `{DOCTOR}`.", f"请停止 Hermes 和控制台，再运行 `{DOCTOR}`。"
        )
        return Health("degraded", detail, fix)
    free = shutil.disk_usage(database.path.parent).free
    left = language.pick(f"{free // 2**20} MB free", f"剩余 {free // 2**20} MB")
    if free < _LOW_BYTES:
        return Health("degraded", left, language.pick("Free some disk space.", "请腾出磁盘空间。"))
    return Health("verified", language.pick("every page of the file is sound; ", "文件的每一页都完好；") + left)


def _check_postgres(core: Core, language: Language) -> Health:
    database = core.database
    if tables := ", ".join(database.read(isolation.unguarded, ())):
        detail = language.pick(f"no row-level security on {tables}", f"{tables} 未启用行级安全")
        return Health("degraded", detail, str(_INIT))
    if database.read(isolation.is_bypassed, ()):
        why = "this role bypasses row-level security, as every superuser does"
        return Health("off", language.pick(why, "当前角色（如超级用户）不受行级安全约束"), str(_INIT))
    if not _hides_rows(core):
        why = "a query without a filter saw another namespace: look for a second policy"
        detail = language.pick(why, "不带条件的查询看到了其他命名空间，请检查是否另有策略")
        return Health("degraded", detail, str(_INIT))
    encrypted, client, is_pooled = database.read(_link, ())
    held = language.pick("a query without a filter saw only its own namespace", "不带条件的查询只看到自己的命名空间")
    connecting = url_options.connecting(database_url(core.config), core.config.section(PostgresSettings))
    if is_pooled:  # the server knows only of the pooler's connection
        link = language.pick("; through a pooler", "；经由连接池")
        fix = _TLS if url_options.may_be_overheard(connecting.dsn) else ""
    elif encrypted or client is None or ip_address(client).is_loopback:
        link, fix = "; TLS" if encrypted else "", ""
    else:
        link, fix = language.pick(", but the connection is not encrypted", "，但连接未加密"), _TLS
    notes = " ".join(note.in_language(language) for note in connecting.notes)
    return Health("verified", held + link + (notes and language.pick(". ", "。") + notes), fix)


def _link(connection: Connection) -> tuple[bool, str | None, bool]:
    """Whether the server sees TLS, from which address, and whether that is a pooler, which makes up a process id."""
    encrypted, client, process = connection.execute(_LINK).one()
    return encrypted, client, process != cast(Any, connection.connection.driver_connection).get_server_pid()


def _hides_rows(core: Core) -> bool:
    name = f"room:doctor:{secrets.token_hex(8)}"

    def visible(connection: Connection) -> list[str]:
        return list(connection.scalars(select(namespaces.c.namespace).limit(2)))

    core.database.write(lambda connection: counters.advance(connection, name), name)
    try:
        return [core.database.read(visible, within) for within in (name, "room:doctor:other", ())] == [[name], [], []]
    finally:
        core.database.write(lambda connection: connection.execute(delete(namespaces).filter_by(namespace=name)), name)


def check_backup(core: Core, language: Language) -> Health:
    with (
        probe(core) as scope,
        tempfile.TemporaryDirectory(prefix="scratch-", dir=make_data_folder(core.home)) as folder,
    ):
        exporting.export(core, Path(folder, "probe.zip"), core.access(scope).namespace)
        versions = next(table for table in core.database.read(rows.reflect, ()) if table.name == "versions")
        with closing(Archive(Path(folder, "probe.zip"), just_written=True)) as written:
            read_back = [row["content"] for row in written.rows(versions)] == [PROBE_FACT]
    if newest := next(iter(backups.listed(core.home)), None):
        days = int((time.time() - newest.stat().st_mtime) / DAY_SECONDS)
        state = Words(f"the newest backup is {days} days old ({newest})", f"最近的备份是 {days} 天前的（{newest}）")
    else:
        state = Words("there is no backup yet", "还没有备份")
    claim = Words(f"exported a fact and read it back; {state.en}", f"导出并读回一条事实；{state.zh}")
    return outcome(read_back, language, claim)
