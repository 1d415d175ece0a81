"""In a profile's ``plugins`` folder, nothing guarantees that our dependencies are installed. This says which are not.

Until Hermes 0.19 nothing installs them, and a running Hermes does not see those that were installed after its start.
"""

import re
from argparse import REMAINDER, ArgumentParser, Namespace
from importlib.metadata import distributions
from typing import Any

from hermes_memory_os.base import installation, release
from hermes_memory_os.base.boundary import log
from hermes_memory_os.base.scope import LOCAL_SURFACES

_OFF = (
    "[memory-os] Memory is off, because this Hermes lacks packages that the plugin needs.\n"
    "记忆没有开启，因为当前的 Hermes 缺少插件所需的软件包。"
)
_IN_A_CHAT = (
    "The owner can restart the gateway, and if that does not help, run `hermes memory-os doctor`.\n"
    "所有者可以重启网关；若仍不行，请运行 `hermes memory-os doctor`。"
)


def missing_requirements() -> list[str]:
    """By name alone, since comparing versions and markers needs one of them. ``doctor`` does the rest."""
    everywhere = (requirement for requirement in release.DEPENDENCIES if ";" not in requirement)
    return [line for line in everywhere if not any(distributions(name=re.split(r"[^\w.-]", line)[0]))]


def explain(ctx: Any, missing: list[str]) -> None:
    """In the log, as the answer to our command, and once in each conversation with a person."""
    if installation.is_managed():
        advice = "Restart Hermes. If that does not help, run:\n请重启 Hermes。若仍不行，请运行："
    else:
        advice = "Run this, and then restart Hermes:\n请运行以下命令，然后重启 Hermes："
    of_some_systems = [requirement for requirement in release.DEPENDENCIES if ";" in requirement]
    in_full = f"{_OFF}\n{advice}\n`{installation.repair_command([*missing, *of_some_systems])}`"
    heard: set[str] = set()
    waiting: dict[str, str] = {}

    def begin_turn(session_id: str = "", platform: str = "", sender_id: str = "", **_: Any) -> None:
        is_chat = bool(sender_id) and "webhook" not in platform
        if session_id not in heard and (is_chat or platform in LOCAL_SURFACES):
            heard.add(session_id)
            # Nothing can tell who the owner is, so a chat gets no path of this machine.
            waiting[session_id] = f"{_OFF}\n{_IN_A_CHAT}" if is_chat else in_full

    def add_to_reply(response_text: str = "", session_id: str = "", **_: Any) -> str | None:
        return f"{response_text}\n\n{notice}" if (notice := waiting.pop(session_id, "")) else None

    def accept_anything(parser: ArgumentParser) -> None:
        parser.add_argument("words", nargs=REMAINDER)

    def refuse(_arguments: Namespace) -> None:
        raise SystemExit(in_full)

    log.warning(in_full)
    ctx.register_hook("pre_llm_call", begin_turn)
    ctx.register_hook("transform_llm_output", add_to_reply)
    ctx.register_cli_command(installation.PLUGIN_NAME, "Long-term memory (lacks packages)", accept_anything, refuse)
