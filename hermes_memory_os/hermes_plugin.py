"""The entry point that Hermes loads. Every ``hermes`` command runs this, so it imports nothing heavy."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from hermes_memory_os.base import installation
from hermes_memory_os.base.installation import PLUGIN_NAME
from hermes_memory_os.host import watch

if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

registered = False  # the watch plugin of 0.1.0 reads this, and a profile has that copy until it is set up again


def register(ctx: Any) -> None:
    global registered
    if watch.faults.is_isolated():
        # Nothing of ours works from there. The profile may have no copy of the watch yet, so this one says so.
        watch.register(ctx)
        return
    # Before the imports, which are what takes long or fails.
    watch.stand_in(ctx)
    from hermes_memory_os.host import hermes, hooks, mem_command, tools
    from hermes_memory_os.host.install import loaded_copy
    from hermes_memory_os.host.wrapping import installer

    installation.served_home = hermes.home
    hooks.register(ctx)
    tools.register(ctx)
    mem_command.register(ctx)
    installer.register(ctx)
    loaded_copy.note_when_a_gateway_starts()
    ctx.register_cli_command(PLUGIN_NAME, "Long-term memory: search, edit and check it", _add_arguments, _run)
    registered = True


def _add_arguments(parser: ArgumentParser) -> None:
    from hermes_memory_os.cli.main import add_commands

    add_commands(parser)


def _run(arguments: Namespace) -> None:
    from hermes_memory_os.cli.main import run

    raise SystemExit(run(arguments, through_hermes=True))  # Hermes ignores a returned code
