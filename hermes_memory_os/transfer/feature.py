from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from hermes_memory_os.base.config import Section
from hermes_memory_os.capture.guard.rate_limit import WriteRate
from hermes_memory_os.graph.origins import calling_turn
from hermes_memory_os.hookspecs import hookimpl
from hermes_memory_os.kernel.tools import Check
from hermes_memory_os.storage import backups
from hermes_memory_os.storage.claims import Claim
from hermes_memory_os.storage.erasure import Erasure, Trace
from hermes_memory_os.storage.jobs import JobKind
from hermes_memory_os.transfer import receipts
from hermes_memory_os.transfer.tables import import_receipts
from hermes_memory_os.upkeep import daily
from hermes_memory_os.upkeep.settings import LimitSettings, UpkeepSettings

if TYPE_CHECKING:
    from hermes_memory_os.base.scope import Scope
    from hermes_memory_os.kernel.core import Core


@hookimpl
def settings() -> list[type[Section]]:
    return [UpkeepSettings, LimitSettings]


@hookimpl
def after_turn(core: Core) -> None:
    daily.schedule(core)


@hookimpl
def job_kinds() -> list[JobKind]:
    return [daily.JOB]


@hookimpl
def before_write(core: Core, scope: Scope) -> None:
    if calling_turn.get():
        core.service(WriteRate).count(core.access(scope).namespace)


@hookimpl
def forget(core: Core, erasure: Erasure) -> list[Trace]:
    """The daily backup is made anew. Any other is somebody's way back, and the reply says that it stays."""
    if not erasure.preview:
        daily.drop_daily_backup(core)
    return []


@hookimpl
def health_checks(core: Core) -> list[Check]:
    from hermes_memory_os.upkeep.backup_health import check_backup

    return [Check("backup", partial(check_backup, core))]


@hookimpl
def claims() -> list[Claim]:
    return [
        Claim(
            tables=[import_receipts],
            files=[daily.STAMP, backups.LATEST, "scratch-*"],
            before_merge=receipts.drop_twins,
        )
    ]
