"""Which chats only one person reads."""

from dataclasses import replace
from pathlib import Path

from hermes_memory_os.people import roster
from hermes_memory_os.scope import NOBODY, Scope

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
    # Hermes also calls Slack's conversations of several people `dm`. The id of one with a single person begins with D.
    several = platform == "slack" and chat_id[:1] not in ("", "D")
    if chat_type in ("dm", workspace_type(user_id)) and not several:
        return replace(Scope.direct(platform, user_id), chat=chat_id) if user_id else NOBODY
    return Scope.room(platform, chat_id, speaker=user_id) if chat_id else NOBODY


def sole_reader(home: Path, platform: str, chat: str) -> str:
    """The id of the person whose direct chat this is; "" if it is not known to be one."""
    if platform == "telegram":
        return chat if chat.isdecimal() else ""
    for name, account in roster.current(home).accounts.items():
        if chat and (name == f"{platform}:{chat}" or (name.startswith(f"{platform}:") and account.chat == chat)):
            return name.partition(":")[2]
    return ""
