"""Hermes drops a plugin's context when the user message is a list of parts, as it is with an image."""

from contextvars import ContextVar
from typing import Any

from hermes_memory_os.host.wrapping import Wrap

# Set at the start of every turn, on the thread that then builds the turn's requests.
dropped_context: ContextVar[str] = ContextVar("memory_os_dropped_context", default="")


def _add_dropped_context(original: Any) -> Any:
    def sanitize(*arguments: Any, **keywords: Any) -> Any:
        messages = original(*arguments, **keywords)
        context = dropped_context.get()
        users = [place for place, message in enumerate(messages) if message.get("role") == "user"]
        if not context or not users:
            return messages
        # Later user messages in a turn are Hermes' own nudges, and are text.
        place = next((place for place in reversed(users) if isinstance(messages[place]["content"], list)), users[-1])
        content = messages[place]["content"]
        content = (
            [*content, {"type": "text", "text": context}] if isinstance(content, list) else f"{content}\n\n{context}"
        )
        return [*messages[:place], {**messages[place], "content": content}, *messages[place + 1 :]]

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
