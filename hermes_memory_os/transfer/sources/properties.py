"""A note's front matter, read one property at a time, so that one which is not YAML costs none of the others."""

import re
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from textwrap import dedent
from typing import Any

import yaml

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.yaml_loading import YamlTooLarge
from hermes_memory_os.text import front_matter
from hermes_memory_os.transfer.batch import storable

MAX_HEAD_CHARS = 100_000

_ANY_KEY = re.compile(r"^[\w -]+\t*:(\s|$)", re.MULTILINE)
_OUTER_KEY = re.compile(r"^(?:[^\s#:\[\]{}-][^:\n]*):(?=\s|$)", re.MULTILINE)
_NOTHING = ("", "null", "~")


@dataclass(frozen=True)
class Property:
    name: str  # "" for lines that are no property
    value: Any  # as typed, if it is not YAML
    text: str  # as it stands in the fact; "" if it has no value
    line: int
    is_yaml: bool = True


def front_matter_of(text: str) -> front_matter.FrontMatter | None:
    """A single rule, or two with prose between them, are not front matter."""
    found = front_matter.split(text)
    if found is None or found.body is None:
        return None
    return found if not found.head.strip() or _ANY_KEY.search(found.head) else None


def split(file: Path, text: str) -> tuple[list[Property], str]:
    """The properties, and the body."""
    if (found := front_matter_of(text)) is None:
        return [], text
    head, line = dedent(found.head), found.lines_above + 1
    if len(head) > MAX_HEAD_CHARS:
        raise MemoryOSError(
            "too_large",
            f"The front matter of {file} is over {MAX_HEAD_CHARS:,} characters, so nothing was imported.",
            f"{file} 的头部信息超过 {MAX_HEAD_CHARS:,} 个字符，未导入任何内容。",
        )
    properties = []
    try:
        whole = _loaded(head) or {}
        for start, end in pairwise([0, *(key.start() for key in _OUTER_KEY.finditer(head)), len(head)]):
            properties += _read(head[start:end], line, whole)
            line += head.count("\n", start, end)
    except YamlTooLarge as error:
        raise MemoryOSError(
            "too_large",
            f"{file}, line {line + error.line - 1}: {error.words.en}, so nothing was imported.",
            f"{file} 第 {line + error.line - 1} 行：{error.words.zh}，未导入任何内容。",
        ) from None
    return properties, found.body or ""


def _read(typed: str, line: int, whole: dict[str, Any]) -> list[Property]:
    """`whole` has what an alias stands for, since its anchor is in another property."""
    name, _, rest = typed.partition(":") if _OUTER_KEY.match(typed) else ("", "", typed)
    values = _loaded(typed)
    if values is None and name in whole:
        values = {name: whole[name]}
    if values is None:
        return [Property(name.strip(), storable(rest), storable(typed), line, is_yaml=False)]
    properties = []
    for key, value in values.items():
        # What was typed is the bound, so that aliases cannot make a fact larger than its note.
        said = storable(_flat(value))
        text = min(storable(f"{key}: {said}"), storable(typed), key=len) if said else ""
        properties.append(Property(key, said if _is_link(value) else value, text, line))
    return properties


def _loaded(typed: str) -> dict[str, Any] | None:
    """None unless it is `key: value` lines of YAML, of which loading loses nothing below the top level."""
    try:
        values, repeats = front_matter.load(typed)
    except YamlTooLarge:
        raise
    except yaml.YAMLError:
        return None
    return values if isinstance(values, dict) and all(len(repeat.place) == 1 for repeat in repeats) else None


def _flat(value: Any) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{key}: {said}" for key, inner in value.items() if (said := _flat(inner)))
    if isinstance(value, list):
        said = ", ".join(filter(None, map(_flat, value)))
        return f"[[{said}]]" if _is_link(value) and said else said
    return "" if value in _NOTHING else str(value)


def _is_link(value: Any) -> bool:
    """To YAML, [[Lin]] is a list in a list."""
    return isinstance(value, list) and len(value) == 1 and isinstance(value[0], list)
