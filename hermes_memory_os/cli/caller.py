"""Who started this command: a person, who can be asked yes or no, or Hermes for a model.

Hermes hands variables down to whatever its tools run. Code can drop them, so this is no sandbox: it keeps a model
that was merely asked from doing what only a person should.
"""

import os
import re
import sys
from contextlib import suppress
from pathlib import PurePath

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.installation import PLUGIN_NAME, Command
from hermes_memory_os.text.quoting import for_terminal

# A gateway leaves the first one empty after a conversation's first turn, and `execute_code` passes only the last.
_FROM_HERMES = ("HERMES_SESSION_ID", "HERMES_SESSION_KEY", "HERMES_SESSION_PLATFORM", "HERMES_RPC_SOCKET")
_HERMES_PROGRAMS = ("hermes", "hermes-agent", "hermes-acp")
_HERMES_PACKAGES = re.compile(r"\b(?:hermes_cli|tui_gateway|acp_adapter)\b")


def started_by_hermes() -> bool:
    return any(os.environ.get(name) for name in _FROM_HERMES)


def runs_below_hermes() -> bool:
    """`started_by_hermes`, also through a program that hands no variables down, as most MCP clients do."""
    import psutil

    for parent in psutil.Process().parents():
        with suppress(psutil.Error, OSError):  # it has ended, or is another user's
            if _is_hermes(parent.cmdline()) or any(map(parent.environ().get, _FROM_HERMES)):
                return True
    return started_by_hermes()


def _is_hermes(command: list[str]) -> bool:
    if not command or PLUGIN_NAME in command:  # the launcher of `hermes memory-os`, which is this very command
        return False
    program, *arguments = command
    if PurePath(program).name.lower().startswith("python"):
        if _HERMES_PACKAGES.search(" ".join(arguments)):
            return True
        program = next((word for word in arguments if not word.startswith("-")), "")  # its script
    return PurePath(program).name.removesuffix(".exe") in _HERMES_PROGRAMS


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
