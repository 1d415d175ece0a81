"""A plain list with a memory on each line, as people copy it out of ChatGPT's or Claude's settings."""

import re
from datetime import tzinfo
from itertools import pairwise
from pathlib import Path

from hermes_memory_os.base.decoding import read_text
from hermes_memory_os.graph.versions import Draft
from hermes_memory_os.text.normalise import tidy
from hermes_memory_os.text.secrets import mask_secrets
from hermes_memory_os.transfer.batch import NOTES, SourceFact
from hermes_memory_os.transfer.sources import dialogues, hermes_files

_MAX_BYTES = 2_000_000
_ITEM_CHARS = 2000
_WRAPPED_FROM = 60
_ABOUT_MEMORIES = re.compile("memories|memory|model set context|记忆", re.IGNORECASE)
_TITLE = re.compile(r"#+ .*|.*[:：]|(?:saved )?memories|(?:已?保存的)?记忆", re.IGNORECASE)
_ITEM = re.compile(
    r"(?P<mark>[-*+] +|[•·] *|\d{1,4}(?:[.)] +|、))?(?:\[(?P<day>\d{4}-\d\d-\d\d)\][.:]? *(?:[-–—] +)?)?(?P<text>.*)"
)
_SENTENCE_ENDS = tuple(".!?。！？")


def facts(file: Path, namespace: str, zone: tzinfo | None) -> list[SourceFact]:
    """Empty if the file is not such a list. A Markdown note is one only if its name or its title says so."""
    if file.name.lower() in hermes_files.PARENTS or not file.is_file() or file.stat().st_size > _MAX_BYTES:
        return []
    lines = [line for line in tidy(read_text(file)).split("\n") if line and not line.startswith("```")]
    has_title = bool(lines and _TITLE.fullmatch(lines[0]) and _ABOUT_MEMORIES.search(lines[0]))
    is_markdown = file.suffix.lower() in (".md", ".markdown")
    if is_markdown and not has_title and not _ABOUT_MEMORIES.search(file.stem):
        return []
    lines = lines[1:] if has_title else lines
    items = [item for line in lines if (item := _ITEM.fullmatch(line.strip()))]
    # A heading such as "Passwords" is all that marks the secrets under it.
    if not _is_list(lines, items) or mask_secrets("\n".join(lines)) != "\n".join(map(mask_secrets, lines)):
        return []
    return [
        SourceFact(namespace, NOTES, Draft(item["text"]), unnamed=True, time=dialogues.moment(item["day"], zone))
        for item in items
        if item["text"]
    ]


def _is_list(lines: list[str], items: list[re.Match[str]]) -> bool:
    """Not if a line needs another to be understood: under a heading, indented, or in a paragraph that was wrapped."""
    if any(line.strip() in ("§", "---") or len(line) > _ITEM_CHARS or _TITLE.fullmatch(line) for line in lines):
        return False
    if len({len(line) - len(line.lstrip()) for line in lines[1:]}) > 1:
        return False
    if any(item["mark"] for item in items):
        return all(item["mark"] for item in items)
    return not any(
        len(line) >= _WRAPPED_FROM and not line.endswith(_SENTENCE_ENDS) and following[0].islower()
        for line, following in pairwise(lines)
    )
