"""The running bots that can tell whether somebody is in a room."""

import asyncio
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any, NamedTuple


class Informant(NamedTuple):
    loop: asyncio.AbstractEventLoop
    is_member: Callable[[str, str], Coroutine[Any, Any, bool | None]]  # (chat, user); None if the server does not say


# The latest of each profile and platform.
_informants: dict[tuple[Path, str], Informant] = {}


def offer(home: Path, platform: str, is_member: Callable[[str, str], Coroutine[Any, Any, bool | None]]) -> None:
    """Call it on the gateway's loop."""
    _informants[home, platform] = Informant(asyncio.get_running_loop(), is_member)


def informants(home: Path) -> dict[str, Informant]:
    """By platform. A profile without a bot of its own is served by another profile's."""
    running = [(key, informant) for key, informant in list(_informants.items()) if informant.loop.is_running()]
    any_bot = {platform: informant for (_, platform), informant in running}
    return any_bot | {platform: informant for (profile, platform), informant in running if profile == home}
