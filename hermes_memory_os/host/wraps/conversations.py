"""Limits ``session_search``, ``/resume`` and ``/sessions`` to the caller's own conversations.

``session_search`` also leaves out what was forgotten, for a sole user too. No hook can do that: where one sees the
result at all, it is already cut to snippets, and another plugin may pre-empt ours.

Since Hermes 0.18, ``/resume`` has a check of its own, but that lets admins through, and on Matrix anyone.
"""

import asyncio
from contextlib import ExitStack, closing
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.host import guards, hermes, identity
from hermes_memory_os.host.wrapping.wrap import Call, Wrap, as_text
from hermes_memory_os.transcripts import forgotten_messages
from hermes_memory_os.transcripts.sessions import line_of


def _view(scope: Scope | None, store: Any, wrap: str, marks: forgotten_messages.Marks) -> tuple[Any, set[str]]:
    from hermes_memory_os.host.session_view import open_view

    if store is None:
        with closing(hermes.resolve("hermes_state", "SessionDB")(hermes.home() / "state.db")) as opened:
            return open_view(scope, opened, wrap, marks)
    return open_view(scope, store, wrap, marks)


def _search_own(call: Call) -> Any:
    try:
        if guards.has_whole_store(scope := identity.current()):
            return _search_all(call)
        view, visible = _view(scope, call["db"], "session_search", forgotten_messages.read_marks(hermes.home()))
        with closing(view):
            return call.proceed(db=view, session_id=_own_session(call.given, visible), profile=None)
    except MemoryOSError as refusal:
        return guards.as_tool_result(refusal)


def _search_all(call: Call) -> Any:
    """A sole user may read any profile, without what was forgotten there."""
    profile, session = _asked_for(call.given)
    if (home := _marked_home(profile, session)) is None:
        return call.proceed()
    with ExitStack() as opened:
        store = call["db"]
        if home != hermes.home():
            store = hermes.resolve("hermes_state", "SessionDB")(db_path=home / "state.db", read_only=True)
            opened.callback(store.close)
        view, _ = _view(None, store, "session_search", forgotten_messages.read_marks(home))
        opened.callback(view.close)
        opened.enter_context(hermes.in_profile(home))  # which the links in the result name
        return call.proceed(db=view, session_id=session or None, profile=None)


def _marked_home(profile: str, session: str) -> Path | None:
    """The home whose conversations Hermes is going to read, if anything was forgotten there."""
    if not forgotten_messages.any_profile_has_marks(hermes.home()):
        return None
    homes = forgotten_messages.homes_beside(hermes.home())
    read = [home for home in homes if _profile_of(home) == (profile or _profile_of(hermes.home()))]
    if session and not hermes.at_least(0, 22):  # until Hermes 0.21, an id is sought in every profile
        read = [home for home in (*read, *homes) if line_of(home, session)]
    return read[0] if read and forgotten_messages.has_marks(read[0]) else None


def _profile_of(home: Path) -> str:
    return home.name if home.parent.name == "profiles" else "default"


def _asked_for(given: dict[str, Any]) -> tuple[str, str]:
    """The profile and the conversation. A link names both, as ``work/20260101_abc``."""
    prefix, _, session = str(given.get("session_id") or "").strip().rpartition("/")
    return (str(given.get("profile") or "").strip() or prefix.strip()).lower(), session.strip()


def _search_without_secrets(call: Call) -> Any:
    from hermes_memory_os.transcripts.masking import without_secrets

    return without_secrets(_search_own(call))


def _own_session(given: dict[str, Any], visible: set[str]) -> str | None:
    """Checked beforehand, because Hermes may look for an unknown id in the other profiles."""
    prefix, _, session = str(given.get("session_id") or "").strip().rpartition("/")
    own = _profile_of(hermes.home())
    if {prefix.lower(), str(given.get("profile") or "").strip().lower()} - {"", own}:
        raise MemoryOSError(
            "forbidden",
            "Other profiles' conversations are closed here. Search without a profile.",
            "这里不能查看其他配置档的对话。请不要指定配置档，再搜索一次。",
        )
    if session and session not in visible:
        raise MemoryOSError(
            "not_found",
            "This chat has no conversation with that id. Search or browse to find one.",
            "这个聊天中没有该 id 的对话。请通过搜索或浏览查找。",
        )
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
    gateway = call["self"]
    if not (outer := gateway._session_db):
        return await call.proceed_async()
    store = getattr(outer, "_db", outer)
    scope, view = _sender(call), None
    try:
        if not await asyncio.to_thread(guards.has_whole_store, scope):
            view, _ = await asyncio.to_thread(_view, scope, store, "resume", {})
    except MemoryOSError as refusal:
        return refusal.in_language(hermes.language(call["event"].text))
    if view is None:
        return await call.proceed_async()
    with closing(view):
        limited = view
        if outer is not store:  # since Hermes 0.18, it is inside an object that makes its calls asynchronous
            limited = type(outer)(view)
        return await call.proceed_async(self=_with_store(gateway, limited))


WRAPS = (
    Wrap(
        name="session_search",
        purpose="Limits searching, browsing and reading past conversations to the caller's own, with secrets masked "
        "and without what was forgotten.",
        module="tools.session_search_tool",
        attribute="session_search",
        parameters=("db", "session_id", "profile"),
        around=_search_without_secrets,
        guard=guards.guard(guards.may_search_everything, withhold=guards.as_tool_result),
    ),
    Wrap(
        name="resume",
        purpose="Limits `/resume` to the caller's own conversations.",
        module="gateway.run",
        attribute="GatewayRunner._handle_resume_command",
        parameters=("self", "event"),
        around=_list_own,
        guard=guards.guard(guards.is_sole_user, whose=_sender, withhold=as_text),
    ),
    Wrap(
        name="resume",
        purpose="The same for `/sessions`, where the gateway has it.",
        module="gateway.run",
        attribute="GatewayRunner._handle_sessions_command",
        parameters=("self", "event"),
        around=_list_own,
        guard=guards.guard(guards.is_sole_user, whose=_sender, withhold=as_text),
        needed=lambda: find_spec("hermes_cli.session_listing") is not None,  # since Hermes 0.17
    ),
)
