"""When each person was in which room. That is how much of a room's memory they recall where only they read the answer.

A stay is kept under the room's namespace and names an account. So it moves and goes with the room, and follows the
account through a link or an unlink.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from hermes_memory_os.accounts import roster
from hermes_memory_os.accounts.access import person_of, room_namespace
from hermes_memory_os.accounts.tables import stays
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.search.windows import Span
from hermes_memory_os.storage.database import EVERYONE

# Each room costs a search one more index, and on some platforms every thread is a room.
MAX_STAYS = 32

_LATEST = (
    select(*stays.c["namespace", "title", "since", "until"])
    .where(stays.c.account.in_(bindparam("accounts", expanding=True)))
    .order_by(stays.c.until.desc(), stays.c.id)
    .limit(MAX_STAYS)
)


@dataclass(frozen=True)
class Stay:
    """From a person's first message in a room until they were last seen there. Whoever comes back begins another."""

    namespace: str
    name: str  # the room's title, or else its id
    since: datetime
    until: datetime


def stays_of(core: Core, scope: Scope) -> tuple[Stay, ...]:
    """The latest first. There are none if anyone else can read the answer."""
    if not (accounts := accounts_of_sole_reader(core, scope)):
        return ()
    rows = core.database.read(lambda connection: connection.execute(_LATEST, {"accounts": accounts}).all(), EVERYONE)
    return tuple(Stay(room, title or room.removeprefix("room:"), since, until) for room, title, since, until in rows)


def accounts_of_sole_reader(core: Core, scope: Scope) -> list[str]:
    if scope.audience not in ("owner", "direct") or scope.read_by_others:
        return []
    return _accounts_of(roster.current(core.home), person_of(core, scope))


def spans_by_room(some: Sequence[Stay]) -> dict[str, list[Span]]:
    spans: dict[str, list[Span]] = {}
    for stay in some:
        spans.setdefault(stay.namespace, []).append(Span(stay.since, stay.until))
    return spans


def name_of_room(some: Sequence[Stay], namespace: str) -> str:
    """Empty if the namespace is none of these rooms."""
    return next((stay.name for stay in some if stay.namespace == namespace), "")


def room_spoken_in(scope: Scope) -> str:
    """The namespace of the room in which this scope shows its speaker to be; "" if there is none."""
    is_there = scope.audience == "room" and scope.run == "turn" and scope.speaker
    return room_namespace(f"{scope.platform}:{scope.chat}") if is_there else ""


def note_turns(connection: Connection, room: str, account: str, turns: Iterable[Span]) -> None:
    """The account was in the room during these turns. No stay ever grows across a known departure."""
    theirs = select(stays).filter_by(namespace=room, account=account)
    known = connection.execute(theirs.order_by(stays.c.left_at.asc().nulls_last(), stays.c.since)).all()
    waiting = list(turns)
    for stay in known:
        within = [turn for turn in waiting if stay.left_at is None or turn.first <= stay.left_at]
        waiting = [turn for turn in waiting if stay.left_at is not None and turn.first > stay.left_at]
        if within:
            first, last = Span.around(within)
            grown = {"since": min(stay.since, first), "until": max(stay.until, min(last, stay.left_at or last))}
            connection.execute(update(stays).filter_by(id=stay.id).values(grown))
    if waiting:
        first, last = Span.around(waiting)
        title = connection.scalar(select(stays.c.title).filter_by(namespace=room).limit(1)) or ""
        connection.execute(insert(stays).values(namespace=room, account=account, title=title, since=first, until=last))


def note_title(connection: Connection, room: str, title: str) -> None:
    """Whoever has left keeps the title that they knew."""
    current = update(stays).filter_by(namespace=room, left_at=None)
    connection.execute(current.where(stays.c.title != title).values(title=title))


def note_member(connection: Connection, room: str, account: str, moment: datetime) -> None:
    """The platform has said that the account is still in the room."""
    going_on = update(stays).filter_by(namespace=room, account=account, left_at=None)
    connection.execute(going_on.where(stays.c.until < moment).values(until=moment))


def note_departure(connection: Connection, room: str, account: str, moment: datetime) -> None:
    """The account had left by this moment. Its stay ends where it was last seen."""
    connection.execute(update(stays).filter_by(namespace=room, account=account, left_at=None).values(left_at=moment))


def erase_person(connection: Connection, namespace: str) -> None:
    """Before an erase, while it is still known which accounts are theirs."""
    connection.execute(delete(stays).where(stays.c.account.in_(_accounts_of(roster.load(connection), namespace))))


def _accounts_of(known: roster.Roster, person: str) -> list[str]:
    """Somebody whose turns only a program has recorded is not on the roster."""
    named_after = person.removeprefix("user:")
    return known.accounts_of(person) or ([named_after] if known.person(named_after) == person else [])
