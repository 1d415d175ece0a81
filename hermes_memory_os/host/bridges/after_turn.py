"""``post_llm_call``: hands the finished turn to each feature, and runs the jobs that they leave."""

from collections.abc import Mapping, Sequence
from typing import Any

from hermes_memory_os.base.boundary import attempt, attempt_within
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.host import hermes, notices, running
from hermes_memory_os.host.asking import ask_each, start_jobs
from hermes_memory_os.host.time_limit import at_most, in_time
from hermes_memory_os.transcripts.messages import after_prompt

_SECONDS = 10


def register(ctx: Any) -> None:
    ctx.register_hook("post_llm_call", in_time(_finish))
    # Hermes calls this at the end of every turn, and it is the only call for one that was interrupted.
    ctx.register_hook("on_session_end", in_time(_finish))


def _finish(
    task_id: str = "",
    session_id: str = "",
    assistant_response: Any = "",
    conversation_history: Sequence[Mapping[str, Any]] = (),
    **_: Any,
) -> None:
    from hermes_memory_os.kernel.turns import FinishedTurn

    if (begun := running.end(task_id)) is None or begun.scope.audience == "nobody":
        return
    reply = notices.without_notices(str(assistant_response or ""))
    turn = FinishedTurn(begun.prompt, reply, after_prompt(conversation_history))

    def work() -> list[object]:
        core = hermes.core()
        outcomes = ask_each("after_turn", core=core, scope=begun.scope, turn=turn)
        return [*outcomes, attempt("jobs", lambda: start_jobs(core, quick_ones_now=True))]

    outcomes = attempt_within(at_most(_SECONDS), "after-turn", work)
    for outcome in outcomes if isinstance(outcomes, list) else [outcomes]:
        if isinstance(outcome, MemoryOSError):
            language = hermes.language(begun.prompt.message)
            text = language.pick("The previous turn may not have been recorded. ", "上一轮可能没有被记录。")
            notices.tell_once(session_id, outcome.code, text + outcome.in_language(language))
