"""One run of the pass: read, ask, decide, save. And the job that makes runs in the background."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import partial

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.recent import Recent
from hermes_memory_os.capture import pauses
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.runner import Runner
from hermes_memory_os.learning import asking, costs, cursor, prompts, saving
from hermes_memory_os.learning.decisions import decide
from hermes_memory_os.learning.reading import MAX_MESSAGES, Reading, read
from hermes_memory_os.learning.switch import is_on
from hermes_memory_os.storage import jobs
from hermes_memory_os.storage.schema import now

_TRIES_AT_ONCE = 2
_LONGER_THAN_ONE_COMMAND = 60  # seconds


class _Prices:
    """One for each core."""

    def __init__(self, _core: Core) -> None:
        self.tokens: Recent[int] = Recent(1024)  # of each batch that was over the cap, by its first turn


def run(core: Core, reading: Reading, *, asked: bool) -> saving.Tally | None:
    """Hold the namespace's job meanwhile. None if the turns must be read again."""
    operations = []
    if reading.is_worth_a_call:
        text = prompts.about_messages(reading, core.config.timezone)
        operations = asking.ask(core, reading.namespace, prompts.LEARN, text, reading.route, asked=asked)
    if not is_on(core):  # it was turned off while the model worked
        return None
    return saving.save(core, reading, decide(core, reading, operations))


def run_job(core: Core, job: jobs.Job) -> None:
    namespace, database = job.namespace, core.database
    if not is_on(core) or database.read(partial(pauses.holds_for, namespace=namespace), namespace):
        return  # the turns stay queued, and the next one that is recorded brings a new job
    _wait_if_often_cut_short(core, job)
    database.write(partial(cursor.drop_unrecorded, namespace=namespace), namespace)
    waiting = database.read(partial(cursor.queued, namespace=namespace, limit=MAX_MESSAGES + 1), namespace)
    if not waiting:
        return
    if (reading := _read_if_affordable(core, namespace, waiting)) is None:
        _run_again(core, namespace, costs.start_of_today(core) + timedelta(days=1))
        return
    try:
        tally = run(core, reading, asked=False)
    except MemoryOSError as error:
        weight = cursor.UNUSABLE_ANSWER if error.code == "unusable_answer" else 1
        database.write(partial(cursor.note_failure, namespace=namespace, ids=reading.ids, weight=weight), namespace)
        raise
    if tally is None or len(waiting) > len(reading.ids):
        _run_again(core, namespace, now())


def _read_if_affordable(core: Core, namespace: str, waiting: Sequence[cursor.Unread]) -> Reading | None:
    """Past the day's cap each new turn brings the job back, so the price of the batch at the front is kept."""
    prices, left = core.service(_Prices).tokens, costs.left_today(core)
    # For a day only, since a batch gets cheaper when some of its words are taken back.
    batch = f"{namespace} {waiting[0].id} {costs.start_of_today(core)}"
    if (known := prices.get(batch)) is not None and known > left:
        return None
    reading = read(core, namespace, waiting)
    if not reading.is_worth_a_call:
        return reading
    tokens = costs.tokens_in(prompts.LEARN + prompts.about_messages(reading, core.config.timezone))
    if tokens > left:
        prices.put(batch, tokens)
        return None
    return reading


def _run_again(core: Core, namespace: str, due_at: datetime) -> None:
    core.database.write(partial(jobs.schedule, kind=cursor.JOB, namespace=namespace, due_at=due_at), namespace)


def _wait_if_often_cut_short(core: Core, job: jobs.Job) -> None:
    """Or each of many one-shot commands would pay for the same request, and exit before its answer."""
    waiting = core.database.read(partial(jobs.waiting, namespace=job.namespace, kinds=[cursor.JOB]), job.namespace)
    was_cut_short = job.attempts > _TRIES_AT_ONCE and not any(error for _, error in waiting)
    if was_cut_short and core.service(Runner).closing.wait(_LONGER_THAN_ONE_COMMAND):
        raise MemoryOSError("interrupted", "The process ended first.", "进程先结束了。")
