from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from hermes_memory_os.base.installation import Command
from hermes_memory_os.base.language import Language
from hermes_memory_os.hookspecs import hookimpl
from hermes_memory_os.kernel.tools import Check, Health
from hermes_memory_os.storage import jobs, whereabouts
from hermes_memory_os.storage.claims import Claim
from hermes_memory_os.storage.database import EVERYONE
from hermes_memory_os.storage.settings import PostgresSettings

if TYPE_CHECKING:
    from hermes_memory_os.kernel.core import Core


@hookimpl
def settings() -> list[type[PostgresSettings]]:
    return [PostgresSettings]


@hookimpl
def claims() -> list[Claim]:
    return [
        Claim(tables=[jobs.jobs], files=["memory.db*", "migrate.lock", "backups", whereabouts.NOTE, whereabouts.NEWS])
    ]


@hookimpl
def health_checks(core: Core) -> list[Check]:
    from hermes_memory_os.upkeep.store_health import check_database

    return [Check("database", partial(check_database, core)), Check("jobs", partial(_check_jobs, core))]


def _check_jobs(core: Core, language: Language) -> Health:
    backlog = core.database.read(jobs.backlog, EVERYONE)
    if stuck := [kind for kind in backlog if kind.error]:
        detail = "; ".join(f"{kind.kind} ({kind.waiting + kind.failed}): {kind.error}" for kind in stuck)
        return Health("degraded", detail, str(Command("jobs --run")))
    waiting = sum(kind.waiting for kind in backlog)
    return Health(
        "verified", language.pick(f"none has failed, {waiting} waiting", f"没有失败的任务，{waiting} 个待处理")
    )
