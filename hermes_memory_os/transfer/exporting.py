"""Writes exports and backups, from one snapshot and while Hermes is running."""

import shutil
from collections.abc import Iterable
from fnmatch import fnmatch
from pathlib import Path

from sqlalchemy import Connection, select

from hermes_memory_os import dispatch
from hermes_memory_os.base.files import whole_or_nothing
from hermes_memory_os.base.profile import data_folder
from hermes_memory_os.base.scope import OWNER, SHARED, holder_of
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.people import copies
from hermes_memory_os.storage import archive, backups, claims, rows
from hermes_memory_os.storage.archive import Manifest, Progress, quietly
from hermes_memory_os.storage.opening import database_url


def export(core: Core, path: Path, holder: str | None, progress: Progress = quietly) -> Manifest:
    """One person's or room's memory, or without a `holder` everybody's."""
    copies.note(core.home, path)
    return core.database.bulk(lambda connection: write(core, connection, path, holder, progress), writes=False)


def write(core: Core, connection: Connection, path: Path, holder: str | None, progress: Progress) -> Manifest:
    names = names_of(connection, holder) if holder else None
    return archive.write(connection, path, names=names, files=files_of(core, names), progress=progress)


def back_up(core: Core, path: Path | None = None, progress: Progress = quietly) -> tuple[Path, Manifest]:
    path = path or backups.new_path(core.home, "backup")
    manifest = export(core, path, None, progress)
    if database_url(core.config):
        leave_for_hermes_backup(core, path)
    return path, manifest


def leave_for_hermes_backup(core: Core, backup: Path) -> None:
    """``hermes backup`` loads no plugin, so it captures of a PostgreSQL store only what lies in the home."""
    with backup.open("rb") as source, whole_or_nothing(data_folder(core.home) / backups.LATEST) as copy:
        shutil.copyfileobj(source, copy)


def names_in_use(connection: Connection) -> set[str]:
    tables = (table for table in rows.reflect(connection) if table.name != "namespaces")
    return {name for table in tables for name in connection.scalars(select(table.c.namespace).distinct())}


def names_of(connection: Connection, holder: str) -> list[str]:
    """The holder's own, then their cron jobs'. Shared memory is the owner's to keep."""
    jobs = sorted(name for name in names_in_use(connection) - {holder} if holder_of(name) == holder)
    return [holder, *jobs, *([SHARED] if holder == OWNER else [])]


def files_of(core: Core, names: Iterable[str] | None) -> dict[str, Path]:
    """By their path in the data folder. A link is not followed, since it may lead to anybody's file."""
    folder = data_folder(core.home)
    if names is None:
        tops = [path for pattern in _personal_files() for path in folder.glob(pattern)]
    else:
        tops = [path for name in names for path in claims.paths_of(core.home, dispatch.gather("claims"), name)]
    found = (path for top in tops if not top.is_symlink() for path in (top, *(top.rglob("*") if top.is_dir() else ())))
    inside = (path for path in found if path.is_file() and not path.is_symlink() and path.is_relative_to(folder))
    named = {path.relative_to(folder).as_posix(): path for path in inside}
    return {name: path for name, path in named.items() if is_portable(name)}


def is_portable(name: str) -> bool:
    """Only a feature that keeps files for a namespace has any. Caches, locks and sign-ins belong to this machine."""
    top, _, rest = name.partition("/")
    is_personal = any(fnmatch(top, pattern) for pattern in _personal_files())
    return is_personal and not rest.endswith((".md.lock", ".md.new"))


def _personal_files() -> list[str]:
    return [pattern for claim in dispatch.gather("claims") if claim.paths_of for pattern in claim.files]
