"""``setup`` and ``uninstall``."""

import sys
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from hermes_memory_os.accounts import roster
from hermes_memory_os.accounts.access import is_solo
from hermes_memory_os.base.boundary import attempt
from hermes_memory_os.base.installation import PLUGIN_NAME, hermes_command, is_managed
from hermes_memory_os.base.profile import data_folder
from hermes_memory_os.base.scope import OWNER
from hermes_memory_os.cli.caller import can_ask, confirm, require_a_person, started_by_hermes
from hermes_memory_os.cli.shell import Report, Shell
from hermes_memory_os.dispatch import all_toolsets
from hermes_memory_os.host import hermes
from hermes_memory_os.host.install import interpreter, people, switch
from hermes_memory_os.host.install.gateway import restart_command, running_pid
from hermes_memory_os.host.install.switch import ConfigChange
from hermes_memory_os.transfer.overlay import detection


def run_setup(shell: Shell, arguments: Namespace) -> Report:
    from hermes_memory_os.host.install import setting_up  # it needs filelock, and `uninstall` must work without

    interpreter.hermes_interpreter(shell.home)
    store = shell.core.database.description  # before the config, so that a store that fails enables nothing
    ask = confirm if can_ask() and not arguments.yes and not started_by_hermes() else None
    plan = people.plan(shell.core, shell.language, ask, restricted=arguments.restricted)
    with setting_up.alone(shell.home):
        # First, so that no turn runs with the plugin on and the owner unknown.
        backup = people.carry_out(shell.core, plan)
        outcome = switch.turn_on(shell.home, all_toolsets())
    outcome = replace(outcome, backup=backup or outcome.backup)
    settings = [f"memory_os.people.{'.'.join(keys)}: {value}" for keys, value in plan.settings.items()]
    lines = [
        shell.say(f"Memory is on for {shell.home}.", f"已为 {shell.home} 开启记忆。"),
        shell.say(f"Store: {store}", f"记忆库：{store}"),
        *setting_up.summary(shell.core, shell.language),
    ]
    details = {
        "store": store,
        "overlay": bool(detection.signs(shell.core.config)),
        "mode": "solo" if is_solo(shell.core) else "team",
        "owner_accounts": roster.current(shell.home).accounts_of(OWNER),
    }
    return _report(shell, outcome, lines, settings, **details)


def run_uninstall(shell: Shell, _: Namespace) -> Report:
    require_a_person("uninstall")
    outcome = switch.turn_off(shell.home, all_toolsets())
    if is_managed():
        # Otherwise Hermes would take the changed list of plugins for an unfinished update, at its next start.
        attempt("removing our packages", lambda: hermes.resolve("pm", "sync_venv")(explicit=True))
    kept = data_folder(shell.home)
    is_folder = (shell.home / "plugins" / PLUGIN_NAME).is_dir()
    enable, remove = (hermes_command(shell.home, "plugins", verb, PLUGIN_NAME) for verb in ("enable", "remove"))
    lines = [
        shell.say(f"Memory is off for {shell.home}.", f"已为 {shell.home} 关闭记忆。"),
        shell.say(
            f"Your data is kept (in {kept}, or in your PostgreSQL). To bring it back: ",
            f"数据仍然保留（在 {kept} 或你的 PostgreSQL 中）。恢复使用：",
        )
        + (enable if is_folder else interpreter.setup_command(Path(sys.executable), shell.home)),
    ]
    if any(account.namespace != OWNER for account in roster.current(shell.home).accounts.values()):
        lines.append(
            shell.say(
                "Others use this bot. Unless you take them off Hermes' allowlists, they now get your notes, everyone's "
                "conversations and every tool.",
                "还有其他人在使用这个机器人。除非把他们移出 Hermes 的允许名单，否则他们现在可以看到你的笔记和所有人的"
                "对话，并使用所有工具。",
            )
        )
    if is_folder:
        lines.append(shell.say("To delete the plugin's files as well: ", "同时删除插件的文件：") + remove)
    return _report(shell, outcome, lines)


def _report(
    shell: Shell, outcome: ConfigChange, lines: list[str], settings: Sequence[str] = (), **details: object
) -> Report:
    edits = [*map(str, outcome.edits), *settings]
    changes = [f"config.yaml: {edit}" for edit in edits]
    changes = changes or [shell.say("config.yaml needed no change.", "config.yaml 无需更改。")]
    if outcome.backup:
        changes.append(shell.say(f"Backup: {outcome.backup}", f"备份：{outcome.backup}"))
    restart = bool(outcome.edits and running_pid(shell.home))
    if restart:
        advice = shell.say("A gateway is running; restart it: ", "网关正在运行，请重启：")
        lines.append(advice + restart_command(shell.home))
    data = {"home": shell.home, "changes": edits, "backup": outcome.backup, "restart_gateway": restart}
    return Report(data | details, [lines[0], *changes, *lines[1:]])
