"""Finds the Python that Hermes runs on, and the command that installs us into it."""

import json
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import distributions
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from hermes_memory_os.base import extras, installation
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.installation import PLUGIN_NAME, hermes_command, in_sequence, join
from hermes_memory_os.base.profile import root_of

_PROBE = (
    "import importlib.util as u, json, sys;"
    "print(json.dumps([sys.prefix, *(u.find_spec(m) is not None for m in ('hermes_cli', 'hermes_memory_os', 'pip'))]))"
)
# A launcher names its Python on the first line, or hands over to another launcher further down.
_LAUNCHED = re.compile(r"""["'](/[^"'\n]*/(?:python[\d.]*|hermes))["']|(/[^\s"']*/(?:python[\d.]*|hermes))(?!\S)""")


@dataclass(frozen=True)
class Interpreter:
    python: Path
    prefix: str
    has_hermes: bool
    has_plugin: bool
    has_pip: bool

    @property
    def is_ours(self) -> bool:
        return self.prefix == sys.prefix


def hermes_interpreter(home: Path) -> Interpreter:
    """The Python that has both Hermes and us. Otherwise the error gives the command that makes it so."""
    if "hermes_cli" in sys.modules:  # a managed Hermes' Python is bare, and gets its packages as Hermes starts
        return Interpreter(Path(sys.executable), sys.prefix, True, True, find_spec("pip") is not None)
    launcher = shutil.which("hermes")
    theirs = _first_with_hermes([Path(sys.executable), *(_behind(Path(launcher)) if launcher else [])])
    if theirs is None and any(root_of(home).glob("installs/*/facts.json")):
        raise _managed(home)
    theirs = theirs or _first_with_hermes(_installers_venvs(home))
    if theirs is None:
        raise MemoryOSError(
            "hermes_not_found",
            "Hermes Agent was not found in this Python or on PATH. Nothing was changed. "
            "Install Hermes, or put its `hermes` command on PATH, and try again.",
            "在当前 Python 和 PATH 中都没有找到 Hermes Agent，未做任何更改。"
            "请先安装 Hermes，或把 `hermes` 命令加入 PATH。",
        )
    if not theirs.has_plugin and _has_plugin_folder(home):
        raise _only_through_hermes(home)
    if not theirs.has_plugin:
        command = in_sequence(install_command(theirs), setup_command(theirs.python, home))
        raise MemoryOSError(
            "wrong_interpreter",
            f"Hermes runs on {theirs.python}, which does not have this package. Nothing was changed. Run:\n{command}",
            f"Hermes 使用的是 {theirs.python}，其中没有安装本插件。未做任何更改。请运行：\n{command}",
        )
    return theirs


def _has_plugin_folder(home: Path) -> bool:
    return (home / "plugins" / PLUGIN_NAME).is_dir()


def _only_through_hermes(home: Path) -> MemoryOSError:
    steps = (("plugins", "enable", PLUGIN_NAME), (PLUGIN_NAME, "doctor"))
    command = in_sequence(*(hermes_command(home, *words) for words in steps))
    return MemoryOSError(
        "wrong_interpreter",
        f"This profile has its own copy of the plugin, which runs inside Hermes. Nothing was changed. Run:\n{command}",
        f"这个配置档有自己的插件副本，需要通过 Hermes 运行。未做任何更改。请运行：\n{command}",
    )


def _managed(home: Path) -> MemoryOSError:
    if _has_plugin_folder(home):
        return _only_through_hermes(home)
    origin = _origin()
    is_repository = "vcs_info" in origin or "dir_info" in origin  # and not a wheel or an sdist
    repository = origin["url"] if is_repository else installation.UNKNOWN_REPOSITORY
    command = hermes_command(home, "plugins", "install", f"{repository}#hermes_memory_os", "--enable")
    return MemoryOSError(
        "wrong_interpreter",
        f"This Hermes manages its own packages, and installs plugins itself. Nothing was changed. Run:\n{command}",
        f"此 Hermes 自行管理软件包，插件也由它来安装。未做任何更改。请运行：\n{command}",
    )


def _first_with_hermes(pythons: Iterable[Path]) -> Interpreter | None:
    for python in pythons:
        with suppress(OSError, subprocess.SubprocessError, ValueError):
            # Isolated, so that a clone in the current folder does not pass for an install.
            probe = subprocess.run([python, "-I", "-c", _PROBE], capture_output=True, timeout=60, check=True)
            found = Interpreter(python, *json.loads(probe.stdout))
            if found.has_hermes:
                return found
    return None


def _installers_venvs(home: Path) -> list[Path]:
    """Where Hermes' own installer puts its Python, unless Hermes manages its own packages."""
    checkout = root_of(home) / "hermes-agent"
    return [checkout / venv / python for venv in ("venv", ".venv") for python in ("bin/python", "Scripts/python.exe")]


def _behind(launcher: Path, hops: int = 3) -> list[Path]:
    """The Pythons that a `hermes` command may start."""
    launcher = launcher.resolve()
    try:
        with launcher.open("rb") as script:
            head = script.read(4096).decode(errors="replace")
    except OSError:
        return []
    pythons = []
    named = _LAUNCHED.findall(head) if head.startswith("#!") else []
    for quoted, bare in named:
        path = Path(quoted or bare)
        if path.name != "hermes":
            pythons.append(path)
        elif hops:
            pythons += _behind(path, hops - 1)
    return [*pythons, launcher.with_name("python"), launcher.with_name("python.exe")]


def setup_command(python: Path, home: Path) -> str:
    """One that works while our command is not on PATH and the plugin is off."""
    profile = ["--profile", home.name] if root_of(home) != home else []
    return join(python, "-m", "hermes_memory_os", "setup", *profile)


def install_command(theirs: Interpreter) -> str:
    install = ("install", requirement())
    if theirs.has_pip:
        return join(theirs.python, "-m", "pip", *install)
    if uv := shutil.which("uv"):
        return join(uv, "pip", *install, "--python", theirs.python)
    if find_spec("pip"):
        return join(sys.executable, "-m", "pip", "--python", theirs.python, *install)
    return in_sequence(join(theirs.python, "-m", "ensurepip"), join(theirs.python, "-m", "pip", *install))


def requirement() -> str:
    """What pip installs this copy from again, with its extras."""
    installed = ",".join(filter(extras.is_installed, extras.MODULES))
    name = f"hermes-memory-os[{installed}]" if installed else "hermes-memory-os"
    if installation.IS_PLUGIN_FOLDER:
        return f"{name} @ git+{installation.repository()}"
    origin = _origin()
    if vcs := origin.get("vcs_info"):
        url = origin["url"].replace("file:///", "file://localhost/", 1)  # pip 23 refuses one without a host
        return f"{name} @ {vcs['vcs']}+{url}@{vcs['commit_id']}"
    return f"{name} @ {origin['url']}" if origin else name


def _origin() -> dict[str, Any]:
    """Where pip took this copy from (PEP 610). Empty if it came from an index, or not through pip."""
    records = (found.read_text("direct_url.json") for found in distributions(name="hermes-memory-os"))
    return dict(json.loads(next(records, None) or "{}"))
