"""Decides whether a message is about anything in memory.

A floor on the BM25 score fails in a store of a few facts, where no word is rare. So words are weighed as if the store
had a hundred more records, and the floor rises with the store's size, as chance matches do.
"""

import math
from collections.abc import Iterable

from hermes_memory_os.search.ranking import MAX_QUERY_CHARS, idf
from hermes_memory_os.search.scoring import Found
from hermes_memory_os.text.stopwords import PLEASANTRIES
from hermes_memory_os.text.terms import is_guess, is_han_character, stem, words

_IMAGINED_RECORDS = 100
# Past this weight, a longer message does not have to match more.
_FULL_QUERY = 9
# A short number is in many unrelated facts, as a day, an age or a count.
_SHORT_NUMBER = 0.25


def topic_words(message: str) -> set[str]:
    found = [word for word in words(message[:MAX_QUERY_CHARS]) if not is_han_character(word)]
    return set() if PLEASANTRIES.issuperset(found) else set(map(stem, found))


def is_relevant(topic: set[str], ranking: Found, matched: Iterable[frozenset[str]]) -> bool:
    """Whether one of the best records, each given by the terms it matched, covers enough of the topic."""
    if not topic or not ranking.records:
        return False
    topic = {word for word in topic if ranking.frequencies.get(word) or not is_guess(word)}
    records = ranking.records + _IMAGINED_RECORDS
    rarity = {word: idf(max(ranking.frequencies.get(word, 0), 1), records) / idf(1, records) for word in topic}
    needed = (0.35 + 0.125 * math.log10(ranking.records)) * math.sqrt(min(sum(rarity.values()), _FULL_QUERY))
    return any(sum(rarity[word] * _worth(word) for word in terms & topic) > needed for terms in matched)


def _worth(word: str) -> float:
    return _SHORT_NUMBER if word.isdecimal() and len(word) <= 2 else 1.0
