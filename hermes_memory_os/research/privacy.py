"""The privacy scan of one run.

What comes in (the question, hits, pages) is masked at once, and that is routine. What goes out (queries, files) is
scanned again. A secret found there was put in by the plan or the reviewer, or slipped through: it is masked too, and
the scan fails.
"""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote

from hermes_memory_os.text.secrets import MASK, find_secrets

_SECRET_NAME = re.compile(r"(?:KEY|TOKEN|SECRET|PASSWORD)$")
# A shorter value may well be an ordinary word.
_MIN_KNOWN_CHARS = 8


class Scan:
    def __init__(self, environment: Mapping[str, str]) -> None:
        """The keys in `environment` are found whatever they look like."""
        self.failed = False
        self._known = {
            value
            for name, value in environment.items()
            if _SECRET_NAME.search(name) and name != "HERMES_SESSION_KEY" and _is_distinctive(value)
        }
        self._found: dict[tuple[str, str], set[str]] = {}

    def question(self, text: str) -> str:
        """A password is known by the words around it, so it is remembered in case it comes back without them."""
        masked = self.incoming(text, "question")
        secrets = (text[start:end].strip("\"'.?!") for _, start, end in find_secrets(text))
        self._known |= set(filter(_is_distinctive, secrets))
        return masked

    def incoming(self, text: str, where: str) -> str:
        pieces, position = [], 0
        for kind, start, end in self._secrets(text):
            if start >= position:
                self._found.setdefault((where, kind), set()).add(text[start:end])
                pieces += [text[position:start], MASK]
            position = max(position, end)
        return "".join(pieces) + text[position:]

    def url(self, url: str) -> str:
        """The URL unchanged, unless it holds a secret, plainly or percent-encoded."""
        for spelling in (unquote(unquote(url)), url):
            if (masked := self.incoming(spelling, "url")) != spelling:
                return masked
        return url

    def outgoing(self, value: Any, where: str) -> Any:
        """A text, or a JSON value with each of its texts scanned."""
        if isinstance(value, Mapping):
            return {key: self.outgoing(item, where) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.outgoing(item, where) for item in value]
        if not isinstance(value, str):
            return value
        # What merely looks random, or follows a word such as "password", is too often harmless to fail on.
        self.failed |= any(kind not in ("statement", "random") for kind, _, _ in self._secrets(value))
        return self.incoming(value, where)

    def report(self) -> dict[str, Any]:
        findings = [{"where": where, "kind": kind, "count": len(found)} for (where, kind), found in self._found.items()]
        return {"privacy_scan": "FAIL" if self.failed else "PASS", "privacy_findings": findings}

    def _secrets(self, text: str) -> list[tuple[str, int, int]]:
        known = [("known_key", *found.span()) for key in self._known for found in re.finditer(re.escape(key), text)]
        # A text that was cut short can end in the first letters of a mask.
        shaped = [span for span in find_secrets(text) if not MASK.startswith(text[span[1] : span[2]].rstrip("."))]
        return sorted(shaped + known, key=lambda span: (span[1], -span[2]))


def without_masks(text: str) -> str:
    """For searching and ranking, where a mask is noise. What led up to it goes too, or the next word would pass for
    the secret: "password: [mask] reset"."""
    *pieces, last = text.split(MASK)
    return " ".join(" ".join([*map(_without_label, pieces), last]).split())


def _without_label(text: str) -> str:
    while any(start > len(text) for _, start, _ in find_secrets(f"{text} x1x1x1x1x1")):
        text = re.sub(r"(?:[A-Za-z]+|[密口令].|.)$", "", text.rstrip())
    return text


def _is_distinctive(value: str) -> bool:
    return len(value) >= _MIN_KNOWN_CHARS and any(character.isdigit() for character in value)
