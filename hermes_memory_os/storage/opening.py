"""Chooses a profile's database and schema, and opens its store. One that has gone is not silently made anew."""

import hashlib
import re
from contextlib import ExitStack, closing
from itertools import chain, count
from pathlib import Path

from hermes_memory_os.base.config import Config, General
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.profile import data_folder, default_home, root_of
from hermes_memory_os.storage import backups, store_notices, whereabouts
from hermes_memory_os.storage.database import Database
from hermes_memory_os.storage.settings import PostgresSettings
from hermes_memory_os.storage.sqlite import SQLITE_FILE, SQLite

URL_VARIABLE = "MEMORY_OS_DATABASE_URL"


def open_database(config: Config, url: str | None = None, *, also_moved: bool = False, anew: bool = False) -> Database:
    """Open the profile's store, or the one that it would have at `url`. An empty URL means SQLite.

    If the profile has had a store that is now gone, only `anew` makes an empty one in its place.
    """
    database = _database_at(config, database_url(config) if url is None else url)
    with ExitStack() as unless_ready:
        unless_ready.callback(database.close)
        if url is None:
            _prepare_in_use(config, database, also_moved=also_moved, anew=anew)
        else:
            database.prepare(also_moved=also_moved)
        unless_ready.pop_all()
    return database


def find_loss(config: Config, url: str) -> MemoryOSError | None:
    """The error to raise if the profile's store should be at `url`, and is not. Creates nothing."""
    with closing(_database_at(config, url)) as database:
        return _loss(config, database, _store_at(config, url))


def note_store(config: Config, url: str) -> None:
    """Note that the profile uses its store at `url` from now on."""
    named_after_home = bool(url) and not config.section(General).store
    own = schema_of(config) if named_after_home else whereabouts.own_schema(config.home)
    whereabouts.write(config.home, _store_at(config, url), own)


def _database_at(config: Config, url: str) -> Database:
    if url:
        from hermes_memory_os.storage.postgres import Postgres  # asyncpg is slow to load

        return Postgres(url, schema_of(config), config.home, config.section(PostgresSettings))
    return SQLite(config.home)


def _prepare_in_use(config: Config, database: Database, *, also_moved: bool, anew: bool) -> None:
    """Prepare the profile's own store, and leave the owner a notice if it is not the one that was expected."""
    home, url, where = config.home, database_url(config), database.description
    note, store = whereabouts.read(home), _store_at(config, url)
    if (loss := _loss(config, database, store)) and not anew:
        raise loss
    database.prepare(also_moved=also_moved)

    if loss:
        whereabouts.leave_news(home, store_notices.started_empty(home, where))
    elif note is None and (stray := database.stray_schema()):
        whereabouts.leave_news(home, store_notices.in_other_schema(stray))
    if note and note.store != store:
        whereabouts.leave_news(home, store_notices.changed(where, note.store))
    # A cloned profile has the original's config.yaml, and with it the original's `memory_os.store`.
    may_be_clone = bool(url) and (note is None or whereabouts.is_copy(home, note))
    if may_be_clone and (sharing := [other for other, its in whereabouts.neighbours(home) if its.store == store]):
        whereabouts.leave_news(home, store_notices.shared_with(sharing[0], store))
    note_store(config, url)


def _loss(config: Config, database: Database, store: str) -> MemoryOSError | None:
    """The error for a store that should exist and does not. None if it exists, or is yet to be made."""
    home, where = config.home, database.description
    # The note is read first: another process may be creating the store, and writes the note after it.
    note = whereabouts.read(home)
    if database.exists():
        return None
    if stray := database.stray_schema():
        return store_notices.misplaced(where, stray)
    if note is None:  # a new profile, or one that a release without notes has used
        traces = [backups.LATEST, *([backups.DAILY, f"{SQLITE_FILE}-wal"] if store == SQLITE_FILE else [])]
        if not any((data_folder(home) / name).exists() for name in traces):
            return None
        hint = store_notices.NO_HINT if store == SQLITE_FILE else store_notices.UNKNOWN_SCHEMA
        return store_notices.missing(home, where, hint)
    if note.store == store:
        return store_notices.missing(home, where)
    is_chosen = note.store == SQLITE_FILE or config.section(General).store or whereabouts.is_copy(home, note)
    if store != SQLITE_FILE and is_chosen:
        return None
    return store_notices.missing(home, where, store_notices.last_used(note.store))


def _store_at(config: Config, url: str) -> str:
    return schema_of(config) if url else SQLITE_FILE


def database_url(config: Config) -> str:
    written = config.section(General).database_url
    return (config.variable(URL_VARIABLE) or config.expand("memory_os.database_url", written)).strip()


def schema_of(config: Config) -> str:
    return config.section(General).store or whereabouts.own_schema(config.home) or _free_schema(config.home)


def _free_schema(home: Path) -> str:
    """A profile that was renamed keeps its schema, so one that takes its former name gets a number."""
    name, taken = default_schema(home), whereabouts.schemas_of_neighbours(home)
    return next(each for each in chain([name], (f"{name[:58]}_{number}" for number in count(2))) if each not in taken)


def default_schema(home: Path) -> str:
    """Named after the profile. A home outside Hermes' own layout has no profile name, so its path tells it apart."""
    home = home.resolve()
    if home == default_home().resolve():
        return "hermes_default"
    name = "hermes_" + re.sub(r"[^a-z0-9_-]", "", home.name.lower())
    if root_of(home) != home and name == f"hermes_{home.name}" and len(name) <= 63:
        return name
    return f"{name[:50]}_{hashlib.sha256(bytes(home)).hexdigest()[:10]}"
