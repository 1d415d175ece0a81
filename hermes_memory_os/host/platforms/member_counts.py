"""Asks a platform's server who is in a chat, without waiting long for it."""

import asyncio
from collections.abc import Awaitable, Coroutine
from typing import Any

from hermes_memory_os.base.boundary import attempt, log

SECONDS = 5


async def answer_to(request: Awaitable[Any], warning: str) -> Any:
    """None if the server fails or is late, and then `warning` is logged."""
    (answer,) = await asyncio.gather(asyncio.wait_for(request, SECONDS), return_exceptions=True)
    if isinstance(answer, BaseException):
        log.warning("%s: %s", warning, type(answer).__name__)
        return None
    return answer


def is_confirmed(question: Coroutine[Any, Any, bool | None], loop: asyncio.AbstractEventLoop) -> bool:
    """Asks on the gateway's loop, from another thread."""
    asked = asyncio.run_coroutine_threadsafe(question, loop)
    return attempt("counting a chat's members", lambda: asked.result(2 * SECONDS)) is True
