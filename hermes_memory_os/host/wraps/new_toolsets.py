"""Since Hermes 0.20, a terminal's toolsets are picked while plugins still load, from a list saved at the last start.

So the first session after the plugin was enabled would have none of our tools.
"""

import json
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from hermes_memory_os.host import hermes
from hermes_memory_os.host.wrapping.wrap import Call, Wrap

_unlisted: set[str] = set()


def note_unlisted(ours: Iterable[str]) -> None:
    """To be called from ``register()``, since Hermes saves the list again once the plugins have loaded."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        saved = json.loads((hermes.home() / "cache" / "plugin_toolset_keys.json").read_bytes())
        _unlisted.update(set(ours) - set(saved["toolset_keys"]))


def _add_unlisted(call: Call) -> Any:
    given = call["enabled_toolsets"]
    if not (_unlisted and given and call["platform"] == "cli"):
        return call.proceed()
    configured = hermes.resolve("hermes_cli.tools_config", "_get_platform_tools")(dict(hermes.raw_config()), "cli")
    of_plugins = hermes.resolve("hermes_cli.plugins", "get_plugin_toolset_keys_nowait")()
    if not configured - of_plugins <= set(given):  # the person chose others, as with --toolsets
        return call.proceed()
    return call.proceed(enabled_toolsets=sorted({*given, *(_unlisted & configured)}))


WRAPS = (
    Wrap(
        name="new_toolsets",
        purpose="Gives our tools to the first terminal session after the plugin was enabled.",
        module="agent.agent_init",
        attribute="init_agent",
        parameters=("enabled_toolsets", "platform"),
        around=_add_unlisted,
        needed=lambda: hermes.has("hermes_cli.plugins", "get_plugin_toolset_keys_nowait"),
    ),
)
