"""``mcp``."""

import sys
from argparse import Namespace
from importlib.metadata import distributions
from pathlib import Path

from packaging.requirements import Requirement

from hermes_memory_os.base import extras, installation, release
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.installation import Command
from hermes_memory_os.cli.caller import can_ask, runs_below_hermes
from hermes_memory_os.cli.shell import Report, Shell
from hermes_memory_os.host.project import project_at
from hermes_memory_os.mcp_server.calls import ClientCalls
from hermes_memory_os.text.quoting import for_terminal


def run_mcp(shell: Shell, arguments: Namespace) -> Report:
    if runs_below_hermes():  # whoever talks to that Hermes would have the owner's memory
        raise MemoryOSError(
            "forbidden",
            f"`{Command('mcp')}` gives the owner's memory to other agents, and this one was started from within "
            "Hermes. Nothing was read or changed. In Hermes, use the memory_graph tools.",
            f"`{Command('mcp')}` 会把所有者的记忆提供给其他智能体，而这条命令是在 Hermes 之内启动的。"
            "未读取或更改任何内容。在 Hermes 中请使用 memory_graph 工具。",
        )
    _require_the_sdk()
    if can_ask():
        command = str(Command("mcp"))
        text = shell.say(
            f"An MCP client starts this itself. Put this command into its settings:\n{command}",
            f"这条命令应由 MCP 客户端启动。请把它写进客户端的设置：\n{command}",
        )
        return Report({"command": command}, text)
    from hermes_memory_os.mcp_server.stdio import serve

    project = _repository(shell.home) if arguments.project is None else arguments.project.strip()
    opening = shell.say(f"Serving the owner's memory in {shell.home}", f"正在提供 {shell.home} 中所有者的记忆")
    print(for_terminal(opening), file=sys.stderr)
    serve(ClientCalls(shell.core, project))
    return Report({"stopped": True}, shell.say("Stopped.", "已停止。"))


def _repository(home: Path) -> str:
    """A desktop app starts its servers in some folder of its own, so a mere folder is no project here."""
    here = Path.cwd()
    is_in_one = any((folder / ".git").exists() for folder in (here, *here.parents) if folder != Path.home())
    return project_at(here, home) if is_in_one else ""


def _require_the_sdk() -> None:
    wanted = _requirement_of_mcp(release.EXTRAS["mcp"])
    if wanted and any(
        wanted.specifier.contains(found.version, prereleases=True) for found in distributions(name="mcp")
    ):
        return
    command = extras.install_command("mcp")
    # Another version than Hermes' own could break Hermes as an MCP client.
    pin = _requirement_of_mcp([line for hermes in distributions(name="hermes-agent") for line in hermes.requires or ()])
    if pin and not installation.is_managed():
        command = installation.pip_command([f"mcp{pin.specifier}"])
    raise MemoryOSError(
        "needs_extra",
        f"This needs the MCP SDK ({wanted}). Install it with `{command}`, and restart the client.",
        f"此功能需要 MCP SDK（{wanted}）。请用 `{command}` 安装，然后重启客户端。",
    )


def _requirement_of_mcp(lines: list[str]) -> Requirement | None:
    return next((one for one in map(Requirement, lines) if one.name == "mcp"), None)
