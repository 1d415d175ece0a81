"""``import`` of an export, which adds to the store, and ``restore``, which replaces. Both are all or nothing."""

import filecmp
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from sqlalchemy import Connection

from hermes_memory_os import dispatch
from hermes_memory_os.accounts import roster
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Words
from hermes_memory_os.base.profile import data_folder, make_data_folder
from hermes_memory_os.base.scope import OWNER, SHARED, holder_of
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.people.folders import FILES, folder_of
from hermes_memory_os.storage import backups, claims, migrate, whereabouts
from hermes_memory_os.storage.archive import Archive, Manifest, Progress, quietly
from hermes_memory_os.storage.failures import is_damage
from hermes_memory_os.storage.opening import database_url, open_database
from hermes_memory_os.storage.sqlite import SQLite, check_integrity
from hermes_memory_os.transfer import exporting, loading
from hermes_memory_os.transfer.loading import Rename


@dataclass(frozen=True)
class Loaded:
    manifest: Manifest
    known: bool = False  # the store had it all already
    previous: Path | None = None  # where what a restore replaced is kept
    owner_accounts: tuple[str, ...] = ()  # that an import made the owner's


class _DryRunOver(Exception):
    """Ends a dry run's transaction without committing it."""


def import_export(
    core: Core, path: Path, *, holder: str = "", dry_run: bool = False, yes: bool = False, progress: Progress = quietly
) -> Loaded:
    """`holder` takes over the export of one person, such as the owner of another Hermes.

    Without `yes`, an export whose links would let somebody read memory that is already here is refused.
    """
    with _opened(core, path, progress) as (manifest, tables, staged):
        before = roster.refresh(core)
        rename, owners = _renaming(tables, before, holder), list[str]()

        def add(connection: Connection) -> set[str] | None:
            migrate.check_writable(connection)
            loading.check_holders(connection, tables, rename)
            if loading.is_loaded(connection, tables, rename):
                return None
            in_use = exporting.names_in_use(connection)
            names = loading.load(connection, tables, progress, rename)
            after = roster.load(connection)
            owners.extend(name for name in after.accounts_of(OWNER) if before.person(name) != OWNER)
            if dry_run:
                raise _DryRunOver
            if not yes and (readers := ", ".join(_new_readers(before, after, in_use))):
                raise MemoryOSError(
                    "not_confirmed",
                    f"The export's links would let these read memory that is already here: {readers}. Nothing was "
                    "changed. Add --yes to allow that, or --person to give the export to somebody without its links.",
                    f"导出文件中的关联会让以下账号或群读到这里已有的记忆：{readers}。未做任何更改。"
                    "加上 --yes 表示允许；或用 --person 把它交给某个人，不带关联。",
                )
            return names

        with suppress(_DryRunOver):
            if (names := core.database.bulk(add, writes=True)) is None:
                return Loaded(manifest, known=True)
            _add_files(core, staged, {*names, *filter(None, [manifest.namespace])}, rename)
            roster.refresh(core)
        return Loaded(manifest, owner_accounts=tuple(owners))


def _new_readers(before: roster.Roster, after: roster.Roster, in_use: set[str]) -> list[str]:
    """Accounts and rooms. The owner administers all memory, and a trusted room reads what is shared."""
    guarded = {*map(holder_of, in_use), OWNER} if in_use else set()
    relinked = (name for name in after.accounts if before.person(name) != after.person(name))
    accounts = [name for name in relinked if after.person(name) in guarded]
    rooms = [room for room in after.trusted if room not in before.trusted and SHARED in in_use]
    return sorted(accounts + rooms)


def restore(core: Core, path: Path, progress: Progress = quietly) -> Loaded:
    """Replace the whole store, or the one person that the export holds. Files are put back, and none is deleted."""
    with _opened(core, path, progress) as (manifest, tables, staged):
        holder, previous = manifest.namespace, backups.new_path(core.home, "before-restore")

        def replace(connection: Connection) -> None:
            if holder and (person := _person(roster.load(connection), holder)) != holder:
                cause = Words(
                    f"it is the export of {holder}, who is linked to {person} here; use `import`",
                    f"这是 {holder} 的导出文件，而该账号在这里已关联到 {person}，请改用 `import`",
                )
                raise tables.flaw(cause)
            # In the same transaction, so that no write falls between the copy and the restore.
            exporting.write(core, connection, previous, None, progress)
            loading.clear(connection, exporting.names_of(connection, holder) if holder else None)
            loading.check_holders(connection, tables)
            loading.load(connection, tables, progress, _renaming(tables, roster.Roster()))
            migrate.set_moved(connection, False)

        try:
            with closing(open_database(core.config, also_moved=True, anew=True)) as database:
                if not database_url(core.config):
                    database.bulk(check_integrity, writes=False)
                database.bulk(replace, writes=True)
        except MemoryOSError as error:
            if error.code != "outcome_unknown":
                previous.unlink(missing_ok=True)
            if holder or not is_damage(error):
                raise
            previous = _rebuild(core, tables, progress)
        backups.rotate(core.home, "before-restore")
        whereabouts.drop_news(core.home)  # that an empty store was made, which was only for this restore
        for file in _files_in(staged):
            target = data_folder(core.home) / file.relative_to(staged)
            # A damaged store could not be exported first, so nothing else holds its files: those are not replaced.
            if previous.is_file() or not target.exists():
                _move(file, target)
        roster.refresh(core)
        return Loaded(manifest, previous=previous)


