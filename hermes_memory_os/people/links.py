"""Joins accounts into one person, and parts them again."""

import re
from collections.abc import Collection

from sqlalchemy import Connection, delete, select, union, update

from hermes_memory_os import dispatch
from hermes_memory_os.accounts import roster
from hermes_memory_os.accounts.access import room_namespace
from hermes_memory_os.accounts.settings import PeopleSettings
from hermes_memory_os.accounts.tables import accounts, conversations, trusted_rooms
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.scope import OWNER, Scope
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.people import mode
from hermes_memory_os.storage import claims
from hermes_memory_os.storage.counters import upsert
from hermes_memory_os.storage.database import EVERYONE
from hermes_memory_os.storage.schema import namespaces

# On these platforms, one account can have several ids, and a message may come under any of them.
SEVERAL_IDS = ("whatsapp", "signal", "feishu")


def link(core: Core, joining: str, staying: str) -> str:
    """Make one person of two, each named by an account or `OWNER`, and return their namespace."""
    claimed = dispatch.gather("claims")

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


def ids_apart(core: Core, scope: Scope, other_ids: Collection[str]) -> list[str]:
    """The speaker's other ids that are not yet the same person, as accounts. Needs no database."""
    known = roster.current(core.home)
    if scope.platform == "whatsapp":
        # Hermes gives bare numbers, and an id has one of several endings.
        named = {*known.accounts, *core.config.section(PeopleSettings).role_of}
        others = {name for name in named if _whatsapp_number(name) in other_ids}
    else:
        others = {f"{scope.platform}:{other}" for other in other_ids}
    return sorted(other for other in others if known.person(other) != known.person(scope.account))


def join_ids(core: Core, scope: Scope, others: Collection[str]) -> None:
    """The memory keeps the name of the id that was known first."""
    mode.hear(core, scope)
    for other in others:
        if other in roster.current(core.home).accounts:
            link(core, scope.account, other)
        else:
            link(core, other, scope.account)


def _whatsapp_number(account: str) -> str:
    """Of ``whatsapp:15551234:7@s.whatsapp.net``, ``whatsapp:9876@lid`` or ``whatsapp:+15551234``; else ""."""
    found = re.match(r"whatsapp:\+?(\d+)", account)
    return found[1] if found else ""


def unlink(core: Core, account: str) -> str:
    """The account starts afresh. The memory stays with the person's other accounts, whose namespace is returned."""
    claimed, platform = dispatch.gather("claims"), account.partition(":")[0]

    def part(connection: Connection) -> tuple[str, str]:
        known = roster.load(connection)
        namespace = known.person(account)
        own = known.accounts_of(namespace)
        # Otherwise its next message would join it to its other id again.
        other_ids = [name for name in own if platform in SEVERAL_IDS and name.startswith(f"{platform}:")]
        leaving = {name: roster.unlinked(name) for name in (account, *other_ids)}
        others = [name for name in own if name not in leaving]
        if namespace != OWNER and not others:
            raise MemoryOSError(
                "not_linked",
                f"{account} is linked to no other account. Nothing was changed.",
                f"{account} 没有关联其他账号。未做任何更改。",
            )
        # The memory cannot stay under the name of the account that leaves.
        kept = roster.unlinked(others[0]) if namespace in leaving.values() else namespace
        claims.merge(connection, claimed, namespace, kept)
        for name, fresh in leaving.items():
            connection.execute(update(accounts).where(accounts.c.account == name).values(namespace=fresh))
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


def move_room(core: Core, old: str, new: str) -> None:
    """A room has got another id. What it already has under that one stays."""
    claimed, source, target = dispatch.gather("claims"), room_namespace(old), room_namespace(new)

    def move(connection: Connection) -> None:
        if target in roster.load(connection).trusted:
            connection.execute(delete(trusted_rooms).where(trusted_rooms.c.namespace == source))
        claims.merge(connection, claimed, source, target)

    roster.change(core, move)
    claims.merge_files(core.home, claimed, source, target)


def make_room_of(core: Core, account: str) -> None:
    """For an ntfy topic that has saved things as a person. If it was linked to one, the memory stays with them."""
    claimed, source, target = dispatch.gather("claims"), roster.unlinked(account), room_namespace(account)

    def move(connection: Connection) -> bool:
        is_alone = roster.load(connection).accounts_of(source) == [account]
        connection.execute(update(accounts).where(accounts.c.account == account).values(chat=""))
        if is_alone:
            connection.execute(delete(accounts).where(accounts.c.account == account))
            claims.merge(connection, claimed, source, target)
        return is_alone

    if roster.change(core, move):
        claims.merge_files(core.home, claimed, source, target)


def rooms_on(core: Core, platform: str) -> list[str]:
    """The ids of those for which anything is stored."""
    start = room_namespace(f"{platform}:")
    columns = (table.c.namespace for table in (namespaces, conversations, trusted_rooms))
    query = union(*(select(column).where(column.startswith(start)) for column in columns))
    return sorted(name.removeprefix(start) for name in core.database.read(lambda c: c.scalars(query).all(), EVERYONE))


def _namespace(connection: Connection, who: str) -> str:
    if who == OWNER:
        return OWNER
    roster.enrol(connection, who)
    return roster.load(connection).person(who)
