"""The checks of ``doctor`` on what we run in: Python, Hermes, dependencies, permissions and the gateway."""

import os
import platform
import shlex
import sys
from collections.abc import Iterator
from functools import partial
from importlib.metadata import PackageNotFoundError, requires, version
from pathlib import Path

from packaging.requirements import Requirement
from packaging.version import Version

from hermes_memory_os.errors import UPGRADE
from hermes_memory_os.extension import Check, Health
from hermes_memory_os.host.bridges.loaded import has_loaded_this_install
from hermes_memory_os.host.install import interpreter, watch_plugin
from hermes_memory_os.host.install.gateway import running_pid
from hermes_memory_os.installation import Command
from hermes_memory_os.language import Language
from hermes_memory_os.profile import data_folder, listed, read_config

_TESTED_HERMES = Version("0.16"), Version("0.20")


def checks(home: Path) -> list[Check]:
    return [
        Check("hermes", _hermes),
        Check("dependencies", partial(_dependencies, home)),
        Check("permissions", partial(_permissions, home)),
        Check("watch", partial(_watch, home)),
        Check("gateway", partial(_gateway, home)),
    ]


def _hermes(language: Language) -> Health:
    found = Version(version("hermes-agent"))
    detail = f"Hermes {found}, Python {platform.python_version()} ({sys.executable})"
    if _TESTED_HERMES[0] <= found < _TESTED_HERMES[1]:
        return Health("verified", detail)
    fix = language.pick(*UPGRADE)
    return Health("degraded", detail + language.pick(": this Hermes is untested", "：此 Hermes 版本未经测试"), fix)


def _dependencies(home: Path, language: Language) -> Health:
    if unmet := ", ".join(_unmet()):
        fix = interpreter.install_command(interpreter.hermes_interpreter(home))
        return Health("degraded", language.pick("missing or too old: ", "缺失或版本过旧：") + unmet, fix)
    return Health("verified", language.pick("all are installed", "均已安装"))


def _unmet() -> Iterator[str]:
    for needed in map(Requirement, requires("hermes-memory-os") or ()):
        if needed.marker is None or needed.marker.evaluate({"extra": ""}):
            try:
                if not needed.specifier.contains(version(needed.name), prereleases=True):
                    yield f"{needed.name}{needed.specifier}"
            except PackageNotFoundError:
                yield needed.name


def _permissions(home: Path, language: Language) -> Health:
    folder = data_folder(home)
    if not folder.is_dir():
        return Health("off", language.pick(f"{folder} does not exist", f"{folder} 不存在"), str(Command("setup")))
    if locked := [path for path in (folder, *folder.iterdir()) if not os.access(path, os.R_OK | os.W_OK)]:
        detail = language.pick(f"this user cannot write to {locked[0]}", f"当前用户无法写入 {locked[0]}")
        quoted = shlex.quote(str(folder))
        return Health("degraded", detail, f'sudo chown -R "$USER" {quoted} && chmod -R u+rw {quoted}')
    if os.name == "posix" and folder.stat().st_mode & 0o077:
        detail = language.pick(f"other users of this machine can open {folder}", f"本机其他用户可以打开 {folder}")
        return Health("degraded", detail, f"chmod 700 {shlex.quote(str(folder))}")
    return Health("verified", language.pick(f"{folder} is private and writable", f"{folder} 私有且可写"))


def _watch(home: Path, language: Language) -> Health:
    if watch_plugin.is_current(home) and watch_plugin.NAME in listed(read_config(home), "plugins", "enabled"):
        return Health(
            "verified",
            language.pick("an update that removes the package will be noticed", "更新若移除本插件，将会提示"),
        )
    detail = language.pick(f"{watch_plugin.NAME} is off, missing or old", f"{watch_plugin.NAME} 已关闭、缺失或过旧")
    return Health("degraded", detail, str(Command("setup")))


def _gateway(home: Path, language: Language) -> Health:
    if (pid := running_pid(home)) is None:
        return Health("off", language.pick("none is running", "没有正在运行的网关"))
    if has_loaded_this_install(home, pid):
        return Health("verified", language.pick("it has loaded this version", "已加载当前版本"))
    detail = language.pick(
        "it runs without the plugin, or with an earlier install", "网关没有加载本插件，或加载的是旧版本"
    )
    return Health("degraded", detail, "hermes gateway restart")
