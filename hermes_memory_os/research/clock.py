"""Deadlines, and blocking work that a deadline can leave behind."""

import asyncio
import contextvars
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Deadline:
    at: float

    @classmethod
    def after(cls, seconds: float) -> "Deadline":
        return cls(time.monotonic() + seconds)

    @property
    def left(self) -> float:
        return max(self.at - time.monotonic(), 0.0)

    def share(self, fraction: float) -> "Deadline":
        """The end of that part of the time that is left."""
        return Deadline.after(self.left * fraction)


def start(work: Callable[..., T], *arguments: object) -> "Future[T]":
    """Not in an executor, whose threads hold up the end of the loop, and Hermes' exit."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work(*arguments))
        except BaseException as error:  # noqa: BLE001 - not handled here, but raised again in whoever waits
            future.set_exception(error)

    context = contextvars.copy_context()
    threading.Thread(target=context.run, args=(run,), name="memory-os-research", daemon=True).start()
    return future


async def in_thread(work: Callable[..., T], *arguments: object) -> T:
    return await asyncio.wrap_future(start(work, *arguments))
