"""Which chats only one person reads."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from hermes_memory_os.accounts import roster
from hermes_memory_os.accounts.access import namespace_of
from hermes_memory_os.accounts.settings import PeopleSettings
from hermes_memory_os.base.scope import NOBODY, OWNER, Scope
from hermes_memory_os.kernel.core import Core

_WORKSPACE = "workspace-"


def workspace_type(user_id: str) -> str:
    """The chat type of a personal workspace. It is part of Hermes' key for a conversation, so a group that stops
    being one, or becomes another person's, goes on in another conversation."""
    return f"{_WORKSPACE}{user_id}"


def workspace_user(chat_type: str) -> str:
    """Whose workspace a chat of this type is; "" if it is none."""
    return chat_type.removeprefix(_WORKSPACE) if chat_type.startswith(_WORKSPACE) else ""


def scope_of_chat(home: Path, platform: str, chat_type: str, chat_id: str, user_id: str) -> Scope:
    """Only a ``dm`` or a personal workspace is private. Every other chat type, known or not, is a room."""
    if not user_id or user_id.startswith("system:"):  # Hermes itself writes, as after /handoff
        user_id = workspace_user(chat_type) or sole_reader(home, platform, chat_id)
        chat_type = "dm" if user_id else chat_type
    if chat_type in ("dm", workspace_type(user_id)) and not _is_room_called_dm(platform, chat_id):
        return replace(Scope.direct(platform, user_id), chat=chat_id) if user_id else NOBODY
    return Scope.room(platform, chat_id, speaker=user_id) if chat_id else NOBODY


def sole_reader(home: Path, platform: str, chat: str) -> str:
    """The id of the person whose direct chat this is; "" if it is not known to be one."""
    if platform == "telegram":
        return chat if chat.isdecimal() else ""
    if _is_room_called_dm(platform, chat):
        return ""
    chat = chat.lower() if platform == "email" else chat
    for name, account in roster.current(home).accounts.items():
        if chat and (name == f"{platform}:{chat}" or (name.startswith(f"{platform}:") and account.chat == chat)):
            return name.partition(":")[2]
    return ""


def is_own_chat(core: Core, scope: Scope, target: str, *, grown: Collection[str] = ()) -> bool:
    """Whether the chat ``<platform>:<id>`` has the caller's memory. Those in `grown` are direct chats no longer."""
    own = namespace_of(core, scope)
    if own == OWNER and target in core.config.section(PeopleSettings).own_rooms:
        return True
    if target in grown and scope.audience != "room":
        return False
    if target == f"{scope.platform}:{scope.chat}":
        return True
    platform, _, chat = target.partition(":")
    reader = sole_reader(core.home, platform, chat)
    return bool(reader) and roster.current(core.home).person(f"{platform}:{reader}") == own


def _is_room_called_dm(platform: str, chat: str) -> bool:
    """Anyone can subscribe to an ntfy topic. In Slack, the id of a chat with a single person begins with D."""
    return platform == "ntfy" or (platform == "slack" and chat[:1] not in ("", "D"))
