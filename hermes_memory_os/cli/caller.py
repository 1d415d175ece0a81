"""Who started this command: a person, who can be asked yes or no, or Hermes for a model.

Hermes hands variables down to whatever its tools run. Code can drop them, so this is no sandbox: it keeps a model
that was merely asked from doing what only a person should.
"""

import os
import sys

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.installation import Command
from hermes_memory_os.text.quoting import for_terminal

# A gateway leaves the first one empty after a conversation's first turn, and `execute_code` passes only the last.
_FROM_HERMES = ("HERMES_SESSION_ID", "HERMES_SESSION_KEY", "HERMES_SESSION_PLATFORM", "HERMES_RPC_SOCKET")


def started_by_hermes() -> bool:
    return any(os.environ.get(name) for name in _FROM_HERMES)


def require_a_person(command: str) -> None:
    if started_by_hermes():
        raise MemoryOSError(
            "forbidden",
            f"Only a person runs `{Command(command)}`, and this one was started by Hermes. Nothing was changed. The "
            "owner can type it in a terminal on this machine; /mem help lists what can be done in the chat.",
            f"只有人可以运行 `{Command(command)}`，而这条命令是由 Hermes 启动的。未做任何更改。"
            "所有者可以在本机的终端中输入它；/mem help 会列出在对话中可以做的事。",
        )


def can_ask() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def confirm(question: str) -> bool:
    """No, unless a person says yes. The question goes to stderr, so that --json stays clean."""
    if not can_ask():
        return False
    print(f"{for_terminal(question)} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes", "是", "对", "好", "确认", "確認")


def insist(question: str, *, yes: bool) -> None:
    """Raises ``not_confirmed`` unless --yes was given, or a person says yes."""
    if not yes and not confirm(question):
        raise MemoryOSError(
            "not_confirmed",
            f"{question} Nothing was changed; add --yes to go on.",
            f"{question}未做任何更改，加上 --yes 可继续。",
        )
