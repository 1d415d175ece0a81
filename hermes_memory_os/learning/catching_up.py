"""``learn``: the pass over every turn that is still unread, at a person's request. It can be stopped at any point."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial

from sqlalchemy import Connection, func, select

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.capture import pauses
from hermes_memory_os.capture.settings import CaptureSettings
from hermes_memory_os.evidence import retention
from hermes_memory_os.evidence.tables import turns
from hermes_memory_os.graph import versions
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.learning import cursor, labelling, prompts, runs
from hermes_memory_os.learning.costs import tokens_in
from hermes_memory_os.learning.reading import FACT_CHARS, FACTS_TOKENS, MAX_MESSAGES, read
from hermes_memory_os.learning.saving import Tally
from hermes_memory_os.storage import counters, jobs
from hermes_memory_os.storage.database import EVERYONE
from hermes_memory_os.storage.schema import batches, namespaces, now

Progress = Callable[[int, int], object]  # is told how many messages and facts are done, of how many

_ANSWER_TOKENS_A_MESSAGE, _ANSWER_TOKENS_A_FACT = 80, 60
_UNUSABLE_IN_A_ROW = 3
_POLL_SECONDS = 0.5
_LATER = timedelta(minutes=1)


@dataclass(frozen=True)
class Unlearned:
    """What there is to do in one namespace, and about what it will cost."""

    namespace: str
    messages: int
    facts: int
    calls: int
    tokens: int


def unlearned(core: Core, only: str = "") -> list[Unlearned]:
    """Of every person and room that is not paused, or of one. Raises if the pass is turned off."""
    _check_is_on(core)
    names = core.database.read(lambda connection: list(connection.scalars(select(namespaces.c.namespace))), EVERYONE)
    wanted = [name for name in sorted(names) if only in ("", name) and not name.startswith("cron:")]
    found = [core.database.read(partial(_unlearned_in, namespace=name, since=_oldest(core)), name) for name in wanted]
    return [part for part in found if part.calls]


def catch_up(core: Core, todo: Sequence[Unlearned], progress: Progress) -> Tally:
    """Counts the steps, and `read`, `labelled` and `skipped`. What the model could not answer stays unread."""
    work = _Work(core, sum(part.messages + part.facts for part in todo), progress)
    for part in todo:
        work.read_turns(part.namespace)
        work.label_facts(part.namespace)
    return work.tally


class _Work:
    def __init__(self, core: Core, total: int, progress: Progress) -> None:
        self._core, self._total, self._progress = core, total, progress
        self._done = self._unusable = 0
        self.tally = Tally()

    def read_turns(self, namespace: str) -> None:
        core, after = self._core, (_oldest(self._core), 0)
        while self._may_go_on(namespace):
            with _holding_the_job(core, namespace):
                unread = partial(cursor.unread, namespace=namespace, after=after, limit=MAX_MESSAGES)
                if not (waiting := core.database.read(unread, namespace)):
                    return
                reading = read(core, namespace, waiting)
                with self._step(len(reading.ids)):
                    if (tally := runs.run(core, reading, asked=True)) is None:
                        self._total += len(reading.ids)
                        continue
                    self.tally.update(tally, read=len(reading.ids))
                last = waiting[len(reading.ids) - 1]
                after = last.row.said_at, last.id

    def label_facts(self, namespace: str) -> None:
        database = self._core.database
        ids = [fact.id for fact in database.read(partial(labelling.unlabelled, namespace=namespace), namespace)]
        for some in batches(ids, labelling.FACTS_A_CALL):
            # Read again, since one may have been forgotten in the meantime.
            facts = database.read(partial(versions.by_id, namespaces=[namespace], ids=some), namespace)
            if facts and self._may_go_on(namespace):
                with self._step(len(some)):
                    self.tally["labelled"] += labelling.label(self._core, namespace, list(facts.values()))

    def _may_go_on(self, namespace: str) -> bool:
        _check_is_on(self._core)
        return not self._core.database.read(partial(pauses.holds_for, namespace=namespace), namespace)

    @contextmanager
    def _step(self, size: int) -> Iterator[None]:
        try:
            yield
            self._unusable = 0
        except MemoryOSError as error:
            self._unusable += 1
            if error.code != "unusable_answer" or self._unusable >= _UNUSABLE_IN_A_ROW:
                raise
            self.tally["skipped"] += size
        self._done += size
        self._progress(self._done, max(self._total, self._done))


@contextmanager
def _holding_the_job(core: Core, namespace: str) -> Iterator[None]:
    def take(connection: Connection) -> jobs.Job | None:
        counters.advance(connection, namespace)
        return jobs.take(connection, cursor.JOB, namespace)

    def give_back(connection: Connection, job: jobs.Job) -> None:
        jobs.finish(connection, job)
        if cursor.count_waiting(connection, namespace):
            jobs.schedule(connection, cursor.JOB, namespace, now() + _LATER)

    while (job := core.database.write(take, namespace)) is None:
        time.sleep(_POLL_SECONDS)
    try:
        yield
    finally:
        core.database.write(partial(give_back, job=job), namespace)


def _unlearned_in(connection: Connection, namespace: str, since: datetime) -> Unlearned:
    if pauses.holds_for(connection, namespace):
        return Unlearned(namespace, 0, 0, 0, 0)
    texts = select(func.substr(turns.c.text, 1, cursor.MESSAGE_CHARS)).where(turns.c.said_at >= since)
    said = list(map(tokens_in, connection.scalars(texts.filter_by(namespace=namespace, role="person", learned=False))))
    facts = [tokens_in(fact.content[:FACT_CHARS]) for fact in labelling.unlabelled(connection, namespace)]
    heard = sum(said) + len(said) * cursor.REPLY_CHARS // 8
    reading_calls = max(math.ceil(heard / cursor.BATCH_TOKENS), math.ceil(len(said) / MAX_MESSAGES))
    labelling_calls = math.ceil(len(facts) / labelling.FACTS_A_CALL)
    # The saved facts that go with the messages take as much again.
    tokens = (
        2 * heard + len(said) * _ANSWER_TOKENS_A_MESSAGE + reading_calls * (tokens_in(prompts.LEARN) + FACTS_TOKENS)
    )
    tokens += sum(facts) + len(facts) * _ANSWER_TOKENS_A_FACT + labelling_calls * tokens_in(prompts.LABEL)
    return Unlearned(namespace, len(said), len(facts), reading_calls + labelling_calls, tokens)


def _oldest(core: Core) -> datetime:
    return retention.cutoff(core) or datetime(1970, 1, 1, tzinfo=UTC)


def _check_is_on(core: Core) -> None:
    settings = core.config.section(CaptureSettings)
    if not settings.model_extraction or settings.mode != "limited_auto":
        setting = "model_extraction: true" if settings.mode == "limited_auto" else "mode: limited_auto"
        raise MemoryOSError(
            "learning_off",
            f"Learning is turned off, so nothing more is sent to a model. To turn it on, set `{setting}` under "
            "memory_os.capture in config.yaml.",
            "学习已关闭，因此不会再向模型发送内容。"
            f"如要开启，请在 config.yaml 的 memory_os.capture 下设置 `{setting}`。",
        )
