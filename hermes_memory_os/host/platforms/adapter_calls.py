"""What we ask of a gateway's platform adapter."""

from collections.abc import Coroutine
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from hermes_memory_os.base.boundary import attempt
from hermes_memory_os.host import hermes
from hermes_memory_os.host.wrapping.wrap import Call, Wrap, any_profile

# A wrap that sees each adapter as the gateway starts it. Each job has its own, to be turned off or fail by itself.
wrap_on_each_adapter = partial(
    Wrap,
    module="gateway.platforms.base",
    attribute="BasePlatformAdapter.set_message_handler",
    parameters=("handler",),
    profile=any_profile,  # each message is then checked for its own
)

_tasks: set[Any] = set()  # the event loop holds a task only weakly


def start_task(work: Coroutine[Any, Any, Any]) -> Any:
    """On the gateway's loop, for work that nobody waits for."""
    import asyncio

    task = asyncio.create_task(work)
    _tasks.add(task)
    task.add_done_callback(_tasks.discard)
    return task


def adapter_of(gateway: Any, source: Any) -> Any:
    """The bot that answers this chat. In a gateway that serves several profiles, each may have its own."""
    if hasattr(gateway, "_delivery_adapter_for"):
        return gateway._delivery_adapter_for(source)
    if hasattr(gateway, "_adapter_for_source"):  # until Hermes 0.19
        return gateway._adapter_for_source(source)
    return gateway.adapters[source.platform]  # until Hermes 0.17


def profile_of(adapter: Any, source: Any) -> Path | None:
    """The home of the profile that will answer, since Hermes 0.20. One bot may serve several."""
    routing = adapter._canonicalize(source) if hasattr(adapter, "_canonicalize") else None
    return Path(routing.runtime_home) if routing else None


def profile_of_event(call: Call) -> Path:
    """For the wrap of an adapter's method that takes an event."""
    return profile_of(call.receiver, call["event"].source) or hermes.home()


def is_authorised(adapter: Any, source: Any) -> bool:
    """Hermes' own answer; False if it cannot be had."""

    def ask() -> Any:
        profile_of(adapter, source)  # which tells Hermes whose list of users counts
        return admits(getattr(adapter, "gateway_runner", None) or _gateway_behind(adapter), source)

    return attempt("authorisation", ask) is True


def admits(gateway: Any, source: Any) -> bool:
    if hasattr(gateway, "_is_user_authorized_for_source"):
        return bool(gateway._is_user_authorized_for_source(source))
    return bool(gateway._is_user_authorized(source))  # until Hermes 0.19


def _gateway_behind(adapter: Any) -> Any:
    # In a gateway that serves several profiles, only the second of these is a method of the gateway.
    handlers = (adapter._message_handler, adapter._busy_session_handler)
    return next(handler.__self__ for handler in handlers if hasattr(handler, "__self__"))


def conversation_key(adapter: Any, source: Any) -> str:
    """The name under which the adapter counts the conversation as busy."""
    if hasattr(adapter, "_source_session_key"):
        return str(adapter._source_session_key(source))
    extra = adapter.config.extra  # until Hermes 0.19, the key has to be built here
    key = hermes.resolve("gateway.session", "build_session_key")(
        source,
        group_sessions_per_user=extra.get("group_sessions_per_user", True),
        thread_sessions_per_user=extra.get("thread_sessions_per_user", False),
    )
    return str(key)


def changed(source: Any, **changes: Any) -> Any:
    """A copy of a message's source, which still knows the bot and the profile that it came through."""
    if hermes.has("gateway.session_identity", "replace_source"):
        return hermes.resolve("gateway.session_identity", "replace_source")(source, **changes)
    return replace(source, **changes)  # until Hermes 0.19


def without_sender(source: Any) -> Any:
    return changed(source, user_id=None, user_id_alt=None, user_name=None)


def is_shared(adapter: Any, source: Any) -> bool:
    """Whether other people's messages go into the same conversation."""
    return conversation_key(adapter, source) == conversation_key(adapter, without_sender(source))


def command_of(event: Any) -> str:
    """The name that Hermes knows the message's command by, whichever alias was typed; "" if there is none."""
    typed = event.get_command()
    known = typed and hermes.resolve("hermes_cli.commands", "resolve_command")(typed)
    return str(known.name if known else "")
