"""Limits ``session_search``, ``/resume`` and ``/sessions`` to the caller's own conversations."""

from __future__ import annotations

import inspect
import json
from contextlib import closing
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from hermes_memory_os.errors import MemoryOSError
from hermes_memory_os.host import hermes, identity
from hermes_memory_os.host.boundary import attempt
from hermes_memory_os.host.wrapping import Wrap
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


def _search_own(original: Any) -> Any:
    def search(given: dict[str, Any]) -> Any:
        if (view := _view(identity.current(), given.get("db"), "session_search")) is None:
            return original(**given)
        with closing(view):
            session = _own_session(given, view.visible)
            return original(**given | {"db": view.store, "session_id": session, "profile": None})

    def session_search(*arguments: Any, **keywords: Any) -> Any:
        given = dict(inspect.signature(original).bind(*arguments, **keywords).arguments)
        result = attempt("session_search", lambda: search(given))
        return json.dumps({"success": False, **result.as_result()}) if isinstance(result, MemoryOSError) else result

    return session_search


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


class _WithStore:
    """The gateway, with another store of conversations."""

    def __init__(self, gateway: Any, store: Any) -> None:
        self._gateway = gateway
        self._session_db = store

    def __getattr__(self, name: str) -> Any:
        return getattr(self._gateway, name)


def _list_own(original: Any) -> Any:
    async def handle(gateway: Any, event: Any, *arguments: Any, **keywords: Any) -> Any:
        import asyncio

        if not (outer := gateway._session_db):
            return await original(gateway, event, *arguments, **keywords)
        store, scope = getattr(outer, "_db", outer), identity.scope_of_source(event.source)
        view = await asyncio.to_thread(attempt, "/resume", lambda: _view(scope, store, "resume"))
        if isinstance(view, MemoryOSError):
            return view.in_language(hermes.language(event.text))
        if view is None:
            return await original(gateway, event, *arguments, **keywords)
        with closing(view):
            limited = view.store
            if outer is not store:  # 0.19 has it inside an object that makes its calls asynchronous
                limited = type(outer)(view.store)
            return await original(_WithStore(gateway, limited), event, *arguments, **keywords)

    return handle


WRAPS = (
    Wrap(
        name="session_search",
        purpose="Limits searching, browsing and reading past conversations to the caller's own.",
        module="tools.session_search_tool",
        attribute="session_search",
        parameters=("db", "session_id", "profile"),
        build=_search_own,
    ),
    Wrap(
        name="resume",
        purpose="Limits `/resume` to the caller's own conversations.",
        module="gateway.run",
        attribute="GatewayRunner._handle_resume_command",
        parameters=("event",),
        build=_list_own,
    ),
    Wrap(
        name="resume",
        purpose="The same for `/sessions`, where the gateway has it.",
        module="gateway.run",
        attribute="GatewayRunner._handle_sessions_command",
        parameters=("event",),
        build=_list_own,
        needed=lambda: find_spec("hermes_cli.session_listing") is not None,
    ),
)
