"""Erases a whole person or room: every row, their folder, their links, and the copies that we made."""

import shutil
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from sqlalchemy import Connection, select

from hermes_memory_os import dispatch
from hermes_memory_os.accounts import roster
from hermes_memory_os.accounts.tables import conversations
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.installation import Command
from hermes_memory_os.base.language import Words
from hermes_memory_os.base.scope import OWNER
from hermes_memory_os.erase import scrub
from hermes_memory_os.evidence.hindsight import sync
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.runner import Runner
from hermes_memory_os.people import news
from hermes_memory_os.storage import claims, jobs, rows
from hermes_memory_os.storage.database import EVERYONE
from hermes_memory_os.transfer import exporting
from hermes_memory_os.upkeep import daily


@dataclass(frozen=True)
class Holdings:
    namespace: str
    accounts: list[str]
    rows: dict[str, int]  # by table
    files: list[str]
    sessions: list[str]  # Hermes' conversations in which they had turns, which are not ours to erase


def holdings(core: Core, holder: str) -> Holdings:
    """What `erase` would take. Raises for the owner, and if there is nothing."""
    if holder == OWNER:
        raise MemoryOSError(
            "is_owner",
            "That account is the owner's, whose memory this command does not erase. Nothing was changed. "
            "`people unlink` takes the account out.",
            "这个账号属于所有者，本命令不会清除所有者的记忆。未做任何更改。可用 `people unlink` 解除它的关联。",
        )

    def look(connection: Connection) -> Holdings:
        names = exporting.names_of(connection, holder)
        counts = {table.name: rows.count(connection, table, names) for table in rows.reflect(connection)}
        sessions = sorted(connection.scalars(select(conversations.c.session).filter_by(namespace=holder)))
        files = sorted(exporting.files_of(core, names))
        return Holdings(holder, roster.load(connection).accounts_of(holder), counts, files, sessions)

    found = core.database.bulk(look, writes=False)
    if not any(found.rows.values()) and not _paths(core, holder):
        raise MemoryOSError(
            "not_found",
            f"Nothing is stored for {holder}, so nothing was erased. /mem whoami shows the id of an account or room.",
            f"{holder} 没有任何记忆，未清除任何内容。/mem whoami 可显示账号或群的 ID。",
        )
    return found


def erase(core: Core, found: Holdings) -> list[Words]:
    """Returns what is still to go. The rows go last, so that after a failure the same account still names them."""
    _erase_files(core, found.namespace)
    if news.newcomer(core) in found.accounts:
        news.drop_newcomer(core)
    erase_rows = partial(claims.erase, claims=dispatch.gather("claims"), namespace=found.namespace)
    roster.change(core, erase_rows)
    # Again, for what a running turn saved meanwhile.
    core.database.write(erase_rows, EVERYONE)
    _erase_files(core, found.namespace)
    daily.drop_daily_backup(core)
    left = _erase_banks(core) if found.rows["hindsight_banks"] else []
    return left + scrub.scrub_or_queue(core, OWNER)


def _paths(core: Core, holder: str) -> list[Path]:
    return claims.paths_of(core.home, dispatch.gather("claims"), holder)


def _erase_files(core: Core, holder: str) -> None:
    for path in _paths(core, holder):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()


def _erase_banks(core: Core) -> list[Words]:
    core.service(Runner).drain([sync.SYNC])
    if all(backlog.kind != sync.SYNC.name for backlog in core.database.read(jobs.backlog, EVERYONE)):
        return []
    unconfirmed = Words(
        f"Hindsight has not confirmed that its copy is gone. `{Command('jobs --run')}` asks it again.",
        f"Hindsight 尚未确认删除其副本。可用 `{Command('jobs --run')}` 重试。",
    )
    return [unconfirmed]
