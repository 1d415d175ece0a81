"""Rules out, in one quick pass, the patterns that cannot match a text.

`re` tries a pattern at every place of a text, and most of ours match nowhere. RE2 tries many at once, but lacks
lookarounds and has other character classes. So it gets a looser form of each, which matches wherever the pattern does.
"""

import re
from collections.abc import Sequence
from functools import cached_property
from re import _parser  # type: ignore[attr-defined]
from typing import Any

# Loading RE2 and compiling take as long as this much text, and a chat turn's process seldom sees it.
WORTH_IT_AFTER_CHARS = 100_000

_ANY = "(?s:.)"
_BEYOND_ASCII = r"\x{80}-\x{10ffff}"
_CLASSES = {"CATEGORY_DIGIT": "0-9", "CATEGORY_WORD": "0-9A-Za-z_", "CATEGORY_SPACE": r"\x09-\x0d\x1c-\x20"}
_MOST_REPEATS = 4


class Sieve:
    def __init__(self, *patterns: re.Pattern[str]) -> None:
        self._patterns, self._chars_seen = patterns, 0

    def possible(self, text: str) -> Sequence[re.Pattern[str]]:
        """In their order. Each that matches somewhere in the text is among them."""
        self._chars_seen += len(text)
        # Only `re` takes the Turkish ones for cases of "i".
        if self._chars_seen < WORTH_IT_AFTER_CHARS or "İ" in text or "ı" in text:
            return self._patterns
        if not (places := self._loose.Match(text.encode(errors="replace"))):  # RE2 gave up
            return self._patterns
        return [self._patterns[place] for place in sorted(places)[:-1]]

    def finds(self, text: str) -> bool:
        return any(pattern.search(text) for pattern in self.possible(text))

    @cached_property
    def _loose(self) -> Any:
        import re2

        options = re2.Options()
        options.log_errors = False
        loose = re2.Set.SearchSet(options)
        for pattern in self._patterns:
            loose.Add(_loosened(_parser.parse(pattern.pattern, pattern.flags), pattern.flags))
        loose.Add("")  # which always matches, and so tells "none" from a failure
        loose.Compile()
        return loose


def _loosened(parts: Any, flags: int) -> str:
    """Of `re`'s own parse tree."""
    joined = "".join(_loosened_part(str(kind), value, flags) for kind, value in parts)
    return f"(?i:{joined})" if flags & re.IGNORECASE else f"(?:{joined})"


def _loosened_part(kind: str, value: Any, flags: int) -> str:
    match kind:
        case "LITERAL":
            return _character(value)
        case "IN":
            members = [_member(str(sort), member, flags) for sort, member in value]
            return f"[{''.join(members)}]" if all(members) else _ANY
        case "ANY" | "NOT_LITERAL":
            return _ANY
        case "BRANCH":
            return f"(?:{'|'.join(_loosened(branch, flags) for branch in value[1])})"
        case "SUBPATTERN":
            _, added, removed, inside = value
            return _loosened(inside, (flags | added) & ~removed & ~(re.ASCII if added & re.UNICODE else 0))
        case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
            least, most, inside = value
            return _loosened(inside, flags) + f"{{{min(least, _MOST_REPEATS)},{most if most <= _MOST_REPEATS else ''}}}"
        case "AT":
            return r"\b" if str(value) == "AT_BOUNDARY" and flags & re.ASCII else ""
        case "ASSERT" | "ASSERT_NOT":
            return ""
    return f"{_ANY}*"


def _member(kind: str, value: Any, flags: int) -> str:
    """Of a character class. Empty for a negation, with which the class may hold anything."""
    if kind == "LITERAL":
        return _character(value)
    if kind == "RANGE":
        return "-".join(map(_character, value))
    if kind == "CATEGORY" and str(value) in _CLASSES:
        return _CLASSES[str(value)] + ("" if flags & re.ASCII else _BEYOND_ASCII)
    return ""


def _character(code: int) -> str:
    return f"\\x{{{code:x}}}"
