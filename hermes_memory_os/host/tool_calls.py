"""Asks the features about every tool call. It fails closed, where Hermes alone would fail open.

A call is judged in ``tool_request`` middleware, which Hermes runs ahead of ``pre_tool_call`` on every way to a tool and
without a time limit, so it may wait for a person. Only the hook lets a call through: Hermes skips middleware that
fails. A call that the middleware has not judged, or that has changed since, is judged in the hook with nobody asked.
"""

from __future__ import annotations

import hashlib
import json
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from hermes_memory_os.base.boundary import attempt
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Language
from hermes_memory_os.base.recent import Recent
from hermes_memory_os.base.scope import OWNER, Scope
from hermes_memory_os.host import approval, hermes, identity, notices, running, tool_results
from hermes_memory_os.host.time_limit import in_time

if TYPE_CHECKING:
    from hermes_memory_os.kernel.core import Core
    from hermes_memory_os.kernel.tools import ToolCall, Verdict
    from hermes_memory_os.preflight.log import Outcome

_HELD = "Not run yet. Read this warning; if the call is still right, repeat it unchanged and it will run."
_UNAPPROVED = {
    "no": "Not run: the user did not approve it. Do not try another way to the same end.",
    "nobody": "Not run: it needs the user's approval, and nobody can be asked here. Tell the user.",
}
_LATE = {"action": "block", "message": "The call was not run, because it could not be checked in time. Try it again."}


@dataclass(frozen=True)
class _Step:
    """The model's own call, whose result it will read. For a call from a script, that is the `execute_code`."""

    task: str
    tool: str
    call_id: str
    request: str  # the model request that it came from


# A call from `execute_code` comes with the task id alone.
_turns: Recent[tuple[str, str]] = Recent()
_scripts: Recent[_Step] = Recent()
_held: Recent[str] = Recent()
_approved: Recent[bool] = Recent()
_judged: Recent[str] = Recent()  # the refusal, or "" for a call that may run


def register(ctx: Any) -> None:
    has_middleware = hasattr(ctx, "register_middleware")
    if has_middleware:
        ctx.register_middleware("tool_request", _judge_ahead)
    # Hermes 0.16 has no middleware. Its hooks have no time limit, so there the hook itself asks.
    ctx.register_hook("pre_tool_call", in_time(_before_call if has_middleware else _ask_before_call, if_late=_LATE))
    ctx.register_hook("pre_llm_call", _begin_turn)
    ctx.register_hook(tool_results.HOOK, tool_results.amend)


def _begin_turn(task_id: str = "", session_id: str = "", turn_id: str = "", **_: Any) -> None:
    _turns.put(task_id, (session_id or task_id, turn_id))


def _judge_ahead(**call: Any) -> None:
    _judged.put(_call_key(**call), _judge(may_ask=True, **call))


def _before_call(**call: Any) -> dict[str, str] | None:
    judged = attempt("checking a tool call", lambda: _judged.pop(_call_key(**call)))
    return _directive(judged if isinstance(judged, str) else _judge(may_ask=False, **call))


def _ask_before_call(**call: Any) -> dict[str, str] | None:
    return _directive(_judge(may_ask=True, **call))


def _directive(refusal: str) -> dict[str, str] | None:
    return {"action": "block", "message": refusal} if refusal else None


def _call_key(tool_name: str = "", args: Any = None, task_id: str = "", tool_call_id: str = "", **_: Any) -> str:
    return _digest(task_id, tool_call_id, tool_name, args)


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()


def _judge(
    *,
    may_ask: bool,
    tool_name: str = "",
    args: Any = None,
    task_id: str = "",
    tool_call_id: str = "",
    api_request_id: str = "",
    **_: Any,
) -> str:
    """Why the call must not run, or ""."""
    script = None if tool_call_id else _scripts.get(task_id)
    step = script or _Step(task_id, tool_name, tool_call_id, api_request_id)
    if tool_name == "execute_code":
        _scripts.put(task_id, step)
    elif tool_call_id:
        _scripts.pop(task_id)
    refusal = attempt("checking a tool call", lambda: _refusal(tool_name, args, step, may_ask=may_ask))
    if isinstance(refusal, MemoryOSError):
        notices.tell_once((_turns.get(task_id) or ("",))[0], refusal.code, refusal.in_language(_language(task_id)))
        refusal = f"The call was not run, because it could not be checked. {refusal}"
    if refusal and script:  # which may well drop the error
        tool_results.add_later(task_id, script.call_id, f"{tool_name}: {refusal}")
    return refusal


