"""Finds each Telegram adapter as the gateway starts it."""

from typing import Any

from hermes_memory_os.errors import MemoryOSError
from hermes_memory_os.host.wrap import Call, Wrap


def _extend(adapter: Any) -> None:
    from hermes_memory_os.host.telegram_groups import Groups, missing_from

    if missing := missing_from(adapter):
        raise MemoryOSError("wrap_failed", f"this Hermes' Telegram adapter has no {', '.join(missing)}")
    Groups(adapter).install()


def _extend_telegram(call: Call) -> Any:
    adapter = call.receiver
    if adapter.platform.value == "telegram" and "handle_message" not in vars(adapter):
        _extend(adapter)
    return call.proceed()


WRAPS = (
    Wrap(
        name="telegram_groups",
        purpose="Adds the context window and personal workspaces to the Telegram adapter.",
        module="gateway.platforms.base",
        attribute="BasePlatformAdapter.set_message_handler",
        parameters=("handler",),
        around=_extend_telegram,
    ),
)
