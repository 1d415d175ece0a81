"""Lays the graph out as a tree that reads from left to right, with a dashed line from each alias to its fact."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from unicodedata import east_asian_width

from hermes_memory_os.graph.browsing import Entry
from hermes_memory_os.kernel.uri import Uri
from hermes_memory_os.text.quoting import one_line

_ROW, _COLUMN, _MARGIN = 34, 190, 24
_CELL = 7  # the width of one Latin letter; a Chinese character takes two
_BRANCH_CELLS, _LEAF_CELLS = 20, 60


@dataclass(frozen=True)
class Dot:
    uri: Uri
    x: float
    y: float
    label: str
    text: str
    kind: str  # folder, fact, shared or alias
    is_leaf: bool


@dataclass(frozen=True)
class Picture:
    dots: list[Dot]
    branches: list[tuple[Dot, Dot]]
    aliases: list[tuple[Dot, Dot]]
    width: float
    height: float


def draw(entries: Sequence[Entry], top: Uri | None) -> Picture:
    # Where the caller's own fact and a shared one have the same name, their own is drawn.
    named = {entry.uri: entry for entry in sorted(entries, key=lambda entry: (bool(entry.version), not entry.shared))}
    skipped = len(top.segments) if top else 0
    names = {Uri(uri.domain, uri.segments[:n]) for uri in named for n in range(skipped, len(uri.segments) + 1)}
    below: dict[Uri | None, list[Uri]] = defaultdict(list)
    for uri in sorted(names, key=str):
        below[uri.parent if len(uri.segments) > skipped else None].append(uri)

    dots: dict[Uri, Dot] = {}
    rows = 0

    def place(uri: Uri) -> float:
        nonlocal rows
        heights = [place(child) for child in below[uri]]
        if heights:
            y = (heights[0] + heights[-1]) / 2
        else:
            y = _MARGIN + _ROW * rows
            rows += 1
        x = _MARGIN + _COLUMN * (len(uri.segments) - skipped)
        dots[uri] = _dot(uri, named.get(uri), x, y, is_leaf=not heights)
        return y

    for root in below[None]:
        place(root)
    targets = {uri: Uri.stored(entry.version.uri) for uri, entry in named.items() if entry.version}
    return Picture(
        list(dots.values()),
        [(dots[parent], dots[child]) for parent, children in below.items() if parent for child in children],
        [(dots[uri], dots[target]) for uri, target in targets.items() if target != uri and target in dots],
        max((dot.x + _CELL * _cells(dot.label) for dot in dots.values()), default=0) + 2 * _MARGIN,
        2 * _MARGIN + _ROW * max(rows - 1, 0),
    )


def _dot(uri: Uri, entry: Entry | None, x: float, y: float, *, is_leaf: bool) -> Dot:
    label, text, kind = uri.name if uri.segments else str(uri), "", "folder"
    if entry and entry.version:
        text = one_line(entry.version.content)
        kind = "shared" if entry.shared else "fact"
        if entry.version.uri != str(uri):
            kind = "alias"
    shows_text = is_leaf and kind in ("fact", "shared")
    label = _fit(f"{label}: {text}", _LEAF_CELLS) if shows_text else _fit(label, _BRANCH_CELLS)
    return Dot(uri, x, y, label, text, kind, is_leaf)


def _cells(text: str) -> int:
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in text)


def _fit(text: str, cells: int) -> str:
    kept = text[:cells]
    while _cells(kept) > cells:
        kept = kept[:-1]
    return kept if kept == text else f"{kept}…"
