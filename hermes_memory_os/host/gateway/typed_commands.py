"""Finds out what Hermes would do with a message that starts with a slash, and checks it against the speaker."""

from typing import Any

from hermes_memory_os.base.scope import Scope
from hermes_memory_os.host import hermes
from hermes_memory_os.host.platforms.adapter_calls import admits, command_of
from hermes_memory_os.people import slash_commands
from hermes_memory_os.people.slash_commands import SlashCommand, Source
from hermes_memory_os.transcripts.sessions import line_of


def check_command(event: Any, gateway: Any, scope: Scope) -> None:
    """Raises for a command that the speaker may not use. Text such as `/etc/hosts is empty` is no command."""
    if not (typed := event.get_command()):
        return
    if name := command_of(event):
        command = SlashCommand(name, "hermes", event.get_command_args(), name == "model" and _saves_model_switches())
    else:
        command = SlashCommand(typed, _source_of(typed, gateway))
    slash_commands.check(hermes.core(), scope, command)
    # Hermes turns strangers away only after our hook, and they must not get a conversation.
    if name in slash_commands.READ_THE_CONVERSATION and admits(gateway, event.source):
        session = gateway.session_store.get_or_create_session(event.source).session_id
        slash_commands.check_reading(hermes.core(), scope, command, session, line_of(hermes.home(), session))


def _source_of(typed: str, gateway: Any) -> Source:
    """In the order in which Hermes looks, after its own commands."""
    if typed in (gateway.config.quick_commands or {}):
        return "quick"
    if hermes.resolve("hermes_cli.plugins", "get_plugin_command_handler")(typed.replace("_", "-")):
        return "plugin"
    bundle = hermes.resolve("agent.skill_bundles", "resolve_bundle_command_key")
    skill = hermes.resolve("agent.skill_commands", "resolve_skill_command_key")
    return "skill" if bundle(typed) or skill(typed) else "nobody"


def _saves_model_switches() -> bool:
    """Since Hermes 0.17, its settings can make `/model` save a switch without `--global`."""
    module, decision = "hermes_cli.model_switch", "resolve_persist_behavior"
    return hermes.has(module, decision) and bool(hermes.resolve(module, decision)(is_global=False, is_session=False))
