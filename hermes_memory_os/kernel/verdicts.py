"""A tool call, and what the features say of it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from hermes_memory_os.base.errors import MemoryOSError


@dataclass(frozen=True)
class ToolCall:
    """Without a `conversation` the call is only being asked about, and judging it must leave no trace."""

    name: str
    arguments: Mapping[str, Any]
    conversation: str = ""  # Hermes' session id as the turn began; a subagent has its own
    turn: str = ""
    folder: str = ""  # where relative paths start; empty means this process's working folder


Decision = Literal["allow", "warn", "ask", "block"]
STRICTNESS: tuple[Decision, ...] = ("allow", "warn", "ask", "block")


@dataclass(frozen=True)
class Verdict:
    """What the gate or an extension says of a tool call."""

    decision: Decision
    message: str = ""  # for the model: why, and what to do instead
    rules: tuple[str, ...] = ()  # the names of the rules that decided
    before: bool = False  # a warning that must be read first: the call is refused once, and an identical retry runs

    def __post_init__(self) -> None:
        texts = [self.message or "", *self.rules]
        if self.decision not in STRICTNESS or not all(isinstance(text, str) for text in texts):
            raise MemoryOSError(
                "bad_verdict",
                f"A verdict takes one of {', '.join(STRICTNESS)}, and then a text.",
                f"Verdict 的参数应为 {'、'.join(STRICTNESS)} 之一，再加一段文字。",
            )

    @classmethod
    def of_rule(cls, decision: Decision, rule: str, matched: str, instead: str, *, before: bool = False) -> Verdict:
        """A verdict in the wording that all rules share. `matched` is the part of the call that set the rule off."""
        return cls(decision, f"Rule `{rule}` matched `{matched}`. {instead}".strip(), (rule,), before)


def strictest(verdicts: Iterable[Verdict]) -> Verdict:
    """The strictest decision, with the reasons of all that reach it. Warnings stay on a call that may yet run."""
    ranked = sorted(verdicts, key=lambda verdict: -STRICTNESS.index(verdict.decision))
    if not ranked or (decision := ranked[0].decision) == "allow":
        return Verdict("allow")
    kept = [verdict for verdict in ranked if verdict.decision in (decision, "block" if decision == "block" else "warn")]
    return Verdict(
        decision,
        "\n".join(dict.fromkeys(verdict.message for verdict in kept if verdict.message)),
        tuple(dict.fromkeys(rule for verdict in kept for rule in verdict.rules)),
        any(verdict.before for verdict in kept),
    )


# What came of asking the person: approved for this call or the whole conversation, refused, or nobody was there.
Answer = Literal["once", "conversation", "no", "nobody"]


@dataclass(frozen=True)
class Channel:
    """How a verdict on one call can reach the model and the person."""

    request: str  # names the model's request that the call came from; "" if that is not known
    carries_warning: bool  # whether a warning can be added to the tool's result
    ask: Callable[[str, str], Answer] | None  # takes what would run, and why that needs approval


@dataclass(frozen=True)
class Enforcement:
    refusal: str = ""  # for the model, in place of a result; "" lets the call run
    warning: str = ""  # to go with the result
