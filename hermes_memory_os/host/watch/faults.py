"""Whether the plugin should be running in this profile and is not, why, and what brings it back."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from . import profile

_NAME = "memory-os"
_THEN = "\n" if sys.platform == "win32" else " && "  # Windows' own PowerShell has no &&


@dataclass(frozen=True)
class Fault:
    cause: str
    cause_zh: str
    repair: str  # a command line

    def notice(self) -> str:
        """For the owner."""
        # Hermes disables only a plugin that it can find.
        is_found = _folder().is_dir() or is_isolated() or not profile.has_watch()
        disable = _hermes("plugins", "disable", _NAME if is_found else profile.WATCH)
        return (
            f"[memory-os] Hermes is running without hermes-memory-os: {self.cause}. Memory and the gate are off, and "
            "other people's messages are refused. Your memories are safe. Run this, and then restart Hermes:\n"
            f"Hermes 没有加载 hermes-memory-os：{self.cause_zh}。记忆和工具调用检查已停止，其他人的消息会被拒绝。"
            f"记忆数据完好。请运行以下命令，然后重启 Hermes：\n`{self.repair}`\n"
            "Or go on without it, and let everyone share Hermes' one memory:\n"
            f"也可以不再使用本插件，让所有人共用 Hermes 的同一份记忆：\n`{disable}`"
        )


def is_isolated() -> bool:
    """Whether this is the process that `plugins.isolation: host` runs plugins in, from which no wrap reaches Hermes."""
    return os.environ.get("HERMES_PLUGIN_HOST_PROCESS") == "1"


def find() -> Fault | None:
    """Asked on each turn, because Hermes may load the plugin after the watch, and can load it again."""
    state = {} if is_isolated() else _state_in_hermes()
    # A plugin folder that lacks its packages loads, but registers no tool.
    if state.get("enabled") and state.get("tools"):
        return None
    # Our `uninstall`, and Hermes' `disable` and `remove`, take the name out of this list. An update does not.
    if _NAME not in (profile.setting("plugins", "enabled") or ()):
        return None
    return _explain(state)


def _state_in_hermes() -> Mapping[str, Any]:
    """What this profile's plugin manager made of the plugin. Empty if it found none."""
    try:
        plugins = profile.call("hermes_cli.plugins", "get_plugin_manager").list_plugins()
        return next((plugin for plugin in plugins if plugin["name"] == _NAME), {})
    except (ImportError, AttributeError, KeyError, TypeError) as error:
        return {"unreadable": str(error)}


def _explain(state: Mapping[str, Any]) -> Fault:
    error = str(state.get("error") or "").partition("\n")[0][:200]
    if is_isolated():
        return Fault(
            "`plugins.isolation: host` runs plugins in another process, where this one cannot work",
            "`plugins.isolation: host` 让插件在另一个进程中运行，本插件在那里无法工作",
            _hermes("config", "set", "plugins.isolation", "in_process"),
        )
    if not state:
        return Fault("it is no longer installed", "它已不在安装环境中", _reinstall())
    if _NAME in (profile.setting("plugins", "disabled") or ()):
        enable = _hermes("plugins", "enable", _NAME)
        return Fault(
            "it is in `plugins.disabled`, where an update of Hermes puts a plugin that no longer fits",
            "它被列入了 `plugins.disabled`，Hermes 更新时会这样处理不再兼容的插件",
            _THEN.join([_update(), enable]) if _folder().is_dir() else enable,
        )
    if error.startswith("load timed out"):
        return Fault(
            "it took longer to load than `plugins.load_timeout_seconds` allows",
            "加载时间超过了 `plugins.load_timeout_seconds`",
            _hermes("config", "set", "plugins.load_timeout_seconds", "120"),
        )
    if state.get("enabled") or error.startswith("No module named"):
        return Fault("packages that it needs are missing", "缺少它所需的软件包", _restore_packages())
    if "unreadable" in state:
        why = state["unreadable"]
        return Fault(f"it did not load (its state cannot be read ({why}))", f"无法读取其状态（{why}）", _update())
    return Fault(f"it did not load ({error})", f"加载失败（{error}）", _update())


def _reinstall() -> str:
    """Hermes' package manager drops whatever pip adds, so there even a former pip install returns as a folder."""
    origin = profile.read_json(Path(__file__).with_name("source.json"))
    if not (origin.get("is_folder") or _is_managed()):
        return _pip([origin.get("source", "hermes-memory-os")])
    source = f"{origin.get('repository') or '<git URL>'}#hermes_memory_os"
    return _hermes("plugins", "install", source, "--enable", *(["--force"] if _folder().exists() else []))


def _update() -> str:
    """`update` needs Hermes' record of the source, which it does not keep until Hermes 0.19."""
    is_recorded = _NAME in profile.read_json(_folder().parent / ".install-metadata.json")
    return _hermes("plugins", "update", _NAME) if _folder().is_dir() and is_recorded else _reinstall()


def _restore_packages() -> str:
    if not (needed := profile.read_json(_folder() / "release.json").get("dependencies")):
        return _reinstall()
    return "hermes pm repair" if _is_managed() else _pip(needed)


def _folder() -> Path:
    """Where `hermes plugins install` puts the plugin."""
    return profile.home() / "plugins" / _NAME


def _is_managed() -> bool:
    manager = getattr(sys.modules.get("pm"), "__file__", None)
    return manager is not None and (Path(manager).parents[1] / "uv.lock").is_file()


def _pip(requirements: Sequence[str]) -> str:
    with_pip = _join(sys.executable, "-m", "pip", "install", *requirements)
    if find_spec("pip"):
        return with_pip
    if uv := shutil.which("uv"):
        return _join(uv, "pip", "install", *requirements, "--python", sys.executable)
    return _THEN.join([_join(sys.executable, "-m", "ensurepip"), with_pip])


def _hermes(*words: str) -> str:
    """A command for this profile, whichever one `hermes profile use` has chosen."""
    home = profile.home()
    if home.parent.name == "profiles":
        return _join("hermes", "-p", home.name, *words)
    return _join("hermes", *(["-p", "default"] if (home / "active_profile").exists() else []), *words)


def _join(*words: str) -> str:
    """On Windows too, a requirement's > needs quotes."""
    if sys.platform == "win32":
        return " ".join(f'"{word}"' if re.search(r"[\s<>|&;,()^]", word) else word for word in words)
    return shlex.join(words)
