"""What we ask of a gateway's platform adapter."""

from dataclasses import replace
from typing import Any

from hermes_memory_os.host import hermes
from hermes_memory_os.host.boundary import attempt


def is_authorised(adapter: Any, source: Any) -> bool:
    """Hermes' own answer; False if it cannot be had."""

    def ask() -> Any:
        # In a gateway that serves several profiles, only the second of these is a method of the gateway.
        handlers = (adapter._message_handler, adapter._busy_session_handler)
        gateway = next(handler.__self__ for handler in handlers if hasattr(handler, "__self__"))
        return gateway._is_user_authorized(source)

    return attempt("authorisation", ask) is True


def conversation_key(adapter: Any, source: Any) -> str:
    """The name under which the adapter counts the conversation as busy."""
    extra = adapter.config.extra
    key = hermes.resolve("gateway.session", "build_session_key")(
        source,
        group_sessions_per_user=extra.get("group_sessions_per_user", True),
        thread_sessions_per_user=extra.get("thread_sessions_per_user", False),
    )
    return str(key)


def without_sender(source: Any) -> Any:
    return replace(source, user_id=None, user_id_alt=None, user_name=None)


def is_shared(adapter: Any, source: Any) -> bool:
    """Whether other people's messages go into the same conversation."""
    return conversation_key(adapter, source) == conversation_key(adapter, without_sender(source))


def command_of(event: Any) -> str:
    """The name that Hermes knows the message's command by, whichever alias was typed; "" if there is none."""
    typed = event.get_command()
    known = typed and hermes.resolve("hermes_cli.commands", "resolve_command")(typed)
    return str(known.name if known else "")
