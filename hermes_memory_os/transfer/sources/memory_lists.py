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
from hermes_memory_os.transfer.sources import daily_notes, dialogues, hermes_files

_MAX_BYTES = 2_000_000
_ITEM_CHARS = 2000
_WRAPPED_FROM = 60
_MEMORIES = re.compile("memories|memory|model set context|记忆", re.IGNORECASE)
# What else the name of such a list says. With any other word, as in "memory leak" or 童年记忆, it names a subject.
_BESIDE_MEMORIES = re.compile(
    r"(?<![a-z])(?:saved|stored|export(?:ed)?|list|backup|copy|chat ?gpt|gpt|openai|claude|gemini|grok|ai|user"
    r"|my|your?|all|the|of|from|about|here|is|are|s)(?![a-z])|保存|导出|列表|备份|副本|全部|所有|以下是|关于|[已我你的]|[\W\d_]",
    re.IGNORECASE,
)
_TITLE = re.compile(r"#+ .*|.*[:：]|(?:saved )?memories|(?:已?保存的)?记忆", re.IGNORECASE)
_ITEM = re.compile(
    r"(?P<mark>[-*+] +|[•·] *|\d{1,4}(?:[.)] +|、))?"
    r"(?:\[(?:(?P<day>\d{4}-\d\d-\d\d)|unknown)\][.:]? *(?:[-–—] +)?)?(?P<text>.*)"
)
_REFERS_BACK = re.compile(r"(?:he|she|it|they|then|but)\b|[他她它]|然后|后来|但是", re.IGNORECASE)
_FIELD = re.compile(r"[^:：]{1,20}(?:: |：)")
_SAID_AT = re.compile(r".{0,30}\d:\d\d.{0,50}[:：]")  # as in "12/03/24, 18:05 - Ana: …"
_SENTENCE_ENDS = tuple(".!?。！？")


def facts(file: Path, namespace: str, zone: tzinfo | None) -> list[SourceFact]:
    """Empty if the file is not such a list. A Markdown note is one only if its name or its title says so."""
    if file.name.lower() in hermes_files.PARENTS or not file.is_file() or file.stat().st_size > _MAX_BYTES:
        return []
    text = tidy(read_text(file))
    lines = [line for line in text.split("\n") if line and not line.startswith("```")]
    has_title = bool(lines and _TITLE.fullmatch(lines[0]) and _names_a_list(lines[0]))
    if not has_title and not _names_a_list(file.stem):
        is_markdown = file.suffix.lower() in (".md", ".markdown")
        if is_markdown or daily_notes.day_of(file) or _is_one_text(text, lines):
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


def _names_a_list(name: str) -> bool:
    rest, mentions = _MEMORIES.subn(" ", name)
    return mentions > 0 and not _BESIDE_MEMORIES.sub("", rest)


def _is_one_text(text: str, lines: list[str]) -> bool:
    """Such as a letter, a recipe, a form, a story or a chat. Taken line by line, it would lose its sense."""
    if len(lines) < 2:
        return False
    first, *rest = lines
    if any(line.endswith((",", "，")) for line in lines):
        return True
    if 2 * sum(bool(_SAID_AT.match(line)) for line in lines) > len(lines):
        return True
    if not _REFERS_BACK.match(first) and any(map(_REFERS_BACK.match, rest)):
        return True
    stands_apart = text.startswith(f"{first}\n\n") and text.count("\n\n") < len(rest)
    heads_fields = not _FIELD.match(first) and all(map(_FIELD.match, rest))
    return not first.endswith(_SENTENCE_ENDS) and (stands_apart or heads_fields)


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
