from hermes_memory_os.base.config import Section
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.evidence import recording, tables
from hermes_memory_os.evidence.hindsight import sync
from hermes_memory_os.evidence.hindsight.client import HindsightSettings
from hermes_memory_os.evidence.retention import Retention
from hermes_memory_os.evidence.settings import EvidenceSettings
from hermes_memory_os.hookspecs import hookimpl
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.runner import JobKind
from hermes_memory_os.kernel.turns import FinishedTurn
from hermes_memory_os.storage.claims import Claim


@hookimpl
def settings() -> list[type[Section]]:
    return [EvidenceSettings, HindsightSettings]


@hookimpl
def after_turn(core: Core, scope: Scope, turn: FinishedTurn) -> None:
    recording.enqueue(core, scope, turn)
    core.service(Retention).apply_if_due()


@hookimpl
def job_kinds() -> list[JobKind]:
    return [recording.RECORD, sync.SYNC]


@hookimpl
def claims() -> list[Claim]:
    return [Claim(tables=[tables.turns, tables.banks], before_merge=sync.before_merge, before_erase=sync.drop_bank)]
