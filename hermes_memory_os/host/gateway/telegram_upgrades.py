"""A Telegram group gets a new id when it becomes a supergroup. Its memory, trust and jobs follow it."""

import asyncio
import re
from pathlib import Path
from typing import Any

from hermes_memory_os.base.boundary import attempt
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.host import hermes
from hermes_memory_os.host.platforms.member_counts import SECONDS
from hermes_memory_os.people import links
from hermes_memory_os.people.jobs import DESTINATIONS, Job

_LOWEST_PLAIN_ID = -999_999_999_999  # a supergroup's is below


async def follow(home: Path, old: int, new: int) -> None:
    with hermes.in_profile(home):
        await asyncio.to_thread(attempt, "moving a group's memory", lambda: _move(str(old), str(new)))


async def catch_up(home: Path, bot: Any) -> bool:
    """For upgrades that no gateway saw: Telegram answers a question about the old id with the new one.

    False if the store could not be read.
    """
    with hermes.in_profile(home):
        groups = await asyncio.to_thread(attempt, "listing groups", _plain_groups)
    if isinstance(groups, MemoryOSError):
        return False
    asking = (asyncio.wait_for(bot.get_chat_member_count(group), SECONDS) for group in groups)
    for group, answer in zip(groups, await asyncio.gather(*asking, return_exceptions=True), strict=True):
        if new := getattr(answer, "new_chat_id", None):
            await follow(home, group, new)
    return True


def _plain_groups() -> list[int]:
    ids = links.rooms_on(hermes.core(), "telegram")
    return [int(chat) for chat in ids if chat[1:].isdecimal() and chat[0] == "-" and int(chat) >= _LOWEST_PLAIN_ID]


def _move(old: str, new: str) -> None:
    for job in hermes.resolve("cron.jobs", "list_jobs")(include_disabled=True):
        if changes := _changes_to(job, old, new):
            hermes.resolve("cron.jobs", "update_job")(job["id"], changes)
    links.move_room(hermes.core(), f"telegram:{old}", f"telegram:{new}")


def _changes_to(job: Job, old: str, new: str) -> dict[str, Any]:
    changes: dict[str, Any] = {}
    origin, target = job.get("origin"), re.compile(rf"(?<=telegram:){old}\b")
    if isinstance(origin, dict) and (origin.get("platform"), str(origin.get("chat_id"))) == ("telegram", old):
        changes["origin"] = {**origin, "chat_id": new}
    for key in DESTINATIONS:
        if isinstance(job.get(key), str) and target.search(job[key]):
            changes[key] = target.sub(new, job[key])
    return changes
