"""What a feature offers: tools to the model, and ``/mem`` commands to people."""

from collections.abc import Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict, ValidationError, ValidationInfo, field_validator, model_validator

from hermes_memory_os.base.config import unknown_key
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Language, Words
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.kernel import field_mistakes
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.turns import Prompt
from hermes_memory_os.text.normalise import unstorable

Result = dict[str, Any]


@dataclass(frozen=True)
class ModelCall:
    prompt: Prompt | None  # of the turn that the call belongs to; None when a program passes the call on


# Set while a tool runs for a model. None for a person's own command and the console.
model_call: ContextVar[ModelCall | None] = ContextVar("memory_os_model_call", default=None)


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
                "bad_argument",
                f"{self.name}: {problems}. Nothing was changed; correct the call and try again.",
                f"{self.name} 的参数有误（{problems}）。未做任何更改，请改正后重试。",
                for_person=field_mistakes.for_person(error.errors()[0]),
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
    summary: Words
    run: Callable[[Core, Scope, str, Language], str]
