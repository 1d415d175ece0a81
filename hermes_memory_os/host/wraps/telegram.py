"""Finds each Telegram adapter as the gateway starts it."""

from typing import Any

from hermes_memory_os.errors import MemoryOSError
from hermes_memory_os.host.boundary import attempt
from hermes_memory_os.host.wrapping import Wrap


def _extend(adapter: Any) -> None:
    from hermes_memory_os.host.telegram_groups import Groups, missing_from

    if missing := missing_from(adapter):
        raise MemoryOSError("wrap_failed", f"this Hermes' Telegram adapter has no {', '.join(missing)}")
    Groups(adapter).install()


def _extend_telegram(original: Any) -> Any:
    def set_message_handler(adapter: Any, *arguments: Any, **keywords: Any) -> Any:
        if adapter.platform.value == "telegram" and "handle_message" not in vars(adapter):
            attempt("Telegram groups", lambda: _extend(adapter))
        return original(adapter, *arguments, **keywords)

    return set_message_handler


WRAPS = (
    Wrap(
        name="telegram_groups",
        purpose="Adds the context window and personal workspaces to the Telegram adapter.",
        module="gateway.platforms.base",
        attribute="BasePlatformAdapter.set_message_handler",
        parameters=("handler",),
        build=_extend_telegram,
    ),
)
