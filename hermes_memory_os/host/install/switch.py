"""Turns the plugin and its toolsets on and off in a profile's ``config.yaml``."""

import hashlib
import json
from collections.abc import Mapping, MutableMapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from hermes_memory_os.base import config_file
from hermes_memory_os.base.language import Words
from hermes_memory_os.base.profile import (
    PLUGIN_NAME,
    bad_config,
    config_backups,
    data_folder,
    listed,
    lookup,
    make_data_folder,
    read_config,
)
from hermes_memory_os.host.install import watch_plugin
from hermes_memory_os.host.providers import migration

_PLUGINS = (PLUGIN_NAME, watch_plugin.NAME)


class Edit(NamedTuple):
    """Put a name into a list, or take it out."""

    keys: tuple[str, ...]
    name: str
    present: bool

    def __str__(self) -> str:
        return f"{'.'.join(self.keys)}: {'+' if self.present else '-'} {self.name}"


@dataclass(frozen=True)
class ConfigChange:
    edits: list[Edit]
    backup: Path | None = None


def turn_on(home: Path, toolsets: Sequence[str]) -> ConfigChange:
    config = read_config(home)
    wanted = [Edit(("plugins", key), name, key == "enabled") for name in _PLUGINS for key in ("enabled", "disabled")]
    for toolset in toolsets:
        wanted.append(Edit(("agent", "disabled_toolsets"), toolset, False))
        # A plugin's toolset is on unless Hermes has seen it for a platform whose list then lacks it.
        for platform in _platforms(config, "known_plugin_toolsets", toolset):
            if isinstance(lookup(config, "platform_toolsets", platform), list):
                wanted.append(Edit(("platform_toolsets", platform), toolset, True))
            else:
                wanted.append(Edit(("known_plugin_toolsets", platform), toolset, False))
    return _finish_turning_on(home, wanted)


def add_watch(home: Path) -> ConfigChange:
    """For a profile in which the plugin is already enabled. Unlike `turn_on`, it leaves off whatever is turned off."""
    is_unwanted = watch_plugin.NAME in listed(read_config(home), "plugins", "disabled")
    return _finish_turning_on(home, [] if is_unwanted else [Edit(("plugins", "enabled"), watch_plugin.NAME, True)])


def was_turned_on(home: Path) -> bool:
    """True from `turn_on` or `add_watch` until `turn_off`. The watch is no sign: Hermes copies it into a clone."""
    return (data_folder(home) / "setup.json").exists()


def _finish_turning_on(home: Path, wanted: Sequence[Edit]) -> ConfigChange:
    migration.keep_keys(home)
    outcome = _apply(home, wanted)
    watch_plugin.put(home)
    # Since Hermes 0.20, a terminal starts with last time's toolsets, which lack ours.
    (home / "cache" / "plugin_toolset_keys.json").unlink(missing_ok=True)
    if outcome.edits or not was_turned_on(home):
        receipt = {"backup": outcome.backup and outcome.backup.name, "digest": _digest(home)}
        config_file.replace(make_data_folder(home) / "setup.json", json.dumps(receipt).encode())
    return outcome


def turn_off(home: Path, toolsets: Sequence[str]) -> ConfigChange:
    """If the file is still as `turn_on` left it, it goes back to what it was, byte for byte."""
    config = read_config(home)
    wanted = [Edit(("plugins", "enabled"), name, False) for name in _PLUGINS]
    for toolset in toolsets:  # Hermes warns of a toolset that it does not know
        for platform in _platforms(config, "platform_toolsets", toolset):
            # Known and not listed, it would count as turned off when the plugin is enabled again.
            wanted += [Edit((key, platform), toolset, False) for key in ("platform_toolsets", "known_plugin_toolsets")]
    before_setup = _before_setup(home)
    outcome = _apply(home, wanted)
    if before_setup and outcome.edits:
        config_file.replace(home / "config.yaml", before_setup.read_bytes())
        _apply(home, wanted)  # that setup may have found the plugin enabled, and only turned a toolset on
    (data_folder(home) / "setup.json").unlink(missing_ok=True)
    watch_plugin.remove(home)
    return outcome


def _before_setup(home: Path) -> Path | None:
    try:
        receipt = json.loads((data_folder(home) / "setup.json").read_bytes())
        backup = config_backups(home) / str(receipt["backup"])
        return backup if backup.is_file() and receipt["digest"] == _digest(home) else None
    except (OSError, ValueError, KeyError):
        return None


def _digest(home: Path) -> str:
    return hashlib.sha256((home / "config.yaml").read_bytes()).hexdigest()


def _platforms(config: Mapping[str, Any], key: str, toolset: str) -> list[str]:
    lists = config.get(key)
    return [name for name in lists if toolset in listed(lists, name)] if isinstance(lists, Mapping) else []


def _apply(home: Path, wanted: Sequence[Edit]) -> ConfigChange:
    config = read_config(home)
    edits = [edit for edit in wanted if (edit.name in listed(config, *edit.keys)) != edit.present]

    def change(document: Any) -> None:
        for edit in edits:
            names = _list_at(home, document, edit.keys)
            if edit.present and edit.name not in names:
                names.append(edit.name)
            while not edit.present and edit.name in names:
                names.remove(edit.name)

    return ConfigChange(edits, config_file.edit(home, change) if edits else None)


def _list_at(home: Path, document: Any, keys: tuple[str, ...]) -> list[str]:
    value = document
    for depth, key in enumerate(keys, 1):
        kind = list if depth == len(keys) else MutableMapping
        if value.get(key) is None:
            value[key] = [] if kind is list else {}
        value = value[key]
        if not isinstance(value, kind):
            name = ".".join(keys[:depth])
            shape = "a list, such as [a, b]" if kind is list else "`key: value` lines"
            raise bad_config(home / "config.yaml", Words(f"`{name}` must be {shape}", f"`{name}` 的格式不对"))
    names: list[str] = value
    return names
