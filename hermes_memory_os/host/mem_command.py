"""``/mem``. Hermes hands a command only its text, so the sender is taken from the gateway event before it."""

from collections.abc import Coroutine
from contextvars import ContextVar
from typing import Any

from hermes_memory_os.base.boundary import attempt
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.scope import NOBODY, Scope
from hermes_memory_os.host import hermes, identity
from hermes_memory_os.text.quoting import with_paths_as_code

_event: ContextVar[Any] = ContextVar("memory_os_gateway_event", default=None)
# The CLI and the gateway import Hermes' command table before they look up a command; the TUI's backend may not.
_USERS_OF_COMMANDS = ("hermes_cli.commands", "tui_gateway.server")


def register(ctx: Any) -> None:
    from wrapt.importer import register_post_import_hook

    def offer(_module: Any) -> None:
        ctx.register_command("mem", _handle, description="Long-term memory: /mem help", args_hint="<command>")

    # Registering imports that table, and prompt_toolkit with it, which most `hermes` commands never need.
    for module in _USERS_OF_COMMANDS:
        register_post_import_hook(offer, module)


def note_event(event: Any) -> None:
    _event.set(event)


def _handle(text: str) -> str | Coroutine[Any, Any, str]:
    if not identity.in_gateway.is_set():
        return _reply(text, None)
    import asyncio

    # Used once: a task started from this one inherits the variable, and may carry someone else's message.
    event = _event.get()
    _event.set(None)
    return asyncio.to_thread(_reply, text, event)  # off the gateway's loop


def _reply(text: str, event: Any) -> str:
    reply = attempt("/mem", lambda: _run(text, _sender(text, event)))
    return with_paths_as_code(reply.in_language(hermes.language(text))) if isinstance(reply, MemoryOSError) else reply


def _sender(text: str, event: Any) -> Scope:
    if not identity.in_gateway.is_set():
        return identity.scope_of_local_surface()
    if event is None or event.get_command_args().strip() != text.strip():
        return NOBODY
    return identity.scope_of_source(event.source)


def _run(text: str, scope: Scope) -> str:
    core = hermes.core()
    from hermes_memory_os.chat.answer import answer
    from hermes_memory_os.people import mode

    mode.hear(core, scope)
    attempt("noting the speaker", lambda: mode.register(core, scope, ""))
    return answer(core, scope, text)
