"""Whose each of Hermes' conversations is."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from sqlalchemy import Connection, delete, select

from hermes_memory_os.errors import MemoryOSError
from hermes_memory_os.people.access import namespace_of
from hermes_memory_os.people.chats import scope_of_chat
from hermes_memory_os.people.settings import PeopleSettings
from hermes_memory_os.people.tables import conversations
from hermes_memory_os.scope import LOCAL_SURFACES, OWNER, Scope
from hermes_memory_os.storage.counters import upsert
from hermes_memory_os.storage.database import EVERYONE

if TYPE_CHECKING:
    from hermes_memory_os.core import Core


class Session(NamedTuple):
    """As far as Hermes recorded it."""

    id: str
    parent: str = ""  # the session that it continues after a compaction, or that started it
    platform: str = ""
    user_id: str = ""
    chat_type: str = ""
    chat_id: str = ""


def record(core: Core, scope: Scope, session: str) -> None:
    if session and (namespace := namespace_of(core, scope)) and namespace not in _holders(core, session):
        row = {"session": session, "namespace": namespace}
        core.database.write(
            lambda connection: connection.execute(
                upsert(connection, conversations).values(row).on_conflict_do_nothing()
            ),
            namespace,
        )


def is_wholly_own(core: Core, scope: Scope, session: str) -> bool:
    return _holders(core, session) == {namespace_of(core, scope)}


def check_not_continued_in_private(core: Core, scope: Scope, session: str) -> None:
    """`/topic`, `/resume` and `hermes --resume` add turns to a conversation while its own chat still uses it."""
    # The owner has chosen to use their memory in front of whoever is in these.
    if f"{scope.platform}:{scope.chat}" in core.config.section(PeopleSettings).own_rooms:
        return
    others = _holders(core, session) - {namespace_of(core, scope)}
    # An account that was unlinked from a member keeps its conversation.
    if OWNER in others or (others and scope.audience == "room"):
        raise MemoryOSError(
            "continued_in_private",
            "This conversation was continued elsewhere, in private, so it cannot go on here. Send /new, and then your "
            "message again.",
            "这个对话曾在别处私下继续，因此不能在这里接着进行。请发送 /new，然后重新发送你的消息。",
        )


def _holders(core: Core, session: str) -> set[str]:
    query = select(conversations.c.namespace).where(conversations.c.session == session)
    return core.database.read(lambda connection: set(connection.scalars(query)), EVERYONE)


def visible(core: Core, scope: Scope, sessions: Sequence[Session]) -> set[str]:
    """The ids of those that hold nothing but the caller's turns. One of unknown origin shows only at the machine."""
    if not (own := namespace_of(core, scope)):
        return set()
    recorded: dict[str, set[str]] = defaultdict(set)
    for session, namespace in core.database.read(lambda c: c.execute(select(conversations)).all(), EVERYONE):
        recorded[session].add(namespace)
    by_id = {session.id: session for session in sessions}
    allowed = {own, ""} if scope.audience == "owner" else {own}

    @cache
    def by_hermes_record(platform: str, user_id: str, chat_type: str, chat_id: str) -> str:
        if platform in LOCAL_SURFACES:
            return OWNER
        with suppress(MemoryOSError):  # not a chat
            return namespace_of(core, scope_of_chat(core.home, platform, chat_type or "dm", chat_id, user_id))
        return ""

    def whose(session: Session) -> set[str]:
        line = list(_lineage(session, by_id))
        return set().union(*(recorded[step.id] for step in line)) or {by_hermes_record(*line[-1][2:])}

    return {session.id for session in sessions if whose(session) <= allowed}


def _lineage(session: Session | None, by_id: Mapping[str, Session]) -> Iterator[Session]:
    seen = set()
    while session and session.id not in seen:
        seen.add(session.id)
        yield session
        session = by_id.get(session.parent)


def drop_twins(connection: Connection, source: str, target: str) -> None:
    """Before a merge: a conversation that both sides have had turns in needs one row."""
    theirs = select(conversations.c.session).where(conversations.c.namespace == target)
    connection.execute(
        delete(conversations).where(conversations.c.namespace == source, conversations.c.session.in_(theirs))
    )
