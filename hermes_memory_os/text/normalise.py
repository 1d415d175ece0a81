"""The form in which text is stored, and the form in which it is compared."""

import re
import unicodedata
from functools import cache
from itertools import groupby
from typing import Any, Literal

from hermes_memory_os.base.lazy_regex import lazy_regex

HAN = "\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
_HAN = lazy_regex(f"[{HAN}]")
_UNSTORABLE = lazy_regex("[\x00\ud800-\udfff]")
# Marks on Latin letters only: in other scripts a mark can change the word.
_ACCENT = lazy_regex("(?<=[a-z])[\u0300-\u036f]+")
# No combining mark is a word character, but for the two halfwidth sound marks.
_MANY_MARKS = lazy_regex(r"(?:[^\w\x00-\x7f]|[\uff9e\uff9f]){30,}+")


def in_form(form: Literal["NFC", "NFKC", "NFKD"], text: str) -> str:
    """As `unicodedata.normalize`, which takes quadratic time to sort a run of marks, and so gets long ones sorted."""
    if text.isascii():
        return text
    decomposed: Literal["NFD", "NFKD"] = "NFD" if form == "NFC" else "NFKD"

    def sort_marks(run: re.Match[str]) -> str:
        characters = "".join(unicodedata.normalize(decomposed, character) for character in run[0])
        groups = groupby(characters, key=lambda character: unicodedata.combining(character) > 0)
        return "".join("".join(sorted(group, key=unicodedata.combining)) for _, group in groups)

    return unicodedata.normalize(form, _MANY_MARKS.sub(sort_marks, text))


def unstorable(text: str) -> str:
    """Name a character that SQLite and PostgreSQL would not store alike; "" if there is none."""
    found = _UNSTORABLE.search(text)
    if found is None:
        return ""
    return f"{'a NUL character' if found[0] == chr(0) else 'a lone surrogate'} at position {found.start()}"


def tidy(text: str) -> str:
    """NFC, Unix line ends, no trailing space and at most one blank line in a row."""
    lines = in_form("NFC", text).replace("\r\n", "\n").replace("\r", "\n").split("\n")
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in lines)).strip()


def fold(text: str) -> str:
    """Erase differences of width, case, accent and Chinese script."""
    if text.isascii():
        return text.lower()
    return simplify(fold_letters(text))


def fold_letters(text: str) -> str:
    decomposed = in_form("NFKD", _UNSTORABLE.sub(" ", text)).casefold()
    return in_form("NFC", _ACCENT.sub("", decomposed))


def simplify(text: str) -> str:
    return str(_to_simplified().convert(text.replace("\x00", " "))) if _HAN.search(text) else text


@cache
def _to_simplified() -> Any:
    import opencc

    return opencc.OpenCC("t2s")


def holds_phrase(folded: str, phrase: str) -> bool:
    """Both are folded. A Latin phrase must start a word: "cron" is in "cronjob", and not in "acronym"."""
    start = folded.find(phrase)
    while start > 0 and (pair := folded[start - 1 : start + 1]).isascii() and pair.isalnum():
        start = folded.find(phrase, start + 1)
    return start >= 0
