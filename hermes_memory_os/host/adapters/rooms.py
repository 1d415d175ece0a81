"""What the gateway knows of a room: its title, and who is in it."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import wait

from hermes_memory_os.base.scope import Scope
from hermes_memory_os.host import hermes, identity
from hermes_memory_os.host.platforms.members import informants
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.people.presence import Member, Rooms


class HermesRooms:
    def __init__(self, core: Core) -> None:
        self._home = core.home

    def title(self, scope: Scope) -> str:
        is_this_chat = identity.in_gateway.is_set() and hermes.session_variable("CHAT_ID") == scope.chat
        return hermes.session_variable("CHAT_NAME") if is_this_chat else ""

    def platforms(self) -> list[str]:
        return list(informants(self._home))

    def are_there(self, members: Sequence[Member], seconds: float) -> dict[Member, bool]:
        bots = informants(self._home)
        asking = {
            asyncio.run_coroutine_threadsafe(bot.is_member(member.chat, member.user), bot.loop): member
            for member in members
            if (bot := bots.get(member.platform))
        }
        answered = (one for one in wait(asking, seconds).done if not one.cancelled() and not one.exception())
        return {asking[one]: answer for one in answered if (answer := one.result()) is not None}


ADAPTERS = {Rooms: HermesRooms}
