"""The operations in a model's answer. Nothing in them is trusted yet."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.json_text import leading_json
from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.text.normalise import tidy, unstorable
from hermes_memory_os.text.quoting import CONTROLS

MAX_OPERATIONS = 100
_ANSWER_CHARS = 100_000
_OBJECT = lazy_regex(r'\{\s*"')
_NOTHING = lazy_regex(r"\[\s*\][\s}`.]*\Z|\A[\s`]*(?:json)?\s*\[\s*\]")
_STRING_VALUE = lazy_regex(r'"\s*:\s*"(?:[^"\\\n]|\\.)*"')
_THINKING_TAG = lazy_regex(r"<(/?)(?:think|thinking|thought|reasoning)>", re.IGNORECASE)
# An array of operations, or an empty one at the end, with the mark before it
_ARRAY = lazy_regex(r'("\s{0,9}:|\],?)?\s{0,40}(\[\s*(?:\{\s*"|\][\s`.]*\Z))')


@dataclass(frozen=True)
class Operation:
    op: str
    fact: str = ""  # the label of a fact that was shown
    quote: str = ""
    text: str = ""
    subject: str = ""
    topic: str = ""
    name: str = ""
    kind: str = ""
    date: str = ""
    until: str = ""
    repeat: str = ""
    project: str = ""
    occasions: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()


def operations_in(answer: str) -> list[Operation]:
    """Models put them in an array, on lines or under a key, with a code fence or a sentence around it."""
    answer = _final_part(answer[:_ANSWER_CHARS])
    values = (leading_json(answer, start.start()) for start in _OBJECT.finditer(answer))
    found = [_operation(value) for value in values if isinstance(value, dict) and "op" in value]
    if not found and not _NOTHING.search(answer):
        raise MemoryOSError(
            "unusable_answer",
            "The model that learns from conversations did not answer with a JSON array. Nothing was changed. Name "
            "another under memory_os.capture.model.",
            "负责学习的模型没有返回 JSON 数组，未做任何更改。请在 memory_os.capture.model 中换一个模型。",
        )
    return list(dict.fromkeys(found))[:MAX_OPERATIONS]


def _final_part(answer: str) -> str:
    """Without the model's thinking, even if one of its tags is missing, and without drafts before the last array."""
    shape = _STRING_VALUE.sub(lambda found: '"' * len(found[0]), answer)  # a quotation may hold a tag
    tags = list(_THINKING_TAG.finditer(shape))
    start = max((tag.end() for tag in tags if tag[1]), default=0)
    end = min((tag.start() for tag in tags if tag.start() >= start), default=len(answer))
    # One under a key, or right after another, is only a part of the answer.
    arrays = [found.start(2) for found in _ARRAY.finditer(shape, start, end) if not found[1]]
    return answer[max(arrays, default=start) : end]


def _operation(given: Mapping[str, Any]) -> Operation:
    def texts(name: str) -> tuple[str, ...]:
        value = given.get(name)
        items = value if isinstance(value, list) else re.split("[,，、;；]", _text(value))
        return tuple(filter(None, map(_text, items)))

    names = ("quote", "text", "subject", "topic", "name", "date", "until", "repeat", "project")
    return Operation(
        op=_text(given["op"]).lower(),
        fact="F" + _text(given.get("fact")).upper().removeprefix("F"),
        kind=_text(given.get("kind")).lower(),
        occasions=texts("occasions"),
        keywords=texts("keywords"),
        **{name: _text(given.get(name)) for name in names},
    )


def _text(value: object) -> str:
    if not isinstance(value, str | int) or unstorable(str(value)):
        return ""
    return " ".join(CONTROLS.sub(" ", tidy(str(value))).split())
