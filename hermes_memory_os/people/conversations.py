"""Whose each of Hermes' conversations is."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache

from sqlalchemy import Connection, delete, select, update

from hermes_memory_os.accounts.access import namespace_of
from hermes_memory_os.accounts.tables import conversations
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.scope import LOCAL_SURFACES, OWNER, Scope
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.people import private_turns
from hermes_memory_os.people.chats import scope_of_chat
from hermes_memory_os.storage.counters import upsert
from hermes_memory_os.storage.database import EVERYONE
from hermes_memory_os.transcripts.sessions import Session

# The namespace that the conversations of erased people move to. No caller has it.
ERASED = "erased"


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


def holder_of_last_run(core: Core, job: str) -> str:
    """Whose memory a cron job last ran with; "" if that is not known. Hermes ends a run's id with its time."""
    of_job = conversations.c.session.startswith(f"cron_{job}_", autoescape=True)
    query = select(conversations.c.namespace).where(of_job).order_by(conversations.c.session.desc()).limit(1)
    return core.database.read(lambda connection: connection.scalar(query), EVERYONE) or ""


def _holders(core: Core, session: str) -> set[str]:
    query = select(conversations.c.namespace).where(conversations.c.session == session)
    return core.database.read(lambda connection: set(connection.scalars(query)), EVERYONE)


def visible(core: Core, scope: Scope, sessions: Sequence[Session]) -> set[str]:
    """The ids of those that hold nothing but the caller's turns. One of unknown origin shows only at the machine."""
    if not (own := namespace_of(core, scope)):
        return set()
    recorded: dict[str, set[str]] = defaultdict(set)
    for name, namespace in core.database.read(lambda c: c.execute(select(conversations)).all(), EVERYONE):
        recorded[name].add(namespace)
    by_id = {session.id: session for session in sessions}
    allowed = {own, ""} if scope.audience == "owner" else {own}

    @cache
    def by_hermes_record(platform: str, user_id: str, chat_type: str, chat_id: str) -> str:
        if platform in LOCAL_SURFACES:
            return OWNER
        with suppress(MemoryOSError):  # not a chat
            return namespace_of(core, scope_of_chat(core.home, platform, chat_type or "dm", chat_id, user_id))
        return ""

    found = {}
    for session in sessions:
        line = list(_lineage(session, by_id))
        holders = set().union(*(recorded[step.id] for step in line)) or {by_hermes_record(*line[-1][2:])}
        if holders <= allowed:
            found[session.id] = {step.id for step in line}
    # A turn that was taken while the store was down has no row.
    closed = private_turns.closed_to(core, scope, set().union(*found.values()))
    return {name for name, line in found.items() if closed.isdisjoint(line)}


def _lineage(session: Session | None, by_id: Mapping[str, Session]) -> Iterator[Session]:
    seen = set()
    while session and session.id not in seen:
        seen.add(session.id)
        yield session
        session = by_id.get(session.parent)


def drop_duplicates(connection: Connection, source: str, target: str) -> None:
    """Before a merge: a conversation that both sides have had turns in needs one row."""
    theirs = select(conversations.c.session).where(conversations.c.namespace == target)
    connection.execute(
        delete(conversations).where(conversations.c.namespace == source, conversations.c.session.in_(theirs))
    )


def disown(connection: Connection, namespace: str) -> None:
    """Before an erase. Hermes keeps the conversations, and one without a row would go to whoever else spoke in it."""
    drop_duplicates(connection, namespace, ERASED)
    connection.execute(update(conversations).where(conversations.c.namespace == namespace).values(namespace=ERASED))
