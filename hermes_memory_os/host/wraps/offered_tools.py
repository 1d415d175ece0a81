"""Hermes offers a tool to all callers or to none. A request leaves out those that its caller would be refused."""

from typing import Any

from hermes_memory_os.host import hermes, identity
from hermes_memory_os.host.turn import turn_in_context
from hermes_memory_os.host.wrapping.wrap import Call, Wrap


def _leave_out_refused(call: Call) -> Any:
    """The agent keeps all its tools, so a model that calls one anyway is told why it may not."""
    agent, turn = call["agent"], turn_in_context()
    if turn is None or turn.agent is not agent:
        return call.proceed()
    # A background review begins no turn, and has its scope from the context.
    scope = turn.scope if turn.turn_id else identity.current()
    # Another bot writes into the owner's conversation, whose tools must stay the same.
    if scope.audience == "owner" or scope == identity.ANOTHER_BOT:
        return call.proceed()
    core = hermes.core()
    from hermes_memory_os.people.offered_tools import never_usable

    given = call.given.get("tools_for_api")  # since Hermes 0.20
    tools = (agent.tools if given is None else given) or []
    # Hermes ends a session's key with the speaker if each member of the room has a conversation of their own.
    speaks_alone = scope.audience != "room" or hermes.session_variable("KEY").endswith(f":{scope.speaker}")
    refused = never_usable(core, scope, map(_name, tools), speaks_alone=speaks_alone)
    if not refused:
        return call.proceed()
    offered = _without(tools, refused)
    if call.takes("tools_for_api"):
        return call.proceed(tools_for_api=offered)
    agent.tools = offered
    try:
        return call.proceed()
    finally:
        agent.tools = tools


def _without(tools: list[dict[str, Any]], refused: set[str]) -> list[dict[str, Any]]:
    kept = [tool for tool in tools if _name(tool) not in refused]
    if kept and "cache_control" in tools[-1]:  # for Anthropic, the last tool marks the end of what is cached
        kept[-1] = {**kept[-1], "cache_control": tools[-1]["cache_control"]}
    return kept


def _name(tool: dict[str, Any]) -> str:
    return str(tool["function"]["name"])


WRAPS = (
    Wrap(
        name="offered_tools",
        purpose="Leaves out of a request the tools that its caller would always be refused.",
        module="agent.chat_completion_helpers",
        attribute="build_api_kwargs",
        parameters=("agent",),
        around=_leave_out_refused,
    ),
)
