"""Reads Hermes' message lists."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

# Of the values of `display_kind`. Hermes marks the user messages that it writes itself with the others.
_KINDS_THAT_PEOPLE_WRITE = (None, "", "steer", "skill_invocation")


def text_of(content: Any) -> str:
    """A message's content without its images."""
    if isinstance(content, list):
        return "\n".join(str(part.get("text") or "") for part in content if isinstance(part, Mapping))
    return content if isinstance(content, str) else ""


def before_prompt(messages: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """What precedes the last user message, as text, the way that it will be sent again."""
    users = {place for place, message in enumerate(messages) if message.get("role") == "user"}

    def as_sent(place: int, old: Mapping[str, Any]) -> str:
        # Since Hermes 0.19, `api_content` is the text as sent, until two user messages are joined.
        joined = place in users and not users.isdisjoint((place - 1, place + 1))
        sent = None if joined else old.get("api_content")
        return text_of(sent or old.get("content"))

    earlier = messages[: max(users, default=0)]
    return [with_real_tools({**old, "content": as_sent(place, old)}) for place, old in enumerate(earlier)]


def with_real_tools(message: Mapping[str, Any]) -> dict[str, Any]:
    """A message that names the tools that it called. Hermes offers many only through its own tool, ``tool_call``."""
    if not message.get("tool_calls"):
        return dict(message)
    return {**message, "tool_calls": [real for call in message["tool_calls"] for real in _real_calls(call)]}


def _real_calls(call: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    function = call.get("function") or {}
    if function.get("name") != "tool_call" or not isinstance(given := _parsed(function.get("arguments")), dict):
        return [call]
    # Hermes takes a list of calls, a single one, or either of them as JSON.
    entries = _parsed(given.get("calls", given))
    real: list[Mapping[str, Any]] = [
        {**call, "function": {"name": entry["name"], "arguments": _as_json(entry.get("arguments") or {})}}
        for entry in (entries if isinstance(entries, list) else [entries])
        if isinstance(entry, dict) and entry.get("name")
    ]
    return real or [call]


def _as_json(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _parsed(value: Any) -> Any:
    try:
        return json.loads(value) if isinstance(value, str) else value
    except ValueError:
        return None


def is_prompted_by_hermes(messages: Sequence[Mapping[str, Any]]) -> bool:
    """Whether the last user message is marked as Hermes' own, like a notification or another plugin's message."""
    prompts = [message for message in messages if message.get("role") == "user"]
    return bool(prompts) and not _is_from_a_person(prompts[-1])


def earlier_prompts(messages: Sequence[Mapping[str, Any]], count: int = 3) -> list[str]:
    """The user messages before this turn's, latest first and without what plugins added."""
    prompts = [message for message in messages if message.get("role") == "user"][-count - 1 : -1]
    return [text_of(message.get("content")) for message in reversed(prompts) if _is_from_a_person(message)]


def after_prompt(messages: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """What follows the user message that began the turn, with text as `content`."""
    last = max((place for place, message in enumerate(messages) if _begins_a_turn(message)), default=-1)
    return [with_real_tools({**new, "content": text_of(new.get("content"))}) for new in messages[last + 1 :]]


def _begins_a_turn(message: Mapping[str, Any]) -> bool:
    """``/steer`` and Hermes' nudges to the model arrive as user messages too, in the middle of a turn."""
    is_nudge = any(key.endswith(("_synthetic", "_nudge")) and value for key, value in message.items())
    return message.get("role") == "user" and message.get("display_kind") != "steer" and not is_nudge


def _is_from_a_person(message: Mapping[str, Any]) -> bool:
    return message.get("display_kind") in _KINDS_THAT_PEOPLE_WRITE
