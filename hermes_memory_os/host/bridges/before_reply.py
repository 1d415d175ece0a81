"""Follows a turn's tool calls and subagents, and lets the features have their say before the reply goes out."""

from typing import Any

from hermes_memory_os.base.boundary import attempt, attempt_within
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.recent import Recent
from hermes_memory_os.host import agent_loop, hermes, notices, running
from hermes_memory_os.host.asking import ask_each
from hermes_memory_os.host.time_limit import at_most, in_time

_SECONDS = 15

_tasks: Recent[str] = Recent()  # by turn, and by session


def register(ctx: Any) -> None:
    ctx.register_hook("pre_llm_call", _begin)
    ctx.register_hook("subagent_start", _begin_subagent)
    ctx.register_hook("post_tool_call", in_time(_after_call))
    ctx.register_hook("transform_llm_output", in_time(_before_reply))
    ctx.register_hook("transform_llm_output", _append_notices)


def _begin(task_id: str = "", session_id: str = "", turn_id: str = "", **_: Any) -> None:
    _tasks.put(turn_id, task_id)
    _tasks.put(session_id, task_id)


def _task_of_reply(session_id: str, turn_id: str) -> str | None:
    """None for a background review or ``/btw``, which share the session and begin without ``pre_llm_call``."""
    if turn_id:
        return _tasks.get(turn_id)
    # Up to 0.19 the hook names only the session, whose id a compaction changes.
    loop = agent_loop.current.get()
    return loop.task_id if loop else _tasks.get(session_id)


def _append_notices(response_text: str = "", session_id: str = "", turn_id: str = "", **_: Any) -> str | None:
    is_side_run = bool(turn_id) and _task_of_reply(session_id, turn_id) is None
    return None if is_side_run else notices.append_to_reply(response_text, session_id)


def _begin_subagent(parent_turn_id: str = "", child_session_id: str = "", **_: Any) -> None:
    def adopt() -> None:
        core = hermes.core()
        from hermes_memory_os.capture.guard.conversations import Conversations

        core.service(Conversations).adopt(child_session_id, parent_turn_id)

    if parent_turn_id and child_session_id:
        attempt("following a subagent", adopt)


def _after_call(tool_name: str = "", args: Any = None, result: Any = "", task_id: str = "", **_: Any) -> None:
    if (turn := running.turn_of_task(task_id)) is None or turn.scope.audience == "nobody":
        return
    from hermes_memory_os.kernel.tools import ToolCall

    call = ToolCall(tool_name, args if isinstance(args, dict) else {}, turn.prompt.conversation, turn.prompt.turn_id)
    ask_each("after_tool_call", core=hermes.core(), scope=turn.scope, call=call, result=str(result))


def _before_reply(response_text: str = "", session_id: str = "", turn_id: str = "", **_: Any) -> None:
    from hermes_memory_os.kernel.turns import FinishedTurn

    begun = running.turn_of_task(_task_of_reply(session_id, turn_id))
    # A line added to a cron job's "[SILENT]" would have it delivered.
    if begun is None or begun.scope.audience == "nobody" or response_text.strip().upper().startswith("[SILENT]"):
        return
    turn = FinishedTurn(begun.prompt, response_text)

    def work() -> None:
        core = hermes.core()
        from hermes_memory_os.kernel.runner import Runner

        core.service(Runner).attempt = attempt
        for lines in ask_each("before_reply", core=core, scope=begun.scope, turn=turn):
            if isinstance(lines, MemoryOSError):
                notices.tell_once(session_id, lines.code, lines.in_language(core.config.language(begun.prompt.said)))
            else:
                notices.tell(session_id, lines or ())  # also after the deadline, for the next reply

    attempt_within(at_most(_SECONDS), "before-reply", work)
