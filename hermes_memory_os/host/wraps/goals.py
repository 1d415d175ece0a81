"""Hermes' ``/goal`` has no token budget, notices no idle turn, and carries on when its judge is unreachable."""

import inspect
from collections.abc import Callable
from typing import Any

from hermes_memory_os.base.boundary import attempt
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.host import goal_ledger, hermes
from hermes_memory_os.host.platforms.adapter_calls import start_task
from hermes_memory_os.host.wrapping.wrap import Call, Refusal, Wrap

# The reasons that Hermes gives for a "continue" that no judge decided.
_NO_JUDGE = (
    "judge error",
    "goal_judge auxiliary client unavailable",
    "auxiliary client unavailable",
    "no auxiliary client configured",
)


def _start_afresh(manager: Any, budget: int | None) -> None:
    from hermes_memory_os.harness.goals import Progress

    goal_ledger.take_work(manager.session_id)
    goal_ledger.save(manager.state, Progress(budget))


def _take_budget(call: Call) -> Any:
    from hermes_memory_os.harness.goals import split_budget

    goal = call["goal"] or ""
    try:
        budget, text = split_budget(goal)
    except MemoryOSError as error:
        raise Refusal(ValueError(error.in_language(hermes.language(goal)))) from None  # Hermes shows it to the person
    state = call.proceed(goal=text)
    _start_afresh(call.receiver, budget)
    return state


def _renew_budget(call: Call) -> Any:
    state = call.proceed()
    if state and call["reset_budget"]:
        _start_afresh(call.receiver, goal_ledger.load(state).budget)
    return state


def _show_tokens(call: Call) -> Any:
    line, manager = call.proceed(), call.receiver
    return f"{line}\n{_usage(manager.state)}" if manager.has_goal() else line


def _usage(state: Any) -> str:
    config = hermes.core().config
    from hermes_memory_os.harness import goals
    from hermes_memory_os.harness.settings import GoalSettings

    return goals.usage(goal_ledger.load(state), config.section(GoalSettings), config.language(state.goal))


def _apply_limits(call: Call) -> Any:
    # The judge speaks first, so that a goal met on its last turn ends as done and not as paused.
    decision, manager = call.proceed(), call.receiver
    if decision.get("status") != "active":
        return decision
    limited = attempt("a goal's limits", lambda: _limit(manager, decision))
    if not isinstance(limited, MemoryOSError):
        return limited
    # Limits that cannot be checked must not leave the loop running without any.
    language = hermes.language(manager.state.goal)
    reason = limited.in_language(language)
    notice = language.pick("⏸ Goal paused; /goal resume goes on. ", "⏸ 目标已暂停，可用 /goal resume 继续。")
    return _pause(manager, decision, reason, notice + reason)


def _limit(manager: Any, decision: dict[str, Any]) -> dict[str, Any]:
    from hermes_memory_os.harness import goals
    from hermes_memory_os.harness.settings import GoalSettings

    progress = goal_ledger.load(manager.state).after(goal_ledger.take_work(manager.session_id))
    goal_ledger.save(manager.state, progress)
    if not decision.get("should_continue"):  # it waits for a process
        return decision
    settings, language = hermes.core().config.section(GoalSettings), hermes.language(manager.state.goal)
    judged = str(decision.get("reason"))
    judge_failure = judged if judged.startswith(_NO_JUDGE) else ""
    if reason := goals.reason_to_pause(progress, settings, judge_failure, language):
        return _pause(manager, decision, reason, goals.pause_notice(reason, language))
    prompt = "\n\n".join(filter(None, (decision["continuation_prompt"], goals.wrap_up(progress, settings))))
    return decision | {"continuation_prompt": prompt}


def _pause(manager: Any, decision: dict[str, Any], reason: str, notice: str) -> dict[str, Any]:
    manager.pause(reason=reason)
    return decision | {"status": "paused", "should_continue": False, "continuation_prompt": None, "message": notice}


def _run_coroutines(call: Call) -> Any:
    """Hermes chains callbacks with plain calls, so a coroutine among them is never awaited. A task runs regardless."""
    callback = call["callback"]
    if not inspect.iscoroutinefunction(callback):
        return call.proceed()
    return call.proceed(callback=lambda: start_task(callback()))


def _on_manager(method: str, parameters: tuple[str, ...], around: Callable[[Call], Any], purpose: str) -> Wrap:
    return Wrap(
        name="goals",
        purpose=purpose,
        module=goal_ledger.GOALS,
        attribute=f"GoalManager.{method}",
        parameters=parameters,
        around=around,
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
        around=_run_coroutines,
        needed=lambda: not hermes.at_least(0, 19),  # until Hermes 0.18
    ),
)
