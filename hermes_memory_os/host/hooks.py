"""Our one callback for each of Hermes' hooks, in the order in which a message meets them.

This file shows the steps of a turn. The features take part through `hookspecs`, in the order of `dispatch.BUILT_IN`.
A comment names the hook of ours that a step calls. Each version of Hermes passes other arguments, hence `**_`.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from hermes_memory_os.base.boundary import attempt
from hermes_memory_os.host import (
    goal_ledger,
    guards,
    hermes,
    identity,
    mem_command,
    skill_search,
    tool_calls,
    turn_end,
    turn_start,
)
from hermes_memory_os.host.gateway import admission
from hermes_memory_os.host.time_limit import in_time
from hermes_memory_os.host.tool_results import with_warnings
from hermes_memory_os.host.turn import begin_turn, turn_of_reply, turn_of_task, turn_with_id
from hermes_memory_os.host.wrapping.installer import install_stragglers
from hermes_memory_os.transcripts.messages import text_of

Messages = Sequence[Mapping[str, Any]]
Directive = dict[str, str] | None


def pre_gateway_dispatch(event: Any = None, gateway: Any = None, **_: Any) -> Directive:
    """A chat message has arrived. It may become a turn or a command, or be refused."""
    mem_command.note_event(event)
    identity.begin_message(event.source)
    attempt("finding the sender's memory", lambda: admission.join_other_ids(event.source, gateway))
    refusal = admission.refuse_if_barred(event, gateway)
    return {"action": "skip", "reason": refusal.code} if refusal else None


def on_session_start(**_: Any) -> None:
    """A new conversation begins."""
    install_stragglers()


def pre_llm_call(
    task_id: str = "",
    turn_id: str = "",
    session_id: str = "",
    platform: str = "",
    sender_id: str = "",
    user_message: Any = "",
    conversation_history: Messages = (),
    is_first_turn: bool = False,
    **_: Any,
) -> str | None:
    """A turn begins. What this returns is added to its user message."""
    scope = identity.begin_turn(task_id, platform or "", session_id or "", sender_id, user_message)
    turn = begin_turn(scope, task_id or "", turn_id or "", session_id or "")
    attempt("installing wraps", install_stragglers)
    message = text_of(user_message)
    goal_ledger.begin_turn(turn.conversation, message)

    def steps() -> None:
        prompt = turn.prompt = turn_start.read_prompt(turn, platform, message, conversation_history, is_first_turn)
        hermes.tell_features("turn_started", scope=scope, prompt=prompt)
        turn_start.collect_context(turn, prompt)  # turn_context
        turn_start.resume_jobs(turn)
        # Last, since opening the store may have brought news of it.
        attempt("notices", lambda: turn_start.tell_of_the_installation(turn, message))

    if failure := in_time(attempt, "beginning the turn", steps):
        turn_start.report(turn, message, failure)
    return turn_start.JoinedContext.of(turn.context)


def post_api_request(
    task_id: str = "",
    provider: str = "",
    model: str = "",
    base_url: str = "",
    session_id: str = "",
    usage: Mapping[str, Any] | None = None,
    assistant_content_chars: int = 0,
    assistant_tool_call_count: int = 0,
    **_: Any,
) -> None:
    """The model has answered one request."""
    turn_of_task(task_id).answered_by = provider, model, base_url
    tokens = (usage or {}).get("total_tokens") or goal_ledger.estimate_tokens(assistant_content_chars)
    goal_ledger.count(session_id, int(tokens), assistant_tool_call_count)


def tool_request(**call: Any) -> None:
    """Middleware, which has no time limit. So here the features judge a call, and the person may be asked."""
    tool_calls.judge_ahead(call)  # check_tool_call, enforce_verdict


def pre_tool_call(**call: Any) -> Directive:
    """A tool is about to run. This fails closed, where Hermes alone would fail open."""

    def find_refusal() -> str:
        scope = turn_of_task(call.get("task_id")).scope
        return guards.refusal_of_tool(call.get("tool_name") or "", scope) or tool_calls.refusal_of(call)

    refusal = in_time(find_refusal, if_late=tool_calls.LATE)
    return {"action": "block", "message": refusal} if refusal else None


def subagent_start(
    parent_turn_id: str = "",
    parent_session_id: str = "",
    child_session_id: str = "",
    child_subagent_id: str = "",
    **_: Any,
) -> None:
    """A tool has started a subagent, which will have a turn of its own."""
    parent = turn_with_id(parent_turn_id)
    identity.begin_subagent(parent.scope if parent else None, child_session_id, child_subagent_id)
    goal_ledger.link(parent_session_id, child_session_id)
    if parent_turn_id and child_session_id:
        given = {"parent_turn": parent_turn_id, "conversation": child_session_id}
        attempt("following a subagent", lambda: hermes.tell_features("subagent_started", **given))


def post_tool_call(
    task_id: str = "", tool_name: str = "", args: Any = None, result: Any = "", status: str = "", **_: Any
) -> None:
    """A tool has run, or was refused."""
    turn, ran = turn_of_task(task_id), status != "blocked"
    in_time(tool_calls.announce_result, turn, tool_name, args, result, ran)  # after_tool_call


def transform_tool_result(
    task_id: str = "", tool_call_id: str = "", tool_name: str = "", args: Any = None, result: Any = None, **_: Any
) -> str | None:
    """The result is about to go to the model."""
    turn = turn_of_task(task_id)
    found = skill_search.answer(turn.scope, tool_name, args, result)
    return with_warnings(found or result, turn.warnings.pop(tool_call_id, [])) or found


def transform_llm_output(response_text: str = "", session_id: str = "", turn_id: str = "", **_: Any) -> str | None:
    """The reply is written, and has not gone out."""
    turn = turn_of_reply(session_id, turn_id)
    if turn is None and turn_id:
        return None  # a side run, which must not take the notices of the conversation that it shares
    if turn is not None:
        in_time(turn_end.collect_notices, turn, session_id, response_text)  # before_reply
    return turn_end.with_notices(turn, session_id, response_text)


def post_llm_call(
    task_id: str = "", session_id: str = "", assistant_response: Any = "", conversation_history: Messages = (), **_: Any
) -> None:
    """The turn is over, and Hermes may exit as soon as this returns."""
    turn, reply = turn_of_task(task_id), str(assistant_response or "")
    in_time(turn_end.finish, turn, session_id, reply, conversation_history)  # after_turn


def on_session_end(**event: Any) -> None:
    """Hermes calls this at the end of every turn. For one that was interrupted, it is the only call."""
    post_llm_call(**event)


def on_session_finalize(session_id: str = "", reason: str = "", **_: Any) -> None:
    """A conversation is over. Work that began as Hermes exits would be cut short, so it is left to the next process."""
    if reason != "shutdown":
        turn_end.close_conversation(session_id or "")  # conversation_ended


HOOKS = (
    pre_gateway_dispatch,
    on_session_start,
    pre_llm_call,
    post_api_request,
    pre_tool_call,
    subagent_start,
    post_tool_call,
    transform_tool_result,
    transform_llm_output,
    post_llm_call,
    on_session_end,
    on_session_finalize,
)


def register(ctx: Any) -> None:
    for callback in HOOKS:
        ctx.register_hook(callback.__name__, callback)
    if hasattr(ctx, "register_middleware"):
        ctx.register_middleware(tool_request.__name__, tool_request)
    else:  # until Hermes 0.16, whose hooks have no time limit
        tool_calls.hook_may_ask.set()
