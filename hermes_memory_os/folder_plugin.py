"""Loads the plugin from a profile's ``plugins`` folder, where nothing guarantees that its dependencies are installed.

Hermes up to 0.19 does not install them, and a running Hermes does not see those that were installed after its start.
"""

import logging
import re
from importlib.metadata import distributions
from typing import Any

from hermes_memory_os import installation, release
from hermes_memory_os.scope import LOCAL_SURFACES

log = logging.getLogger("hermes_memory_os")


def register(ctx: Any) -> None:
    if missing := missing_requirements():
        _explain(ctx, missing)
        return
    from hermes_memory_os import hermes_plugin

    hermes_plugin.register(ctx)


def missing_requirements() -> list[str]:
    """By name alone, since comparing versions and markers needs one of them. ``doctor`` does the rest."""
    everywhere = (requirement for requirement in release.DEPENDENCIES if ";" not in requirement)
    return [line for line in everywhere if not any(distributions(name=re.split(r"[^\w.-]", line)[0]))]


def _explain(ctx: Any, missing: list[str]) -> None:
    """In the log, as the answer to our command, and once in each conversation at the machine."""
    if installation.is_managed():
        advice = "Restart Hermes. If that does not help, run:\n请重启 Hermes。若仍不行，请运行："
    else:
        advice = "Run this, and then restart Hermes:\n请运行以下命令，然后重启 Hermes："
    message = (
        "[memory-os] Memory is off, because this Hermes lacks packages that the plugin needs.\n"
        f"记忆没有开启，因为当前的 Hermes 缺少插件所需的软件包。\n{advice}\n`{installation.repair_command(missing)}`"
    )
    told: set[str] = set()

    def add_to_reply(response_text: str = "", session_id: str = "", platform: str = "", **_: Any) -> str | None:
        if platform not in LOCAL_SURFACES or session_id in told:
            return None
        told.add(session_id)
        return f"{response_text}\n\n{message}"

    def accept_anything(parser: Any) -> None:
        parser.add_argument("words", nargs="...")

    def refuse(_arguments: Any) -> None:
        raise SystemExit(message)

    log.warning(message)
    ctx.register_hook("transform_llm_output", add_to_reply)
    ctx.register_cli_command(installation.PLUGIN_NAME, "Long-term memory (lacks packages)", accept_anything, refuse)
