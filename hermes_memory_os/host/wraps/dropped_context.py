"""Until Hermes 0.20, a plugin's context is dropped in two cases.

One is a user message that is a list of parts, as it is with an image. The other is a conversation with a message that
got no reply: Hermes joins it to the next one, and then looks for this turn's message in the wrong place.
"""

from typing import Any

from hermes_memory_os.host import hermes
from hermes_memory_os.host.turn import turn_in_context
from hermes_memory_os.host.wrapping.wrap import Call, wrap_on_each_request
from hermes_memory_os.transcripts.messages import text_of

_HEAD_CHARS = 80  # Hermes may cut a long text to a preview


def with_text(messages: list[Any], place: int, text: str) -> list[Any]:
    """A copy in which one message, be it text or a list of parts, ends in `text`."""
    content = messages[place].get("content") or ""
    joined = [*content, {"type": "text", "text": text}] if isinstance(content, list) else f"{content}\n\n{text}"
    return [*messages[:place], {**messages[place], "content": joined}, *messages[place + 1 :]]


def _add_dropped_context(call: Call) -> Any:
    messages = call.proceed()
    turn = turn_in_context()
    users = [place for place, message in enumerate(messages) if message.get("role") == "user"]
    if not turn or not turn.context or not users:
        return messages
    if turn.context_at is None:  # user messages after the turn's first request are Hermes' own nudges
        turn.context_at = len(users) - 1
    place = users[min(turn.context_at, len(users) - 1)]
    sent = text_of(messages[place].get("content"))
    dropped = [text for text in turn.context if text.strip()[:_HEAD_CHARS] not in sent]
    return with_text(messages, place, "\n\n".join(dropped)) if dropped else messages


WRAPS = (
    wrap_on_each_request(
        name="image_turns",
        purpose="Adds recall and skills where Hermes would drop them: with an image, or after an unanswered message.",
        around=_add_dropped_context,
        needed=lambda: not hermes.at_least(0, 21),  # until Hermes 0.20
    ),
)
