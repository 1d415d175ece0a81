"""A store's revision, and the migrations. Alembic is slow to import, so it loads only when there is work."""

import threading
from functools import cache
from pathlib import Path

from sqlalchemy import Connection, inspect, text

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.installation import Command, upgrade_advice

# Alembic keeps the running migration in module globals. Take this outside any transaction.
ONE_AT_A_TIME = threading.Lock()

_REVISION = "SELECT version_num FROM alembic_version"
_MOVED = "-moved"  # after the revision of a store that ``migrate`` has left behind, or has yet to open


def scripts_folder() -> Path:
    """The top-level ``migrations`` of a clone is a link to this."""
    return Path(__file__).with_name("migrations")


@cache
def revisions() -> tuple[str, ...]:
    """Oldest first. A revision's id is the number that its file name starts with."""
    return tuple(sorted(path.name.partition("_")[0] for path in (scripts_folder() / "versions").glob("[0-9]*.py")))


def stored_revision(connection: Connection) -> str | None:
    """None for a store that is yet to be made."""
    stored = _stored(connection)
    return stored and stored.removesuffix(_MOVED)


def is_current(connection: Connection, *, also_moved: bool = False) -> bool:
    """Whether the store needs no migration. Raises for one that this release does not know, or that has moved."""
    if (stored := _stored(connection)) is None:
        return False
    revision = stored.removesuffix(_MOVED) if also_moved else stored
    _check(revision)
    return revision == revisions()[-1]


def check_writable(connection: Connection) -> None:
    """Since this process opened the store, a newer release may have upgraded it, or ``migrate`` moved it."""
    _check(connection.exec_driver_sql(_REVISION).scalar_one())


def is_moved(connection: Connection) -> bool:
    return (_stored(connection) or "").endswith(_MOVED)


def set_moved(connection: Connection, moved: bool) -> None:
    revision = f"{stored_revision(connection)}{_MOVED if moved else ''}"
    connection.execute(text("UPDATE alembic_version SET version_num = :revision"), {"revision": revision})


def apply(connection: Connection, revision: str) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(scripts_folder()).replace("%", "%%"))
    command.upgrade(config, revision)


def _stored(connection: Connection) -> str | None:
    return connection.scalar(text(_REVISION)) if inspect(connection).has_table("alembic_version") else None


def _check(revision: str) -> None:
    if revision.endswith(_MOVED):
        raise MemoryOSError(
            "store_moved",
            "This memory store has moved to another database, so nothing was changed. Restart Hermes. If a "
            "`migrate` or `db init` was cut short, run it again. Otherwise set MEMORY_OS_DATABASE_URL to the new one, "
            f"or bring this one back with `{Command('restore')}`.",
            "这个记忆库已迁移到另一个数据库，未做任何更改。请重启 Hermes。如果 `migrate` 或 `db init` 曾被中断，"
            "请重新运行它。否则请把 MEMORY_OS_DATABASE_URL "
            f"设为新的数据库，或用 `{Command('restore')}` 恢复这一个。",
        )
    if revision not in revisions():
        raise MemoryOSError(
            "store_too_new",
            f"The memory store has format {revision}, from a newer release; this one reads up to {revisions()[-1]}. "
            f"It was left untouched. {upgrade_advice().en}",
            f"记忆库的格式 {revision} 来自更新的版本，当前版本最高支持 {revisions()[-1]}。"
            f"记忆库未被改动。{upgrade_advice().zh}",
        )
