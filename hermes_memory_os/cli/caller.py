"""Who started this command: a person, or Hermes for a model.

Hermes hands variables down to whatever its tools run. Code can drop them, so this is no sandbox: it keeps a model
that was merely asked from doing what only a person should.
"""

import os
from pathlib import Path

from hermes_memory_os.errors import MemoryOSError
from hermes_memory_os.installation import Command
from hermes_memory_os.scope import LOCAL_SURFACES, OWNER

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


def require_the_owner(home: Path) -> None:
    """Every command acts as the owner, so none runs for anyone else's chat."""
    platform, user = os.environ.get("HERMES_SESSION_PLATFORM"), os.environ.get("HERMES_SESSION_USER_ID")
    if not user or not platform or platform in LOCAL_SURFACES:
        return
    from hermes_memory_os.people import roster

    if roster.current(home).person(f"{platform}:{user}") != OWNER:
        link = Command("people link")
        raise MemoryOSError(
            "forbidden",
            "This command acts as the owner, and was started from someone else's chat. Nothing was read or changed. "
            f"Use /mem there. If that account is the owner's, they can link it by running `{link}` on the machine.",
            "这条命令以所有者的身份执行，却是从别人的对话中启动的。未读取或更改任何内容。请在对话中使用 /mem。"
            f"如果那是所有者的账号，可以在本机运行 `{link}` 来关联。",
        )
