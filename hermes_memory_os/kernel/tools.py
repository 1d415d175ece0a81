"""The values that pass through the hooks."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, ValidationError, ValidationInfo, field_validator, model_validator

from hermes_memory_os.base.config import unknown_key
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.text.normalise import unstorable

if TYPE_CHECKING:
    from hermes_memory_os.base.language import Language
    from hermes_memory_os.base.scope import Scope
    from hermes_memory_os.kernel.core import Core

Result = dict[str, Any]


class ToolArguments(BaseModel):
    """A tool's arguments. The docstring and fields of a subclass are the schema that the model reads."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)
    name: ClassVar[str]

    @model_validator(mode="before")
    @classmethod
    def _leave_out_blanks(cls, given: Any) -> Any:
        """Models send null, or "" for a number, when they mean to leave an argument out."""
        if not isinstance(given, Mapping):
            return given
        texts = {name for name, field in cls.model_fields.items() if field.annotation in (str, str | None)}
        return {name: value for name, value in given.items() if value is not None and (value != "" or name in texts)}

    @field_validator("*", mode="before")
    @classmethod
    def _refuse_lookalikes(cls, value: Any, info: ValidationInfo) -> Any:
        if isinstance(value, str) and (flaw := unstorable(value)):
            raise ValueError(f"it holds {flaw}")
        if isinstance(value, bool) and cls.model_fields[str(info.field_name)].annotation in (int, int | None):
            raise ValueError("it should be a whole number, not true or false")
        return value


@dataclass(frozen=True)
class Tool:
    toolset: str
    arguments: type[ToolArguments]
    run: Callable[[Core, Scope, Any], Result]

    @property
    def name(self) -> str:
        return self.arguments.name

    def schema(self) -> dict[str, Any]:
        """The function schema, without the titles, nulls and bounds that would cost tokens on every request."""
        full = self.arguments.model_json_schema()
        properties = {}
        for name, field in full["properties"].items():
            merged = {**field.get("anyOf", [{}])[0], **field}
            properties[name] = {key: merged[key] for key in ("type", "enum", "items", "description") if key in merged}
        required = {"required": full["required"]} if "required" in full else {}
        return {
            "name": self.name,
            "description": " ".join(full["description"].split()),
            "parameters": {"type": "object", "properties": properties, **required},
        }

    def parse(self, given: object) -> ToolArguments:
        try:
            return self.arguments.model_validate(given)
        except ValidationError as error:
            problems = "; ".join(self._describe(problem) for problem in error.errors()[:5])
            raise MemoryOSError(
                "bad_argument", f"{self.name}: {problems}. Nothing was changed; correct the call and try again."
            ) from None

    def _describe(self, problem: Mapping[str, Any]) -> str:
        if not problem["loc"]:
            return "the arguments must be a JSON object with valid text as its keys"
        name = str(problem["loc"][0])[:60]
        if problem["type"] == "missing":
            return f"`{name}` is required"
        if problem["type"] == "extra_forbidden":
            return f"`{name}` {unknown_key(name, self.arguments.model_fields)}"
        return f"`{name}`: {problem['msg'].removeprefix('Value error, ')}"


@dataclass(frozen=True)
class ChatCommand:
    """``/mem <name> <text>``. `run` gets that text and the language to answer in."""

    name: str
    usage: str
    summary: tuple[str, str]  # English, Chinese
    run: Callable[[Core, Scope, str, Language], str]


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
    decision: Decision
    message: str = ""  # for the model: why, and what to do instead
    rules: tuple[str, ...] = ()  # the names of the rules that decided
    before: bool = False  # a warning that must be read first: the call is refused once, and an identical retry runs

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


@dataclass(frozen=True)
class Health:
    state: Literal["verified", "untried", "degraded", "off"]  # `untried` is in place, and has had no occasion to work
    detail: str
    fix: str = ""


@dataclass(frozen=True)
class Check:
    """One capability. `run` exercises it; a `MemoryOSError` counts as degraded."""

    name: str
    run: Callable[[Language], Health]
