"""Puts ``host/watch`` into a profile's ``plugins`` folder, where a rebuilt venv cannot take it away."""

import json
import shutil
from importlib.resources import files
from pathlib import Path

import yaml

from hermes_memory_os.host.install import config_file
from hermes_memory_os.host.install.interpreter import requirement

NAME = "memory-os-watch"
_DESCRIPTION = "Says so when Hermes has lost hermes-memory-os, and how to repair it."


def put(home: Path) -> None:
    _folder(home).mkdir(parents=True, exist_ok=True)
    for name, content in _files().items():
        config_file.replace(_folder(home) / name, content)


def remove(home: Path) -> None:
    if _folder(home).exists():
        shutil.rmtree(_folder(home))


def is_current(home: Path) -> bool:
    code = _folder(home) / "__init__.py"
    return code.is_file() and code.read_bytes() == _files()[code.name]


def _folder(home: Path) -> Path:
    return home / "plugins" / NAME


def _files() -> dict[str, bytes]:
    source = requirement()
    # Hermes after 0.19 reinstalls a plugin's dependencies after an update. Up to 0.19 it ignores them here.
    manifest = {"name": NAME, "description": _DESCRIPTION, "pip_dependencies": [source]}
    return {
        "__init__.py": (files("hermes_memory_os.host") / "watch" / "__init__.py").read_bytes(),
        "source.json": json.dumps({"source": source}).encode(),
        "plugin.yaml": yaml.safe_dump(manifest, sort_keys=False).encode(),
    }
