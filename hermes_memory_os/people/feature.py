from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from hermes_memory_os.accounts import roster, tables
from hermes_memory_os.accounts.settings import PeopleSettings
from hermes_memory_os.base.config import Section
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.hookspecs import hookimpl
from hermes_memory_os.kernel.tools import ChatCommand, Check, ToolCall, Verdict
from hermes_memory_os.people import (
    commands,
    conversations,
    copies,
    files,
    folders,
    health,
    job_news,
    mode,
    private_turns,
    roles,
)
from hermes_memory_os.storage.claims import Claim

if TYPE_CHECKING:
    from hermes_memory_os.kernel.core import Core


@hookimpl
def settings() -> list[type[Section]]:
    return [PeopleSettings]


@hookimpl
def chat_commands() -> list[ChatCommand]:
    return list(commands.COMMANDS)


@hookimpl
def check_tool_call(core: Core, scope: Scope, call: ToolCall) -> Verdict | None:
    refusal = roles.check(core, scope, call) or files.check(core, scope, call)
    if refusal and (hint := mode.how_to_link(core, scope)[0]):
        return replace(refusal, message=f"{refusal.message} Tell the user: {hint}")
    return refusal


@hookimpl
def health_checks(core: Core) -> list[Check]:
    return [
        Check("people", partial(health.check_people, core)),
        Check("roles", partial(health.check_roles, core)),
        Check("isolation", partial(health.check_isolation, core)),
        Check("file_guard", partial(health.check_file_guard, core)),
        Check("job_audience", partial(health.check_jobs, core)),
        Check("telegram_groups", partial(health.check_telegram, core)),
    ]


@hookimpl
def claims() -> list[Claim]:
    return [
        Claim(
            tables=[tables.accounts, tables.trusted_rooms, tables.link_attempts, tables.conversations],
            files=[folders.FILES],
            before_merge=conversations.drop_twins,
            before_erase=conversations.disown,
            paths_of=folders.folders_of,
            merge_files=folders.merge_folders,
        ),
        Claim(files=[f"{roster.COPY}*", roster.LOCK, mode.NEWS, mode.WELCOMED]),
        Claim(files=[private_turns.FOLDER, copies.WRITTEN, job_news.FOLDER]),
    ]
