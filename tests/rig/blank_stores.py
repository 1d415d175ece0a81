"""The migrations take longer than most tests, so each process runs them once, and copies the SQLite file they made."""

from hermes_memory_os.storage import journal, migrate
from hermes_memory_os.storage.sqlite import SQLite

_migrate_anew = SQLite.start_anew
_files = {}


def copy_in_place_of_migrating(monkeypatch):
    monkeypatch.setattr(SQLite, "start_anew", _start_anew)


def _start_anew(store, revision):
    kind = migrate.scripts_folder(), revision, journal.is_on_local_disk(store.path)
    if kind in _files:
        store.remove()
        store.path.touch(mode=0o600)
        store.path.write_bytes(_files[kind])
    else:
        _migrate_anew(store, revision)
        store.close()  # which moves the log into the file
        _files[kind] = store.path.read_bytes()
