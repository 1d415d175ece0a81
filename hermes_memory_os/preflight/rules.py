"""The form in which rules are written. These models also give the policy file its JSON Schema."""

import re
from collections.abc import Callable
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, model_validator

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.policy_file import RECALL_KEYS
from hermes_memory_os.kernel.uri import Uri
from hermes_memory_os.preflight.expressions import Expression
from hermes_memory_os.preflight.patterns import UrlPattern, command_patterns

WHOLE_CALL = "**"


def _as_list(value: object) -> object:
    if value is None:
        return []
    return value if isinstance(value, list | tuple) else [value]


def _as_names(value: object) -> object:
    """`terminal, process` is one string to YAML, and would be a name that nothing has."""
    return (re.findall(r"[^\s,，、]+", value) or [value]) if isinstance(value, str) else _as_list(value)


def _accepted_by(parse: Callable[[str], object]) -> AfterValidator:
    def check(text: str) -> str:
        try:
            parse(text)
        except MemoryOSError as error:
            raise ValueError(str(error).rstrip(".")) from None
        return text

    return AfterValidator(check)


def _in_lower_case(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


ONE_OR_MORE = BeforeValidator(_as_list)
Text = Annotated[str, StringConstraints(min_length=1)]
Texts = Annotated[list[Text], ONE_OR_MORE]
Names = Annotated[list[Text], BeforeValidator(_as_names)]
Commands = Annotated[list[Annotated[Text, _accepted_by(command_patterns)]], ONE_OR_MORE]
Urls = Annotated[list[Annotated[Text, _accepted_by(UrlPattern)]], ONE_OR_MORE]
Expressions = Annotated[list[Annotated[Text, _accepted_by(Expression)]], ONE_OR_MORE]
Action = Annotated[Literal["warn", "ask", "block"], BeforeValidator(_in_lower_case)]
Fallback = Annotated[Literal["allow", "warn", "ask", "block"], BeforeValidator(_in_lower_case)]


class _Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)


class Conditions(_Strict):
    """Conditions on a call. Every key that is given must hold; within a key's list, one entry is enough."""

    tools: Names = Field([], description="Tool names or globs.")
    fields: Names = Field([], description="The arguments to look at. `**` is the whole call as one text.")
    command: Commands = Field([], description="A program, then operands in order and flags in any order.")
    url: Urls = Field([], description="A host with its subdomains, then optionally a path.")
    path: Texts = Field([], description="A file, or a folder with all that is in it.")
    covers: Texts = Field([], description="The call names this path, all that is in it, or a folder above it.")
    access: Literal["any", "write"] = Field("any", description="`write` leaves out paths that are only read.")
    contains: Texts = Field([], description="Text, in any case or width.")
    regex: Expressions = Field([], description="An RE2 expression.")
    prose: bool = Field(False, description="`contains` and `regex` read the text without markup and line breaks.")
    memory: str = Field("", description="A search that finds something in the caller's memory. `{name}` is filled in.")
    any_of: Annotated[list["Conditions"], ONE_OR_MORE] = Field([], description="Alternatives, of which one must hold.")
    all_of: Annotated[list["Conditions"], ONE_OR_MORE] = Field([], description="Each must hold, somewhere in the call.")
    unless: Annotated[list["Conditions"], ONE_OR_MORE] = Field(
        [], description="Exceptions, tried on the same command, URL or path that matched."
    )

    @model_validator(mode="after")
    def _has_a_condition(self) -> Self:
        conditions = [name for name in Conditions.model_fields if name not in ("fields", "access", "prose", "unless")]
        # A key that was left empty would otherwise widen the rule to every call.
        if empty := [name for name in conditions if name in self.model_fields_set and not getattr(self, name)]:
            raise ValueError(f"`{empty[0]}` is empty (a ~ by itself needs quotes)")
        if not any(getattr(self, name) for name in conditions):
            raise ValueError(f"it needs at least one of {', '.join(conditions)}")
        return self


class Example(_Strict):
    """A call. A plain string stands for a `terminal` command."""

    tool: Text
    arguments: dict[str, Any] = {}

    @model_validator(mode="before")
    @classmethod
    def _from_a_command(cls, given: object) -> object:
        return {"tool": "terminal", "arguments": {"command": given}} if isinstance(given, str) else given


class Examples(_Strict):
    match: Annotated[list[Example], ONE_OR_MORE] = []
    no_match: Annotated[list[Example], ONE_OR_MORE] = []


class Rule(Conditions):
    """Conditions, and what follows when they hold."""

    enabled: bool = True
    decision: Action = "block"
    before: bool = Field(False, description="Refuse the first attempt, so that the warning is read before it runs.")
    approver: Literal["speaker", "owner"] = Field("speaker", description="With `owner`, `ask` blocks for the others.")
    undecided: Fallback = Field("warn", description="The decision when the gate cannot tell whether the rule holds.")
    instead: str = Field("", description="For the model: why, and what to do instead.")
    lesson: Annotated[str, _accepted_by(lambda uri: uri and Uri.parse(uri))] = Field(
        "", description="The URI of a memory to show when the rule fires."
    )
    examples: Examples = Field(Examples(), description="Calls that `gate test` tries.")


class Outline(_Strict):
    """The gate's keys at the top of the file. Each rule is checked later, once it is laid over its default."""

    model_config = ConfigDict(extra="ignore")

    enabled: bool = True
    rules: dict[str, Any] | None = None


def json_schema() -> dict[str, Any]:
    """For editors. It allows the short forms that the models' validators accept."""
    definitions = Rule.model_json_schema()
    definitions = {**definitions.pop("$defs"), "Rule": definitions}
    for model in definitions.values():
        for name, field in model["properties"].items():
            if field.get("type") == "array":
                about = {"description": field["description"]} if "description" in field else {}
                model["properties"][name] = {"anyOf": [field["items"], {"type": "array", "items": field["items"]}]}
                model["properties"][name] |= about
    definitions["Example"] = {"anyOf": [{"type": "string"}, definitions["Example"]]}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "memory_policy.yaml",
        "type": "object",
        "properties": {
            "enabled": {"type": "boolean", "description": "`false` turns every rule off."},
            "rules": {
                "type": ["object", "null"],
                "additionalProperties": {"anyOf": [{"$ref": "#/$defs/Rule"}, {"type": "boolean"}]},
            },
            **{key: {} for key in ("preflight", *RECALL_KEYS)},
        },
        "additionalProperties": False,
        "$defs": definitions,
    }
