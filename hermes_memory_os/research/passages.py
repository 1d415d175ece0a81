"""Cuts a page into passages, each an exact stretch of its text."""

import re
from collections.abc import Iterator
from itertools import pairwise

# In UTF-8, where an English and a Chinese passage of this size say about as much.
PASSAGE_BYTES = 540
_MAX_SENTENCE_CHARS = 500
_SENTENCE_END = re.compile(r"[。！？]+[”’」』）]*|(?<!\b[A-Z])[.!?][\"'”’)]*(?= +[^a-z])|\n")

Span = tuple[int, int]


def sentences(text: str) -> Iterator[Span]:
    for start, end in pairwise([0, *(found.end() for found in _SENTENCE_END.finditer(text)), len(text)]):
        while start < end:
            stop = end if end - start <= _MAX_SENTENCE_CHARS else _pause(text, start)
            piece = text[start:stop]
            if piece.strip():
                yield stop - len(piece.lstrip()), start + len(piece.rstrip())
            start = stop


def _pause(text: str, start: int) -> int:
    """Where to break a sentence that goes on too long."""
    earliest, latest = start + _MAX_SENTENCE_CHARS // 2, start + _MAX_SENTENCE_CHARS
    return max(text.rfind(mark, earliest, latest) for mark in " ，；、") + 1 or latest


def passages(text: str) -> list[Span]:
    """Whole sentences. A passage ends with its paragraph, unless it is short enough to be a heading or a list item."""
    spans: list[Span] = []
    size = 0
    for start, end in sentences(text):
        length = len(text[start:end].encode())
        new_paragraph = bool(spans) and "\n" in text[spans[-1][1] : start]
        if not spans or size + length > PASSAGE_BYTES or (new_paragraph and size > PASSAGE_BYTES / 3):
            spans.append((start, end))
            size = length
        else:
            spans[-1] = (spans[-1][0], end)
            size += length
    return spans
