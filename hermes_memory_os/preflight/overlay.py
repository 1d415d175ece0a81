"""Compiles the ``preflight:`` section of a hermes-patches policy into our rules, one for each required check."""

from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, model_validator

from hermes_memory_os.base.config import not_a_key, unknown_key
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Words
from hermes_memory_os.base.policy_file import PolicyFile
from hermes_memory_os.base.yaml_mistakes import Place
from hermes_memory_os.preflight.expressions import escape
from hermes_memory_os.preflight.rules import ONE_OR_MORE, WHOLE_CALL, Rule

KEY = "preflight"
_MEMORY_CHECKS = ("memory", "memory_recall", "identity", "method", "safety")
_FIELD_CHECKS = ("field_required", "field_equals", "field_not_equals", "field_contains", "field_not_contains")

AsText = Annotated[str, BeforeValidator(str)]  # the overlay compares as strings, so `true` is "True"


class _Lenient(BaseModel):
    """The overlay ignored keys that it did not know, so they are remarked on and the file still loads."""

    model_config = ConfigDict(frozen=True, extra="allow")

    @model_validator(mode="before")
    @classmethod
    def _leave_out_nulls(cls, given: object) -> object:
        return {str(k): value for k, value in given.items() if value is not None} if isinstance(given, dict) else given


class _Check(_Lenient):
    type: AsText = "memory"
    field: AsText = ""
    value: AsText = ""
    query: AsText = ""
    required: bool = False
    error: AsText = ""
    unless_contains: Annotated[list[AsText], ONE_OR_MORE] = []
    description: Any = None


class _Rule(_Lenient):
    tool: AsText = ""
    task_type: AsText = ""
    trigger_patterns: Annotated[list[AsText], ONE_OR_MORE] = []
    block_on_failure: bool = False
    checks: Annotated[list[_Check], ONE_OR_MORE] = []
    description: Any = None


class _Section(_Lenient):
    enabled: bool = True
    rules: Annotated[list[_Rule], ONE_OR_MORE] = []
    hindsight_api: Any = None
    bank_id: Any = None


def compile_rules(file: PolicyFile) -> tuple[dict[str, Rule], list[MemoryOSError]]:
    """The rules by name, and remarks on what looks mistyped."""
    section = file.validate(_Section, KEY)
    rules: dict[str, Rule] = {}
    first_of_type = {theirs.task_type: theirs for theirs in reversed(section.rules) if theirs.task_type}
    for theirs in section.rules:
        # The overlay ran the checks of the first rule with the same type, whichever rule had been triggered.
        first = first_of_type.get(theirs.task_type, theirs)
        blocks = bool(theirs.task_type) and (theirs.block_on_failure or first.block_on_failure)
        for check in [*first.checks, *(check for check in theirs.checks if check not in first.checks)]:
            if theirs.tool and check.required:
                name = f"{theirs.task_type or theirs.tool}-{len(rules) + 1}"
                about = {"enabled": section.enabled, "decision": "block" if blocks else "warn", "instead": check.error}
                rules[name] = Rule.model_validate(about | _conditions(theirs, check))
    return rules, list(_remarks(file, section))


def _conditions(theirs: _Rule, check: _Check) -> dict[str, Any]:
    def in_field(expression: str) -> dict[str, Any]:
        return {"fields": [check.field or "-"], "regex": f"(?s){expression}"}

    equal, within = in_field(rf"\A{escape(check.value)}\z"), in_field(escape(check.value))
    must_not = {"field_not_equals": equal, "field_not_contains": within}.get(check.type)
    must = {"field_required": in_field("."), "field_equals": equal, "field_contains": within}.get(check.type)
    if check.type not in _FIELD_CHECKS and check.query:
        must = {"memory": check.query}
    triggers = theirs.trigger_patterns
    trigger = {"fields": WHOLE_CALL, "contains": triggers} if triggers and all(triggers) else None
    excuses = [in_field(escape(text)) for text in check.unless_contains]
    lists = {"all_of": [trigger, must_not], "unless": [*excuses, must]}
    return {"tools": theirs.tool} | {key: [*filter(None, parts)] for key, parts in lists.items() if any(parts)}


def _remarks(file: PolicyFile, section: _Section) -> Iterator[MemoryOSError]:
    parts: list[tuple[Place, _Lenient]] = [((KEY,), section)]
    for number, theirs in enumerate(section.rules):
        place = (KEY, "rules", number)
        parts += [(place, theirs), *(((*place, "checks", at), check) for at, check in enumerate(theirs.checks))]
    for where, part in parts:
        for key in part.model_extra or ():
            yield file.remark((*where, key), not_a_key(key, type(part).model_fields))
        if isinstance(part, _Check) and part.type not in (known := (*_FIELD_CHECKS, *_MEMORY_CHECKS)):
            cause = unknown_key(part.type, known).replace("known key", "known type")
            words = Words(
                f"{part.type} {cause}, so it counts as a memory check", f"{part.type} 不是已知的类型，按记忆检查处理"
            )
            yield file.remark((*where, "type"), words)
