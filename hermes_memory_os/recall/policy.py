"""Recall's keys in ``memory_policy.yaml``. `query_expansion` is in `search.expansion`, since every search uses it."""

from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.policy_file import PolicyFile, read_policy
from hermes_memory_os.search.expansion import Expansion, Keywords, Phrase, Phrases, PolicyKeys, mentions

_MAX_DISCLOSURES = 3


class Disclosure(PolicyKeys):
    name: str = ""
    patterns: Keywords
    query: Phrase
    priority: int = 5


class _Disclosures(PolicyKeys):
    enabled: bool = True
    rules: tuple[Disclosure, ...] = ()


class Strategy(PolicyKeys):
    task_type: str = ""
    trigger_patterns: Keywords
    recall_queries: Phrases = ()
    preferred_method: str = ""
    avoid_methods: Phrases = ()
    strategy_hint: str = ""


class _Routing(PolicyKeys):
    enabled: bool = True
    rules: tuple[Strategy, ...] = ()
    # Accepted because the overlay's files have them, and not read: a namespace's bank is never configured.
    hindsight_api: str = ""
    bank_id: str = ""


@dataclass(frozen=True)
class RecallPolicy:
    """Each method takes a folded message. A section with a mistake is left out, and the others work."""

    expansion: Expansion = field(default_factory=Expansion)
    disclosure: _Disclosures = field(default_factory=_Disclosures)
    routing: _Routing = field(default_factory=_Routing)
    mistakes: tuple[MemoryOSError, ...] = ()

    def disclosures(self, message: str) -> list[Disclosure]:
        met = [rule for rule in self.disclosure.rules if self.disclosure.enabled and mentions(message, rule.patterns)]
        return sorted(met, key=lambda rule: -rule.priority)[:_MAX_DISCLOSURES]

    def strategy(self, message: str) -> Strategy | None:
        rules = self.routing.rules if self.routing.enabled else ()
        return next((rule for rule in rules if mentions(message, rule.trigger_patterns)), None)


def recall_policy(home: Path) -> RecallPolicy:
    try:
        return _parse(read_policy(home))
    except MemoryOSError as error:
        return RecallPolicy(mistakes=(error,))


K = TypeVar("K", bound=PolicyKeys)


@lru_cache(maxsize=32)
def _parse(file: PolicyFile) -> RecallPolicy:
    mistakes = []

    def section(model: type[K], key: str) -> K:
        try:
            return file.validate(model, key)
        except MemoryOSError as error:
            mistakes.append(error)
            return model()

    expansion, disclosure = section(Expansion, "query_expansion"), section(_Disclosures, "disclosure")
    return RecallPolicy(expansion, disclosure, section(_Routing, "routing_preflight"), tuple(mistakes))
