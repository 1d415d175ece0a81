"""Cuts a text that is too long for one fact."""

from collections.abc import Iterator

from hermes_memory_os.graph.versions import MAX_CONTENT_CHARS

_BREAKS = ("\n#", "\n\n", "\n", "。", " ")  # widest first


def parts_of(text: str) -> Iterator[str]:
    """Each ends before a heading, or else at the widest break that is near."""
    start = 0
    while len(text) - start > MAX_CONTENT_CHARS:
        end = start + MAX_CONTENT_CHARS
        breaks = (text.rfind(mark, start + MAX_CONTENT_CHARS // 2, end) for mark in _BREAKS)
        cut = next((at + 1 for at in breaks if at > 0), end)
        yield text[start:cut].strip()
        start = cut
        while start < len(text) and text[start].isspace():
            start += 1
    yield text[start:]
