"""Shows how far a long job is, on standard error. A short one shows nothing."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

QUIET_SECONDS = 1.0


@contextmanager
def showing_progress() -> Iterator[Callable[[str, int, int], None]]:
    """A terminal gets one line that is rewritten, and a log a new line every few seconds."""
    live = sys.stderr.isatty()
    due, shown = time.monotonic() + QUIET_SECONDS, False

    def show(what: str, done: int, total: int) -> None:
        nonlocal due, shown
        if time.monotonic() >= due:
            due, shown = time.monotonic() + (0.2 if live else 5), True
            line = f"{what}: {done:,} / {total:,} ({done / max(total, 1):.0%})"
            print(f"\r{line:70}" if live else line, end="" if live else "\n", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        if live and shown:
            print(f"\r{'':70}\r", end="", file=sys.stderr, flush=True)
