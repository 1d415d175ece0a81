"""`query_expansion` in ``memory_policy.yaml``: further queries for a text that mentions some phrase."""

import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, model_validator

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.policy_file import PolicyFile, read_policy
from hermes_memory_os.text.normalise import fold, holds_phrase


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("it must not be empty")
    return text.strip()


def _as_list(value: object) -> object:
    if value is None:
        return []
    return [value] if isinstance(value, str | int | float) else value


def _split(phrases: tuple[str, ...]) -> tuple[str, ...]:
    """To YAML, ``[出差，旅行]`` is one item, which no message would hold."""
    return tuple(part.strip() for phrase in phrases for part in re.split("[，、]", phrase) if part.strip())


Phrase = Annotated[str, AfterValidator(_not_blank)]
Phrases = Annotated[tuple[Phrase, ...], BeforeValidator(_as_list)]
Keywords = Annotated[Phrases, AfterValidator(_split)]


class PolicyKeys(BaseModel):
    """A part of the policy file. A key without a value counts as not given."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _leave_out_blanks(cls, given: Any) -> Any:
        return {key: value for key, value in given.items() if value is not None} if isinstance(given, dict) else given


class Expansion(PolicyKeys):
    enabled: bool = True
    max_queries: int = 8  # the message itself is the first
    expansions: dict[Phrase, Keywords] = {}

    def queries(self, folded: str) -> dict[str, str]:
        """Each further query, with the key that gave it, in the order of the file."""
        found: dict[str, str] = {}
        for key, queries in self.expansions.items():
            if self.enabled and mentions(folded, [key]):
                found |= {query: key for query in queries if query not in found}
        return dict(list(found.items())[: max(self.max_queries - 1, 0)])


def expansion_of(home: Path) -> Expansion:
    """Empty if the file has a mistake, which recall reports."""
    try:
        return _parse(read_policy(home))
    except MemoryOSError:
        return Expansion()


@lru_cache(maxsize=32)
def _parse(file: PolicyFile) -> Expansion:
    return file.validate(Expansion, "query_expansion")


_folded = lru_cache(maxsize=8192)(fold)


def mentions(message: str, phrases: Iterable[str]) -> bool:
    message = message.replace("’", "'")  # as phones type it
    return any(holds_phrase(message, _folded(phrase).replace("’", "'")) for phrase in phrases)
