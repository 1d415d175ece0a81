"""Finds the Python that Hermes runs on, and the command that installs us into it."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from importlib.metadata import distribution
from importlib.util import find_spec
from pathlib import Path

from hermes_memory_os.errors import MemoryOSError
from hermes_memory_os.profile import root_of

_PROBE = (
    "import importlib.util as u, json, sys;"
    "print(json.dumps([sys.prefix, *(u.find_spec(m) is not None for m in ('hermes_cli', 'hermes_memory_os', 'pip'))]))"
)
_EXTRAS = {"audit": "ast_grep_py", "research": "pydantic_monty", "semantic": "onnxruntime"}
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
    theirs = next((found for python in _candidates(home) if (found := _inspect(python)) and found.has_hermes), None)
    if theirs is None:
        raise MemoryOSError(
            "hermes_not_found",
            "Hermes Agent was not found in this Python or on PATH. Nothing was changed. "
            "Install Hermes, or put its `hermes` command on PATH, and try again.",
            "在当前 Python 和 PATH 中都没有找到 Hermes Agent，未做任何更改。"
            "请先安装 Hermes，或把 `hermes` 命令加入 PATH。",
        )
    if not theirs.has_plugin:
        command = f"{install_command(theirs)} && {setup_command(theirs.python, home)}"
        raise MemoryOSError(
            "wrong_interpreter",
            f"Hermes runs on {theirs.python}, which does not have this package. Nothing was changed. Run:\n{command}",
            f"Hermes 使用的是 {theirs.python}，其中没有安装本插件。未做任何更改。请运行：\n{command}",
        )
    return theirs


def _candidates(home: Path) -> list[Path]:
    """Ours, then that of the `hermes` on PATH, then where Hermes' own installer puts its venv."""
    launcher = shutil.which("hermes")
    checkout = root_of(home) / "hermes-agent"
    venvs = [checkout / venv / python for venv in ("venv", ".venv") for python in ("bin/python", "Scripts/python.exe")]
    return [Path(sys.executable), *(_behind(Path(launcher)) if launcher else []), *venvs]


def _behind(launcher: Path, hops: int = 3) -> list[Path]:
    launcher = launcher.resolve()
    try:
        with launcher.open("rb") as script:
            head = script.read(4096).decode(errors="replace")
    except OSError:
        return []
    pythons = []
    for quoted, bare in _LAUNCHED.findall(head) if head.startswith("#!") else ():
        path = Path(quoted or bare)
        pythons += [path] if path.name != "hermes" else _behind(path, hops - 1) if hops else []
    return [*pythons, launcher.with_name("python"), launcher.with_name("python.exe")]


def _inspect(python: Path) -> Interpreter | None:
    try:
        # Isolated, so that a clone in the current folder does not pass for an install.
        probe = subprocess.run([python, "-I", "-c", _PROBE], capture_output=True, timeout=60, check=True)
        return Interpreter(python, *json.loads(probe.stdout))
    except (OSError, subprocess.SubprocessError, ValueError):
        return None


def setup_command(python: Path, home: Path) -> str:
    """One that works while our command is not on PATH and the plugin is off."""
    profile = ["--profile", home.name] if root_of(home) != home else []
    return _join(python, "-m", "hermes_memory_os", "setup", *profile)


def install_command(theirs: Interpreter) -> str:
    install = ("install", requirement())
    if theirs.has_pip:
        return _join(theirs.python, "-m", "pip", *install)
    if uv := shutil.which("uv"):
        return _join(uv, "pip", *install, "--python", theirs.python)
    if find_spec("pip"):
        return _join(sys.executable, "-m", "pip", "--python", theirs.python, *install)
    return f"{_join(theirs.python, '-m', 'ensurepip')} && {_join(theirs.python, '-m', 'pip', *install)}"


def requirement() -> str:
    """What installs this copy again: its extras, and where it came from (PEP 610), which an index does not record."""
    extras = ",".join(extra for extra, module in _EXTRAS.items() if find_spec(module))
    name = f"hermes-memory-os[{extras}]" if extras else "hermes-memory-os"
    origin = json.loads(distribution("hermes-memory-os").read_text("direct_url.json") or "{}")
    if vcs := origin.get("vcs_info"):
        url = origin["url"].replace("file:///", "file://localhost/", 1)  # pip 23 refuses one without a host
        return f"{name} @ {vcs['vcs']}+{url}@{vcs['commit_id']}"
    return f"{name} @ {origin['url']}" if origin else name


def _join(*words: object) -> str:
    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    return join([str(word) for word in words])
