"""Who is in a Telegram group, and who has left it."""

import asyncio
from pathlib import Path
from typing import Any

from hermes_memory_os.base.boundary import attempt
from hermes_memory_os.host import hermes
from hermes_memory_os.host.platforms.member_counts import answer_to
from hermes_memory_os.people import presence


async def is_member(adapter: Any, chat: str, user: str) -> bool | None:
    request = adapter._bot.get_chat_member(int(chat), int(user))
    member = await answer_to(request, f"Telegram did not say whether somebody is in {chat}")
    return None if member is None else _is_in(member)


def absent_in(update: Any) -> list[Any]:
    """The users whom an update shows to be outside the group, or to have been until now.

    Telegram does not announce every departure, but whoever joins has been away.
    """
    if change := update.chat_member:  # which only a bot that administers the group gets
        stayed = _is_in(change.old_chat_member) and _is_in(change.new_chat_member)
        return [] if stayed else [change.new_chat_member.user]
    message = update.message
    return list(filter(None, [message.left_chat_member, *message.new_chat_members])) if message else []


async def end_stays(home: Path, chat: str, users: list[Any]) -> None:
    def end() -> None:
        for user in users:
            presence.note_departure(hermes.core(), presence.Member("telegram", chat, str(user.id)))

    with hermes.in_profile(home):
        await asyncio.to_thread(attempt, "noting who left a group", end)


def _is_in(member: Any) -> bool:
    """A restricted user may be in the group or not."""
    return member.status in ("creator", "administrator", "member") or bool(getattr(member, "is_member", False))
