"""Asks the features about every tool call, and tells them its result.

A call is judged in ``tool_request`` middleware, which Hermes runs ahead of ``pre_tool_call`` on every way to a tool and
without a time limit, so it may wait for a person. Only the hook lets a call through: Hermes skips middleware that
fails. A call that the middleware has not judged, or that has changed since, is judged in the hook with nobody asked.
"""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from functools import partial
from threading import Event
from typing import TYPE_CHECKING, Any

from hermes_memory_os.base.boundary import attempt
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.recent import Recent
from hermes_memory_os.host import approval, hermes, tool_results
from hermes_memory_os.host.turn import OwnCall, RunningTurn, turn_of_task
from hermes_memory_os.kernel import notices

if TYPE_CHECKING:
    from hermes_memory_os.kernel.verdicts import Enforcement, ToolCall

LATE = "The call was not run, because it could not be checked in time. Try it again."

Call = Mapping[str, Any]  # the arguments of Hermes' hook

hook_may_ask = Event()  # set where there is no middleware
_judged: Recent[str] = Recent()  # the refusal, or "" for a call that may run


def judge_ahead(call: Call) -> None:
    _judged.put(_key_of(call), _judge(call, may_ask=True))


def refusal_of(call: Call) -> str:
    """Why the call must not run, or ""."""
    judged = attempt("checking a tool call", lambda: _judged.pop(_key_of(call)))
    return judged if isinstance(judged, str) else _judge(call, may_ask=hook_may_ask.is_set())


def announce_result(turn: RunningTurn, name: str, arguments: Any, result: Any, ran: bool) -> None:
    text = result if isinstance(result, str) else json.dumps(result, ensure_ascii=False, default=str)
    call = _as_tool_call(turn, name, arguments)
    hermes.tell_features("after_tool_call", scope=turn.scope, call=call, result=text, ran=ran)


def _key_of(call: Call) -> str:
    parts = [call.get(name) or "" for name in ("task_id", "tool_call_id", "tool_name", "args")]
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()


def _judge(call: Call, *, may_ask: bool) -> str:
    turn, name, call_id = turn_of_task(call.get("task_id")), call.get("tool_name") or "", call.get("tool_call_id") or ""
    script = None if call_id else turn.script  # a script's calls have no id
    own_call = script or OwnCall(name, call_id, call.get("api_request_id") or "")
    if name == "execute_code":
        turn.script = own_call
    elif call_id:
        turn.script = None
    outcome = attempt("checking a tool call", lambda: _enforce(turn, name, call.get("args"), own_call, may_ask))
    if isinstance(outcome, MemoryOSError):
        notices.tell_once(turn.conversation, outcome.code, outcome.words)
        refusal, warning = f"The call was not run, because it could not be checked. {outcome}", ""
    else:
        refusal, warning = outcome.refusal, outcome.warning
    if refusal and script:  # which may well drop the error
        warning = f"{name}: {refusal}"
    if warning:
        tool_results.warn_later(turn, own_call.id, warning)
    return refusal


def _enforce(turn: RunningTurn, name: str, arguments: Any, own_call: OwnCall, may_ask: bool) -> Enforcement:
    core, scope = hermes.core(), turn.scope
    from hermes_memory_os import dispatch
    from hermes_memory_os.kernel.verdicts import Channel, Enforcement

    call = _as_tool_call(turn, name, arguments, _working_folder(turn.task_id))
    verdict = dispatch.check_tool_call(core, call, scope)
    if verdict.decision == "allow":
        return Enforcement()
    channel = Channel(
        request=own_call.request or own_call.id,
        carries_warning=bool(own_call.id) and tool_results.can_amend(own_call.tool),
        ask=partial(approval.ask, scope) if may_ask else None,
    )
    decided: Enforcement = dispatch.first(
        "enforce_verdict", core=core, scope=scope, call=call, verdict=verdict, channel=channel
    )
    return decided


def _as_tool_call(turn: RunningTurn, name: str, arguments: Any, folder: str = "") -> ToolCall:
    from hermes_memory_os.kernel.verdicts import ToolCall

    conversation = turn.conversation or turn.task_id or "-"
    return ToolCall(name, arguments if isinstance(arguments, dict) else {}, conversation, turn.turn_id, folder)


def _working_folder(task_id: str) -> str:
    """The terminal's, which the file tools share."""
    found = attempt(
        "finding the working folder", lambda: hermes.resolve("tools.file_tools", "_resolve_base_dir")(task_id)
    )
    return "" if isinstance(found, MemoryOSError) else str(found)
