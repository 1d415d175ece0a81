"""``pre_llm_call``: adds each feature's context to the user message. Help fails open."""

from collections.abc import Mapping, Sequence
from typing import Any

from hermes_memory_os.errors import MemoryOSError
from hermes_memory_os.host import hermes, identity, notices
from hermes_memory_os.host.boundary import attempt, attempt_within
from hermes_memory_os.host.messages import split_turn, text_of
from hermes_memory_os.host.wraps.image_turns import dropped_context
from hermes_memory_os.language import choose_language
from hermes_memory_os.profile import lookup
from hermes_memory_os.scope import Scope


def register(ctx: Any) -> None:
    ctx.register_hook("pre_llm_call", _add_context)
    ctx.register_hook("transform_llm_output", notices.append_to_reply)


def _add_context(
    task_id: str = "",
    session_id: str = "",
    user_message: Any = "",
    conversation_history: Sequence[Mapping[str, Any]] = (),
    is_first_turn: bool = False,
    **_: Any,
) -> str | None:
    message = text_of(user_message)
    history, current = split_turn(conversation_history)
    scope = identity.scope_of_task(task_id)
    outcomes = attempt("recall", lambda: _ask_features(scope, message, bool(is_first_turn), history))
    pieces = [
        _report(session_id, message, outcome) if isinstance(outcome, MemoryOSError) else outcome
        for outcome in ([outcomes] if isinstance(outcomes, MemoryOSError) else outcomes)
    ]
    context = "\n\n".join(filter(None, pieces))
    has_parts = isinstance(current.get("content"), list)
    dropped_context.set(context if has_parts else "")
    return None if has_parts else context or None


def _ask_features(
    scope: Scope, message: str, first_turn: bool, history: Sequence[Mapping[str, Any]]
) -> list[str | MemoryOSError | None]:
    from hermes_memory_os.core import features
    from hermes_memory_os.recall.settings import RecallSettings
    from hermes_memory_os.turns import Prompt

    core = hermes.core()
    given = {"core": core, "scope": scope, "prompt": Prompt(message, first_turn, history)}

    def ask(feature: Any) -> str | MemoryOSError | None:
        """One by one, so that a feature that fails costs only its own text."""
        return attempt(feature.plugin_name, lambda: feature.function(*(given[name] for name in feature.argnames)))

    asked = reversed(features().hook.turn_context.get_hookimpls())
    answers = attempt_within(core.config.section(RecallSettings).timeout_seconds, "recall", lambda: [*map(ask, asked)])
    return [answers] if isinstance(answers, MemoryOSError) else answers


def _report(session_id: str, message: str, error: MemoryOSError) -> str:
    setting = lookup(hermes.config_at_start(), "memory_os", "language")
    language = choose_language(str(setting), message, "")
    text = language.pick("This turn went without memory. ", "这一轮没有用到记忆。") + error.in_language(language)
    if not notices.tell_once(session_id, error.code, text):
        return ""
    # The model is told too, because a terminal that streams shows the reply before a plugin can add to it.
    return f"[memory-os] Let the user know: {text}"
