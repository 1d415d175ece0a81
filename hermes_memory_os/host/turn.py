"""The one record of each running turn. Hermes tells each hook and wrap a different part of it, or nothing."""

from __future__ import annotations

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from hermes_memory_os.base.recent import Recent
from hermes_memory_os.base.scope import NOBODY, Scope
from hermes_memory_os.host.identity import holding

if TYPE_CHECKING:
    from hermes_memory_os.kernel.turns import Prompt


class OwnCall(NamedTuple):
    """A call that the model made itself, and whose result it will read."""

    tool: str
    id: str
    request: str  # the model's request that it came from


@dataclass(eq=False)
class RunningTurn:
    scope: Scope = NOBODY
    task_id: str = ""
    turn_id: str = ""  # empty until `pre_llm_call`, which a background review may never fire
    conversation: str = ""  # Hermes' session id as the turn began; a compaction changes that
    prompt: Prompt | None = None  # from `pre_llm_call` until the turn ends

    # Known only while the wrap `agent_loop` runs.
    agent: Any = None
    message: str = ""

    context: list[str] = field(default_factory=list)  # what we gave Hermes for the user message
    context_at: int | None = None  # which message that is, counting the user's from the first
    compacted: bool = False  # since the last request
    restored: str = ""  # the context that is given again after a compaction within the turn
    restored_at: int = 0  # counted like `context_at`

    answered_by: tuple[str, str, str] | None = None  # the provider, model and base URL of the latest request
    history_chars: int = 0
    result_chars: int = 0  # of the tool results so far that count towards the budget
    script: OwnCall | None = None  # the running `execute_code`, whose own calls name only the task
    warnings: dict[str, list[str]] = field(default_factory=dict)  # by call id, until they join its result

    @property
    def system_prompt(self) -> str:
        return str(getattr(self.agent, "_cached_system_prompt", None) or "")


# Each turn under up to three names. It stays after its end, since a process that it started may still call tools.
_turns: Recent[RunningTurn] = Recent(12_000)
# Since Hermes 0.20, hooks run on a copy of the context, so they change this turn and never set the variable.
_in_context: ContextVar[RunningTurn | None] = ContextVar("memory_os_turn", default=None)


@contextmanager
def running_loop(agent: Any, message: str) -> Iterator[None]:
    """Around an agent's loop, which starts before any hook is called."""
    turn = RunningTurn(agent=agent, message=message)
    try:
        with holding(_in_context, turn):
            yield
    finally:
        turn.agent, turn.message, turn.context, turn.restored = None, "", [], ""


def expect_turn(task_id: str, scope: Scope) -> None:
    """Whose a task is, in case that it fires no `pre_llm_call`."""
    if task_id:
        _turns.put(f"task {task_id}", RunningTurn(scope, task_id))


def begin_turn(scope: Scope, task_id: str, turn_id: str, session_id: str) -> RunningTurn:
    turn = _in_context.get()
    if turn is None or turn.turn_id:  # a turn that has begun is that of whoever started this one
        turn = RunningTurn()
    turn.scope, turn.task_id, turn.conversation = scope, task_id, session_id
    turn.turn_id = turn_id or uuid.uuid4().hex
    for kind, name in (("task", task_id), ("turn", turn.turn_id), ("session", session_id)):
        if name:
            _turns.put(f"{kind} {name}", turn)
    return turn


def turn_in_context() -> RunningTurn | None:
    """The turn of the agent's loop that this code runs in."""
    turn = _in_context.get()
    return turn if turn and turn.agent is not None else None


def turn_of_task(task_id: str | None) -> RunningTurn:
    """A task that is not known gets a turn of nobody's."""
    return _turns.get_or_make(f"task {task_id or ''}", lambda: RunningTurn(task_id=task_id or ""))


def turn_with_id(turn_id: str) -> RunningTurn | None:
    return _turns.get(f"turn {turn_id}")


def latest_turn_of(session_id: str) -> RunningTurn | None:
    return _turns.get(f"session {session_id}")


def turn_of_reply(session_id: str, turn_id: str) -> RunningTurn | None:
    """None for a background review or ``/btw``, which share the session and begin without `pre_llm_call`."""
    if turn_id:
        return turn_with_id(turn_id)
    # Until Hermes 0.19, the hook names only the session.
    return turn_in_context() or latest_turn_of(session_id)
