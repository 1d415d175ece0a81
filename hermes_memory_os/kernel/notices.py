"""Lines that wait for the end of a conversation's next reply: what was saved or not, and what needs repair."""

from collections.abc import Iterable

from hermes_memory_os.base.language import Language, Words
from hermes_memory_os.base.recent import Recent

_waiting: Recent[list[Words | str]] = Recent()
_told: Recent[bool] = Recent()


def tell(conversation: str, lines: Iterable[Words | str]) -> None:
    _waiting.get_or_make(conversation, list).extend(lines)


def tell_once(conversation: str, topic: str, line: Words | str) -> bool:
    """False if the conversation has already heard of this topic."""
    if _told.get(f"{conversation} {topic}"):
        return False
    _told.put(f"{conversation} {topic}", True)
    tell(conversation, [line])
    return True


def take(conversation: str, language: Language) -> list[str]:
    waiting = _waiting.pop(conversation) or []
    return list(dict.fromkeys(line.in_language(language) if isinstance(line, Words) else line for line in waiting))
