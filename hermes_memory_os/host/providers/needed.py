"""Whether the wraps for custom providers go in at all. This runs in ``register()``."""

import os
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from hermes_memory_os.errors import MemoryOSError
from hermes_memory_os.host import hermes
from hermes_memory_os.profile import lookup, read_config, root_of
from hermes_memory_os.providers.entries import entries, unnamed_entry


def has_providers() -> bool:
    """In this profile, or in another that this gateway serves."""
    config = hermes.raw_config()
    if _has_any(config):
        return True
    switches = (config.get("multiplex_profiles"), lookup(config, "gateway", "multiplex_profiles"))
    if any(switches) or os.environ.get("GATEWAY_MULTIPLEX_PROFILES", "").strip().lower() in ("1", "true", "yes", "on"):
        root = root_of(hermes.home())
        for home in (root, *root.glob("profiles/*/")):
            with suppress(MemoryOSError):
                if _has_any(read_config(home)):
                    return True
    return False


def _has_any(config: Mapping[str, Any]) -> bool:
    return bool(entries(config) or unnamed_entry(config))
