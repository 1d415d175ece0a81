"""Hermes calls a Matrix room a direct chat if whoever invited the bot said so. Here its members are counted."""

import asyncio
from functools import partial
from pathlib import Path
from typing import Any

from hermes_memory_os.host import hermes
from hermes_memory_os.host.platforms.adapter_calls import changed
from hermes_memory_os.host.platforms.member_counts import answer_to, is_confirmed
from hermes_memory_os.host.platforms.members import offer
from hermes_memory_os.host.wrapping.wrap import Call

# The latest adapter of each profile, with the gateway's loop.
_adapters: dict[Path, tuple[Any, asyncio.AbstractEventLoop]] = {}


def keep(adapter: Any) -> None:
    _adapters[hermes.home()] = adapter, asyncio.get_running_loop()
    offer(hermes.home(), "matrix", partial(_is_member, adapter))


async def as_room_unless_private(call: Call) -> Any:
    event = call["event"]
    if event.source.chat_type == "dm" and not await _holds_one_person(call.receiver, event.source.chat_id):
        event.source = changed(event.source, chat_type="group")
    return await call.proceed_async()


def is_still_private(room: str) -> bool:
    """For another thread than the gateway's. False where no gateway runs to ask. Only a bot in the room is answered."""
    running = [(adapter, loop) for adapter, loop in list(_adapters.values()) if loop.is_running()]
    return any(is_confirmed(_holds_one_person(adapter, room), loop) for adapter, loop in running)


async def _holds_one_person(adapter: Any, room: str) -> bool:
    """Asked of the homeserver every time. The bot is a member too."""
    members = await _members(adapter, room)
    return members is not None and len(members) <= 2


async def _is_member(adapter: Any, room: str, user: str) -> bool | None:
    members = await _members(adapter, room)
    return None if members is None else user in members


async def _members(adapter: Any, room: str) -> Any:
    return await answer_to(adapter._client.get_joined_members(room), f"Matrix did not list the members of {room}")
