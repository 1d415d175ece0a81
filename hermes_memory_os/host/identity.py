"""Builds each run's `Scope` from Hermes' own data. Whatever cannot be identified is `NOBODY`, never the owner."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from threading import Event
from typing import Any, Literal, TypeVar

from hermes_memory_os.base.boundary import attempt
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.recent import Recent
from hermes_memory_os.base.scope import LOCAL_SURFACES, NOBODY, Scope
from hermes_memory_os.host import hermes
from hermes_memory_os.transcripts.messages import text_of

# These can fill in the session variables like a chat, but no person stands behind them.
_UNATTENDED = frozenset({"curator", "webhook", "msgraph_webhook", "homeassistant", "bot_room"})
# A turn in a room of bots that another machine hosts comes through the API server.
_HOSTED_ROOM_SESSION = re.compile(r"room_[0-9a-f]{32}")
# How Hermes begins another bot's message, a job's result for `bot-chat`, and a turn in a room of bots.
_BOTS_WORDS = re.compile(r'\s*(?:Message from 🤖 |\[Cronjob ".*" output — scheduled job|\[Discussion: ")', re.DOTALL)
_CRON_SESSION = re.compile(r"cron_(.+)_\d{8}_\d{6}")

ANOTHER_BOT = Scope(audience="nobody", platform="bot")

T = TypeVar("T")

in_gateway = Event()

_subagents: Recent[Scope] = Recent()  # by each of the ids under which one may begin

# For Hermes' functions that are told neither a task nor a session.
_current: ContextVar[Scope | None] = ContextVar("memory_os_scope", default=None)
_of_agent: ContextVar[Scope | None] = ContextVar("memory_os_agent_scope", default=None)


@dataclass(frozen=True, kw_only=True)
class AgentOrigin:
    """What Hermes says of an agent as it makes it."""

    platform: str
    session_id: str = ""
    chat_type: str = ""
    chat_id: str = ""
    user_id: str = ""


def begin_message(source: Any) -> None:
    """The task that handles a message also sends the reply, so this lasts as long as it is needed."""
    in_gateway.set()
    _current.set(scope_of_source(source))


def begin_turn(task_id: str, platform: str, session_id: str, sender_id: object, message: Any) -> Scope:
    scope = _subagents.get(task_id) or _of_agent.get()
    if scope is None:
        origin = attempt("identity", lambda: _origin_without_wrap(platform, session_id, sender_id))
        scope = NOBODY if isinstance(origin, MemoryOSError) else scope_of_turn(origin, message)
    _current.set(scope)
    return scope


def begin_subagent(parent: Scope | None, session_id: str, subagent_id: str) -> None:
    # `/review` starts one between turns, and in a shared topic the last turn may have been someone else's.
    by_command = _current.get() if in_gateway.is_set() and _of_agent.get() is None else None
    scope = replace(by_command or parent or NOBODY, run="subagent")
    _subagents.put(session_id, scope)
    _subagents.put(subagent_id, scope)  # which becomes its task id, and outlasts a compaction


def current() -> Scope:
    """The scope of the turn, message or job that this code is running for."""
    return _current.get() or (_unattended("gateway") if in_gateway.is_set() else scope_of_local_surface())


def name_of_speaker(scope: Scope) -> str:
    """The session's user name may be an earlier speaker's, so it counts only beside this turn's user id."""
    named = scope.speaker and hermes.session_variable("USER_ID") == scope.speaker
    return hermes.session_variable("USER_NAME") if named else ""


def at_the_shell() -> bool:
    """True in a command such as ``hermes cron``, which no agent and no chat is running."""
    return _current.get() is None and not in_gateway.is_set()


def acting_as(scope: Scope) -> AbstractContextManager[None]:
    return holding(_current, scope)


@contextmanager
def running_agent(scope: Scope) -> Iterator[None]:
    with holding(_current, scope), holding(_of_agent, scope):
        yield


@contextmanager
def holding(variable: ContextVar[T], value: T) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


