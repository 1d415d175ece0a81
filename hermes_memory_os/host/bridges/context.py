"""``pre_llm_call``: adds each feature's context to the user message. Help fails open."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from hermes_memory_os.base.boundary import attempt, attempt_within
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.host import hermes, identity, notices, running
from hermes_memory_os.host.asking import ask_each, start_jobs
from hermes_memory_os.host.time_limit import at_most, in_time
from hermes_memory_os.host.wraps.dropped_context import hand_over
from hermes_memory_os.transcripts import forgotten_lines
from hermes_memory_os.transcripts.messages import before_prompt, earlier_prompts, is_prompted_by_hermes, text_of

if TYPE_CHECKING:
    from hermes_memory_os.kernel.turns import Prompt


def register(ctx: Any) -> None:
    ctx.register_hook("pre_llm_call", in_time(_add_context))


def _add_context(
    task_id: str = "",
    session_id: str = "",
    turn_id: str = "",
    user_message: Any = "",
    conversation_history: Sequence[Mapping[str, Any]] = (),
    is_first_turn: bool = False,
    **_: Any,
) -> str | None:
    message = text_of(user_message)
    # Recall must not count on, or name, what the model is no longer sent.
    marks = attempt("reading what was forgotten", lambda: forgotten_lines.marks_for(hermes.home(), session_id))
    if isinstance(marks, MemoryOSError):
        notices.tell_once(session_id, marks.code, marks.in_language(hermes.language(message)))
    else:
        conversation_history = forgotten_lines.without_forgotten(conversation_history, marks, message)
    history = before_prompt(conversation_history)
    scope = identity.scope_of_task(task_id)
    known: dict[str, Any] = {"earlier": earlier_prompts(conversation_history)}
    known |= {"by_hermes": is_prompted_by_hermes(conversation_history)}
    known |= {"first_turn": bool(is_first_turn), "conversation": session_id or "", "turn_id": turn_id or ""}
    outcomes = attempt("recall", lambda: _ask_features(scope, running.begin(task_id, scope, message, history, **known)))
    pieces = [
        _report(session_id, message, outcome) if isinstance(outcome, MemoryOSError) else outcome
        for outcome in ([outcomes] if isinstance(outcomes, MemoryOSError) else outcomes)
    ]
    return hand_over("\n\n".join(filter(None, pieces)))


def context_again(task_id: str, history: Sequence[Mapping[str, Any]]) -> str:
    """This turn's context once more, for a conversation that was compacted in the middle of it."""
    if (turn := running.turn_of_task(task_id)) is None:
        return ""
    prompt = replace(turn.prompt, history=history, first_turn=False)
    outcomes = attempt("recall", lambda: _ask_features(turn.scope, prompt))
    texts = [] if isinstance(outcomes, MemoryOSError) else outcomes
    return "\n\n".join(text for text in texts if text and isinstance(text, str))


def _ask_features(scope: Scope, prompt: Prompt) -> list[str | MemoryOSError | None]:
    from hermes_memory_os.search.settings import RecallSettings

    core = hermes.core()

    def work() -> list[str | MemoryOSError | None]:
        answers = ask_each("turn_context", core=core, scope=scope, prompt=prompt)
        if scope.audience != "nobody":
            attempt("jobs", lambda: start_jobs(core))
        return answers

    answers = attempt_within(at_most(core.config.section(RecallSettings).timeout_seconds), "recall", work)
    return [answers] if isinstance(answers, MemoryOSError) else answers


def _report(session_id: str, message: str, error: MemoryOSError) -> str:
    language = hermes.language(message)
    text = language.pick("This turn went without memory. ", "这一轮没有用到记忆。") + error.in_language(language)
    if not notices.tell_once(session_id, error.code, text):
        return ""
    # The model is told too, because a terminal that streams shows the reply before a plugin can add to it.
    return f"[memory-os] Let the user know: {text}"
