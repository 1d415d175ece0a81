"""Deadlines, and blocking work that a deadline can leave behind. Every ``hermes`` command loads this."""

import contextvars
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

T = TypeVar("T")


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds

    @property
    def left(self) -> float:
        return max(self._end - time.monotonic(), 0.0)

    def share(self, fraction: float) -> "Deadline":
        """The end of that part of the time that is left."""
        return Deadline(self.left * fraction)


# Set while this code runs for a Hermes hook that has a time limit: by when the hook must answer.
overall_deadline: contextvars.ContextVar[Deadline | None] = contextvars.ContextVar("memory_os_deadline", default=None)
_SHARE_OF_A_STEP = 0.8  # of the time that is left, so that the next step has some


def at_most(seconds: float) -> float:
    """How long one step may wait: `seconds`, or less if the overall deadline is near."""
    deadline = overall_deadline.get()
    return min(seconds, round(deadline.left * _SHARE_OF_A_STEP, 1)) if deadline else seconds


class Pending(Future[T]):
    """Work on a thread of its own. It runs on when nobody waits any more, so what it loads serves the next turn.

    It sees a copy of the caller's context variables, in which Hermes keeps the profile and whose turn it is.
    """

    def __init__(self, name: str, work: Callable[..., T], *arguments: object) -> None:
        super().__init__()
        self.set_running_or_notify_cancel()  # a waiter that is cancelled must not cancel this too
        run = contextvars.copy_context().run
        # Not an executor, whose threads hold up the end of an event loop, and Hermes' exit.
        threading.Thread(target=run, args=(self._run, work, *arguments), name=f"memory-os-{name}", daemon=True).start()

    def ends_by(self, deadline: Deadline | None) -> bool:
        return bool(wait([self], deadline.left if deadline else None).done)

    def by(self, deadline: Deadline | None) -> T | None:
        """The result, or None if it is late. Raises what the work raised."""
        return self.result() if self.ends_by(deadline) else None

    def _run(self, work: Callable[..., T], *arguments: object) -> None:
        try:
            self.set_result(work(*arguments))
        except BaseException as error:  # noqa: BLE001 - not handled, only carried to whoever waits
            self.set_exception(error)


async def in_thread(work: Callable[..., T], *arguments: object) -> T:
    import asyncio

    return await asyncio.wrap_future(Pending("awaited", work, *arguments))
