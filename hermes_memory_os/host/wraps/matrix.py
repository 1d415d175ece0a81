"""Finds each Matrix adapter as the gateway starts it."""

from typing import Any

from hermes_memory_os.host.platforms.adapter_calls import profile_of_event, wrap_on_each_adapter
from hermes_memory_os.host.wrapping import installer
from hermes_memory_os.host.wrapping.wrap import STAYS_DOWN, Call


def _count_members(call: Call) -> Any:
    adapter = call.receiver
    if adapter.platform.value == "matrix" and "handle_message" not in vars(adapter):
        from hermes_memory_os.host.platforms import matrix_rooms

        matrix_rooms.keep(adapter)
        around = matrix_rooms.as_room_unless_private
        installer.extend(
            _ROOMS, adapter, "handle_message", around=around, parameters=("event",), profile=profile_of_event
        )
    return call.proceed()


_ROOMS = wrap_on_each_adapter(
    name="matrix_rooms",
    purpose="Takes a Matrix room for a direct chat only while one person is in it with the bot.",
    around=_count_members,
    guard=STAYS_DOWN,
)
WRAPS = (_ROOMS,)
