"""How this copy was installed, and so what a person must type to reach or repair it. It needs no dependency."""

import json
import os
import re
import shlex
import shutil
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from hermes_memory_os.base.language import Words

PLUGIN_NAME = "memory-os"
FOLDER = Path(__file__).parents[1]
# `hermes plugins install` puts the package at <profile>/plugins/memory-os. Otherwise pip has installed it.
IS_PLUGIN_FOLDER = FOLDER.parent.name == "plugins"
UNKNOWN_REPOSITORY = "<git URL>"

# Set when Hermes loads the plugin: the home of the profile that it is serving at the time of the call.
served_home: Callable[[], Path] | None = None


@dataclass(frozen=True)
class Command:
    """One of our commands, for a message. It is spelled when it is formatted, for the profile that is then served."""

    words: str

    def __str__(self) -> str:
        home = served_home() if served_home else Path(os.environ.get("HERMES_HOME", ""))
        if not IS_PLUGIN_FOLDER and shutil.which("hermes-memory-os"):
            program = join("hermes-memory-os", *_profile_option(home))
        elif served_home:
            program = hermes_command(home, PLUGIN_NAME)
        else:
            program = join(sys.executable, "-m", "hermes_memory_os", *_profile_option(home))
        return f"{program} {self.words}"


def hermes_command(home: Path, *words: str) -> str:
    return join("hermes", *_profile_option(home), *words)


def join(*words: object) -> str:
    """A command line for this system's shell."""
    if sys.platform != "win32":
        return shlex.join(map(str, words))
    # subprocess.list2cmdline would leave the > of a requirement bare, for the shell to take as a redirection.
    return " ".join(f'"{word}"' if re.search(r"[\s<>|&;,()^]", word) else word for word in map(str, words))


def in_sequence(*lines: str) -> str:
    """Commands to run one after another. Windows' own PowerShell has no ``&&``."""
    return ("\n" if sys.platform == "win32" else " && ").join(lines)


def _profile_option(home: Path) -> list[str]:
    if home.parent.name == "profiles":
        return ["-p", home.name]
    # After `hermes profile use`, a command that names no profile goes to another one.
    return ["-p", "default"] if (home / "active_profile").exists() else []


def is_managed() -> bool:
    """Whether Hermes' package manager keeps our dependencies. It drops any package that was added by hand."""
    manager = getattr(sys.modules.get("pm"), "__file__", None)
    # A Hermes that pip installed has the manager's code too, but not the lock file that it builds from.
    return IS_PLUGIN_FOLDER and manager is not None and (Path(manager).parent.parent / "uv.lock").is_file()


def python_path() -> str:
    """The PYTHONPATH of a child that needs this process' packages. A managed Hermes' Python has none of its own."""
    return os.pathsep.join(filter(os.path.isabs, sys.path))


def plugins_command(*words: str) -> str:
    """`hermes plugins ...`, for the profile that holds this plugin folder."""
    return hermes_command(FOLDER.parent.parent, "plugins", *words)


def repository(folder: Path = FOLDER) -> str:
    """The git URL from which Hermes installed a plugin folder. Until Hermes 0.19, it keeps no record of that."""
    try:
        records = json.loads((folder.parent / ".install-metadata.json").read_bytes())
        return str(records[folder.name]["source"]).partition("#")[0]
    except (OSError, ValueError, KeyError, TypeError):
        return UNKNOWN_REPOSITORY


def pip_command(requirements: Sequence[str]) -> str:
    """Installs packages into this Python. Hermes' installer makes its venv with uv, and then there is no pip in it."""
    with_pip = join(sys.executable, "-m", "pip", "install", *requirements)
    if find_spec("pip"):
        return with_pip
    if uv := shutil.which("uv"):
        return join(uv, "pip", "install", "--python", sys.executable, *requirements)
    return in_sequence(join(sys.executable, "-m", "ensurepip"), with_pip)


def repair_command(requirements: Sequence[str]) -> str:
    """Brings back packages that this copy declares."""
    return "hermes pm repair" if is_managed() else pip_command(requirements)


def upgrade_command(folder: Path) -> str:
    """For a plugin folder. `update` refuses one whose source Hermes has not recorded."""
    home = folder.parent.parent
    if repository(folder) != UNKNOWN_REPOSITORY:
        return hermes_command(home, "plugins", "update", folder.name)
    return hermes_command(home, "plugins", "install", f"{UNKNOWN_REPOSITORY}#hermes_memory_os", "--enable", "--force")


def upgrade_advice() -> Words:
    if IS_PLUGIN_FOLDER:
        update = upgrade_command(FOLDER)
        return Words(f"Upgrade the plugin: `{update}`.", f"请升级插件：`{update}`。")
    return Words("Upgrade hermes-memory-os.", "请升级 hermes-memory-os。")
