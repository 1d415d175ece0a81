"""``setup`` and ``uninstall``."""

from __future__ import annotations

from argparse import Namespace
from typing import TYPE_CHECKING

from hermes_memory_os.cli.shell import Commands, Report, Shell
from hermes_memory_os.profile import data_folder

if TYPE_CHECKING:
    from hermes_memory_os.host.install.switch import Outcome


def register(commands: Commands) -> None:
    commands.add("setup", "turn the plugin on for a profile and create its store", _setup)
    commands.add("uninstall", "turn the plugin off for a profile and keep its data", _uninstall)


def _setup(shell: Shell, _: Namespace) -> Report:
    from hermes_memory_os.host.install import interpreter, switch

    interpreter.hermes_interpreter(shell.home)
    store = shell.core.database.description  # before the config, so that a store that fails enables nothing
    outcome = switch.turn_on(shell.home, _toolsets())
    lines = [
        shell.say(f"Memory is on for {shell.home}.", f"已为 {shell.home} 开启记忆。"),
        shell.say(f"Store: {store}", f"记忆库：{store}"),
    ]
    if any((shell.home / "memories" / name).is_file() for name in ("MEMORY.md", "USER.md")):
        lines.append(shell.say("To bring in Hermes' notes: ", "导入 Hermes 已有的笔记：") + "hermes-memory-os import")
    lines.append(shell.say("To see it work: ", "查看实际效果：") + "hermes-memory-os doctor --live")
    return _report(shell, outcome, lines, store=store)


def _uninstall(shell: Shell, _: Namespace) -> Report:
    from hermes_memory_os.host.install import switch

    outcome = switch.turn_off(shell.home, _toolsets())
    kept = data_folder(shell.home)
    lines = [
        shell.say(f"Memory is off for {shell.home}.", f"已为 {shell.home} 关闭记忆。"),
        shell.say(
            f"Your data is kept (in {kept}, or in your PostgreSQL), and `setup` brings it back.",
            f"数据仍然保留（在 {kept} 或你的 PostgreSQL 中），运行 `setup` 即可恢复。",
        ),
    ]
    return _report(shell, outcome, lines)


def _toolsets() -> list[str]:
    from hermes_memory_os.core import all_tools

    return sorted({tool.toolset for tool in all_tools().values()})


def _report(shell: Shell, outcome: Outcome, lines: list[str], **details: str) -> Report:
    from hermes_memory_os.host.install.gateway import running_pid

    changes = [f"config.yaml: {edit}" for edit in outcome.edits]
    changes = changes or [shell.say("config.yaml needed no change.", "config.yaml 无需更改。")]
    if outcome.backup:
        changes.append(shell.say(f"Backup: {outcome.backup}", f"备份：{outcome.backup}"))
    restart = bool(outcome.edits and running_pid(shell.home))
    if restart:
        lines.append(
            shell.say("A gateway is running; restart it: ", "网关正在运行，请重启：") + "hermes gateway restart"
        )
    data = {
        "home": shell.home,
        "changes": [*map(str, outcome.edits)],
        "backup": outcome.backup,
        "restart_gateway": restart,
    }
    return Report(data | details, "\n".join([lines[0], *changes, *lines[1:]]))
