"""Brings a store to this release's format, after a backup."""

from pathlib import Path

from sqlalchemy import Connection

from hermes_memory_os.storage import archive, backups, migrate


def upgrade(connection: Connection, home: Path) -> None:
    """Runs in the caller's bulk write. The backup has tables only, since an upgrade changes no file."""
    if migrate.is_current(connection, also_moved=True):
        return
    if revision := migrate.stored_revision(connection):
        archive.write(connection, backups.new_path(home, f"before-upgrade-{revision}"))
        # An upgrade that fails is tried again and again, and its copies must not push out those of earlier ones.
        backups.rotate(home, f"before-upgrade-{revision}", keep=1)
        backups.rotate(home, "before-upgrade")
    else:  # on PostgreSQL; a SQLite store starts as a draft
        backups.set_aside(home, backups.LATEST)
    if moved := migrate.is_moved(connection):
        migrate.set_moved(connection, False)
    migrate.apply(connection, "head")
    if moved:
        migrate.set_moved(connection, True)
