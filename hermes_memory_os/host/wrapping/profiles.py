"""Which of the profiles that one Hermes process serves have enabled us. Wraps are process-wide, and must ask."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from hermes_memory_os.base.profile import PLUGIN_NAME, config_or_empty, listed, lookup
from hermes_memory_os.host import hermes

_loaded_for: set[Path] = set()


def register(ctx: Any) -> None:
    _loaded_for.add(home := hermes.home())
    if hasattr(ctx, "on_unload"):  # since Hermes 0.20
        ctx.on_unload(lambda: _loaded_for.discard(home))


def is_enabled_in(config: Mapping[str, Any]) -> bool:
    enabled, disabled = listed(config, "plugins", "enabled"), listed(config, "plugins", "disabled")
    return PLUGIN_NAME in enabled and PLUGIN_NAME not in disabled


def enables_us(home: Path) -> bool:
    """Also before Hermes has loaded the profile's plugins, and until it has unloaded them."""
    if home in _loaded_for or is_enabled_in(config_or_empty(home)):
        return True
    # Until Hermes 0.19, the first profile's plugins serve all, so our hooks run for this one too.
    return bool(_loaded_for) and not hermes.at_least(0, 20)


def wants(home: Path, wrap: str) -> bool:
    return enables_us(home) and not turns_off(home, wrap)


def turns_off(home: Path, wrap: str) -> bool:
    return lookup(config_or_empty(home), "memory_os", "wraps", wrap) is False
