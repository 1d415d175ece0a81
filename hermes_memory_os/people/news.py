"""What the owner, and the first person who writes, are told once. It waits in files, so it needs no database."""

import hashlib
from collections.abc import Collection
from pathlib import Path

from hermes_memory_os.accounts import roster
from hermes_memory_os.accounts.access import namespace_of
from hermes_memory_os.accounts.settings import PeopleSettings
from hermes_memory_os.base.installation import Command
from hermes_memory_os.base.language import Language
from hermes_memory_os.base.profile import data_folder, make_data_folder
from hermes_memory_os.base.scope import OWNER, Scope
from hermes_memory_os.kernel import notices
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.turns import Prompt
from hermes_memory_os.text.quoting import for_chat

_NEWCOMER = "people.news"  # the account that ended solo mode, until the owner has been told
_JOBS = "job-news"  # a folder with a file for each job, which is emptied once the owner has been told
_WELCOMED = "people.welcomed"
FILES = (_NEWCOMER, _JOBS, _WELCOMED)
HOW_TO_LINK = "welcome"  # the topic of a welcome, and of a refusal's advice: a conversation hears only one of them


def tell(core: Core, scope: Scope, prompt: Prompt) -> None:
    """Adds to this turn's reply what the chat has yet to be told."""
    language = core.config.language(prompt.message)
    if namespace_of(core, scope) != OWNER:
        if welcome := take_welcome(core, scope, language):
            notices.tell_once(prompt.conversation, HOW_TO_LINK, welcome)
        return
    if line := about_newcomer(core, language):
        notices.tell_once(prompt.conversation, line, line)
        drop_newcomer(core)
    if line := _take_jobs(core.home, language):
        notices.tell(prompt.conversation, [line])


def note_newcomer(core: Core, account: str) -> None:
    (make_data_folder(core.home) / _NEWCOMER).write_text(account, encoding="utf-8")


def newcomer(core: Core) -> str:
    """The account that ended solo mode, if the owner has yet to be told of it."""
    try:
        return (data_folder(core.home) / _NEWCOMER).read_text(encoding="utf-8", errors="replace")
    except FileNotFoundError:
        return ""


def drop_newcomer(core: Core) -> None:
    (data_folder(core.home) / _NEWCOMER).unlink(missing_ok=True)


def note_job(home: Path, job: str, chats: Collection[str]) -> None:
    """A job of the owner's runs without their memory, because others may read these chats."""
    named = f"{job} → {', '.join(sorted(chats))}"
    path = make_data_folder(home) / _JOBS / hashlib.sha256(named.encode()).hexdigest()[:16]
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        path.write_text(named, encoding="utf-8")


def about_newcomer(core: Core, language: Language) -> str:
    if not (account := newcomer(core)) or roster.current(core.home).person(account) == OWNER:
        return ""
    who = for_chat(account)
    return language.pick(
        f"{who} has written to this bot, so it is now in team mode: each person has their own memory, and the API "
        "server and kanban workers have none until you map them. If that account is yours, link it with /mem link. "
        f"Run `{Command('doctor')}` to see what others can reach.",
        f"{who} 给这个机器人发了消息，因此现在是团队模式：每个人各有自己的记忆，API 服务和看板任务在你指定之前"
        f"没有记忆。如果那是你的账号，请用 /mem link 关联。运行 `{Command('doctor')}` 可查看其他人能访问什么。",
    )


def _take_jobs(home: Path, language: Language) -> str:
    waiting = [path for path in sorted((data_folder(home) / _JOBS).glob("*")) if path.stat().st_size]
    if not waiting:
        return ""
    jobs = ", ".join(for_chat(path.read_text(encoding="utf-8")) for path in waiting)
    for path in waiting:
        path.write_bytes(b"")
    return language.pick(
        f"Others may read what these jobs send, so they run without your memory, your notes and the files in Hermes' "
        f"home: {jobs}. If only you read that chat, list it under `memory_os.people.own_rooms`.",
        f"这些定时任务发出的内容可能被别人看到，因此不使用你的记忆、笔记和 Hermes 目录中的文件：{jobs}。"
        "如果那个聊天只有你能看到，请把它加入 `memory_os.people.own_rooms`。",
    )


def take_welcome(core: Core, scope: Scope, language: Language) -> str:
    """For the first account that writes when ``setup`` knew of none: most likely the owner's, but not surely.

    It is given once. A command may have put the account into the roster before its first turn.
    """
    known = roster.current(core.home)
    others = {account.namespace for account in known.accounts.values()} - {known.person(scope.account)}
    is_team = core.config.section(PeopleSettings).mode == "team"
    if not scope.account or others or is_team or (data_folder(core.home) / _WELCOMED).exists():
        return ""
    (make_data_folder(core.home) / _WELCOMED).touch()
    return language.pick(
        f"This account has a memory of its own. If you are the owner, run `{Command('people link')}` on the machine "
        "to have the same memory and notes here.",
        f"这个账号有独立的记忆。如果你是所有者，请在本机运行 `{Command('people link')}`，"
        "这里就能使用同一份记忆和笔记。",
    )
