"""``migrate``: moves the store to another database, and proves the copy before anything depends on it."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from sqlalchemy import Connection

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.storage import archive, backups, migrate
from hermes_memory_os.storage.archive import Archive, Progress, quietly
from hermes_memory_os.storage.failures import cause_of
from hermes_memory_os.storage.opening import open_database
from hermes_memory_os.transfer import exporting, loading


@dataclass(frozen=True)
class Moved:
    source: str
    target: str
    rows: dict[str, int]
    backup: Path


def move(
    core: Core, url: str, switch: Callable[[], None], *, replace: bool = False, progress: Progress = quietly
) -> Moved:
    """Writers wait meanwhile. Afterwards the old store refuses them, so no write lands where nobody will look.

    `switch` points the profile at `url`, which is empty for SQLite.

    The copy is committed closed, and is opened only after the old store has been closed. So wherever this is killed,
    at most one of the two takes writes, and the same call finishes the move.
    """
    backup = backups.new_path(core.home, "before-migrate")
    with (
        closing(open_database(core.config, also_moved=True)) as source,
        closing(open_database(core.config, url, also_moved=True)) as target,
    ):
        if source.read(_identity, ()) == target.read(_identity, ()):
            raise MemoryOSError(
                "same_store",
                f"The store is there already ({source.description}). Nothing was changed.",
                f"记忆库已经在那里（{source.description}）。未做任何更改。",
            )

        def check_free(connection: Connection) -> bool:
            """Whether it holds anything."""
            in_use = bool(exporting.names_in_use(connection))
            if in_use and not replace and not migrate.is_moved(connection):
                raise _in_use(target.description)
            return in_use

        def fill(connection: Connection) -> None:
            if check_free(connection):
                archive.write(connection, backups.new_path(core.home, "before-replace"), progress=progress)
            loading.clear(connection)
            with closing(Archive(backup, just_written=True)) as copy:
                loading.load(connection, copy, progress)
                found = archive.digests(connection, progress)
                if wrong := [table for table in copy.manifest.rows if found[table] != copy.digest(table)]:
                    raise _differs(wrong)
            migrate.set_moved(connection, True)

        def leave(connection: Connection) -> dict[str, int]:
            is_closed = migrate.is_moved(connection)
            if not is_closed:
                target.bulk(check_free, writes=False)
            # A closed store is out of date, unless the move was cut short and left its exact copy in the target.
            if not is_closed or archive.digests(connection) != target.bulk(archive.digests, writes=False):
                migrate.check_writable(connection)
            manifest = exporting.write(core, connection, backup, None, progress)
            if not is_closed:
                target.bulk(fill, writes=True)
                migrate.set_moved(connection, True)
            return manifest.rows

        moved = Moved(source.description, target.description, source.bulk(leave, writes=True), backup)
        try:
            target.bulk(partial(migrate.set_moved, moved=False), writes=True)
            switch()
        except (MemoryOSError, OSError) as error:
            raise _unfinished(error) from error
    if url:
        exporting.leave_for_hermes_backup(core, backup)
    for kind in ("before-migrate", "before-replace"):
        backups.rotate(core.home, kind)
    return moved


def _identity(connection: Connection) -> tuple[object, ...]:
    """The same for two URLs of one store, such as the server's own and a pooler's. A profile has one SQLite file."""
    if connection.dialect.name == "sqlite":
        return ()
    query = "SELECT pg_postmaster_start_time(), current_database(), current_schema()"
    return tuple(connection.exec_driver_sql(query).one())


def _unfinished(error: Exception) -> MemoryOSError:
    cause = cause_of(error.__cause__ or error)
    return MemoryOSError(
        "move_unfinished",
        f"The copy is complete and the old store is closed, but the profile could not be switched over ({cause}). "
        "Nothing is lost. Remove the cause, and run the same command again.",
        f"副本已完成，旧库已关闭，但配置档未能切换到新库（{cause}）。没有丢失任何内容。请排除原因后重新运行同一命令。",
    )


def _in_use(where: str) -> MemoryOSError:
    return MemoryOSError(
        "store_in_use",
        f"The target ({where}) already holds memories. Nothing was changed. To join the two, `export --all` here, "
        "set MEMORY_OS_DATABASE_URL and `import` the file. To write over the target, use `migrate --replace`.",
        f"目标（{where}）中已有记忆。未做任何更改。要合并两者，请先在这里 `export --all`，"
        "设置 MEMORY_OS_DATABASE_URL 后再 `import` 该文件。要覆盖目标，请用 `migrate --replace`。",
    )


def _differs(tables: list[str]) -> MemoryOSError:
    return MemoryOSError(
        "copy_differs",
        f"The copy differs from the store in {', '.join(tables)}, so it was dropped. The profile still uses the old "
        "store. Check that the target database's encoding is UTF8.",
        f"副本的 {', '.join(tables)} 与原库不一致，已放弃。仍使用原来的记忆库。请确认目标数据库的编码是 UTF8。",
    )
