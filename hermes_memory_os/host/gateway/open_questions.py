"""Who was asked something in text in a group. Their answer needs no mention of the bot, as a button needed none."""

from hermes_memory_os.base.deadlines import Deadline
from hermes_memory_os.base.recent import Recent
from hermes_memory_os.base.scope import Scope

_SECONDS = 600

# For each person in each chat: how long an answer is expected, and whether it is a command such as /approve.
_asked: Recent[tuple[Deadline, bool]] = Recent(512)


def note(scope: Scope, *, wants_command: bool) -> None:
    _asked.put(f"{scope.account} {scope.chat}", (Deadline(_SECONDS), wants_command))


def take_as_answer(account: str, chat: str, text: str) -> bool:
    """Whether this message answers a question. One question has one answer."""
    if not (asked := _asked.get(f"{account} {chat}")):
        return False
    deadline, wants_command = asked
    if wants_command and not text.startswith("/"):
        return False
    _asked.pop(f"{account} {chat}")
    return deadline.left > 0
