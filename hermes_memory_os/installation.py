"""How this copy was installed, and so what a person must type to reach or repair it. It needs no dependency."""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

PLUGIN_NAME = "memory-os"
FOLDER = Path(__file__).parent
# `hermes plugins install` puts the package at <profile>/plugins/memory-os. Otherwise pip has installed it.
IS_PLUGIN_FOLDER = FOLDER.parent.name == "plugins"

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
    quote = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    return quote([str(word) for word in words])


def _profile_option(home: Path) -> list[str]:
    if home.parent.name == "profiles":
        return ["-p", home.name]
    # After `hermes profile use`, a command that names no profile goes to another one.
    return ["-p", "default"] if (home / "active_profile").exists() else []
