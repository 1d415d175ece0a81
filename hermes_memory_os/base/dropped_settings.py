"""Notices the settings that a rewrite of ``config.yaml`` has dropped.

Up to 0.21, Hermes reads a file with a repeated key, and saves it without the earlier value. The file then looks valid.
So we keep a copy of it, until each of those settings is back or the owner has deleted the copy.
"""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from hermes_memory_os.base.yaml_mistakes import Place, name_of, repeats_in

OURS = "memory_os"


def keep_copy(folder: Path, text: str) -> None:
    folder.mkdir(exist_ok=True)
    copy = folder / f"repeated-key-{hashlib.sha256(text.encode()).hexdigest()[:8]}.yaml"
    if not copy.exists():
        copy.touch(mode=0o600)
        copy.write_text(text, encoding="utf-8")


def find(folder: Path, config: Mapping[str, Any]) -> tuple[Path, list[str]] | None:
    """A copy, and the names of its settings that `config` has lost. A copy of which nothing is lost is deleted."""
    for copy in sorted(folder.glob("repeated-key-*.yaml")):
        # Another process may be deleting it, or the owner may have cut it up while copying from it.
        with suppress(OSError, ValueError, yaml.YAMLError):
            if not (text := copy.read_text(encoding="utf-8")):  # it is being written
                continue
            if lost := _lost(text, config):
                return copy, lost
            copy.unlink()
    return None


def _lost(text: str, config: Mapping[str, Any]) -> list[str]:
    """A setting counts as lost while it is what a rewrite leaves. Any other value is the owner's choice."""
    rewritten, loader = yaml.safe_load(text), yaml.SafeLoader(text)
    lost = [
        name_of(place)
        for repeat in repeats_in(loader.get_single_node(), OURS)
        for place, value in _settings(repeat.place, loader.construct_document(repeat.dropped))
        if value != _at(config, place) == _at(rewritten, place)
    ]
    return list(dict.fromkeys(lost))


def _settings(place: Place, value: Any) -> Iterator[tuple[Place, Any]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _settings((*place, key), inner)
    elif value is not None:
        yield place, value


def _at(value: Any, place: Place) -> Any:
    for step in place:
        steps = dict(enumerate(value)) if isinstance(value, list) else value
        value = steps.get(step) if isinstance(steps, Mapping) else None
    return value
