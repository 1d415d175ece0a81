"""A fact's rare words, which show where it is mentioned in other wording: the "91500" of "Salary is 91500"."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from hermes_memory_os.text.phrases import is_distinct
from hermes_memory_os.text.terms import words

_NUMBER = re.compile(r"\d[\d,.:/-]*\d")
_THE_PERSON = {"user", "用户"}  # as a model calls them in a fact
# A word tells nothing if it is in more of the recent turns than both of these.
_FEW_TURNS, _SMALL_SHARE = 20, 0.02


def telling_words(facts: Iterable[str], recent_turns: Sequence[str]) -> list[str]:
    uses = Counter(word for turn in recent_turns for word in _words(turn))
    most = max(_FEW_TURNS, _SMALL_SHARE * len(recent_turns))
    found = {word for fact in facts for word in _words(fact)} - _THE_PERSON
    return sorted(word for word in found if uses[word] <= most and len(word) > 1 and is_distinct(word))


def _words(text: str) -> set[str]:
    return {*_NUMBER.findall(text), *(word for word in words(text) if not word.isdigit())}
