"""The one way in which YAML is read: measured first, and loaded only if it is within the limits.

A loader recurses for each level of nesting, in C without a check, and a few aliases can stand for billions of values.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import yaml

from hermes_memory_os.base.language import Words

MAX_CHARS = 2_000_000
MAX_DEPTH = 50
MAX_VALUES = 200_000
# Written out in full, a text's aliases may add this many characters, and this many times its own length.
_FREE_EXPANSION, _MAX_EXPANSION = 100_000, 100

_TYPED = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_ALL_TEXT = getattr(yaml, "CBaseLoader", yaml.BaseLoader)

_TOO_LONG = Words(f"its YAML is over {MAX_CHARS:,} characters", f"YAML 超过 {MAX_CHARS:,} 个字符")
_TOO_DEEP = Words(f"its YAML is nested over {MAX_DEPTH} levels deep", f"YAML 嵌套超过 {MAX_DEPTH} 层")
_TOO_MANY = Words(f"its YAML holds over {MAX_VALUES:,} values", f"YAML 中的值超过 {MAX_VALUES:,} 个")
_TOO_REPEATED = Words(
    f"its YAML aliases (*name) repeat it to over {_MAX_EXPANSION} times its size",
    f"YAML 别名（*名称）展开后超过原大小的 {_MAX_EXPANSION} 倍",
)


class YamlTooLarge(yaml.YAMLError):
    def __init__(self, words: Words, line: int) -> None:
        super().__init__(words.en)
        self.words, self.line = words, line


@dataclass
class _Extent:
    """Of a value, with its aliases written out."""

    anchor: str | None = None
    values: int = 1
    chars: int = 1
    depth: int = 0


def loader_for(text: str, *, all_text: bool = False) -> Any:
    """A PyYAML loader, for those who need the nodes. With `all_text`, `No`, `1.10` and `12:30` stay as typed."""
    check_limits(text)
    return (_ALL_TEXT if all_text else _TYPED)(text)


def load(text: str) -> Any:
    return loader_for(text).get_single_data()


def check_limits(text: str) -> None:
    """Raises `YamlTooLarge`, or the `yaml.YAMLError` of a mistake. The parser's events need no recursion."""
    if len(text) > MAX_CHARS:
        raise YamlTooLarge(_TOO_LONG, 1)
    max_chars = _FREE_EXPANSION + _MAX_EXPANSION * len(text)
    unclosed, values, chars = [_Extent()], 0, 0
    anchored: dict[str | None, _Extent] = {}
    for event in _events(text):
        if isinstance(event, yaml.CollectionEndEvent):
            closed = unclosed.pop()
            _add(closed, unclosed[-1])
            anchored[closed.anchor] = closed
            continue
        if isinstance(event, yaml.AliasEvent):
            extent = anchored.get(event.anchor, _Extent())  # the loader reports one that is not defined
        elif isinstance(event, yaml.ScalarEvent):
            extent = anchored[event.anchor] = _Extent(chars=len(event.value) + 1)
        elif isinstance(event, yaml.CollectionStartEvent):
            extent = _Extent(event.anchor, depth=1)
            anchored[event.anchor] = _Extent(depth=MAX_DEPTH)  # an alias inside its own anchor nests without end
        else:
            continue
        values, chars = values + extent.values, chars + extent.chars
        line = event.start_mark.line + 1 if event.start_mark else 1
        if len(unclosed) - 1 + extent.depth > MAX_DEPTH:
            raise YamlTooLarge(_TOO_DEEP, line)
        if chars > max_chars:
            raise YamlTooLarge(_TOO_REPEATED, line)
        if values > MAX_VALUES:
            raise YamlTooLarge(_TOO_MANY, line)
        if isinstance(event, yaml.CollectionStartEvent):
            unclosed.append(extent)
        else:
            _add(extent, unclosed[-1])


def _events(text: str) -> Iterator[yaml.Event]:
    try:
        yield from yaml.parse(text, _ALL_TEXT)
    except yaml.MarkedYAMLError as error:
        # Newer builds of libyaml stop at 1,000 brackets, which they can reach before they give the first event.
        if "nesting depth" in str(error.problem):
            raise YamlTooLarge(_TOO_DEEP, error.problem_mark.line + 1 if error.problem_mark else 1) from None
        raise


def _add(inner: _Extent, outer: _Extent) -> None:
    outer.values += inner.values
    outer.chars += inner.chars
    outer.depth = max(outer.depth, inner.depth + 1)
