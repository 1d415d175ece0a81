"""A long run of combining marks is normalised as Unicode says, and never left for Python to sort."""

import random
import sys
import unicodedata
from itertools import pairwise

import pytest

from hermes_memory_os.kernel.uri import Uri
from hermes_memory_os.preflight.plain_text import plain
from hermes_memory_os.research.quantities import quantities
from hermes_memory_os.text.normalise import fold, in_form, tidy

MARKS = [chr(code) for code in range(sys.maxunicode) if unicodedata.combining(chr(code))]
BECOMING_MARKS = list("\u0f73\u0f75\u0f81\uff9e\uff9f")


@pytest.mark.parametrize("form", ["NFC", "NFKC", "NFKD"])
def test_the_result_is_unicodes_own(form):
    chance = random.Random(5)
    others = [*"aeṩᾂ가ｶ中=∈≠。㎏😀 \u034f\u0b47\u0b3e", *BECOMING_MARKS]
    for _ in range(300):
        text = "".join(chance.choice(others if chance.random() < 0.08 else MARKS) for _ in range(150))
        assert in_form(form, text) == unicodedata.normalize(form, text)


@pytest.mark.parametrize("read", [tidy, fold, plain, Uri.parse, lambda text: list(quantities(text))])
@pytest.mark.parametrize("pair", ["\u0301\u0316", "\u0f73\u0f73", "\u0301\uff9e", "\U0001d185\U0001d17b"])
def test_python_is_given_no_long_run_to_sort(monkeypatch, read, pair):
    normalize, out_of_order = unicodedata.normalize, []

    def counting(form, text):
        parts = "".join(normalize("NFKD" if "K" in form else "NFD", character) for character in text)
        out_of_order.append(sum(a > b > 0 for a, b in pairwise(map(unicodedata.combining, parts))))
        return normalize(form, text)

    monkeypatch.setattr(unicodedata, "normalize", counting)
    read(f"5 kg é{pair * 100}")
    assert max(out_of_order) <= 1
