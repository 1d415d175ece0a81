"""``doctor``: exercises each capability and reports it as verified, degraded or off."""

import subprocess
from argparse import Namespace
from dataclasses import asdict
from functools import partial

from hermes_memory_os.base.boundary import attempt
from hermes_memory_os.base.config import General, not_a_key
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Language, Words
from hermes_memory_os.base.profile import bad_config, check_no_key_is_repeated
from hermes_memory_os.cli.output import Columns
from hermes_memory_os.cli.shell import Report, Shell
from hermes_memory_os.dispatch import gather
from hermes_memory_os.host import shim
from hermes_memory_os.host.doctor import hermes_checks
from hermes_memory_os.host.doctor.run_check import as_health, run_check
from hermes_memory_os.host.install.interpreter import hermes_interpreter
from hermes_memory_os.host.live import check as live
from hermes_memory_os.host.providers import migration
from hermes_memory_os.host.wrapping import installer
from hermes_memory_os.kernel.health import Check, Health

_STATES = {
    "verified": Words("verified", "已验证"),
    "untried": Words("untried", "未试用"),
    "degraded": Words("degraded", "有问题"),
    "off": Words("off", "已关闭"),
}


def run_doctor(shell: Shell, arguments: Namespace) -> Report:
    migration.keep_keys(shell.home)
    results = {}
    try:
        theirs = hermes_interpreter(shell.home)
    except MemoryOSError as error:
        results["plugin"] = as_health(error, shell.language)
        with_hermes = []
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
    return Report(data, [Columns([_row(shell, name, result) for name, result in results.items()])], ok)


def _config(shell: Shell, language: Language) -> Health:
    path = shell.home / "config.yaml"
    shell.core.config.check(gather("settings"))
    check_no_key_is_repeated(shell.home)
    wraps = {shim.NAME, *(wrap.name for wrap in installer.table())}
    for name in shell.core.config.section(General).wraps.keys() - wraps:
        raise bad_config(path, not_a_key(f"memory_os.wraps.{name}", wraps))
    return Health("verified", language.pick(f"{path} is valid", f"{path} 有效"))


def _row(shell: Shell, name: str, result: Health) -> list[str]:
    notes = result.detail.splitlines()
    if result.fix:
        notes.append(shell.say("fix: ", "修复：") + result.fix)
    return [_STATES[result.state].in_language(shell.language), name, "\n".join(notes)]
