"""What ``doctor`` says about people."""

from pathlib import Path
from typing import Protocol

from hermes_memory_os.accounts import roster
from hermes_memory_os.accounts.access import is_solo
from hermes_memory_os.accounts.settings import PeopleSettings
from hermes_memory_os.base.errors import UPGRADE, MemoryOSError
from hermes_memory_os.base.installation import Command
from hermes_memory_os.base.language import Language
from hermes_memory_os.base.profile import data_folder
from hermes_memory_os.base.scope import OWNER, Scope
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.health import Health
from hermes_memory_os.kernel.verdicts import ToolCall
from hermes_memory_os.people import files, roles, unproven
from hermes_memory_os.people.folders import folder_of, notes_folder
from hermes_memory_os.people.telegram import telegram_settings


class Probes(Protocol):
    """None stands for a wrap that is not in place, which has a check of its own."""

    def conversations_found(self, scope: Scope, speakers: list[str]) -> list[str] | None:
        """Whose conversations ``session_search`` finds, in a scratch store that has one for each speaker."""

    def notes_file(self, scope: Scope) -> Path | None:
        """The ``MEMORY.md`` that Hermes would use."""

    def jobs_for_others(self) -> dict[str, list[str]]:
        """The owner's cron jobs that run without the owner's memory, by name, with the chats that they deliver to."""

    def missing_in_telegram(self) -> list[str]:
        """What the Telegram features need and Hermes' adapter lacks."""


def check_isolation(core: Core, language: Language) -> Health:
    member, probes = Scope.direct("doctor", "probe"), core.port(Probes)
    try:
        found, notes = probes.conversations_found(member, [member.speaker, "other"]), probes.notes_file(member)
    except MemoryOSError as error:
        if error.code != "needs_hermes":
            raise
        found, notes = None, None
    if found is None or notes is None:
        return Health("off", language.pick("not tried, since a wrap is not in place", "相关的包装未生效，没有检查"))
    if found == [member.speaker] and notes.parent == notes_folder(core.home, roster.unlinked(member.account)):
        detail = language.pick("a member gets only their own conversations and notes", "成员只能看到自己的对话和笔记")
        return Health("verified", detail)
    detail = language.pick(
        f"a member found the conversations of {found}, and got {notes}", f"成员找到了 {found} 的对话，并使用 {notes}"
    )
    return Health("degraded", detail, UPGRADE.in_language(language))


def check_people(core: Core, language: Language) -> Health:
    known = roster.refresh(core)
    owners = ", ".join(known.accounts_of(OWNER))
    if is_solo(core):
        detail = language.pick("solo mode", "单人模式")
    else:
        others = len({account.namespace for account in known.accounts.values()} - {OWNER})
        detail = language.pick(f"team mode; people besides the owner: {others}", f"团队模式；所有者之外有 {others} 人")
    if owners:
        detail += language.pick(f"; the owner is {owners}", f"；所有者是 {owners}")
    linked = [name for name, account in known.accounts.items() if len(known.accounts_of(account.namespace)) > 1]
    if warning := unproven.warning(sorted({*known.accounts_of(OWNER), *linked}), language):
        return Health("off", f"{detail}. {warning}", str(Command("people unlink ACCOUNT")))
    if owners:
        return Health("verified", detail)
    unlinked = language.pick("; no chat account is linked to the owner", "；所有者还没有关联聊天账号")
    return Health("verified", detail + unlinked, "" if is_solo(core) else str(Command("people link")))


def check_file_guard(core: Core, language: Language) -> Health:
    member = Scope.direct("doctor", "probe")
    own = folder_of(core.home, roster.unlinked(member.account)) / "result.txt"
    private = (data_folder(core.home) / "memory.db", core.home / "state.db", core.home / "memories" / "MEMORY.md")
    refused = [bool(files.check(core, member, ToolCall("read_file", {"path": str(path)}))) for path in (own, *private)]
    if refused == [False, True, True, True]:
        detail = language.pick(
            "a member's file tools open their own folder and no store", "成员的文件工具只能打开自己的目录"
        )
        return Health("verified", detail)
    detail = language.pick("a member's file tools can open a store", "成员的文件工具可以打开记忆库")
    fix = language.pick(
        f"Move the stores that are linked from {core.home} out of its workspace, home and skills folders.",
        f"请把 {core.home} 中链接的存储移出 workspace、home 和 skills 目录。",
    )
    return Health("degraded", detail, fix)


def check_roles(core: Core, language: Language) -> Health:
    """A shell for members is the owner's choice to make, so it is reported plainly, but does not fail ``doctor``."""
    if is_solo(core):
        return Health("verified", language.pick("only the owner uses this profile", "只有所有者在使用"))
    settings, known = core.config.section(PeopleSettings), roster.current(core.home)
    members = {name: name for name in sorted({*known.accounts, *settings.role_of}) if known.person(name) != OWNER}
    members[language.pick("any new member", "任何新成员")] = "doctor:probe"
    shells = {who: roles.shells_of(core, account) for who, account in members.items()}
    if not (with_a_shell := [who for who, tools in shells.items() if tools]):
        return Health("verified", language.pick("no member has terminal or execute_code", "没有成员可以执行命令或代码"))
    tools = ", ".join(tool for tool in roles.SHELLS if any(tool in own for own in shells.values()))
    detail = language.pick(
        f"{', '.join(with_a_shell)} can use {tools}, and so can read everything, including other people's memories",
        f"{'、'.join(with_a_shell)} 可以使用 {tools}，因此能读取所有内容，包括其他人的记忆",
    )
    return Health("off", detail, str(Command("setup --restricted")))


def check_jobs(core: Core, language: Language) -> Health:
    try:
        jobs = core.port(Probes).jobs_for_others()
    except MemoryOSError as error:
        if error.code != "needs_hermes":
            raise
        return Health("off", language.pick("not tried, since Hermes is not here", "这里没有 Hermes，没有检查"))
    if not jobs:
        return Health("verified", language.pick("no job of yours delivers to others", "你的定时任务都不发给别人"))
    named = "; ".join(f"{name} ({', '.join(chats)})" for name, chats in jobs.items())
    detail = language.pick(
        f"others may read these jobs, so they run without your memory: {named}",
        f"这些定时任务的结果可能被别人看到，因此不使用你的记忆：{named}",
    )
    fix = language.pick(
        "If only you read a chat, link its account, or list it under memory_os.people.own_rooms.",
        "如果某个聊天只有你能看到，请关联它的账号，或把它加入 memory_os.people.own_rooms。",
    )
    return Health("verified", detail, fix)


def check_telegram(core: Core, language: Language) -> Health:
    settings = telegram_settings(core.config)
    has_workspaces = settings.personal_workspace_chats or settings.auto_personal_workspace_chats
    features = {
        language.pick("context window", "上下文窗口"): settings.history_backfill,
        language.pick("personal workspaces", "个人工作区"): has_workspaces,
    }
    if not (on := ", ".join(name for name, wanted in features.items() if wanted)):
        return Health("off", language.pick("no context window or personal workspace", "未开启上下文窗口和个人工作区"))
    if missing := ", ".join(core.port(Probes).missing_in_telegram()):
        detail = language.pick(f"Hermes' Telegram adapter has no {missing}", f"Hermes 的 Telegram 适配器缺少 {missing}")
        return Health("degraded", detail, UPGRADE.in_language(language))
    return Health("verified", language.pick(f"Hermes' adapter has all that is needed for: {on}", f"适配器支持：{on}"))
