"""``doctor``: exercises each capability and reports it as verified, degraded or off."""

from __future__ import annotations

import subprocess
from argparse import Namespace
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Language
from hermes_memory_os.cli.shell import Commands, Report, Shell

if TYPE_CHECKING:
    from hermes_memory_os.kernel.health import Health

_STATES_ZH = {"verified": "已验证", "untried": "未试用", "degraded": "有问题", "off": "已关闭"}


def register(commands: Commands) -> None:
    parser = commands.add("doctor", "exercise each capability and say how to fix what fails", _doctor)
    parser.add_argument("--live", action="store_true", help="also use each feature through real Hermes")


def _doctor(shell: Shell, arguments: Namespace) -> Report:
    from hermes_memory_os.base.boundary import attempt
    from hermes_memory_os.dispatch import gather
    from hermes_memory_os.host.doctor import hermes_checks
    from hermes_memory_os.host.doctor.run_check import as_health, run_check
    from hermes_memory_os.host.install.interpreter import hermes_interpreter
    from hermes_memory_os.host.live import check as live
    from hermes_memory_os.host.providers import migration
    from hermes_memory_os.kernel.health import Check

    migration.keep_keys(shell.home)
    results = {}
    try:
        theirs = hermes_interpreter(shell.home)
    except MemoryOSError as error:
        results["plugin"], with_hermes = as_health(error, shell.language), []
    else:
        if not theirs.is_ours:  # the copy that matters is the one that Hermes loads
            flags = [f"--{flag}" for flag in ("live", "json") if getattr(arguments, flag)]
            raise SystemExit(subprocess.call([theirs.python, "-I", "-m", "hermes_memory_os", "doctor", *flags]))
        with_hermes = live.checks(shell.core, shell.language) if arguments.live else hermes_checks.checks(shell.core)

    # A missing dependency keeps the features from loading, and the other checks must still name it.
    of_features = attempt("loading the features", lambda: gather("health_checks", core=shell.core))
    if isinstance(of_features, MemoryOSError):
        results["features"], of_features = as_health(of_features, shell.language), []
    checks = [Check("config", partial(_config, shell)), *of_features, *with_hermes]
    results |= {check.name: run_check(check, shell.language) for check in checks}
    ok = all(result.state != "degraded" for result in results.values())
    data = {"ok": ok, "checks": [{"name": name, **asdict(result)} for name, result in results.items()]}
    return Report(data, _table(shell, results), ok)


def _config(shell: Shell, language: Language) -> Health:
    from hermes_memory_os.base.config import General, unknown_key
    from hermes_memory_os.base.profile import bad_config, check_no_key_is_repeated
    from hermes_memory_os.dispatch import gather
    from hermes_memory_os.host import shim
    from hermes_memory_os.host.wrapping import installer
    from hermes_memory_os.kernel.health import Health

    path = shell.home / "config.yaml"
    shell.core.config.check(gather("settings"))
    check_no_key_is_repeated(shell.home)
    wraps = {shim.NAME, *(wrap.name for wrap in installer.table())}
    for name in shell.core.config.section(General).wraps.keys() - wraps:
        raise bad_config(path, f"memory_os.wraps.{name} {unknown_key(name, wraps)}")
    return Health("verified", language.pick(f"{path} is valid", f"{path} 有效"))


def _table(shell: Shell, results: dict[str, Health]) -> str:
    width = max(map(len, results))
    lines = []
    for name, result in results.items():
        state = shell.say(f"{result.state:8}", f"{_STATES_ZH[result.state]}  ")
        notes = result.detail.splitlines() + ([shell.say("fix: ", "修复：") + result.fix] if result.fix else [])
        lines.append(f"{state}  {name:{width}}  " + f"\n{'':{width + 12}}".join(notes))
    return "\n".join(lines)
