"""Decides whether a message is about anything in memory.

The *floor* is how much of the message some record must match. A fixed BM25 score would fail in a store of a few
facts, where no word is rare. So words are weighed as if the store had more records, and the floor rises with the
store's size, as chance matches do. The constants were tuned on half of the scopes of ``benchmarks/abstention.py``.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.search.documents import ALONE
from hermes_memory_os.search.query import Query
from hermes_memory_os.search.scoring import Found, Match
from hermes_memory_os.text import segmenting
from hermes_memory_os.text.lexicon import related
from hermes_memory_os.text.stopwords import ABOUT_MEMORY, COMMON, EVERYDAY, WITHOUT_APOSTROPHE
from hermes_memory_os.text.terms import analyse, is_guess, is_han_character, stem

_IMAGINED_RECORDS = 200
_FLOOR, _FLOOR_PER_DECADE = 0.22, 0.13
# A longer message has to match more, but not in proportion, and past this weight no more at all.
_LENGTH_POWER, _FULL_MESSAGE = 0.6, 8
# A long record matches more by chance.
_PLAIN_RECORD, _RECORD_POWER = 15, 0.08
# Nearly all of a message is enough in a store of any size, unless all its words are everywhere.
_NEARLY_ALL, _LEAST_WEIGHT = 0.8, 0.5
_NAMED_SPEAKER = 0.3
_STAND_IN = 2.8  # turns a stand-in's share of the ranking into its share here
_SHORT_NUMBER = 0.25  # it is in many unrelated facts, as a day, an age or a count
_COMMON_WORD = 0.5
_CHARACTER, _KNOWN_CHARACTER = 1.1, 0.8
_CLOSE_ENOUGH = 0.5

_CHINESE_AMOUNT = lazy_regex(r"[一两二三四五六七八九十百千万半几每]+(?:[个块顿次天年周岁点遍]|分钟?|小时)?|分钟|小时")
_COMMON_STEMS = frozenset(map(stem, COMMON | EVERYDAY))


@dataclass(frozen=True)
class Topic:
    """The terms that say what a text is about, each with its worth whatever the store."""

    worth: Mapping[str, float]
    dates: frozenset[str] = frozenset()  # those of them that name the days asked about
    dates_suffice: bool = False
    guesses: frozenset[str] = frozenset()  # pairs of characters that may be no word

    @classmethod
    def of(cls, folded: str, query: Query | None = None, *, dates_suffice: bool = False) -> "Topic":
        analysis = analyse(folded)
        words = [word for word in analysis.words if not is_han_character(word)]
        worth = {
            stem(word): _worth(word) for word in words if word not in ABOUT_MEMORY and word not in WITHOUT_APOSTROPHE
        }
        worth |= {ALONE + one: _worth_alone(one) for one in analysis.alone}
        days = " ".join(period.words for period in query.periods) if query else ""
        dates = frozenset(cls.of(days).worth) if days else frozenset()
        return cls(worth, dates, dates_suffice, frozenset(filter(is_guess, words)))

    def plus(self, other: "Topic", weight: float) -> "Topic":
        borrowed = {term: worth * weight for term, worth in other.worth.items()}
        return replace(self, worth={**borrowed, **self.worth}, guesses=self.guesses | other.guesses)

    @property
    def words(self) -> dict[str, float]:
        """`worth`, of the terms that are sure to be words."""
        return {term: worth for term, worth in self.worth.items() if term not in self.guesses}


class Floor:
    """The floor for one topic, with its words weighed by how rare they are in one store."""

    def __init__(self, topic: Topic, found: Found) -> None:
        self._topic = topic
        # A guessed pair that occurs in the store is a name, and replaces its two characters. Any other is ignored.
        names = {pair for pair in topic.guesses if found.frequencies.get(pair)}
        left_out = (topic.guesses - names) | {ALONE + character for pair in names for character in pair}
        records = found.records + _IMAGINED_RECORDS + 1
        self._weights = {
            term: worth * math.log(records / (max(found.frequencies.get(term, 0), 1) + 0.5)) / math.log(records / 1.5)
            for term, worth in topic.worth.items()
            if term not in left_out
        }
        self._total = max(sum(self._weights.values()), 1e-6)
        self._needed = _FLOOR + _FLOOR_PER_DECADE * math.log10(max(found.records, 1))

    def cover(self, match: Match) -> float:
        """The share of the topic that the record holds."""
        return sum(self.matched(match, short_number=1).values()) / self._total

    def relevance(self, match: Match, counts_for: Callable[[str], float] = lambda _: 1.0) -> float:
        """1 is the floor: from there on, this record alone makes recall worthwhile for the turn."""
        matched = sum(weight * counts_for(term) for term, weight in self.matched(match).items())
        weight = matched / max(match.length / _PLAIN_RECORD, 1) ** _RECORD_POWER
        if matched and match.by_named_speaker:
            weight += _NAMED_SPEAKER
        much = weight / min(self._total, _FULL_MESSAGE) ** _LENGTH_POWER / self._needed
        nearly_all = min(matched / self._total / _NEARLY_ALL, matched / _LEAST_WEIGHT)
        return float(max(much, nearly_all, match.closeness / _CLOSE_ENOUGH))

    def weight_of(self, term: str) -> float:
        return self._weights.get(term, 0.0)

    def matched(self, match: Match, short_number: float = _SHORT_NUMBER) -> dict[str, float]:
        """The weight of each of the topic's terms that the record holds."""
        held = {term: min(times * _STAND_IN, 1) for term, times in match.held.items() if term in self._weights}
        numbers = {term for term in held if term.isdecimal() and len(term) <= 2}
        held |= dict.fromkeys(numbers, short_number if held.keys() - numbers else 0)
        dates = self._topic.dates
        if dates and match.in_period and (self._topic.dates_suffice or held.keys() - dates):
            held |= dict.fromkeys(dates & self._weights.keys(), 1)
        return {term: self._weights[term] * strength for term, strength in held.items()}


@lru_cache(maxsize=16384)
def _worth(word: str) -> float:
    if stem(word) in _COMMON_STEMS or _CHINESE_AMOUNT.fullmatch(word):
        return _COMMON_WORD
    return segmenting.weight_of_word(word) if is_han_character(word[0]) else 1.0


@lru_cache(maxsize=4096)
def _worth_alone(character: str) -> float:
    """One that the lexicon has synonyms for (住, 买) is a word of substance, however common."""
    synonyms, _ = related(character)
    return max(_CHARACTER * segmenting.weight_alone(character), _KNOWN_CHARACTER if synonyms else 0)
