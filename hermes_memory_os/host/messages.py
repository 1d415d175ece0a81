"""Reads Hermes' message lists."""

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
        # 0.19 keeps what it sent, with injected text, in `api_content`, until it joins two user messages in a row.
        joined = place in users and not users.isdisjoint((place - 1, place + 1))
        return text_of((not joined and old.get("api_content")) or old.get("content"))

    return [{**old, "content": as_sent(place, old)} for place, old in enumerate(messages[: max(users, default=0)])]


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
    last = max((place for place, message in enumerate(messages) if begins_a_turn(message)), default=-1)
    return [{**message, "content": text_of(message.get("content"))} for message in messages[last + 1 :]]


def begins_a_turn(message: Mapping[str, Any]) -> bool:
    """``/steer`` and Hermes' nudges to the model arrive as user messages too, in the middle of a turn."""
    is_nudge = any(key.endswith(("_synthetic", "_nudge")) and value for key, value in message.items())
    return message.get("role") == "user" and message.get("display_kind") != "steer" and not is_nudge


def _is_from_a_person(message: Mapping[str, Any]) -> bool:
    return message.get("display_kind") in _KINDS_THAT_PEOPLE_WRITE
