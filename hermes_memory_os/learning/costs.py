"""What the pass has cost, and the daily cap."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta

from sqlalchemy import ColumnElement, Connection, delete, func, insert, select, update

from hermes_memory_os.capture.settings import CaptureSettings
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.learning.tables import learning_calls
from hermes_memory_os.storage.database import EVERYONE
from hermes_memory_os.storage.schema import now

KEPT_DAYS = 30


@dataclass(frozen=True)
class Spent:
    calls: int
    tokens: int


def tokens_in(text: str) -> int:
    """An estimate: four characters of English make a token, and one of Chinese."""
    plain = len(text.encode("ascii", "ignore"))
    return plain // 4 + len(text) - plain


def start_of_today(core: Core) -> datetime:
    moment = now().astimezone(core.config.timezone)
    return datetime.combine(moment.date(), time.min, moment.tzinfo)


def spent(core: Core, since: datetime, namespace: str = EVERYONE) -> Spent:
    whose = [] if namespace == EVERYONE else [learning_calls.c.namespace == namespace]
    return _total(core, learning_calls.c.created_at >= since, *whose)


def left_today(core: Core) -> int:
    used = _total(core, learning_calls.c.created_at >= start_of_today(core), ~learning_calls.c.asked)
    return core.config.section(CaptureSettings).daily_tokens - used.tokens


def begin_call(core: Core, namespace: str, tokens: int, *, asked: bool) -> int:
    """Counted before it is made, since the process may end before the answer comes. Returns the call's number."""

    def count(connection: Connection) -> int:
        old = learning_calls.c.created_at < now() - timedelta(KEPT_DAYS)
        connection.execute(delete(learning_calls).where(learning_calls.c.namespace == namespace, old))
        row = {"namespace": namespace, "created_at": now(), "tokens": tokens, "asked": asked}
        return int(connection.execute(insert(learning_calls).returning(learning_calls.c.id), row).scalar_one())

    return core.database.write(count, namespace)


def end_call(core: Core, namespace: str, number: int, tokens: int) -> None:
    corrected = update(learning_calls).filter_by(id=number, namespace=namespace).values(tokens=tokens)
    core.database.write(lambda connection: connection.execute(corrected), namespace)


def _total(core: Core, *conditions: ColumnElement[bool]) -> Spent:
    query = select(func.count(), func.coalesce(func.sum(learning_calls.c.tokens), 0)).where(*conditions)
    calls, tokens = core.database.read(lambda connection: connection.execute(query).one(), EVERYONE)
    return Spent(calls, int(tokens))
