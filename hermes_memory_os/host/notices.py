"""Tells a person, once per conversation, that something of ours is broken."""

from typing import Any

from hermes_memory_os.host.recent import Recent

_waiting: Recent[list[str]] = Recent()
_given: Recent[bool] = Recent()


def tell_once(session_id: str, topic: str, text: str) -> bool:
    """Append `text` to the conversation's next reply. False if it has already heard of this topic."""
    if _given.get(f"{session_id} {topic}"):
        return False
    _given.put(f"{session_id} {topic}", True)
    _waiting.put(session_id, [*(_waiting.get(session_id) or []), text])
    return True


def append_to_reply(response_text: str = "", session_id: str = "", **_: Any) -> str | None:
    notices = _waiting.pop(session_id)
    return "\n\n".join([response_text, *(f"[memory-os] {text}" for text in notices)]) if notices else None
