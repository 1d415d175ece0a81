"""Hermes calls every named provider plain ``custom`` once it is resolved. These keep the name."""

from functools import partial
from typing import Any

from hermes_memory_os.host.providers.needed import has_providers
from hermes_memory_os.host.wrapping import profiles
from hermes_memory_os.host.wrapping.wrap import Call, Wrap, any_profile


def _note_the_name(call: Call) -> Any:
    from hermes_memory_os.host.providers import callers

    callers.chosen.set(str(call["requested_provider"] or ""))
    return call.proceed()


def _name_the_agent(call: Call) -> Any:
    from hermes_memory_os.host.providers import callers

    agent = call["agent"]
    # Also in a profile without us, so that its calls are not taken for another profile's.
    callers.before_start(agent, str(call["parent_session_id"] or ""))
    result = call.proceed()
    if profiles.wants(callers.home_of(agent), "provider_names"):
        callers.remember_start(agent)
    return result


def _name_the_title(call: Call) -> Any:
    from hermes_memory_os.host.providers import callers

    callers.resume(str(call["session_id"]))
    return call.proceed()


_wrap = partial(Wrap, name="provider_names", needed=has_providers)

WRAPS = (
    _wrap(
        purpose="Notes which custom provider was asked for, to tell apart two that share a URL and a key.",
        module="hermes_cli.runtime_provider",
        attribute="_resolve_named_custom_runtime",
        parameters=("requested_provider",),
        around=_note_the_name,
    ),
    _wrap(
        purpose="Keeps that name, and the profile, with the agent that is made for it.",
        module="agent.agent_init",
        attribute="init_agent",
        parameters=("agent", "parent_session_id"),
        around=_name_the_agent,
        profile=any_profile,
    ),
    _wrap(
        purpose="Tells the thread that makes a title which profile and provider it works for.",
        module="agent.title_generator",
        attribute="auto_title_session",
        parameters=("session_id",),
        around=_name_the_title,
        profile=any_profile,
    ),
)
