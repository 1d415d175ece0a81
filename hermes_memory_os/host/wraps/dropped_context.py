"""Up to 0.20, Hermes drops a plugin's context in two cases.

One is a user message that is a list of parts, as it is with an image. The other is a conversation with a message that
got no reply: Hermes joins it to the next one, and then looks for this turn's message in the wrong place.
"""

from typing import Any

from hermes_memory_os.host import agent_loop, hermes
from hermes_memory_os.host.wrapping.wrap import Call, Wrap
from hermes_memory_os.transcripts.messages import text_of

_HEAD_CHARS = 80  # Hermes may cut a long text to a preview


def hand_over(context: str) -> str | None:
    """What ``pre_llm_call`` returns to have `context` added to the turn's user message, one way or the other."""
    if context and (loop := agent_loop.current.get()):
        loop.context.append(context)
    return context or None


def with_text(messages: list[Any], place: int, text: str) -> list[Any]:
    """A copy in which one message, be it text or a list of parts, ends in `text`."""
    content = messages[place].get("content") or ""
    joined = [*content, {"type": "text", "text": text}] if isinstance(content, list) else f"{content}\n\n{text}"
    return [*messages[:place], {**messages[place], "content": joined}, *messages[place + 1 :]]


def _add_dropped_context(call: Call) -> Any:
    messages = call.proceed()
    loop = agent_loop.current.get()
    users = [place for place, message in enumerate(messages) if message.get("role") == "user"]
    if not loop or not loop.context or not users:
        return messages
    if loop.context_at is None:  # user messages after the turn's first request are Hermes' own nudges
        loop.context_at = len(users) - 1
    place = users[min(loop.context_at, len(users) - 1)]
    sent = text_of(messages[place].get("content"))
    dropped = [text for text in loop.context if text.strip()[:_HEAD_CHARS] not in sent]
    return with_text(messages, place, "\n\n".join(dropped)) if dropped else messages


WRAPS = (
    Wrap(
        name="image_turns",
        purpose="Adds recall and skills where Hermes would drop them: with an image, or after an unanswered message.",
        module="agent.agent_runtime_helpers",
        attribute="sanitize_api_messages",
        parameters=("messages",),
        around=_add_dropped_context,
        needed=lambda: not hermes.at_least(0, 21),
    ),
)
