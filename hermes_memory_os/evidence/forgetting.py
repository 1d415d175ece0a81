"""Finds and erases recorded turns by their text, with every copy: terms, vectors, waiting jobs and Hindsight's."""

from collections.abc import Iterable, Sequence

from sqlalchemy import ColumnElement, Connection, delete, select

from hermes_memory_os.evidence import store
from hermes_memory_os.evidence.hindsight import sync
from hermes_memory_os.evidence.store import Row
from hermes_memory_os.evidence.tables import RECORD_JOB, turns
from hermes_memory_os.storage.counters import advance
from hermes_memory_os.storage.erasure import Erasure
from hermes_memory_os.storage.jobs import jobs
from hermes_memory_os.storage.schema import batches


def mentions(
    connection: Connection, namespace: str, phrases: Sequence[str], turn_ids: Iterable[str] = ()
) -> dict[str, Row]:
    """The turns that hold a phrase or have one of the ids, by key. A question and its reply go together."""
    erasure, named = Erasure((namespace,), tuple(phrases)), set(turn_ids)
    every = select(turns.c.session, turns.c.turn_id, turns.c.text).where(turns.c.namespace == namespace)
    found = {row[:2] for row in connection.execute(every) if row.turn_id in named or erasure.matches(row.text)}
    rows = store.by_turn_id(connection, namespace, list({turn_id for _, turn_id in found}))
    return {key: row for key, row in rows.items() if (row.session, row.turn_id) in found}


def erase(connection: Connection, namespace: str, phrases: Sequence[str], turn_ids: Iterable[str] = ()) -> int:
    """Delete what `mentions` finds, and return how many turns went. Hindsight's copies go when `sync.SYNC` runs."""
    advance(connection, namespace)
    erasure, named = Erasure((namespace,), tuple(phrases)), set(turn_ids)
    waiting = select(jobs.c.id, jobs.c.payload).where(jobs.c.namespace == namespace, jobs.c.kind == RECORD_JOB)
    for job_id, turn in connection.execute(waiting).all():
        if turn["turn_id"] in named or erasure.matches([turn["said"], turn["reply"]]):
            connection.execute(delete(jobs).where(jobs.c.id == job_id))
    ids = list(map(int, mentions(connection, namespace, phrases, named)))
    return sum(remove(connection, namespace, turns.c.id.in_(some)) for some in batches(ids))


def remove(connection: Connection, namespace: str, condition: ColumnElement[bool]) -> int:
    names = store.remove(connection, namespace, condition)
    sync.queue_delete(connection, namespace, names)
    return len(names)
