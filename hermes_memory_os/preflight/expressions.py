"""Regular expressions and globs. Both run on RE2, so their time is linear in the text."""

import re
from functools import lru_cache
from typing import Any

import re2

from hermes_memory_os.base.lazy_regex import lazy_regex

_GLOB_PARTS = lazy_regex(r"(/\*\*(?=/|$)|\*\*|[*?])")
_TOKENS = lazy_regex(
    r"\\[pPx]\{[^}]*\}|\\[pP].|\\x..|\\\d+|\\.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]])*+\]|\{\d+(?:,\d*)?\}|.", re.DOTALL
)


class Expression:
    def __init__(self, pattern: str) -> None:
        self._compiled = _compile(pattern)
        self.literal = _required_text(pattern)

    def find(self, text: str) -> str | None:
        """The text that matched, which may be empty."""
        found = self._compiled.search(text.encode(errors="replace"))
        return found[0].decode(errors="replace") if found else None


class Glob:
    """``*`` and ``?`` stop at the separator, if there is one, and ``**`` does not."""

    def __init__(self, pattern: str, separator: str = "") -> None:
        self.pattern = pattern
        pieces = _GLOB_PARTS.split(pattern)
        self.literal = max(pieces[::2], key=len)
        self.is_plain = len(pieces) == 1  # it has no wildcard
        one = f"[^{separator}]" if separator else "."
        wild = {"/**": "(?:/.*)?", "**": ".*", "*": f"{one}*", "?": one}
        expression = "".join(wild[piece] if place % 2 else escape(piece) for place, piece in enumerate(pieces))
        self._compiled = None if self.is_plain else _compile(f"(?s){expression}")

    def matches(self, text: str) -> bool:
        if self._compiled is None:
            return text == self.pattern
        return self.literal in text and bool(self._compiled.fullmatch(text.encode(errors="replace")))


def escape(text: str) -> str:
    return re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", text)


@lru_cache(maxsize=4096)
def _compile(pattern: str) -> Any:
    options = re2.Options()
    options.log_errors, options.never_capture = False, True
    try:
        return re2.compile(pattern.encode(errors="replace"), options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error
        raise ValueError(f"it is not an RE2 expression, which has no lookaround or backreferences ({cause})") from None


@lru_cache(maxsize=4096)
def _required_text(pattern: str) -> str:
    """The longest text that every match holds, but for case; "" if none is plain to see."""
    if "\\Q" in pattern:
        return ""
    runs, depth = [""], 0
    for token in _TOKENS.findall(pattern):
        depth += {"(": 1, ")": -1}.get(token, 0)
        if depth:
            runs.append("")
        elif token == "|":
            return ""
        elif token in "*?" or (token[0] == "{" and len(token) > 1):
            runs[-1:] = [runs[-1][:-1], ""]
        elif (len(token) == 1 and token not in ").^$+") or (token[0] == "\\" and not token[1].isalnum()):
            runs[-1] += token[-1]
        else:
            runs.append("")
    return max(runs, key=len)
