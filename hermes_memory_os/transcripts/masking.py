"""Masks the secrets in what ``session_search`` and ``memory`` bring up. Hermes keeps every word as it was typed."""

import json
import re
from collections.abc import Collection, Iterator
from typing import Any

from hermes_memory_os.text.secrets import mask_secrets, secrets_in

# Hermes puts these around the words that matched, which would part a label from its value.
_HIGHLIGHT = re.compile(">>>|<<<")


def without_secrets(result: str) -> str:
    """A secret from one message is also masked in the others, such as a reply or a snippet that repeats it."""
    found = json.loads(result)
    known = secrets_in(*(_HIGHLIGHT.sub("", text) for text in _texts(found)))
    return json.dumps(_masked(found, known), ensure_ascii=False) if known else result


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _texts(list(value.values()))
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item)


def _masked(value: Any, known: Collection[str]) -> Any:
    if isinstance(value, dict):
        return {key: item if key.endswith("id") else _masked(item, known) for key, item in value.items()}
    if isinstance(value, list):
        return [_masked(item, known) for item in value]
    if not isinstance(value, str):
        return value
    plain = _HIGHLIGHT.sub("", value)
    masked = mask_secrets(plain, known)
    return value if masked == plain else masked
