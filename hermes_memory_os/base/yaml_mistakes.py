"""What goes wrong when people paste into a YAML file: a key that is given twice, odd spaces, a code block's fence."""

import re
from dataclasses import dataclass

import yaml

from hermes_memory_os.base.language import Words

Place = tuple[str | int, ...]

ODD_SPACE = Words(
    "it has a tab, or a no-break or full-width space, where YAML needs plain spaces",
    "YAML 需要普通空格的地方用了制表符、不换行空格或全角空格",
)
_FENCE = Words("the ``` around a pasted example must be left out", "粘贴示例时不要带上前后的 ```")
_PASTED = ((re.compile(r" *\t| *(?:-|[\w-]+:)?[\xa0\u3000]"), ODD_SPACE), (re.compile(" *```"), _FENCE))


@dataclass(frozen=True)
class Repeat:
    """A loader keeps the last value of a key, and drops the others without a word."""

    place: Place
    first_line: int  # both count from 1
    line: int
    dropped: yaml.Node  # the earlier value

    def cause(self, lines_above: int = 0) -> Words:
        """`lines_above` is for a document that starts inside its file."""
        name, first = name_of(self.place), self.first_line + lines_above
        return Words(
            f"`{name}` is already given on line {first}; keep one `{self.place[-1]}:` and put all that you want in it",
            f"`{name}` 已在第 {first} 行出现；请只保留一个 `{self.place[-1]}:`，并把需要的内容合并进去",
        )


def pasting_mistake(text: str, line: int) -> tuple[int, Words] | None:
    """The true line and cause of a loader's error. A loader often notices only on the next line."""
    for number, content in list(enumerate(text.split("\n"), 1))[max(line - 2, 0) : line]:
        for pattern, cause in _PASTED:
            if pattern.match(content):
                return number, cause
    return None


def name_of(place: Place) -> str:
    return ".".join(step for step in place if isinstance(step, str))


def repeats_in(root: yaml.Node | None, under: str = "") -> list[Repeat]:
    """In the order of their lines. With `under`, only that top-level key and what it holds.

    Call this before the document is constructed, which copies the keys of a ``<<`` in among their overrides.
    """
    repeats: list[Repeat] = []
    waiting: list[tuple[Place, yaml.Node | None]] = [((), root)]
    visited: set[yaml.Node] = set()  # an alias leads to a node a second time, or into a circle
    while waiting:
        place, node = waiting.pop()
        if not isinstance(node, yaml.CollectionNode) or node in visited:
            continue
        visited.add(node)
        if isinstance(node, yaml.SequenceNode):
            waiting += [((*place, index), item) for index, item in enumerate(node.value)]
            continue
        earlier: dict[str, tuple[int, yaml.Node]] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode) or (under and not place and key.value != under):
                continue
            inner, line = (*place, key.value), key.start_mark.line + 1
            if key.value in earlier and key.value != "<<":
                first_line, dropped = earlier[key.value]
                repeats.append(Repeat(inner, first_line, line, dropped))
            earlier[key.value] = line, value
            waiting.append((inner, value))
    return sorted(repeats, key=lambda repeat: repeat.line)
