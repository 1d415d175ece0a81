"""The part of ``setup`` that decides who the owner is, and between solo and team mode."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hermes_memory_os.accounts import roster
from hermes_memory_os.accounts.access import is_solo
from hermes_memory_os.accounts.settings import PeopleSettings
from hermes_memory_os.base import config_file
from hermes_memory_os.base.installation import Command
from hermes_memory_os.base.language import Language
from hermes_memory_os.base.scope import OWNER
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.people import links, unproven
from hermes_memory_os.people.admitted import admitted_to


@dataclass(frozen=True)
class PeoplePlan:
    to_link: list[str]
    settings: dict[tuple[str, ...], str]  # by their keys below `memory_os.people`


def plan(core: Core, language: Language, ask: Callable[[str], bool] | None, *, restricted: bool) -> PeoplePlan:
    """`ask` puts a question to the person; without it, only what leaves no doubt is decided."""
    found, known = admitted_to(core), roster.refresh(core)
    settings = core.config.section(PeopleSettings)
    everyone = sorted({*found.accounts, *found.vague, *known.accounts})
    others = [account for account in everyone if known.person(account) != OWNER]
    if found.open_to:
        solo = False
    elif not others:
        solo = settings.mode == "solo"
    elif ask:
        names = ", ".join(others)
        question = language.pick(f"Are all of these accounts yours? {names}", f"这些账号都是你自己的吗？{names}")
        solo = ask(f"{unproven.warning(others, language)} {question}".strip())
    else:
        solo = len(everyone) == 1 and settings.mode == "solo" and not unproven.is_unproven(everyone[0])
    wanted = {"mode": "solo" if solo else "team"} | ({"default_role": "restricted"} if restricted else {})
    return PeoplePlan(
        [account for account in others if solo and account not in found.vague],
        {(key,): value for key, value in wanted.items() if getattr(settings, key) != value},
    )


def carry_out(core: Core, decided: PeoplePlan) -> Path | None:
    """Returns the backup of ``config.yaml``, if that was changed."""
    backup = write_settings(core.home, decided.settings) if decided.settings else None
    for account in decided.to_link:
        links.link(core, account, OWNER)
    return backup


def write_settings(home: Path, settings: Mapping[tuple[str, ...], str]) -> Path | None:
    def change(document: Any) -> None:
        for keys, value in settings.items():
            *parents, last = ("memory_os", "people", *keys)
            section = document
            for key in parents:
                if section.get(key) is None:
                    section[key] = {}
                section = section[key]
            section[last] = value

    return config_file.edit(home, change)


def summary(core: Core, language: Language) -> list[str]:
    """What `setup` says of it afterwards."""
    found, solo = admitted_to(core), is_solo(core)
    owners = ", ".join(roster.current(core.home).accounts_of(OWNER))
    if solo:
        lines = [language.pick("Solo mode: you are the only user.", "单人模式：只有你一位用户。")]
    else:
        lines = [
            language.pick("Team mode: each person and room has its own memory.", "团队模式：每个人、每个群各有记忆。")
        ]
    if found.open_to:
        names = ", ".join(found.open_to)
        lines.append(
            language.pick(f"People who are not listed can write on: {names}", f"名单之外的人也能使用：{names}")
        )
    if owners:
        lines.append(language.pick(f"Your accounts: {owners}", f"你的账号：{owners}"))
    elif found.accounts or found.vague or found.open_to:
        how = language.pick("To use your own memory in a chat, link it: ", "要在聊天中使用你自己的记忆，请关联账号：")
        lines.append(f"{how}{Command('people link')}")
    role = core.config.section(PeopleSettings).default_role
    if not solo and role == "member":
        how = language.pick("To keep others from running commands: ", "要禁止其他人执行命令：")
        lines.append(f"{how}{Command('setup --restricted')}")
    elif not solo and role == "restricted":
        how = language.pick(
            "Others cannot run commands or open your files. To trust someone with the whole machine: ",
            "其他人不能执行命令，也不能打开你的文件。要把整台机器交给某人使用：",
        )
        lines.append(f"{how}{Command('people role ACCOUNT member')}")
    return lines
