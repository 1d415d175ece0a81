"""Joins accounts into one person, and parts them again."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sqlalchemy import Connection, delete, update

from hermes_memory_os.errors import MemoryOSError
from hermes_memory_os.people import roster
from hermes_memory_os.people.access import room_namespace
from hermes_memory_os.people.tables import accounts, trusted_rooms
from hermes_memory_os.scope import OWNER
from hermes_memory_os.storage import claims
from hermes_memory_os.storage.counters import upsert
from hermes_memory_os.storage.database import EVERYONE

if TYPE_CHECKING:
    from hermes_memory_os.core import Core


def link(core: Core, joining: str, staying: str) -> str:
    """Make one person of two, each named by an account or `OWNER`, and return their namespace."""
    claimed = core.claims

    def join(connection: Connection) -> tuple[str, str]:
        source, target = (_namespace(connection, who) for who in (joining, staying))
        if source == OWNER:
            source, target = target, source
        claims.merge(connection, claimed, source, target)
        return source, target

    source, target = roster.change(core, join)
    # Again, for what a running turn saved before it could learn of the link.
    core.database.write(lambda connection: claims.merge(connection, claimed, source, target), EVERYONE)
    claims.merge_files(core.home, claimed, source, target)
    return target


def unlink(core: Core, account: str) -> str:
    """The account starts afresh. The memory stays with the person's other accounts, whose namespace is returned."""
    claimed, fresh = core.claims, roster.unlinked(account)

    def part(connection: Connection) -> tuple[str, str]:
        known = roster.load(connection)
        namespace = known.person(account)
        others = [other for other in known.accounts_of(namespace) if other != account]
        if namespace != OWNER and not others:
            raise MemoryOSError(
                "not_linked",
                f"{account} is linked to no other account. Nothing was changed.",
                f"{account} 没有关联其他账号。未做任何更改。",
            )
        # The memory cannot stay under the name of the account that leaves.
        kept = roster.unlinked(others[0]) if namespace == fresh else namespace
        claims.merge(connection, claimed, namespace, kept)
        connection.execute(update(accounts).where(accounts.c.account == account).values(namespace=fresh))
        return namespace, kept

    namespace, kept = roster.change(core, part)
    claims.merge_files(core.home, claimed, namespace, kept)
    return kept


def set_trust(core: Core, room: str, *, trusted: bool) -> None:
    """A trusted room reads shared memory."""
    namespace = room_namespace(room)

    def write(connection: Connection) -> None:
        if trusted:
            connection.execute(upsert(connection, trusted_rooms).values(namespace=namespace).on_conflict_do_nothing())
        else:
            connection.execute(delete(trusted_rooms).where(trusted_rooms.c.namespace == namespace))

    roster.change(core, write)


def _namespace(connection: Connection, who: str) -> str:
    if who == OWNER:
        return OWNER
    roster.enrol(connection, who)
    return roster.load(connection).person(who)
