"""Finds each Telegram adapter as the gateway starts it."""

from functools import partial
from typing import Any

from hermes_memory_os.host.platforms.adapter_calls import wrap_on_each_adapter
from hermes_memory_os.host.wrapping import installer
from hermes_memory_os.host.wrapping.wrap import Call


def _extend_telegram(call: Call) -> Any:
    adapter = call.receiver
    if adapter.platform.value == "telegram" and "handle_message" not in vars(adapter):
        from hermes_memory_os.host.gateway.telegram_groups import Groups

        Groups(adapter).install(partial(installer.extend, _GROUPS, adapter))
    return call.proceed()


_GROUPS = wrap_on_each_adapter(
    name="telegram_groups",
    purpose="Gives Telegram the context window, workspaces and `/command@bot`, and follows a group's new id.",
    around=_extend_telegram,
)
WRAPS = (_GROUPS,)
