"""The checks of ``doctor`` on what we run in: Python, Hermes, dependencies, permissions and the gateway."""

import getpass
import os
import platform
import shlex
import sys
from collections.abc import Iterator
from functools import partial
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from packaging.requirements import Requirement

from hermes_memory_os.base import installation, release
from hermes_memory_os.base.errors import UPGRADE
from hermes_memory_os.base.installation import Command
from hermes_memory_os.base.language import Language
from hermes_memory_os.base.profile import data_folder, listed, read_config
from hermes_memory_os.host import hermes
from hermes_memory_os.host.install import watch_plugin
from hermes_memory_os.host.install.gateway import restart_command, running_pid
from hermes_memory_os.host.install.loaded_copy import unchanged_copy
from hermes_memory_os.kernel.health import Check, Health


def checks(home: Path) -> list[Check]:
    return [
        Check("hermes", _hermes),
        Check("dependencies", _dependencies),
        Check("permissions", partial(_permissions, home)),
        Check("watch", partial(_watch, home)),
        Check("gateway", partial(_gateway, home)),
    ]


def _hermes(language: Language) -> Health:
    found = hermes.version()
    detail = f"Hermes {found}, Python {platform.python_version()} ({sys.executable})"
    if hermes.at_least(0, 16) and not hermes.at_least(0, 23):  # the versions that are tested
        return Health("verified", detail)
    fix = UPGRADE.in_language(language)
    return Health("degraded", detail + language.pick(": this Hermes is untested", "：此 Hermes 版本未经测试"), fix)


def _dependencies(language: Language) -> Health:
    if unmet := list(_unmet()):
        detail = language.pick("missing or too old: ", "缺失或版本过旧：") + ", ".join(unmet)
        return Health("degraded", detail, installation.repair_command(unmet))
    return Health("verified", language.pick("all are installed", "均已安装"))


def _unmet() -> Iterator[str]:
    for needed in map(Requirement, release.DEPENDENCIES):
        if (needed.marker is None or needed.marker.evaluate()) and not _is_met(needed):
            needed.marker = None
            yield str(needed)


def _is_met(needed: Requirement) -> bool:
    try:
        return needed.specifier.contains(version(needed.name), prereleases=True)
    except PackageNotFoundError:
        return False


def _permissions(home: Path, language: Language) -> Health:
    folder = data_folder(home)
    if not folder.is_dir():
        return Health("off", language.pick(f"{folder} does not exist", f"{folder} 不存在"), str(Command("setup")))
    if locked := [path for path in (folder, *folder.iterdir()) if not os.access(path, os.R_OK | os.W_OK)]:
        detail = language.pick(f"this user cannot write to {locked[0]}", f"当前用户无法写入 {locked[0]}")
        quoted = shlex.quote(str(folder))
        command = f"chown -R {shlex.quote(getpass.getuser())} {quoted} && chmod -R u+rw {quoted}"
        return Health("degraded", detail, language.pick("as root: ", "以 root 身份运行：") + command)
    if os.name == "posix" and folder.stat().st_mode & 0o077:
        detail = language.pick(f"other users of this machine can open {folder}", f"本机其他用户可以打开 {folder}")
        return Health("degraded", detail, f"chmod 700 {shlex.quote(str(folder))}")
    return Health("verified", language.pick(f"{folder} is private and writable", f"{folder} 私有且可写"))


def _watch(home: Path, language: Language) -> Health:
    if watch_plugin.is_current(home) and watch_plugin.NAME in listed(read_config(home), "plugins", "enabled"):
        detail = language.pick("an update that removes the package will be noticed", "更新若移除本插件，将会提示")
        return Health("verified", detail)
    detail = language.pick(f"{watch_plugin.NAME} is off, missing or old", f"{watch_plugin.NAME} 已关闭、缺失或过旧")
    return Health("degraded", detail, str(Command("setup")))


def _gateway(home: Path, language: Language) -> Health:
    if (pid := running_pid(home)) is None:
        return Health("off", language.pick("none is running", "没有正在运行的网关"))
    if (loaded := unchanged_copy(home, pid)) is None:
        detail = language.pick(
            "it runs without the plugin, or with an earlier install", "网关没有加载本插件，或加载的是旧版本"
        )
        return Health("degraded", detail, restart_command(home))
    if loaded == installation.FOLDER or _code_in(loaded) == _code_in(installation.FOLDER):
        return Health("verified", language.pick("it has loaded this version", "已加载当前版本"))
    detail = language.pick(f"it runs another version, from {loaded}", f"网关运行的是另一个版本，位于 {loaded}")
    copies = [folder for folder in (loaded, installation.FOLDER) if folder.parent.name == "plugins"]
    updates = [installation.upgrade_command(folder) for folder in copies]
    return Health("degraded", detail, installation.in_sequence(*updates, restart_command(home)))


def _code_in(folder: Path) -> dict[Path, bytes]:
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.py")}
