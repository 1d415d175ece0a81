"""Adds our tools to Hermes' core and ACP toolsets, which keeps them visible under tool search and in editors."""

from collections.abc import Mapping

from hermes_memory_os.base.profile import listed
from hermes_memory_os.host.hermes import home, raw_config, resolve
from hermes_memory_os.host.wrapping import profiles

NAME = "core_toolset"


def core_tools() -> list[str]:
    tools: list[str] = resolve("toolsets", "_HERMES_CORE_TOOLS")
    return tools


def install(toolset_of: Mapping[str, str]) -> None:
    """Hermes still leaves out a toolset that is off for a platform, since it picks toolsets before it picks tools."""
    disabled = listed(raw_config(), "agent", "disabled_toolsets")
    if not profiles.turns_off(home(), NAME):
        # An editor's agent gets this one toolset, and none of any plugin's.
        for tools in (core_tools(), resolve("toolsets", "TOOLSETS")["hermes-acp"]["tools"]):
            tools.extend(name for name, toolset in toolset_of.items() if toolset not in disabled and name not in tools)