def _rebuild(core: Core, tables: Archive, progress: Progress) -> Path:
    """The damaged file goes to the backups, where a rescue tool can still get at it."""
    with closing(SQLite(core.home)) as damaged, migrate.ONE_AT_A_TIME, damaged.lock(), damaged.draft() as draft:
        draft.bulk(lambda connection: loading.load(connection, tables, progress), writes=True)
    return data_folder(core.home) / backups.FOLDER


@contextmanager
def _opened(core: Core, path: Path, progress: Progress) -> Iterator[tuple[Manifest, Archive, Path]]:
    """The files are unpacked first, so that a damaged one or a full disk shows before anything has changed."""
    with (
        closing(Archive(path)) as source,
        loading.upgraded(core.home, source, progress) as tables,
        tempfile.TemporaryDirectory(prefix="scratch-", dir=make_data_folder(core.home)) as staged,
    ):
        for name in dict.fromkeys(source.manifest.files):
            if not exporting.is_portable(name) or _is_anothers(core, name, source.manifest.namespace):
                raise source.flaw(Words(f"the file {name!r} has no place in an export", f"导出文件中不应有 {name!r}"))
            source.extract(name, Path(staged, name))
        yield source.manifest, tables, Path(staged)


def _is_anothers(core: Core, file: str, holder: str | None) -> bool:
    if holder is None or not file.startswith(f"{FILES}/"):
        return False
    names = (OWNER, SHARED) if holder == OWNER else (holder,)
    return not any((data_folder(core.home) / file).is_relative_to(folder_of(core.home, name)) for name in names)


def _person(known: roster.Roster, name: str) -> str:
    """Nobody reads the namespace that is named after an account once that is linked to another person."""
    if not (holder := holder_of(name)).startswith("user:"):
        return name
    return name.removesuffix(holder) + known.person(holder.removeprefix("user:"))


def _renaming(source: Archive, known: roster.Roster, holder: str = "") -> Rename:
    if (old := source.manifest.namespace) is None:
        if holder:
            cause = Words(
                "it holds everybody's memory, so it cannot go to one person or room",
                "其中是所有人的记忆，不能导入给某个人或某个群",
            )
            raise source.flaw(cause)
        return partial(_person, known)
    new = holder or _person(known, old)

    def rename(name: str) -> str:
        if holder_of(name) == old:
            return name.removesuffix(old) + new
        if (name, old) == (SHARED, OWNER):
            # What another Hermes shared among its people is not for the people of this one.
            return SHARED if new == OWNER else new
        raise source.flaw(
            Words(f"it is the export of {old}, but has rows of {name}", f"这是 {old} 的导出文件，却含有 {name} 的数据")
        )

    return rename


def _add_files(core: Core, staged: Path, names: Iterable[str], rename: Rename) -> None:
    folder = data_folder(core.home)
    for name in sorted({holder_of(name) for name in names}):
        theirs, ours = staged / folder_of(core.home, name).relative_to(folder), folder_of(core.home, rename(name))
        # A merge also knows that the owner's notes are not in the owner's folder.
        if theirs.is_dir() and (ours.exists() or name != rename(name)):
            for file in _files_in(theirs):
                if (twin := ours / file.relative_to(theirs)).is_file() and filecmp.cmp(file, twin, shallow=False):
                    file.unlink()
            visitor = f"import:{staged.name}"
            _move(theirs, folder_of(core.home, visitor))
            claims.merge_files(core.home, dispatch.gather("claims"), visitor, rename(name))
        elif theirs.is_dir():
            _move(theirs, ours)
    for file in _files_in(staged):
        if not (target := folder / file.relative_to(staged)).exists():
            _move(file, target)


def _files_in(folder: Path) -> list[Path]:
    return [path for path in folder.rglob("*") if path.is_file()]


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    shutil.move(source, target)
