"""Rates what a search has found against the floor."""

import re
from collections.abc import Callable
from functools import lru_cache, partial
from itertools import islice

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.capture.extract.sentence_analysis import is_question
from hermes_memory_os.graph.versions import Version
from hermes_memory_os.recall import intent, kinds
from hermes_memory_os.recall.candidates import FactCandidate
from hermes_memory_os.recall.message import ParsedMessage
from hermes_memory_os.recall.relevance import Floor
from hermes_memory_os.search.documents import ALONE
from hermes_memory_os.search.query import Query
from hermes_memory_os.search.scoring import Found, Match
from hermes_memory_os.text.normalise import fold
from hermes_memory_os.text.terms import is_han_character, stem, terms, words

_RARE_ENOUGH, _FURTHER_WORDS = 0.8, 0.4
_OF_AN_OCCASION, _A_SYNONYM = 0.7, 0.6
_WRONG_PERSON = 0.5
_SUBJECT_NAMED, _EVERYDAY_WORD = 1.4, 0.5
_THE_SPEAKER = lazy_regex(r"\A(?:(?:i|we|(?:the )?user)\b(?!'s)|(?:我们?|用户)(?![的家爸妈老]))", re.ASCII)
# A request seldom names the preference that should shape it, least of all a request for advice.
_CLOSE_TO_A_PREFERENCE, _CLOSE_FOR_ADVICE = 0.3, 0.2
_GENERAL_FOLDERS = frozenset(map(stem, ["notes", "user", "plans", "memory", "imported", "用户"]))


class Judge:
    """Rates the matches of one search by the floors of a message's topics."""

    def __init__(self, message: ParsedMessage, found: Found) -> None:
        self._floors, self._query = [Floor(topic, found) for topic in message.topics], message.query
        self._is_long, self._worth = message.is_long, message.topics[-1].worth
        self._about_another = intent.other_person_asked_about(message.text) if is_question(message.folded) else ""
        self._close_enough = _CLOSE_FOR_ADVICE if intent.asks_for_advice(message.folded) else _CLOSE_TO_A_PREFERENCE

    def relevance(self, match: Match) -> float:
        return max(floor.relevance(match) for floor in self._floors)

    def cover(self, match: Match) -> float:
        return self._floors[-1].cover(match)

    def rarest(self, match: Match, counts_for: Callable[[str], float] = lambda _: 1.0) -> float:
        """The weight of the rarest word that the record shares with the message, and a part of the others'."""
        matched = self._floors[-1].matched(match)
        if self._is_long:  # one of its many words has a synonym in some fact
            matched = {
                term: weight * (1 if match.held.get(term, 0) >= 1 else _A_SYNONYM) for term, weight in matched.items()
            }
        first, *others = sorted((weight * counts_for(term) for term, weight in matched.items()), reverse=True) or [0.0]
        return first + _FURTHER_WORDS * sum(others[:2])

    def fact(self, version: Version, match: Match) -> FactCandidate:
        """A fact is cheap, so one rare word is enough, however long the message is."""
        counts_for = partial(_counts_for, version, self._query)
        relevance = max(floor.relevance(match, counts_for) for floor in self._floors)
        is_named = self._is_long and self._names_its_subject(version, match)
        relevance = max(relevance, self.rarest(match, counts_for) * (_SUBJECT_NAMED if is_named else 1) / _RARE_ENOUGH)
        if self._is_about_the_wrong_person(version):
            relevance *= _WRONG_PERSON
        if is_named and kinds.kind_of(version) == "constraint":  # however many facts there are about them
            relevance = max(relevance, 1)
        is_about_the_speaker = self._is_long and not _subject_of(version)
        factors = {"its subject": _SUBJECT_NAMED} if is_named or is_about_the_speaker else {}
        if match.closeness and kinds.kind_of(version) in ("preference", "constraint"):
            relevance = max(relevance, match.closeness / self._close_enough)
        cover = self.cover(match) if relevance else 0.0
        score = match.score * factors.get("its subject", 1)
        return FactCandidate(
            version=version, match=match, score=score, relevance=relevance, cover=cover, factors=factors
        )

    def _is_about_the_wrong_person(self, version: Version) -> bool:
        """A question about a friend's car needs no fact about one's own. A constraint may matter all the same."""
        if not self._about_another or _subject_of(version) or kinds.kind_of(version) == "constraint":
            return False
        return fold(self._about_another) not in fold(version.content)

    def _names_its_subject(self, version: Version, match: Match) -> bool:
        """A long message meets many facts by chance, in any of their words. It seldom names their subject by chance."""
        return any(
            match.held.get(term, 0) >= 1 and self._worth.get(term, 0) > _EVERYDAY_WORD for term in _subject_of(version)
        )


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


@lru_cache(maxsize=1024)
def _subject_of(fact: Version) -> list[str]:
    """Its first telling word, such as "landlord" in "Our landlord is away". None if it is about the person."""
    opening = fold(fact.content[:40])
    if _THE_SPEAKER.match(opening):
        return []
    telling = (word for word in words(opening) if word not in ("user", "用户") and not is_han_character(word))
    return [stem(word) for word in islice(telling, 1)]


@lru_cache(maxsize=1024)
def _terms_of(fact: Version) -> tuple[frozenset[str], frozenset[str]]:
    return frozenset(terms(f"{fact.content}\n{fact.keywords}")), frozenset(
        terms(f"{fact.occasions}\n{fact.disclosure}")
    )
