"""Which turns the pass has yet to read, and when it reads them.

A turn is queued as it ends, and marked as learned in the transaction that saves its facts. A namespace has one job,
which whoever runs the pass must hold, so no two processes read the same turns.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, Connection, Executable, delete, exists, func, insert, select, update

from hermes_memory_os.evidence.store import Row
from hermes_memory_os.evidence.tables import turns
from hermes_memory_os.kernel.ports import Route
from hermes_memory_os.kernel.turns import FinishedTurn
from hermes_memory_os.learning.costs import tokens_in
from hermes_memory_os.learning.tables import learning_queue as queue
from hermes_memory_os.storage import jobs
from hermes_memory_os.storage.schema import batches, now

JOB = jobs.Queue("learn")
BATCH_TOKENS = 2000
MESSAGE_CHARS, REPLY_CHARS = 4000, 500  # the most that the model is shown of each
# A turn with this many failures is left to `learn`. An answer that cannot be used counts for more, as it is paid for.
GIVE_UP_AT, UNUSABLE_ANSWER = 24, 8

_RECORDED_WITHIN = timedelta(hours=1)
_SAME_TURN = (
    (queue.c.namespace == turns.c.namespace)
    & (queue.c.turn_id == turns.c.turn_id)
    & (queue.c.session == turns.c.session)
)
_UNREAD = (turns.c.role == "person") & ~turns.c.learned
_FIELDS = select(turns.c.id, queue.c.route, *(turns.c[name] for name in Row._fields))


@dataclass(frozen=True)
class Unread:
    id: int  # of its row
    row: Row
    route: Route | None


def add(connection: Connection, namespace: str, turn: FinishedTurn, idle: timedelta) -> None:
    """Each turn puts the pass off until the conversation is idle, unless enough has gathered."""
    prompt = turn.prompt
    row = {
        "namespace": namespace,
        "session": prompt.conversation,
        "turn_id": prompt.turn_id,
        "route": asdict(turn.route) if turn.route else {},
        "tokens": tokens_in(prompt.said[:MESSAGE_CHARS] + turn.reply[:REPLY_CHARS]),
    }
    connection.execute(insert(queue), row | {"failures": 0, "created_at": now()})
    gathered = connection.scalar(select(func.sum(queue.c.tokens)).where(*_waiting_in(namespace))) or 0
    jobs.schedule(connection, JOB, namespace, now() if gathered >= BATCH_TOKENS else now() + idle)


def count_waiting(connection: Connection, namespace: str, since_before: datetime | None = None) -> int:
    early = [queue.c.created_at <= since_before] if since_before else []
    return connection.scalar(select(func.count()).where(*_waiting_in(namespace), *early)) or 0


def queued(connection: Connection, namespace: str, limit: int) -> list[Unread]:
    """Oldest first, but those that have failed last, so that they hold up no others."""
    # Joined by the row's id, or SQLite walks all the recorded turns, and the whole queue for each of them.
    row_id = select(func.min(turns.c.id)).where(_SAME_TURN, _UNREAD).correlate(queue).scalar_subquery()
    query = _FIELDS.select_from(queue.join(turns, turns.c.id == row_id)).where(*_waiting_in(namespace))
    return _fetch(connection, query.order_by(queue.c.failures, queue.c.id).limit(limit))


def unread(connection: Connection, namespace: str, after: tuple[datetime, int], limit: int) -> list[Unread]:
    """Also those that were never queued, in the order in which they were said. `after` is a time and a row's id."""
    moment, last_id = after
    later = turns.c.said_at >= moment, (turns.c.said_at > moment) | (turns.c.id > last_id)
    query = _FIELDS.select_from(turns.outerjoin(queue, _SAME_TURN))
    query = query.where(_UNREAD, turns.c.namespace == namespace, *later)
    return _fetch(connection, query.order_by(turns.c.said_at, turns.c.id).limit(limit))


def are_unread(connection: Connection, namespace: str, ids: Sequence[int]) -> bool:
    query = select(func.count()).where(turns.c.namespace == namespace, turns.c.id.in_(ids), _UNREAD)
    return connection.scalar(query) == len(ids)


def mark_read(connection: Connection, namespace: str, ids: Sequence[int]) -> None:
    for some in batches(ids):
        connection.execute(
            update(turns).where(turns.c.namespace == namespace, turns.c.id.in_(some)).values(learned=True)
        )
        dequeue(connection, namespace, some)


def dequeue(connection: Connection, namespace: str, ids: Sequence[int]) -> None:
    connection.execute(delete(queue).where(queue.c.namespace == namespace, _is_one_of(ids)))


def note_failure(connection: Connection, namespace: str, ids: Sequence[int], weight: int) -> None:
    failed = update(queue).where(queue.c.namespace == namespace, _is_one_of(ids))
    connection.execute(failed.values(failures=queue.c.failures + weight))


def drop_unrecorded(connection: Connection, namespace: str) -> None:
    """Those whose turn was kept out of the evidence, or has been erased."""
    is_old = queue.c.created_at < now() - _RECORDED_WITHIN
    connection.execute(
        delete(queue).where(queue.c.namespace == namespace, is_old, ~exists().where(_SAME_TURN, _UNREAD))
    )


def _waiting_in(namespace: str) -> list[ColumnElement[bool]]:
    return [queue.c.namespace == namespace, queue.c.failures < GIVE_UP_AT]


def _is_one_of(ids: Sequence[int]) -> ColumnElement[bool]:
    return exists().where(_SAME_TURN, turns.c.id.in_(ids))


def _fetch(connection: Connection, query: Executable) -> list[Unread]:
    rows = connection.execute(query)
    found = {number: Unread(number, Row(*row), Route(**route) if route else None) for number, route, *row in rows}
    return list(found.values())
