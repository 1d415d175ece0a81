"""Finds the custom providers in ``config.yaml``. Cheap enough for ``register()``."""

from collections.abc import Mapping
from typing import Any

from hermes_memory_os.base.profile import listed, lookup

UNNAMED = "custom"

# Hermes, its docs and local servers use these where no key is needed.
_PLACEHOLDERS = ("no-key-required", "no-key", "none")


def slug(name: object) -> str:
    """A provider's name as Hermes compares it, without ``custom:``."""
    return str(name or "").strip().lower().replace(" ", "-").removeprefix("custom:")


def first_text(entry: Mapping[str, Any], *keys: str) -> str:
    """Hermes accepts several spellings of most keys."""
    return next((text for key in keys if isinstance(value := entry.get(key), str) and (text := value.strip())), "")


def url_in(entry: Mapping[str, Any]) -> str:
    return first_text(entry, "base_url", "baseUrl", "url", "api")


def real_key(key: object) -> str:
    return key.strip() if isinstance(key, str) and key.strip().lower() not in _PLACEHOLDERS else ""


def entries(config: Mapping[str, Any]) -> list[tuple[str, Mapping[str, Any]]]:
    """Each entry of ``custom_providers`` and ``providers`` that has a URL, with the name that it goes by."""
    keyed = lookup(config, "providers")
    found = [(lookup(entry, "name"), entry) for entry in listed(config, "custom_providers")]
    found += keyed.items() if isinstance(keyed, Mapping) else ()
    return [
        (name.strip(), entry)
        for name, entry in found
        if isinstance(name, str) and name.strip() and isinstance(entry, Mapping)
        if url_in(entry) and entry.get("enabled") is not False
    ]


def unnamed_entry(config: Mapping[str, Any]) -> Mapping[str, Any] | None:
    """A URL and a key in the ``model`` section. Without a key it is a local server, which needs none of this."""
    if not isinstance(model := config.get("model"), Mapping) or slug(model.get("provider")) != UNNAMED:
        return None
    entry = {"base_url": model.get("base_url"), "api_key": model.get("api_key"), "model": model.get("default")}
    return entry if url_in(entry) and real_key(entry["api_key"]) else None