def _refusal(name: str, arguments: Any, step: _Step, *, may_ask: bool) -> str:
    core, scope = hermes.core(), identity.scope_of_task(step.task)

    from hermes_memory_os.kernel.tools import ToolCall
    from hermes_memory_os.preflight import log

    conversation, turn = _turns.get(step.task) or (step.task or "-", "")
    call = ToolCall(name, arguments if isinstance(arguments, dict) else {}, conversation, turn, _folder(step.task))
    verdict = core.check_tool_call(call, scope)
    attempt("reporting on the policy", lambda: _report_broken_policy(core, scope, conversation, step.task))
    if verdict.decision == "allow":
        return ""
    outcome, refusal = _carry_out(verdict, call, scope, step, may_ask=may_ask)
    attempt("telling how to link", lambda: _tell_how_to_link(core, scope, verdict, conversation, step.task))
    attempt("logging a decision", lambda: log.record(core, scope, call, verdict, outcome))
    return refusal


def _carry_out(verdict: Verdict, call: ToolCall, scope: Scope, step: _Step, *, may_ask: bool) -> tuple[Outcome, str]:
    if verdict.decision == "block":
        return "refused", verdict.message or "The call was refused."
    amendable = bool(step.call_id) and tool_results.can_amend(step.tool)
    warns = verdict.decision == "warn" or len(verdict.rules) > 1
    held = verdict.before or (warns and not amendable)
    if held and not _is_retry(call, step):
        return "held", f"{_HELD}\n{verdict.message}"
    if verdict.decision == "ask" and (refusal := _UNAPPROVED.get(_ask(verdict, call, scope, may_ask=may_ask))):
        return "refused", f"{refusal}\n{verdict.message}"
    if warns and not held:
        tool_results.add_later(step.task, step.call_id, verdict.message)
    return "approved" if verdict.decision == "ask" else "ran", ""


def _is_retry(call: ToolCall, step: _Step) -> bool:
    """A twin in the same reply, or a script's loop, is no retry: the model has not read the warning yet."""
    key = _digest(call.conversation, call.name, call.arguments)
    request, refused_in = step.request or step.call_id, _held.pop(key)
    if refused_in is not None and (refused_in != request or not request):
        return True
    _held.put(key, request)
    return False


def _ask(verdict: Verdict, call: ToolCall, scope: Scope, *, may_ask: bool) -> approval.Answer:
    from hermes_memory_os.preflight.log import masked, summary

    # With the speaker, because several people may share a conversation.
    key = repr((call.conversation, scope.account, verdict.rules or verdict.message))
    if _approved.get(key):
        return "conversation"
    if not may_ask:
        return "nobody"
    answer = approval.ask(scope, f"{call.name}: {summary(call)}", masked(verdict.message, 600))
    _approved.put(key, answer == "conversation")
    return answer


def _tell_how_to_link(core: Core, scope: Scope, verdict: Verdict, conversation: str, task_id: str) -> None:
    """In the reply itself, since a model may leave it out."""
    from hermes_memory_os.people import mode, roles

    if roles.RULES.isdisjoint(verdict.rules):
        return
    if hint := _language(task_id).pick(*mode.how_to_link(core, scope)):
        notices.tell_once(conversation, "welcome", hint)


def _report_broken_policy(core: Core, scope: Scope, conversation: str, task_id: str) -> None:
    """To the owner, who can mend it."""
    from hermes_memory_os.preflight.policy import Policies

    policy = core.service(Policies).current()
    if policy.problem and scope.audience != "nobody" and core.access(scope).namespace == OWNER:
        notices.tell_once(conversation, str(policy.problem), policy.complaint(_language(task_id)))


def _language(task_id: str) -> Language:
    turn = running.turn_of_task(task_id)
    return hermes.language(turn.prompt.said if turn else "")


def _folder(task_id: str) -> str:
    """The terminal's working folder, which the file tools share."""
    found = attempt(
        "finding the working folder", lambda: hermes.resolve("tools.file_tools", "_resolve_base_dir")(task_id)
    )
    return "" if isinstance(found, MemoryOSError) else str(found)
