"""Notices the settings that a rewrite of ``config.yaml`` has dropped.

Until Hermes 0.21, a file with a repeated key is read, and saved without the earlier value. The file then looks valid.
So we keep a copy of it, until each of those settings is back or the owner has deleted the copy.
"""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from hermes_memory_os.base import yaml_loading
from hermes_memory_os.base.files import replacing
from hermes_memory_os.base.language import Words
from hermes_memory_os.base.yaml_mistakes import Place, name_of, repeats_in

OURS = "memory_os"


def keep_copy(folder: Path, text: str) -> None:
    folder.mkdir(exist_ok=True)
    copy = folder / f"repeated-key-{hashlib.sha256(text.encode()).hexdigest()[:8]}.yaml"
    if not copy.exists():
        with replacing(copy) as file:
            file.write(text.encode())


def find(folder: Path, config: Mapping[str, Any]) -> Words | None:
    """Names the settings that `config` has lost, and the copy that has them. A copy with none is deleted."""
    for copy in sorted(folder.glob("repeated-key-*.yaml")):
        # Another process may be deleting it, or the owner may have cut it up while copying from it.
        with suppress(OSError, ValueError, yaml.YAMLError):
            if lost := ", ".join(_lost(copy.read_text(encoding="utf-8"), config)):
                return Words(
                    f"it had a repeated key, and what the first one set is now gone: {lost}. "
                    f"Put that back from {copy}, or delete that copy to go on without it",
                    f"其中曾有重复的键，前一处的设置现已丢失：{lost}。请从 {copy} 补回；如果不再需要，删除该副本即可",
                )
            copy.unlink()
    return None


def _lost(text: str, config: Mapping[str, Any]) -> list[str]:
    """A setting counts as lost while it is what a rewrite leaves. Any other value is the owner's choice."""
    rewritten, loader = yaml_loading.load(text), yaml_loading.loader_for(text)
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
