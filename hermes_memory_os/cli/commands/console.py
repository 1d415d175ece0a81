"""``serve``, ``signin`` and ``service``."""

import socket
import sys
from argparse import Namespace
from contextlib import suppress

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.installation import Command
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.cli.caller import started_by_hermes
from hermes_memory_os.cli.shell import Report, Shell
from hermes_memory_os.web import passes
from hermes_memory_os.web.feature import invitation
from hermes_memory_os.web.service import unit_path, unit_text
from hermes_memory_os.web.settings import ConsoleSettings


def run_serve(shell: Shell, _: Namespace) -> Report:
    import uvicorn  # with the web framework, which the other commands here do not need

    from hermes_memory_os.web.app import console

    settings = shell.core.config.section(ConsoleSettings)
    try:
        listener = socket.create_server(("127.0.0.1", settings.port))
    except OSError as error:
        raise MemoryOSError(
            "port_taken",
            f"Cannot listen at {settings.local_url}: {error.strerror}. If the console is already running, "
            f"`{Command('signin')}` prints a link. Otherwise set memory_os.console.port.",
            f"无法监听 {settings.local_url}：{error.strerror}。如果控制台已在运行，可用 `{Command('signin')}` "
            "获取链接；否则请设置 memory_os.console.port。",
        ) from error
    print(shell.say(f"The console is at {settings.local_url}", f"控制台地址：{settings.local_url}"), file=sys.stderr)
    if sys.stderr.isatty() and not started_by_hermes():  # a link has no place in a service's log
        print(passes.link_for(shell.core, Scope.owner()), file=sys.stderr)
    # No access log, because addresses hold sign-in tokens and what people search for.
    config = uvicorn.Config(console(shell.core), access_log=False, log_level="warning", server_header=False)
    with listener, suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
    return Report({"stopped": True}, shell.say("Stopped.", "已停止。"))


def run_signin(shell: Shell, arguments: Namespace) -> Report:
    if arguments.end_all:
        ended = passes.end_all(shell.home)
        text = shell.say(f"Links and sessions ended: {ended}.", f"已结束 {ended} 个链接和会话。")
        return Report({"ended": ended}, text)
    if started_by_hermes():  # with a link, a model could approve its own proposals
        raise MemoryOSError(
            "forbidden",
            "Only a person signs in, and this command was started by Hermes. Send /mem console in a direct chat.",
            "只有人可以登录，而这条命令是由 Hermes 启动的。请在私聊中发送 /mem console。",
        )
    link = passes.link_for(shell.core, Scope.owner())
    return Report({"link": link}, invitation(link, shell.language))


def run_install(shell: Shell, _: Namespace) -> Report:
    if sys.platform != "linux":
        raise MemoryOSError(
            "no_systemd",
            f"This system has no systemd. Have its own service manager run `{Command('serve')}`.",
            f"此系统没有 systemd。请用系统自带的服务管理器运行 `{Command('serve')}`。",
        )
    path = unit_path(shell.home)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(unit_text(shell.home), encoding="utf-8")
    start = f"systemctl --user daemon-reload && systemctl --user enable --now {path.name}"
    text = shell.say(
        f"Wrote {path}. To start it now and at each login:", f"已写入 {path}。立即启动并在登录时自动运行："
    )
    return Report({"unit": path, "start": start}, f"{text}\n{start}")


def run_uninstall(shell: Shell, _: Namespace) -> Report:
    path = unit_path(shell.home)
    for file in (path, path.parent / "default.target.wants" / path.name):
        file.unlink(missing_ok=True)
    stop = f"systemctl --user stop {path.name}"
    text = shell.say(f"{path} is gone. To stop a console that is running:", f"已删除 {path}。停止正在运行的控制台：")
    return Report({"unit": path, "stop": stop}, f"{text}\n{stop}")
