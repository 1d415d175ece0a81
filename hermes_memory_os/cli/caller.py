"""Who started this command: a person, or Hermes for a model.

Hermes hands variables down to whatever its tools run. Code can drop them, so this is no sandbox: it keeps a model
that was merely asked from doing what only a person should.
"""

import os

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.installation import Command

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
