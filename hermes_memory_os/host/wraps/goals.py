"""Hermes' ``/goal`` has no token budget, notices no idle turn, and carries on when its judge is unreachable."""

import inspect
from collections.abc import Callable
from typing import Any

from hermes_memory_os.errors import MemoryOSError
from hermes_memory_os.host import goal_ledger, hermes
from hermes_memory_os.host.boundary import attempt
from hermes_memory_os.host.wrapping import Wrap

# The reasons that Hermes gives for a "continue" that no judge decided.
_NO_JUDGE = ("judge error", "auxiliary client unavailable", "no auxiliary client configured")
_deliveries: set[Any] = set()  # the event loop holds a task only weakly


def _start_afresh(manager: Any, budget: int | None) -> None:
    from hermes_memory_os.harness.goals import Progress

    goal_ledger.take_work(manager.session_id)
    goal_ledger.save(manager.state, Progress(budget))


def _take_budget(original: Any) -> Any:
    def set_goal(self: Any, goal: str, **keywords: Any) -> Any:
        language = hermes.language(goal or "")
        from hermes_memory_os.harness.goals import split_budget

        try:
            budget, text = split_budget(goal or "")
        except MemoryOSError as error:
            raise ValueError(error.in_language(language)) from None  # which Hermes shows to the person
        state = original(self, text, **keywords)
        attempt("setting a goal's budget", lambda: _start_afresh(self, budget))
        return state

    return set_goal


def _renew_budget(original: Any) -> Any:
    def resume(self: Any, *arguments: Any, **keywords: Any) -> Any:
        state = original(self, *arguments, **keywords)
        if state and keywords.get("reset_budget", True):
            attempt("renewing a goal's budget", lambda: _start_afresh(self, goal_ledger.load(state).budget))
        return state

    return resume


def _show_tokens(original: Any) -> Any:
    def status_line(self: Any) -> Any:
        line = original(self)
        usage = attempt("a goal's status", lambda: _usage(self.state)) if self.has_goal() else None
        return f"{line}\n{usage}" if isinstance(usage, str) else line

    return status_line


def _usage(state: Any) -> str:
    config = hermes.core().config
    from hermes_memory_os.harness import goals
    from hermes_memory_os.harness.settings import GoalSettings

    return goals.usage(goal_ledger.load(state), config.section(GoalSettings), config.language(state.goal))


def _apply_limits(original: Any) -> Any:
    def evaluate_after_turn(self: Any, *arguments: Any, **keywords: Any) -> Any:
        # The judge speaks first, so that a goal met on its last turn ends as done and not as paused.
        decision = original(self, *arguments, **keywords)
        if decision.get("status") != "active":
            return decision
        limited = attempt("a goal's limits", lambda: _limit(self, decision))
        if not isinstance(limited, MemoryOSError):
            return limited
        # Limits that cannot be checked must not leave the loop running without any.
        language = hermes.language(self.state.goal)
        reason = limited.in_language(language)
        notice = language.pick("⏸ Goal paused; /goal resume goes on. ", "⏸ 目标已暂停，可用 /goal resume 继续。")
        return _pause(self, decision, reason, notice + reason)

    return evaluate_after_turn


def _limit(manager: Any, decision: dict[str, Any]) -> dict[str, Any]:
    from hermes_memory_os.harness import goals
    from hermes_memory_os.harness.settings import GoalSettings

    progress = goal_ledger.load(manager.state).after(goal_ledger.take_work(manager.session_id))
    goal_ledger.save(manager.state, progress)
    if not decision.get("should_continue"):  # it waits for a process
        return decision
    settings, language = hermes.core().config.section(GoalSettings), hermes.language(manager.state.goal)
    judged = str(decision.get("reason"))
    if reason := goals.reason_to_pause(progress, settings, judged if judged.startswith(_NO_JUDGE) else "", language):
        return _pause(manager, decision, reason, goals.pause_notice(reason, language))
    prompt = "\n\n".join(filter(None, (decision["continuation_prompt"], goals.wrap_up(progress, settings))))
    return decision | {"continuation_prompt": prompt}


def _pause(manager: Any, decision: dict[str, Any], reason: str, notice: str) -> dict[str, Any]:
    manager.pause(reason=reason)
    return decision | {"status": "paused", "should_continue": False, "continuation_prompt": None, "message": notice}


def _run_coroutines(original: Any) -> Any:
    def register_post_delivery_callback(self: Any, session_key: str, callback: Any, **keywords: Any) -> Any:
        is_async = inspect.iscoroutinefunction(callback)
        return original(self, session_key, _as_task(callback) if is_async else callback, **keywords)

    return register_post_delivery_callback


def _as_task(callback: Any) -> Callable[[], Any]:
    """Hermes chains callbacks with plain calls, so a coroutine among them is never awaited. A task runs regardless."""
    import asyncio

    def start() -> Any:
        task = asyncio.ensure_future(callback())
        _deliveries.add(task)
        task.add_done_callback(_deliveries.discard)
        return task

    return start


def _loses_notices() -> bool:
    return [int(part) for part in hermes.resolve("hermes_cli", "__version__").split(".")[:2]] < [0, 19]


def _on_manager(method: str, parameters: tuple[str, ...], build: Callable[[Any], Any], purpose: str) -> Wrap:
    attribute = f"GoalManager.{method}"
    return Wrap(
        name="goals", purpose=purpose, module=goal_ledger.GOALS, attribute=attribute, parameters=parameters, build=build
    )


WRAPS = (
    _on_manager("set", ("goal",), _take_budget, "Reads `--budget` from a new goal."),
    _on_manager("resume", ("reset_budget",), _renew_budget, "Grants a resumed goal its budget again."),
    _on_manager("status_line", (), _show_tokens, "Adds the tokens used to `/goal status`."),
    _on_manager(
        "evaluate_after_turn",
        ("last_response",),
        _apply_limits,
        "Asks for a wrap-up, and pauses on a spent budget, idle turns or an unreachable judge.",
    ),
    Wrap(
        name="goals",
        purpose="Delivers a goal's notices to the chat, which Hermes before 0.19 loses.",
        module="gateway.platforms.base",
        attribute="BasePlatformAdapter.register_post_delivery_callback",
        parameters=("session_key", "callback"),
        build=_run_coroutines,
        needed=_loses_notices,
    ),
)
