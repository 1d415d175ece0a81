"""Yes-or-no questions at the terminal."""

import sys

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.text.quoting import for_terminal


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