def scope_of_source(source: Any) -> Scope:
    """The scope of a gateway message."""

    def identify() -> Scope:
        chat = {key: str(getattr(source, key) or "") for key in ("chat_type", "chat_id", "user_id")}
        return _identify(AgentOrigin(platform=source.platform.value, **chat))

    return _or_nobody(attempt("identity", identify))


def scope_of_agent(origin: AgentOrigin) -> Scope:
    if inherited := _subagents.get(origin.session_id):
        return inherited
    scope = _or_nobody(attempt("identity", lambda: _identify(origin)))
    return replace(scope, run="background") if origin.session_id.startswith("bg_") else scope


def scope_of_turn(origin: AgentOrigin, message: Any, author: Any = None) -> Scope:
    """Other bots write through surfaces that name no sender, which are otherwise the owner's. In a chat, a bot has an
    account like anyone else. `author` is Hermes' `turn_author`, which not every way of delivery sets."""
    scope = scope_of_agent(origin)
    if scope.run != "turn" or origin.platform not in (*LOCAL_SURFACES, "api_server"):
        return scope
    named_a_bot = isinstance(author, Mapping) and author.get("is_bot")
    return ANOTHER_BOT if named_a_bot or _BOTS_WORDS.match(text_of(message)) else scope


def scope_of_local_surface() -> Scope:
    """The owner, unless a chat started this process: a kanban worker, or `hermes` run from a chat's terminal tool."""
    if os.environ.get("HERMES_KANBAN_TASK"):
        return replace(_stand_in("kanban"), run="kanban")
    started_from = hermes.session_variable("PLATFORM")
    return _unattended(started_from) if started_from and started_from not in LOCAL_SURFACES else Scope.owner()


def _identify(origin: AgentOrigin) -> Scope:
    if origin.platform in LOCAL_SURFACES:
        return scope_of_local_surface()
    if origin.platform == "cron":
        return _scope_of_job(origin.session_id)
    if origin.platform == "api_server":
        hosted = _HOSTED_ROOM_SESSION.fullmatch(origin.session_id)
        return _unattended("bot_room") if hosted else _stand_in("api_server")
    if origin.platform in _UNATTENDED:
        return _unattended(origin.platform)
    if origin.chat_type:
        home = hermes.core().home  # before the import, since it loads the product on one thread
        from hermes_memory_os.people.chats import scope_of_chat

        return scope_of_chat(home, origin.platform, origin.chat_type, origin.chat_id, origin.user_id)
    # A program that uses Hermes as a library names no platform.
    return NOBODY if origin.platform or in_gateway.is_set() else _unattended("python")


def _scope_of_job(session_id: str) -> Scope:
    core = hermes.core()
    from hermes_memory_os.host.platforms.destinations import scope_of_job

    named = _CRON_SESSION.fullmatch(session_id)
    job = named and hermes.resolve("cron.jobs", "get_job")(named[1])
    return scope_of_job(core, job) if job else NOBODY


def _stand_in(surface: Literal["api_server", "kanban"]) -> Scope:
    from hermes_memory_os.accounts.access import stand_in

    return _or_nobody(attempt("identity", lambda: stand_in(hermes.core(), surface)))


def _unattended(platform: str) -> Scope:
    return Scope(audience="nobody", platform=platform)


def _or_nobody(found: Scope | MemoryOSError) -> Scope:
    return NOBODY if isinstance(found, MemoryOSError) else found


def _origin_without_wrap(platform: str, session_id: str, sender_id: object) -> AgentOrigin:
    """From Hermes' session variables, which `/background` and a review lack."""
    # Until Hermes 0.16, another chat's key leaks through the environment. So its platform must be this turn's.
    key = hermes.session_variable("KEY").split(":")
    if hermes.session_variable("PLATFORM") != platform or len(key) < 4 or key[2] != platform:
        return AgentOrigin(platform=platform, session_id=session_id)
    # In a shared topic the session's user may be an earlier speaker; only `sender_id` is reliable.
    chat, user = hermes.session_variable("CHAT_ID"), str(sender_id or "")
    return AgentOrigin(platform=platform, session_id=session_id, chat_type=key[3], chat_id=chat, user_id=user)
