import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hermes_memory_os.text import calendar, changes, dates, sieve, terms
from hermes_memory_os.text.normalise import fold
from hermes_memory_os.text.sieve import Sieve

ODD = [
    *(r"(?i)\bki\w{2,9}?s", r"(?a)\ba\b", r"\ba\b", r"(?<!a)b(?=\d)", r"[^a\s]{5}", r"\s\d", r"(a|周)\1", r"(?>a+)b"),
    *(
        r"(?i)k(?-i:S)",
        r"^a$",
        r"(?x) a \  b  # c",
        r"[\W\d]\S",
        r"(?i)[h-t]{2}",
        r"(a)?(?(1)b|周)",
        r"a.b",
        r"(?a)\s\w",
    ),
]


def warmed(*patterns):
    (warm := Sieve(*patterns)).possible(" " * sieve.WORTH_IT_AFTER_CHARS)
    return warm


PATTERNS = [re.compile(pattern) for pattern in ODD]
ODD_SIEVE = warmed(*PATTERNS)


@given(st.text("abkKiIsS周1٣ \n\x1c\u3000_İıſ\u212aé\ud800", max_size=8))
def test_a_pattern_that_matches_is_never_ruled_out(text):
    assert [one for one in ODD_SIEVE.possible(text) if one.search(text)] == [
        one for one in PATTERNS if one.search(text)
    ]


@pytest.mark.parametrize("patterns", [dates._PATTERNS, [calendar._HINT, changes._CHANGE, *changes._SUBJECTS.values()]])
def test_our_patterns_find_the_same_in_real_chat_and_most_are_ruled_out(patterns):
    lines = (Path(__file__).parents[2] / "benchmarks/life/turns.jsonl").read_text(encoding="utf-8").splitlines()
    warm, tried = warmed(*patterns), 0
    for text in (fold(json.loads(line)["text"]) for line in lines):
        tried += len(possible := warm.possible(text))
        assert [one for one in possible if one.search(text)] == [one for one in patterns if one.search(text)]
    assert 0 < tried < len(lines) * len(patterns) / 5


@given(st.text("aZ9_ +#'-.the", max_size=12))
def test_ascii_text_has_the_same_words_as_it_has_beside_other_text(text):
    assert terms.analyse(text, as_record=True) == terms.analyse(f"{text}。", as_record=True)
