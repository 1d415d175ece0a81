"""What only a run needs is imported when one is made, since every process loads this file."""

from datetime import datetime, timedelta
from functools import partial

from sqlalchemy import Connection

from hermes_memory_os.accounts.access import is_owners_turn
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.capture import pauses
from hermes_memory_os.capture.settings import CaptureSettings
from hermes_memory_os.hookspecs import hookimpl
from hermes_memory_os.kernel import notices
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.runner import JobKind, Runner
from hermes_memory_os.kernel.turns import FinishedTurn, Prompt
from hermes_memory_os.learning import cursor, switch, tables
from hermes_memory_os.storage import jobs
from hermes_memory_os.storage.claims import Claim
from hermes_memory_os.storage.erasure import Erasure, Trace
from hermes_memory_os.storage.schema import now


@hookimpl
def turn_started(core: Core, scope: Scope, prompt: Prompt) -> None:
    if is_owners_turn(core, scope) and (news := switch.news_for_the_owner(core)):
        notices.tell(prompt.conversation, [news])
    if prompt.first_turn and scope.run == "turn" and scope.audience != "nobody" and switch.is_on(core):
        # The one before has ended, though its process may have had no time to say so. No turn waits for the store.
        namespace = core.access(scope).namespace
        core.service(Runner).in_background(f"ended-{namespace}", partial(_read_now, core, namespace, now()))


@hookimpl
def after_turn(core: Core, scope: Scope, turn: FinishedTurn) -> None:
    if scope.run != "turn" or scope.audience == "nobody" or not turn.prompt.said or not switch.reads_new_turns(core):
        return
    namespace, idle = core.access(scope).namespace, core.config.section(CaptureSettings).idle_minutes

    def queue(connection: Connection) -> None:
        if not pauses.holds_for(connection, namespace):
            cursor.add(connection, namespace, turn, timedelta(minutes=idle))

    core.database.write(queue, namespace)


@hookimpl
def conversation_ended(core: Core, scope: Scope) -> None:
    _read_now(core, core.access(scope).namespace, now())


@hookimpl
def job_kinds() -> list[JobKind]:
    return [JobKind(cursor.JOB.name, _run_job, slow=True, attempts=1000, first_pause=60)]


@hookimpl
def claims() -> list[Claim]:
    return [Claim(tables=[tables.learning_queue, tables.learning_calls, tables.forgotten_facts], files=[switch.TOLD])]


@hookimpl
def forget(core: Core, erasure: Erasure) -> list[Trace]:
    from hermes_memory_os.learning import forgetting

    if not erasure.preview:
        forgetting.forget(core, erasure)
    return []


def _read_now(core: Core, namespace: str, ended_at: datetime) -> None:
    waiting = partial(cursor.count_waiting, namespace=namespace, since_before=ended_at)
    if switch.is_on(core) and core.database.read(waiting, namespace):
        core.database.write(partial(jobs.schedule, kind=cursor.JOB, namespace=namespace, due_at=now()), namespace)
        core.service(Runner).wake(job_kinds())


def _run_job(core: Core, job: jobs.Job) -> None:
    from hermes_memory_os.learning import runs

    runs.run_job(core, job)
