"""Brings a store to this release's format. Alembic is slow to import, so it loads only when there is work."""

import threading
from functools import cache
from pathlib import Path

from sqlalchemy import Connection, inspect, text

from hermes_memory_os.errors import MemoryOSError

# Alembic keeps the running migration in module globals. Take this outside any transaction.
ONE_AT_A_TIME = threading.Lock()


def scripts_folder() -> Path:
    package = Path(__file__).parent.parent
    in_wheel = package / "_migrations"
    return in_wheel if in_wheel.is_dir() else package.parent / "migrations"


@cache
def revisions() -> tuple[str, ...]:
    """Oldest first. A revision's id is the number that its file name starts with."""
    return tuple(sorted(path.name.partition("_")[0] for path in (scripts_folder() / "versions").glob("[0-9]*.py")))


def is_current(connection: Connection) -> bool:
    """Whether the store needs no migration. Raises for a store that this release does not know."""
    if not inspect(connection).has_table("alembic_version"):
        return False
    revision = connection.scalar(text("SELECT version_num FROM alembic_version"))
    if revision is not None and revision not in revisions():
        raise MemoryOSError(
            "store_too_new",
            f"The memory store has format {revision}, from a newer release; this one reads up to {revisions()[-1]}. "
            "It was left untouched. Upgrade hermes-memory-os.",
            f"记忆库的格式 {revision} 来自更新的版本，当前版本最高支持 {revisions()[-1]}。"
            "记忆库未被改动，请升级 hermes-memory-os。",
        )
    return bool(revision == revisions()[-1])


def upgrade(connection: Connection) -> None:
    """Apply the missing revisions in the caller's transaction, which must hold the store's migration lock."""
    if is_current(connection):
        return
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(scripts_folder()).replace("%", "%%"))
    command.upgrade(config, "head")
