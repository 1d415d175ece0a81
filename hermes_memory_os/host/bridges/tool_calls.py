"""``pre_tool_call``: asks the features about every tool call. It fails closed, where Hermes alone would fail open."""

from typing import Any

from hermes_memory_os.errors import MemoryOSError
from hermes_memory_os.host import hermes, identity
from hermes_memory_os.host.boundary import attempt
from hermes_memory_os.host.recent import Recent

# A call from `execute_code` comes with the task id alone.
_turns: Recent[tuple[str, str]] = Recent()


def register(ctx: Any) -> None:
    ctx.register_hook("pre_tool_call", _before_call)
    ctx.register_hook("pre_llm_call", _begin_turn)


def _begin_turn(task_id: str = "", session_id: str = "", turn_id: str = "", **_: Any) -> None:
    _turns.put(task_id, (session_id or task_id, turn_id))


def _before_call(tool_name: str = "", args: Any = None, task_id: str = "", **_: Any) -> dict[str, str] | None:
    refusal = attempt("checking a tool call", lambda: _refusal(tool_name, args, task_id))
    if isinstance(refusal, MemoryOSError):
        refusal = f"The call was not run, because it could not be checked. {refusal}"
    return {"action": "block", "message": refusal} if refusal else None


def _refusal(name: str, arguments: Any, task_id: str) -> str:
    from hermes_memory_os.extension import ToolCall

    call = ToolCall(
        name, arguments if isinstance(arguments, dict) else {}, *_turns.get(task_id) or (task_id or "-", "")
    )
    verdict = hermes.core().check_tool_call(call, identity.scope_of_task(task_id))
    return (verdict.message or "The call was refused.") if verdict.decision in ("ask", "block") else ""
