"""The hooks of upkeep, and those of `storage` and `search`, which may not import the hooks themselves."""

from functools import partial
from importlib.metadata import entry_points

from hermes_memory_os import dispatch
from hermes_memory_os.base.config import Section
from hermes_memory_os.base.installation import Command
from hermes_memory_os.base.language import Language
from hermes_memory_os.hookspecs import PROJECT, hookimpl
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.health import Check, Health
from hermes_memory_os.kernel.runner import JobKind
from hermes_memory_os.search import feed, shelf_files
from hermes_memory_os.search.settings import SearchSettings
from hermes_memory_os.storage import backups, jobs, whereabouts
from hermes_memory_os.storage.claims import Claim
from hermes_memory_os.storage.database import EVERYONE
from hermes_memory_os.storage.erasure import Erasure, Trace
from hermes_memory_os.storage.settings import PostgresSettings
from hermes_memory_os.upkeep import daily
from hermes_memory_os.upkeep.settings import UpkeepSettings
from hermes_memory_os.upkeep.store_health import check_backup, check_database


@hookimpl
def settings() -> list[type[Section]]:
    return [PostgresSettings, SearchSettings, UpkeepSettings]


@hookimpl
def after_turn(core: Core) -> None:
    daily.schedule(core)


@hookimpl
def job_kinds() -> list[JobKind]:
    return [daily.JOB]


@hookimpl
def forget(core: Core, erasure: Erasure) -> list[Trace]:
    """The daily backup is made anew. Other backups are kept, and the reply says so."""
    if not erasure.preview:
        daily.drop_daily_backup(core)
    return []


@hookimpl
def health_checks(core: Core) -> list[Check]:
    checks = {"database": check_database, "jobs": _check_jobs, "backup": check_backup}
    if entry_points(group=PROJECT):
        checks["extensions"] = _check_extensions
    return [Check(name, partial(check, core)) for name, check in checks.items()]


@hookimpl
def claims() -> list[Claim]:
    of_the_store = ["memory.db*", "migrate.lock", "backups", shelf_files.FOLDER, whereabouts.NOTE, whereabouts.NEWS]
    return [Claim(tables=[feed.records, feed.vectors, jobs.jobs], files=[*of_the_store, daily.STAMP, backups.LATEST])]


def _check_jobs(core: Core, language: Language) -> Health:
    backlog = core.database.read(jobs.backlog, EVERYONE)
    if stuck := [kind for kind in backlog if kind.error]:
        detail = "; ".join(f"{kind.kind} ({kind.waiting + kind.failed}): {kind.error}" for kind in stuck)
        return Health("degraded", detail, str(Command("jobs --run")))
    waiting = sum(kind.waiting for kind in backlog)
    detail = language.pick(f"none has failed, {waiting} waiting", f"没有失败的任务，{waiting} 个待处理")
    return Health("verified", detail)


def _check_extensions(core: Core, language: Language) -> Health:
    if faults := dispatch.take_faults():
        return Health("degraded", "\n".join(fault.in_language(language) for fault in faults))
    names = ", ".join(sorted(entry_points(group=PROJECT).names))
    return Health("verified", language.pick(f"loaded, with valid hooks: {names}", f"已加载，钩子有效：{names}"))
