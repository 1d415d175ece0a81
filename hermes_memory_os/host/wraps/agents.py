"""Ties each of Hermes' agents to its caller, and gives it that caller's ``MEMORY.md``, ``USER.md`` and provider."""

from collections.abc import Mapping
from contextvars import ContextVar
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from hermes_memory_os.base.boundary import attempt, attempt_within
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.scope import LOCAL_SURFACES, Scope
from hermes_memory_os.host import guards, hermes, identity
from hermes_memory_os.host.turn import expect_turn
from hermes_memory_os.host.wrapping import installer
from hermes_memory_os.host.wrapping.wrap import Call, Wrap
from hermes_memory_os.transcripts.messages import text_of
from hermes_memory_os.transcripts.sessions import line_of

_ORIGIN = "_memory_os_origin"  # on an agent
_NOTES = "_memory_os_notes"  # on an agent: the folder that it loaded
_CHECKED = "_memory_os_checked"  # on an agent: the folder for which its system prompt is known to be built
_SET_ASIDE = "_memory_os_set_aside"  # on an agent: its memory provider, during turns that it does not serve
_SWITCHES = ("skip_memory", "skip_context_files", "load_soul_identity")
_STORE_SECONDS = 5

_review: ContextVar[Scope | None] = ContextVar("memory_os_review", default=None)


def _origin_of_new(call: Call) -> identity.AgentOrigin:
    return identity.AgentOrigin(**{key.name: str(call[key.name] or "") for key in fields(identity.AgentOrigin)})


def _scope_of_new(call: Call) -> Scope:
    return _review.get() or identity.scope_of_agent(_origin_of_new(call))


def _scope_of_running(call: Call) -> Scope:
    given = call.given
    message = given.get("persist_user_message") or given.get("user_message")
    return _review.get() or identity.scope_of_turn(getattr(call["agent"], _ORIGIN), message, given.get("turn_author"))


def _init_as_caller(call: Call) -> Any:
    agent, scope = call["agent"], _scope_of_new(call)
    gets_memory = guards.has_owners_files(scope) or (guards.is_up("memory_files") and guards.is_up("memory_provider"))
    changes: dict[str, Any] = {} if gets_memory else {"skip_memory": True}
    if not _sees_context_files(scope) and not call["skip_context_files"]:
        changes |= {"skip_context_files": True, "load_soul_identity": True}
    # Since Hermes 0.20, the API server hands on a conversation's provider, whoever it was loaded for. Given an empty
    # manager instead, Hermes does not look for the provider, and so does not tell the chat that it is not installed.
    unserved = call.takes("memory_manager") and not _provider_serves(scope)
    if unserved:
        changes["memory_manager"] = hermes.resolve("agent.memory_manager", "MemoryManager")()
    with identity.acting_as(scope):
        result = call.proceed(**changes)
    if unserved:
        agent._memory_manager = None
    if not gets_memory:
        agent._memory_store = None  # since Hermes 0.20, the notes are loaded despite `skip_memory`
    setattr(agent, _ORIGIN, replace(_origin_of_new(call), session_id=str(getattr(agent, "session_id", ""))))
    setattr(agent, _NOTES, _notes_of(scope))
    return result


def _sees_context_files(scope: Scope) -> bool:
    if guards.has_owners_files(scope):
        return True
    from hermes_memory_os.people.files import may_see_context_files

    return attempt("identity", lambda: may_see_context_files(hermes.core(), scope)) is True


def _run_as_caller(call: Call) -> Any:
    installer.install_stragglers()  # Hermes writes the system prompt before it calls any hook
    agent = call["agent"]
    if (origin := getattr(agent, _ORIGIN, None)) is None:
        return call.proceed()
    scope = _scope_of_running(call)
    expect_turn(call.given.get("task_id") or "", scope)
    with identity.running_agent(scope):
        if scope.run == "turn":
            _catch_up(agent, scope)
            if refusal := attempt("checking the conversation", lambda: _check_conversation(agent, origin, scope)):
                return _without_the_model(refusal, call.given)
        try:
            return call.proceed()
        finally:
            if scope == identity.ANOTHER_BOT and not guards.has_owners_files(scope):
                # The owner's next turn here, which may be in another process, needs a prompt with their notes.
                attempt("ending a bot's turn", lambda: _forget_prompt(agent))


def _check_conversation(agent: Any, origin: identity.AgentOrigin, scope: Scope) -> None:
    """Raises if the turn would be shown another chat's private turns. Marks whose turns the conversation holds."""
    if origin.platform in LOCAL_SURFACES:
        # A conversation that began at the machine is not marked, so that /handoff can take it to a chat.
        line = attempt("reading Hermes' sessions", lambda: _line_of(agent))
        may_come_from_a_chat = isinstance(line, MemoryOSError) or set(line.values()) - LOCAL_SURFACES
        if may_come_from_a_chat:
            _mark(agent.session_id, scope)
            attempt_within(_STORE_SECONDS, "conversation", lambda: _record(agent.session_id, scope))
    elif origin.chat_type:
        if origin.user_id == "system:handoff" and not guards.is_up("handoff"):  # so nobody checked who reads here
            _mark(agent.session_id, Scope.owner())
        if not guards.has_owners_files(scope):
            from hermes_memory_os.people.private_turns import check

            check(hermes.core(), scope, {agent.session_id, *_line_of(agent)})
        # A full disk stops no chat. Hermes cannot store the turn either, and this gateway remembers the mark.
        attempt("marking a private turn", lambda: _mark(agent.session_id, scope))


