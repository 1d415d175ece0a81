"""Finds texts by the beginnings of their words. The search index cannot, since it holds only hashes of whole words."""

import re

from sqlalchemy import ColumnElement, and_, false, or_

from hermes_memory_os.text.normalise import HAN, in_form

_MOST_WORDS = 12
_LONGEST_WORD = 100
_WORD = re.compile(f"[{HAN}]+|[^\\W_{HAN}]+")


def typed_words(typed: str) -> list[str]:
    words = dict.fromkeys(word[:_LONGEST_WORD] for word in _WORD.findall(in_form("NFKC", typed).lower()))
    return list(words)[:_MOST_WORDS]


def has_words_beginning(text: ColumnElement[str], typed: str) -> ColumnElement[bool]:
    """Each typed word begins a word of the text. In other scripts than Latin it may stand anywhere."""
    words = typed_words(typed)
    if not words:
        return false()
    # LIKE comes first, because SQLite hands every regular expression to Python.
    beginnings = (text.regexp_match(f"(?i)(^|[^a-z0-9]){word}") for word in words if word.isascii())
    return and_(*(_holds(text, word) for word in words), *beginnings)


def _holds(text: ColumnElement[str], word: str) -> ColumnElement[bool]:
    if word.isascii():
        return text.icontains(word)
    # SQLite knows the case of ASCII letters only.
    return or_(*(text.contains(form) for form in dict.fromkeys([word, word.capitalize(), word.upper()])))
