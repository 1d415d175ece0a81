"""Keeps stays up to date: from turns in rooms, from a platform's notices, and by asking it who is still there."""

import threading
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from cachetools import TTLCache
from sqlalchemy import Connection, select

from hermes_memory_os.accounts.access import room_namespace
from hermes_memory_os.accounts.tables import stays as table
from hermes_memory_os.base.deadlines import at_most
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.turns import Prompt
from hermes_memory_os.people import stays
from hermes_memory_os.search.windows import Span
from hermes_memory_os.storage.counters import Position, positions
from hermes_memory_os.storage.database import EVERYONE
from hermes_memory_os.storage.schema import now
from hermes_memory_os.text.quoting import clip, one_line

_WAIT_SECONDS = 1.5
_CACHE_SECONDS = 30
_TITLE_CHARS = 60


class Member(NamedTuple):
    platform: str
    chat: str
    user: str

    @property
    def room(self) -> str:
        return room_namespace(f"{self.platform}:{self.chat}")

    @property
    def account(self) -> str:
        return f"{self.platform}:{self.user}"


class Rooms(Protocol):
    def title(self, scope: Scope) -> str:
        """Of the room in which this turn runs; "" if it is not known."""

    def platforms(self) -> Sequence[str]:
        """Those that this process can ask now."""

    def are_there(self, members: Sequence[Member], seconds: float) -> Mapping[Member, bool]:
        """One is left out if the platform fails, or does not answer in time."""


class _Asked:
    """Who was asked about lately. That spares a question only while nothing is added to the room's memory, so an
    earlier answer never opens what was said after it."""

    def __init__(self, _core: Core) -> None:
        self._positions: TTLCache[Member, Position] = TTLCache(4096, _CACHE_SECONDS)
        self._lock = threading.Lock()

    def is_fresh(self, member: Member, position: Position) -> bool:
        with self._lock:
            return self._positions.get(member) == position

    def note(self, asked: Mapping[Member, Position]) -> None:
        with self._lock:
            self._positions.update(asked)


def note_turn(core: Core, scope: Scope, prompt: Prompt) -> None:
    """At its end, so that the reply and the facts that the turn saved belong to the stay."""
    if not (room := stays.room_spoken_in(scope)) or not prompt.said:
        return
    given = core.port(Rooms).title(scope).replace("\x00", " ").encode(errors="replace").decode()
    title = clip(one_line(given), _TITLE_CHARS) if given != scope.chat else ""

    def write(connection: Connection) -> None:
        stays.note_turns(connection, room, scope.account, [Span(prompt.time, now())])
        if title:
            stays.note_title(connection, room, title)

    core.database.write(write, room)


def note_departure(core: Core, member: Member) -> None:
    core.database.write(lambda c: stays.note_departure(c, member.room, member.account, now()), member.room)


def confirm(core: Core, scope: Scope) -> None:
    """Ask the platforms whether the caller is still in their rooms. Without a yes, a stay does not grow."""
    accounts, rooms = stays.accounts_of_sole_reader(core, scope), core.port(Rooms)
    if not (accounts := [account for account in accounts if account.partition(":")[0] in rooms.platforms()]):
        return
    asked = core.service(_Asked)
    going_on = core.database.read(lambda connection: _going_on(connection, accounts), EVERYONE)
    if not (due := {member: position for member, position in going_on.items() if not asked.is_fresh(member, position)}):
        return
    asked_at = now()
    answers = rooms.are_there(list(due), at_most(_WAIT_SECONDS))

    def write(connection: Connection) -> None:
        for member, is_there in sorted(answers.items()):
            note = stays.note_member if is_there else stays.note_departure
            note(connection, member.room, member.account, asked_at)

    if answers:
        core.database.write(write, [member.room for member in answers])
    asked.note(due)


def _going_on(connection: Connection, accounts: Sequence[str]) -> dict[Member, Position]:
    """The stays that are not known to have ended, each with the position of its room's memory, if it has any."""
    query = select(table.c.namespace, table.c.account).where(table.c.account.in_(accounts), table.c.left_at.is_(None))
    rows = connection.execute(query).all()
    stored = positions(connection, [room for room, _ in rows])
    found = {}
    for room, account in rows:
        platform, _, user = account.partition(":")
        if room in stored:
            found[Member(platform, room.removeprefix(room_namespace(f"{platform}:")), user)] = stored[room]
    return found
