"""Finds each Matrix adapter as the gateway starts it."""

from typing import Any

from hermes_memory_os.host.platforms.adapter_calls import profile_of_event
from hermes_memory_os.host.wrapping import installer
from hermes_memory_os.host.wrapping.wrap import Call, Guard, Wrap, any_profile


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


_ROOMS = Wrap(
    name="matrix_rooms",
    purpose="Takes a Matrix room for a direct chat only while one person is in it with the bot.",
    module="gateway.platforms.base",
    attribute="BasePlatformAdapter.set_message_handler",
    parameters=("handler",),
    around=_count_members,
    guard=Guard(lambda _: True, withhold=lambda _: None, stays_down=True),
    profile=any_profile,
)
WRAPS = (_ROOMS,)
