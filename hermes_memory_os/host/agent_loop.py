"""The agent's loop that runs in this context, for the wraps and hooks that are told nothing about their turn.

Hooks keep a turn's state here and not in context variables of their own: after 0.19 they run on a copy of the context.
"""

from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any


@dataclass
class AgentLoop:
    agent: Any
    prompt: str = ""  # the text that the turn began with
    task_id: str = ""  # empty until `pre_llm_call`, so also during a compaction that precedes the turn
    context: list[str] = field(default_factory=list)  # what we gave Hermes for the turn's user message
    context_at: int | None = None  # that message, counted from the first user message
    history_chars: int = 0
    result_chars: int = 0  # of the tool results so far that count towards the budget
    compacted: bool = False  # since the last request
    restored: str = ""  # what a compaction within the turn made it necessary to say again
    restored_at: int = 0  # the user message that carries it, counted from the first
    # Each gives its text for the turn again, for the messages that a compaction has left.
    retellers: list[Callable[[Sequence[Mapping[str, Any]]], str]] = field(default_factory=list)

    @property
    def system_prompt(self) -> str:
        return str(getattr(self.agent, "_cached_system_prompt", None) or "")


current: ContextVar[AgentLoop | None] = ContextVar("memory_os_agent_loop", default=None)
