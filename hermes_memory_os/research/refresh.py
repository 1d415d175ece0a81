"""Finds where a page sends its reader by a ``Refresh`` header or a ``<meta http-equiv="refresh">``."""

import re
from contextlib import suppress
from html.parser import HTMLParser
from urllib.parse import urldefrag, urljoin

_HEAD_BYTES = 8192
_LONGEST_DELAY_SECONDS = 10  # a page that stays for longer is there to be read
_REFRESH = re.compile(r"""\s*(\d{1,6})[\d.]*[\s;,]+(?:url\s*=\s*)?["']?([^"']+)""", re.IGNORECASE)


class _Finder(HTMLParser):
    """A refresh inside ``<noscript>`` leads to "turn on JavaScript", and is passed over."""

    content = ""
    _in_noscript = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = {name: value or "" for name, value in attrs}
        if tag == "noscript":
            self._in_noscript = True
        elif tag == "meta" and values.get("http-equiv", "").lower() == "refresh" and not self._in_noscript:
            self.content = self.content or values.get("content", "")

    def handle_endtag(self, tag: str) -> None:
        if tag == "noscript":
            self._in_noscript = False


def target_of(url: str, header: str, markup: bytes) -> str:
    """Empty unless it is another web page, and the reader is sent there soon."""
    finder = _Finder()
    with suppress(AssertionError):  # how the parser of older Pythons meets an unknown <![section
        finder.feed(markup[:_HEAD_BYTES].decode(errors="replace"))
    found = _REFRESH.match(header or finder.content)
    if not found or int(found[1]) > _LONGEST_DELAY_SECONDS:
        return ""
    with suppress(ValueError):
        target = urljoin(url, found[2].strip())
        if target.lower().startswith(("http://", "https://")) and urldefrag(target).url != urldefrag(url).url:
            return target
    return ""
