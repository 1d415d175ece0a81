"""Limits ``session_search``, ``/resume`` and ``/sessions`` to the caller's own conversations.

Later versions of Hermes check ``/resume`` themselves, but let admins, and on Matrix anyone, past that check.
"""

from __future__ import annotations

from contextlib import closing
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from hermes_memory_os.errors import MemoryOSError
from hermes_memory_os.host import guards, hermes, identity
from hermes_memory_os.host.wrap import Call, Wrap
from hermes_memory_os.scope import Scope

if TYPE_CHECKING:
    from hermes_memory_os.host.session_view import View


def _view(scope: Scope, store: Any, wrap: str) -> View | None:
    """None where the caller has Hermes' whole store."""
    from hermes_memory_os.host.session_view import open_view
    from hermes_memory_os.people.access import is_as_stock

    core = hermes.core()
    if is_as_stock(core, scope):
        return None
    if store is None:
        with closing(hermes.resolve("hermes_state", "SessionDB")(hermes.home() / "state.db")) as opened:
            return open_view(core, scope, opened, wrap)
    return open_view(core, scope, store, wrap)


def _search_own(call: Call) -> Any:
    try:
        if (view := _view(identity.current(), call["db"], "session_search")) is None:
            return call.proceed()
        with closing(view):
            return call.proceed(db=view.store, session_id=_own_session(call.given, view.visible), profile=None)
    except MemoryOSError as refusal:
        return guards.as_tool_result(refusal)


def _own_session(given: dict[str, Any], visible: set[str]) -> str | None:
    """Checked beforehand, since Hermes looks for an id that it does not find in every other profile."""
    prefix, _, session = str(given.get("session_id") or "").strip().rpartition("/")
    home = hermes.home()
    own = home.name if home.parent.name == "profiles" else "default"
    if {prefix.lower(), str(given.get("profile") or "").strip().lower()} - {"", own}:
        raise MemoryOSError("forbidden", "Other profiles' conversations are closed here. Search without a profile.")
    if session and session not in visible:
        raise MemoryOSError("not_found", "This chat has no conversation with that id. Search or browse to find one.")
    return session or None


def _with_store(gateway: Any, store: Any) -> Any:
    """The gateway's own state and methods, with another store of conversations for each method that a command calls."""
    kind = type("GatewayWithView", (type(gateway),), {"_session_db": property(lambda _: store)})
    twin: Any = object.__new__(kind)
    twin.__dict__ = vars(gateway)
    return twin


def _sender(call: Call) -> Scope:
    return identity.scope_of_source(call["event"].source)


async def _list_own(call: Call) -> Any:
    import asyncio

    gateway = call["self"]
    if not (outer := gateway._session_db):
        return await call.proceed_async()
    store = getattr(outer, "_db", outer)
    try:
        view = await asyncio.to_thread(_view, _sender(call), store, "resume")
    except MemoryOSError as refusal:
        return refusal.in_language(hermes.language(call["event"].text))
    if view is None:
        return await call.proceed_async()
    with closing(view):
        limited = view.store
        if outer is not store:  # from 0.19 it is inside an object that makes its calls asynchronous
            limited = type(outer)(view.store)
        return await call.proceed_async(self=_with_store(gateway, limited))


WRAPS = (
    Wrap(
        name="session_search",
        purpose="Limits searching, browsing and reading past conversations to the caller's own.",
        module="tools.session_search_tool",
        attribute="session_search",
        parameters=("db", "session_id", "profile"),
        around=_search_own,
        guard=guards.guard(guards.is_sole_user, withhold=guards.as_tool_result),
    ),
    Wrap(
        name="resume",
        purpose="Limits `/resume` to the caller's own conversations.",
        module="gateway.run",
        attribute="GatewayRunner._handle_resume_command",
        parameters=("self", "event"),
        around=_list_own,
        guard=guards.guard(guards.is_sole_user, whose=_sender, withhold=str),
    ),
    Wrap(
        name="resume",
        purpose="The same for `/sessions`, where the gateway has it.",
        module="gateway.run",
        attribute="GatewayRunner._handle_sessions_command",
        parameters=("self", "event"),
        around=_list_own,
        guard=guards.guard(guards.is_sole_user, whose=_sender, withhold=str),
        needed=lambda: find_spec("hermes_cli.session_listing") is not None,
    ),
)
