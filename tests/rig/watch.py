"""For tests of the watch plugin."""

import re

NOTICE = "running without hermes-memory-os"

# What `hermes update` does to a plugin that no longer resolves.
EVICT = """
from hermes_constants import get_hermes_home
from pm.plugin_eviction import PluginEviction

plugins = get_hermes_home() / "plugins"
folder = (plugins / "memory-os").resolve()
[(config, _before, after)] = PluginEviction([(plugins, "memory-os", folder)], {folder: "a conflict"}).edits
config.write_bytes(after)
"""


def commands_in(notice):
    """The one that repairs the plugin, and the one that goes on without it."""
    return re.findall("^`(.*)`$", notice, re.MULTILINE)
