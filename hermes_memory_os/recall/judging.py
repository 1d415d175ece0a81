"""Rates what a search has found against the floor."""

from collections.abc import Callable
from functools import lru_cache, partial

from hermes_memory_os.graph.versions import Version
from hermes_memory_os.recall import kinds
from hermes_memory_os.recall.candidates import FactCandidate
from hermes_memory_os.recall.message import ParsedMessage
from hermes_memory_os.recall.relevance import Floor
from hermes_memory_os.search.documents import ALONE
from hermes_memory_os.search.query import Query
from hermes_memory_os.search.scoring import Found, Match
from hermes_memory_os.text.terms import stem, terms

_RARE_ENOUGH, _FURTHER_WORDS = 0.8, 0.4
_OF_AN_OCCASION = 0.7
_CLOSE_TO_A_PREFERENCE = 0.3  # a request seldom names the preference that should shape it
_GENERAL_FOLDERS = frozenset(map(stem, ["notes", "user", "plans", "memory", "imported", "用户"]))


class Judge:
    """Rates the matches of one search by the floors of a message's topics."""

    def __init__(self, message: ParsedMessage, found: Found) -> None:
        self._floors, self._query = [Floor(topic, found) for topic in message.topics], message.query

    def relevance(self, match: Match) -> float:
        return max(floor.relevance(match) for floor in self._floors)

    def cover(self, match: Match) -> float:
        return self._floors[-1].cover(match)

    def rarest(self, match: Match, counts_for: Callable[[str], float] = lambda _: 1.0) -> float:
        """The weight of the rarest word that the record shares with the message, and a part of the others'."""
        matched = self._floors[-1].matched(match)
        first, *others = sorted((weight * counts_for(term) for term, weight in matched.items()), reverse=True) or [0.0]
        return first + _FURTHER_WORDS * sum(others[:2])

    def fact(self, version: Version, match: Match) -> FactCandidate:
        """A fact is cheap, so one rare word is enough, however long the message is."""
        counts_for = partial(_counts_for, version, self._query)
        relevance = max(floor.relevance(match, counts_for) for floor in self._floors)
        relevance = max(relevance, self.rarest(match, counts_for) / _RARE_ENOUGH)
        if match.closeness and kinds.kind_of(version) in ("preference", "constraint"):
            relevance = max(relevance, match.closeness / _CLOSE_TO_A_PREFERENCE)
        cover = self.cover(match) if relevance else 0.0
        return FactCandidate(version=version, match=match, score=match.score, relevance=relevance, cover=cover)


def _counts_for(fact: Version, query: Query, term: str) -> float:
    """A word of one of its occasions says less than one of its own, and the name of a general folder says nothing."""
    own, of_occasions = _terms_of(fact)
    concept = query.concepts.get(term)
    forms = (
        {form.removeprefix(ALONE) for form in (term, *(other for other, _ in concept.stand_ins))} if concept else set()
    )
    if not forms or not own.isdisjoint(forms):
        return 1.0
    if not of_occasions.isdisjoint(forms):
        return _OF_AN_OCCASION
    return 0.0 if forms & _GENERAL_FOLDERS else 1.0


@lru_cache(maxsize=4096)
def _terms_of(fact: Version) -> tuple[frozenset[str], frozenset[str]]:
    return frozenset(terms(f"{fact.content}\n{fact.keywords}\n{fact.disclosure}")), frozenset(terms(fact.occasions))
