"""Recall's keys in ``memory_policy.yaml``: `query_expansion`, `disclosure` and `routing_preflight`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, model_validator

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.policy_file import PolicyFile, read_policy
from hermes_memory_os.text.normalise import fold, holds_phrase

_MAX_DISCLOSURES = 3


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("it must not be empty")
    return text.strip()


def _as_list(value: object) -> object:
    return [] if value is None else [value] if isinstance(value, str | int | float) else value


def _split(phrases: tuple[str, ...]) -> tuple[str, ...]:
    """To YAML, ``[出差，旅行]`` is one item, which no message would hold."""
    return tuple(part.strip() for phrase in phrases for part in re.split("[，、]", phrase) if part.strip())


Phrase = Annotated[str, AfterValidator(_not_blank)]
Phrases = Annotated[tuple[Phrase, ...], BeforeValidator(_as_list)]
Keywords = Annotated[Phrases, AfterValidator(_split)]


class _Keys(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _leave_out_blanks(cls, given: Any) -> Any:
        return {key: value for key, value in given.items() if value is not None} if isinstance(given, dict) else given


class _Expansion(_Keys):
    enabled: bool = True
    max_queries: int = 8  # the message itself is the first
    expansions: dict[Phrase, Keywords] = {}


class Disclosure(_Keys):
    name: str = ""
    patterns: Keywords
    query: Phrase
    priority: int = 5


class _Disclosures(_Keys):
    enabled: bool = True
    rules: tuple[Disclosure, ...] = ()


class Strategy(_Keys):
    task_type: str = ""
    trigger_patterns: Keywords
    recall_queries: Phrases = ()
    preferred_method: str = ""
    avoid_methods: Phrases = ()
    strategy_hint: str = ""


class _Routing(_Keys):
    enabled: bool = True
    rules: tuple[Strategy, ...] = ()
    # The overlay's, and not read: a bank follows from the namespace alone.
    hindsight_api: str = ""
    bank_id: str = ""


@dataclass(frozen=True)
class RecallPolicy:
    """Each method takes a folded message. A section with a mistake is left out, and the others work."""

    expansion: _Expansion = field(default_factory=_Expansion)
    disclosure: _Disclosures = field(default_factory=_Disclosures)
    routing: _Routing = field(default_factory=_Routing)
    mistakes: tuple[MemoryOSError, ...] = ()

    def expansions(self, message: str) -> dict[str, str]:
        """Each further query, with the key that gave it, in the order of the file."""
        found: dict[str, str] = {}
        for key, queries in self.expansion.expansions.items() if self.expansion.enabled else ():
            if _mentions(message, [key]):
                found |= {query: key for query in queries if query not in found}
        return dict(list(found.items())[: max(self.expansion.max_queries - 1, 0)])

    def disclosures(self, message: str) -> list[Disclosure]:
        met = [rule for rule in self.disclosure.rules if self.disclosure.enabled and _mentions(message, rule.patterns)]
        return sorted(met, key=lambda rule: -rule.priority)[:_MAX_DISCLOSURES]

    def strategy(self, message: str) -> Strategy | None:
        rules = self.routing.rules if self.routing.enabled else ()
        return next((rule for rule in rules if _mentions(message, rule.trigger_patterns)), None)


def recall_policy(home: Path) -> RecallPolicy:
    try:
        return _parse(read_policy(home))
    except MemoryOSError as error:
        return RecallPolicy(mistakes=(error,))


K = TypeVar("K", bound=_Keys)


@lru_cache(maxsize=32)
def _parse(file: PolicyFile) -> RecallPolicy:
    mistakes = []

    def section(model: type[K], key: str) -> K:
        try:
            return file.validate(model, key)
        except MemoryOSError as error:
            mistakes.append(error)
            return model()

    expansion, disclosure = section(_Expansion, "query_expansion"), section(_Disclosures, "disclosure")
    return RecallPolicy(expansion, disclosure, section(_Routing, "routing_preflight"), tuple(mistakes))


_folded = lru_cache(maxsize=8192)(fold)


def _mentions(message: str, phrases: Iterable[str]) -> bool:
    message = message.replace("’", "'")  # as phones type it
    return any(holds_phrase(message, _folded(phrase).replace("’", "'")) for phrase in phrases)
