"""Reads Hermes' message lists."""

from collections.abc import Mapping, Sequence
from typing import Any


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


def earlier_prompts(messages: Sequence[Mapping[str, Any]], count: int = 3) -> list[str]:
    """The user messages before this turn's, latest first and without what plugins added."""
    prompts = [message for message in messages if message.get("role") == "user"][-count - 1 : -1]
    return [text_of(message.get("content")) for message in reversed(prompts)]


def after_prompt(messages: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """What follows the last user message, with text as `content`."""
    last = max((place for place, message in enumerate(messages) if message.get("role") == "user"), default=-1)
    return [{**message, "content": text_of(message.get("content"))} for message in messages[last + 1 :]]
