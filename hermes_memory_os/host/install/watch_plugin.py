"""Puts ``host/watch`` into a profile's ``plugins`` folder, where a rebuilt venv cannot take it away.

The Memory tab goes with it, since Hermes' dashboard looks for tabs only in that folder.
"""

import json
import re
import shutil
from pathlib import Path

import yaml

from hermes_memory_os.base import config_file
from hermes_memory_os.base.profile import PLUGIN_NAME
from hermes_memory_os.host.install.interpreter import requirement

NAME = "memory-os-watch"
_DESCRIPTION = "Says so when Hermes has lost hermes-memory-os, and how to repair it."
_CODE = Path(__file__).parents[1] / "watch"
_TAB = Path(__file__).parents[2] / "dashboard"


def put(home: Path) -> None:
    """It declares no dependency, so no update of Hermes has a reason to disable it."""
    manifest = yaml.safe_dump({"name": NAME, "description": _DESCRIPTION}, sort_keys=False)
    source = json.dumps(_origin(home)).encode()
    files = {"source.json": source, **_tab(home), **_code(), "plugin.yaml": manifest.encode()}
    for name, content in files.items():
        (folder(home) / name).parent.mkdir(parents=True, exist_ok=True)
        config_file.replace(folder(home) / name, content)


def remove(home: Path) -> None:
    if folder(home).exists():
        shutil.rmtree(folder(home))


def is_current(home: Path) -> bool:
    copies = {folder(home) / name: content for name, content in (_code() | _tab(home)).items()}
    return all(path.is_file() and path.read_bytes() == content for path, content in copies.items())


def folder(home: Path) -> Path:
    return home / "plugins" / NAME


def _code() -> dict[str, bytes]:
    """``__init__.py`` comes last, for a Hermes that starts while the others are being written."""
    return {path.name: path.read_bytes() for path in sorted(_CODE.glob("*.py"), reverse=True)}


def _tab(home: Path) -> dict[str, bytes]:
    """Nothing after `hermes plugins install`, whose folder has the tab itself."""
    if (home / "plugins" / PLUGIN_NAME).is_dir():
        return {}
    return {f"{_TAB.name}/{path.name}": path.read_bytes() for path in _TAB.iterdir() if path.is_file()}


def _origin(home: Path) -> dict[str, object]:
    """From where the plugin can be installed again: `source` is for pip, and `repository` for Hermes."""
    source = requirement()
    return {"source": source, "repository": _repository(source), "is_folder": (home / "plugins" / PLUGIN_NAME).is_dir()}


def _repository(source: str) -> str:
    """The URL of the clone or git repository in a pip requirement; "" for a wheel, an sdist or a bare name."""
    url = source.partition(" @ ")[2]
    if url.endswith((".whl", ".tar.gz", ".zip")):
        return ""
    return re.sub(r"^git\+|@[0-9a-f]{40}$", "", url)
