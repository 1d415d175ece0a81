"""Notes who has written, which may end solo mode, and what the owner and a newcomer are then told."""

from hermes_memory_os.accounts import roster
from hermes_memory_os.accounts.access import is_solo
from hermes_memory_os.accounts.settings import PeopleSettings
from hermes_memory_os.base.installation import Command
from hermes_memory_os.base.language import Language, Words
from hermes_memory_os.base.profile import data_folder, make_data_folder
from hermes_memory_os.base.scope import OWNER, Scope
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.text.quoting import clip, for_chat, one_line

NEWS = "people.news"
WELCOMED = "people.welcomed"


def hear(core: Core, scope: Scope) -> None:
    """An authorised person has written. Needs no database, so that solo mode always ends before their turn."""
    if not scope.account:
        return
    was_solo = is_solo(core)
    core.heard.add(scope.account)
    if was_solo and not is_solo(core):
        (make_data_folder(core.home) / NEWS).write_text(scope.account, encoding="utf-8")


def register(core: Core, scope: Scope, name: str) -> None:
    """Keep what is known of the speaker, and bring the roster's copy up to date."""
    known = roster.refresh(core).accounts.get(scope.account)
    name = clip(one_line(name.encode(errors="replace").decode()), 80)
    chat = scope.chat if scope.audience == "direct" and not scope.in_workspace else ""
    if scope.account and not (known and name in ("", known.name) and chat in ("", known.chat)):
        roster.change(core, lambda connection: roster.enrol(connection, scope.account, name=name, chat=chat))


def newcomer(core: Core) -> str:
    """The account that ended solo mode, if the owner has yet to be told of it."""
    try:
        return (data_folder(core.home) / NEWS).read_text(encoding="utf-8", errors="replace")
    except FileNotFoundError:
        return ""


def news(core: Core, language: Language) -> str:
    """What the owner has yet to be told; "" if nothing."""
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


def how_to_link(core: Core, scope: Scope) -> Words:
    """To go with a refusal. Both are empty if the owner has an account on this platform."""
    owners = roster.current(core.home).accounts_of(OWNER)
    if not scope.account or any(account.startswith(f"{scope.platform}:") for account in owners):
        return Words("", "")
    return Words(
        f"This account is not linked to the owner. If you are the owner, run `{Command('people link')}` "
        "in a terminal on the machine.",
        f"这个账号没有关联到所有者。如果你是所有者，请在本机的终端中运行 `{Command('people link')}`。",
    )


def take_welcome(core: Core, scope: Scope, language: Language) -> str:
    """For the first account that writes when ``setup`` knew of none: most likely the owner's, but not surely.

    It is given once. A command may have put the account into the roster before its first turn.
    """
    known = roster.current(core.home)
    others = {account.namespace for account in known.accounts.values()} - {known.person(scope.account)}
    is_team = core.config.section(PeopleSettings).mode == "team"
    if not scope.account or others or is_team or (data_folder(core.home) / WELCOMED).exists():
        return ""
    (make_data_folder(core.home) / WELCOMED).touch()
    return language.pick(
        f"This account has a memory of its own. If you are the owner, run `{Command('people link')}` on the machine "
        "to have the same memory and notes here.",
        f"这个账号有独立的记忆。如果你是所有者，请在本机运行 `{Command('people link')}`，"
        "这里就能使用同一份记忆和笔记。",
    )


def news_told(core: Core) -> None:
    (data_folder(core.home) / NEWS).unlink(missing_ok=True)
