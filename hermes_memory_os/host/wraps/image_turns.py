"""Hermes drops a plugin's context when the user message is a list of parts, as it is with an image."""

from collections.abc import Mapping
from typing import Any

from hermes_memory_os.host import agent_loop
from hermes_memory_os.host.wrapping import Wrap


def hand_over(context: str, message: Mapping[str, Any]) -> str | None:
    """What ``pre_llm_call`` returns to have `context` added to the turn's user message, one way or the other."""
    if context and isinstance(message.get("content"), list) and (loop := agent_loop.current.get()):
        loop.dropped.append(context)
        return None
    return context or None


def with_text(messages: list[Any], place: int, text: str) -> list[Any]:
    """A copy in which one message, be it text or a list of parts, ends in `text`."""
    content = messages[place].get("content") or ""
    joined = [*content, {"type": "text", "text": text}] if isinstance(content, list) else f"{content}\n\n{text}"
    return [*messages[:place], {**messages[place], "content": joined}, *messages[place + 1 :]]


def _add_dropped_context(original: Any) -> Any:
    def sanitize(*arguments: Any, **keywords: Any) -> Any:
        messages = original(*arguments, **keywords)
        context = "\n\n".join(loop.dropped) if (loop := agent_loop.current.get()) else ""
        users = [place for place, message in enumerate(messages) if message.get("role") == "user"]
        if not context or not users:
            return messages
        # Later user messages in a turn are Hermes' own nudges, and are text.
        place = next((place for place in reversed(users) if isinstance(messages[place]["content"], list)), users[-1])
        return with_text(messages, place, context)

    return sanitize


WRAPS = (
    Wrap(
        name="image_turns",
        purpose="Adds recall to a message that has an image, where Hermes would drop it.",
        module="agent.agent_runtime_helpers",
        attribute="sanitize_api_messages",
        parameters=("messages",),
        build=_add_dropped_context,
    ),
)
