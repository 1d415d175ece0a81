"""``people``: accounts, links, trusted rooms, roles, and erasing somebody."""

from argparse import Namespace
from dataclasses import asdict
from typing import Any

from hermes_memory_os.accounts import roster
from hermes_memory_os.accounts.access import is_solo, scope_of_account
from hermes_memory_os.accounts.settings import PRESETS, PeopleSettings
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.installation import Command
from hermes_memory_os.base.language import Words
from hermes_memory_os.base.scope import OWNER, Scope
from hermes_memory_os.cli import holders
from hermes_memory_os.cli.caller import insist, require_a_person
from hermes_memory_os.cli.shell import Report, Shell
from hermes_memory_os.erase import whole_namespace
from hermes_memory_os.host.install.people import write_settings
from hermes_memory_os.people import codes, commands, links, roles, unproven
from hermes_memory_os.web import passes


def run_list(shell: Shell, _: Namespace) -> Report:
    core = shell.core
    known, solo = roster.refresh(core), is_solo(core)
    people: list[dict[str, Any]] = []
    lines = [shell.say(f"Mode: {'solo' if solo else 'team'}", f"模式：{'单人' if solo else '团队'}")]
    for namespace in sorted({OWNER, *(account.namespace for account in known.accounts.values())}):
        names = {account: known.accounts[account].name for account in known.accounts_of(namespace)}
        held = [OWNER] if namespace == OWNER else roles.roles_of(core, next(iter(names)))
        people.append({"namespace": namespace, "accounts": list(names), "roles": held})
        lines.append(f"{namespace}  [{', '.join(held)}]")
        lines += [f"  {account}  {name}".rstrip() for account, name in names.items()]
    trusted = [room.removeprefix("room:") for room in known.trusted]
    own = list(core.config.section(PeopleSettings).own_rooms)
    if trusted:
        lines.append(shell.say("Trusted rooms: ", "受信任的群：") + ", ".join(trusted))
    if own:
        lines.append(shell.say("The owner's rooms: ", "所有者的群：") + ", ".join(own))
    data = {"mode": "solo" if solo else "team", "people": people, "trusted_rooms": trusted, "own_rooms": own}
    return Report(data, lines)


def run_link(shell: Shell, arguments: Namespace) -> Report:
    require_a_person("people link")
    if not arguments.account:
        if arguments.to != OWNER:
            raise MemoryOSError("bad_argument", "Name the account that joins.", "请写出要关联的账号。")
        code = codes.issue(shell.core, OWNER)
        return Report({"code": code, "minutes": codes.MINUTES}, commands.invitation(code, shell.language))
    account = scope_of_account(arguments.account).account
    other = OWNER if arguments.to == OWNER else scope_of_account(arguments.to).account
    question = shell.say(
        f"{account} and {other} will each read all that the other has saved, and that cannot be undone. Link?",
        f"{account} 和 {other} 将能读取对方保存的全部内容，解除关联也不会再分开。确定关联？",
    )
    warning = unproven.warning([account, other], shell.language)
    insist(f"{warning} {question}".strip(), yes=arguments.yes)
    namespace = links.link(shell.core, account, other)
    accounts = roster.current(shell.home).accounts_of(namespace)
    text = shell.say(f"{namespace} now has: ", f"{namespace} 现在的账号：") + ", ".join(accounts)
    return Report({"namespace": namespace, "accounts": accounts}, f"{text}\n{warning}".strip())


def run_unlink(shell: Shell, arguments: Namespace) -> Report:
    require_a_person("people unlink")
    account = scope_of_account(arguments.account).account
    kept = links.unlink(shell.core, account)
    text = shell.say(
        f"{account} starts with an empty memory. All that was saved stays with {kept}.",
        f"{account} 从空白记忆开始，已保存的内容留在 {kept}。",
    )
    return Report({"account": account, "memory_stays_with": kept}, text)


def run_trust(shell: Shell, arguments: Namespace) -> Report:
    require_a_person("people trust" if arguments.trusted else "people untrust")
    room, trusted = scope_of_account(arguments.room).account, arguments.trusted
    text = commands.trust(shell.core, Scope.owner(), room, shell.language, trusted=trusted)
    return Report({"room": room, "trusted": trusted}, text)


def run_role(shell: Shell, arguments: Namespace) -> Report:
    require_a_person("people role")
    account, role = scope_of_account(arguments.account).account, arguments.role
    known = PRESETS | shell.core.config.section(PeopleSettings).roles
    if role not in known:
        raise MemoryOSError(
            "no_such_role",
            f"There is no role {role!r}; there are {', '.join(known)}. Nothing was changed.",
            f"没有名为 {role!r} 的角色，现有：{'、'.join(known)}。未做任何更改。",
        )
    if roster.refresh(shell.core).person(account) == OWNER:
        raise MemoryOSError(
            "is_owner",
            f"{account} is the owner's, who has every tool. Nothing was changed; unlink it first.",
            f"{account} 属于所有者，可以使用所有工具。未做任何更改，请先解除关联。",
        )
    write_settings(shell.home, {("role_of", account): role})
    text = shell.say(f"{account} has the role {role}.", f"{account} 的角色是 {role}。")
    return Report({"account": account, "role": role}, text)


def run_erase(shell: Shell, arguments: Namespace) -> Report:
    require_a_person("people erase")
    found = whole_namespace.holdings(shell.core, holders.chosen(shell, arguments))
    whose = found.namespace + (f" ({', '.join(found.accounts)})" if found.accounts else "")
    facts, turns, files = found.rows["nodes"], found.rows["turns"], len(found.files)
    what = shell.say(f"{facts} facts, {turns} turns, {files} files", f"{facts} 条事实、{turns} 条对话、{files} 个文件")
    question = shell.say(f"Erase all of {whose} for good: {what}?", f"要永久清除 {whose} 的全部内容（{what}）吗？")
    insist(question, yes=arguments.yes)
    lines = [shell.say(f"Erased {whose}: {what}.", f"已清除 {whose}：{what}。")]
    if found.accounts:
        # Solo mode would otherwise come back with the last member gone, and show the owner their conversations.
        write_settings(shell.home, {("mode",): "team"})
    left = whole_namespace.erase(shell.core, found)
    if found.accounts and passes.end_all(shell.home):
        lines.append(shell.say("Everyone was signed out of the console.", "所有人都已退出控制台。"))
    if found.sessions:
        label = shell.say("Their conversations in Hermes: ", "他们在 Hermes 中的对话：")
        lines.append(label + " ".join(found.sessions))
    remarks = [*left, _out_of_reach()]
    lines += [words.in_language(shell.language) for words in remarks]
    return Report({**asdict(found), "left": [words.en for words in remarks]}, lines)


def _out_of_reach() -> Words:
    restore = Command("restore")
    return Words(
        "Out of reach: Hermes' own conversations (`hermes sessions delete`), logs, uploads and cron jobs "
        f"(`hermes cron`); backups (`{restore}` lists them), exports, a store that `migrate` left behind, and the "
        "sources of imports; what was said in other chats or put into shared memory; the chat app and your model "
        "provider. Whoever Hermes still lets in starts afresh.",
        "无法触及：Hermes 自己的对话（`hermes sessions delete`）、日志、上传的文件和定时任务（`hermes cron`）；"
        f"备份（`{restore}` 可列出）、导出文件、`migrate` 留下的旧库和导入的来源；"
        "在其他聊天中说过或放入共享记忆的内容；聊天软件和模型服务商。Hermes 仍然放行的人会从空白记忆开始。",
    )
