"""Reads JSON that other text follows: Hermes appends notes to a tool's result, and models add a sentence."""

import json
from collections.abc import Mapping
from typing import Any

_DECODER = json.JSONDecoder(strict=False)  # models leave line breaks in strings unescaped


def leading_json(text: str, start: int = 0) -> Any:
    """The JSON value that begins at `start`. None if there is none, or if it was cut short."""
    try:
        return _DECODER.raw_decode(text, start)[0]
    except (ValueError, RecursionError):
        return None


def leading_object(result: object) -> Mapping[str, Any]:
    """The JSON object that a tool's result begins with, or already is. Empty for any other result."""
    value = leading_json(result) if isinstance(result, str) else result
    return value if isinstance(value, Mapping) else {}