def _mark(session_id: str, scope: Scope) -> None:
    core = hermes.core()
    from hermes_memory_os.people.private_turns import mark

    mark(core, scope, session_id)


def _record(session_id: str, scope: Scope) -> None:
    from hermes_memory_os.people.conversations import record

    record(hermes.core(), scope, session_id)


def _line_of(agent: Any) -> dict[str, str]:
    return line_of(hermes.home(), agent.session_id) if agent._session_db else {}


def _without_the_model(refusal: MemoryOSError, given: Mapping[str, Any]) -> dict[str, Any]:
    """A turn's result, as Hermes returns one."""
    reply = refusal.in_language(hermes.language(text_of(given.get("user_message"))))
    history = list(given.get("conversation_history") or ())
    return {"final_response": reply, "messages": history, "api_calls": 0, "completed": True}


def _catch_up(agent: Any, scope: Scope) -> None:
    """Gives the agent this caller's notes and provider.

    An account may have been linked or unlinked since the agent was made, and a stored system prompt may be from before
    the plugin was installed.
    """
    notes = _notes_of(scope)
    provider = agent._memory_manager or getattr(agent, _SET_ASIDE, None)
    served = _provider_serves(scope)
    agent._memory_manager = provider if served else None
    setattr(agent, _SET_ASIDE, None if served else provider)
    if guards.has_owners_files(scope):
        setattr(agent, _CHECKED, None)
    elif getattr(agent, _CHECKED, None) != notes:
        if agent._session_db and not _is_wholly_own(agent.session_id, scope):
            _forget_prompt(agent)
        setattr(agent, _CHECKED, notes)
    if getattr(agent, _NOTES) != notes:
        setattr(agent, _NOTES, notes)
        _forget_prompt(agent)
        if agent._memory_store and guards.is_up("memory_files"):
            agent._memory_store.load_from_disk()
        else:
            agent._memory_store = None


def _forget_prompt(agent: Any) -> None:
    agent._cached_system_prompt = None
    if agent._session_db:
        agent._session_db.update_system_prompt(agent.session_id, "")


def _is_wholly_own(session_id: str, scope: Scope) -> bool:
    from hermes_memory_os.people.conversations import is_wholly_own

    core = hermes.core()
    return attempt_within(_STORE_SECONDS, "conversation", lambda: is_wholly_own(core, scope, session_id)) is True


def _review_as_caller(call: Call) -> Any:
    work, *rest = call.proceed()
    # Taken now: in a shared topic, someone else's turn may have begun by the time the review does.
    scope = replace(identity.current(), run="review")

    def review(*arguments: Any, **keywords: Any) -> Any:
        with identity.holding(_review, scope):
            return work(*arguments, **keywords)

    return (review, *rest)


def _notes_of(scope: Scope) -> Path | None:
    """None stands for Hermes' own folder."""
    if guards.has_owners_files(scope):
        return None
    from hermes_memory_os.accounts.access import namespace_of
    from hermes_memory_os.people.folders import notes_folder

    namespace = attempt("identity", lambda: namespace_of(hermes.core(), scope))
    # The memory tool is refused to a run without a namespace, so that folder stays empty.
    return notes_folder(hermes.home(), namespace if namespace and isinstance(namespace, str) else "nobody")


def _callers_notes(call: Call) -> Any:
    return _notes_of(identity.current()) or call.proceed()


def _provider_serves(scope: Scope) -> bool:
    if guards.has_owners_files(scope):
        return True
    from hermes_memory_os.accounts.settings import PeopleSettings

    return attempt("settings", lambda: hermes.core().config.section(PeopleSettings).provider_serves) == "everyone"


def _provider_if_served(call: Call) -> Any:
    return call.proceed() if _provider_serves(identity.current()) else None


WRAPS = (
    Wrap(
        name="agents",
        purpose="Notes the chat and person that an agent is made for, which `/background` tells no hook.",
        module="agent.agent_init",
        attribute="init_agent",
        parameters=("agent", *_SWITCHES, *(key.name for key in fields(identity.AgentOrigin))),
        around=_init_as_caller,
        guard=guards.guard(whose=_scope_of_new),
    ),
    Wrap(
        name="agents",
        purpose="Runs each turn as its caller, without a system prompt or turns that were stored for someone else.",
        module="agent.conversation_loop",
        attribute="run_conversation",
        parameters=("agent",),
        around=_run_as_caller,
        guard=guards.guard(whose=_scope_of_running),
    ),
    Wrap(
        name="reviews",
        purpose="Runs a background review as the person whose turn started it.",
        module="agent.background_review",
        attribute="spawn_background_review_thread",
        parameters=("agent",),
        around=_review_as_caller,
    ),
    Wrap(
        name="memory_files",
        purpose="Gives each person and room a `MEMORY.md` and `USER.md` of their own.",
        module="tools.memory_tool",
        attribute="get_memory_dir",
        parameters=(),
        around=_callers_notes,
        guard=guards.guard(),
    ),
    Wrap(
        name="memory_provider",
        purpose="Keeps Hermes' `memory.provider` to the owner's own chats.",
        module="plugins.memory",
        attribute="load_memory_provider",
        parameters=("name",),
        around=_provider_if_served,
        guard=guards.guard(withhold=lambda _: None),
    ),
)
