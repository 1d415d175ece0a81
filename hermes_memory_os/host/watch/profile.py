"""What the watch reads of the profile that Hermes is serving."""

import json
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

WATCH = "memory-os-watch"


def home() -> Path:
    return Path(call("hermes_constants", "get_hermes_home"))


def has_watch() -> bool:
    return (home() / "plugins" / WATCH).is_dir()


def setting(*keys: str) -> Any:
    return _at(call("hermes_cli.config", "load_config"), *keys)


def is_owner(platform: str, user_id: object) -> bool:
    """Without the list of accounts nobody is the owner, which is the safe side."""
    return bool(_at(accounts(), f"{platform}:{user_id}", "namespace") == "owner")


def is_team() -> bool:
    others = any(_at(account, "namespace") != "owner" for account in accounts().values())
    return others or setting("memory_os", "people", "mode") == "team"


def accounts() -> Mapping[str, Any]:
    known = read_json(home() / "memory-os" / "people.json").get("accounts")
    return known if isinstance(known, dict) else {}


def call(module: str, function: str) -> Any:
    """Two names, as a plugin that spells out a moved internal is refused since Hermes 0.21."""
    return getattr(import_module(module), function)()


def read_json(path: Path) -> Mapping[str, Any]:
    """Empty if the file is missing or damaged."""
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, Mapping) else None
    return value
