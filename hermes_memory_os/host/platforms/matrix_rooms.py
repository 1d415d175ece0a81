"""Hermes calls a Matrix room a direct chat if whoever invited the bot said so. Here its members are counted."""

import asyncio
from pathlib import Path
from typing import Any

from hermes_memory_os.base.boundary import attempt, log
from hermes_memory_os.host import hermes
from hermes_memory_os.host.platforms.adapter_calls import changed
from hermes_memory_os.host.wrapping.wrap import Call

_SECONDS = 5

# The latest adapter of each profile, with the gateway's loop.
_adapters: dict[Path, tuple[Any, asyncio.AbstractEventLoop]] = {}


def keep(adapter: Any) -> None:
    _adapters[hermes.home()] = adapter, asyncio.get_running_loop()


async def as_room_unless_private(call: Call) -> Any:
    event = call["event"]
    if event.source.chat_type == "dm" and not await _holds_one_person(call.receiver, event.source.chat_id):
        event.source = changed(event.source, chat_type="group")
    return await call.proceed_async()


def is_still_private(room: str) -> bool:
    """For another thread than the gateway's. False where no gateway runs to ask. Only a bot in the room is answered."""
    return any(_asked_of(adapter, loop, room) for adapter, loop in list(_adapters.values()) if loop.is_running())


def _asked_of(adapter: Any, loop: asyncio.AbstractEventLoop, room: str) -> bool:
    asked = asyncio.run_coroutine_threadsafe(_holds_one_person(adapter, room), loop)
    return attempt("counting a room's members", lambda: asked.result(2 * _SECONDS)) is True


async def _holds_one_person(adapter: Any, room: str) -> bool:
    """Asked of the homeserver every time. The bot is a member too."""
    asking = asyncio.wait_for(adapter._client.get_joined_members(room), _SECONDS)
    (members,) = await asyncio.gather(asking, return_exceptions=True)
    if isinstance(members, BaseException):
        log.warning("Matrix did not list the members of %s: %s", room, type(members).__name__)
        return False
    return len(members) <= 2
