"""``pre_tool_call``: asks the features about every tool call. It fails closed, where Hermes alone would fail open."""

from typing import Any

from hermes_memory_os.errors import MemoryOSError
from hermes_memory_os.host import hermes, identity
from hermes_memory_os.host.boundary import attempt


def register(ctx: Any) -> None:
    ctx.register_hook("pre_tool_call", _before_call)


def _before_call(tool_name: str = "", args: Any = None, task_id: str = "", **_: Any) -> dict[str, str] | None:
    refusal = attempt("checking a tool call", lambda: _refusal(tool_name, args, task_id))
    if isinstance(refusal, MemoryOSError):
        refusal = f"The call was not run, because it could not be checked. {refusal}"
    return {"action": "block", "message": refusal} if refusal else None


def _refusal(name: str, arguments: Any, task_id: str) -> str:
    from hermes_memory_os.extension import ToolCall

    call = ToolCall(name, arguments if isinstance(arguments, dict) else {})
    verdict = hermes.core().check_tool_call(call, identity.scope_of_task(task_id))
    return (verdict.message or "The call was refused.") if verdict.decision in ("ask", "block") else ""
