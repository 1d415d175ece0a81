"""Most tests open a new SQLite store, and would spend half their time on work that is the same for every store."""

from sqlalchemy import create_engine

from hermes_memory_os.storage import journal, migrate, rows, sqlite

_migrate_anew, _configure, _reflect = sqlite.SQLite.start_anew, journal.configure, rows.reflect
_blank_files, _compiled_statements, _tables = {}, {}, {}
with create_engine("sqlite://").connect() as _connection:
    _dialect = _connection.dialect


def take(monkeypatch):
    monkeypatch.setattr(sqlite.SQLite, "start_anew", _copy_a_blank_store)
    monkeypatch.setattr(sqlite, "create_engine", _share_compiled_statements)
    monkeypatch.setattr(journal, "configure", _never_wait_for_the_disk)
    monkeypatch.setattr(rows, "reflect", _reflect_each_schema_once)


def _copy_a_blank_store(store, revision):
    """The migrations make the first of each kind."""
    kind = migrate.scripts_folder(), revision, journal.is_on_local_disk(store.path)
    if kind in _blank_files:
        store.remove()
        store.path.touch(mode=0o600)
        store.path.write_bytes(_blank_files[kind])
    else:
        _migrate_anew(store, revision)
        store.close()  # which moves the log into the file
        _blank_files[kind] = store.path.read_bytes()


def _share_compiled_statements(url, **options):
    engine = create_engine(url, execution_options={"compiled_cache": _compiled_statements}, **options)
    engine.dialect = _dialect  # which is part of the cache's key
    return engine


def _never_wait_for_the_disk(connection):
    """This matters only if the power fails."""
    _configure(connection)
    connection.execute("PRAGMA synchronous = OFF")


def _reflect_each_schema_once(connection):
    if connection.dialect.name != "sqlite":
        return _reflect(connection)
    schema = frozenset(connection.exec_driver_sql("SELECT sql FROM sqlite_master").scalars())
    if schema not in _tables:
        _tables[schema] = _reflect(connection)
    return list(_tables[schema])
