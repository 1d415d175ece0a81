"""What ``doctor`` says of each wrap. One is verified only if Hermes has called all its parts, and they behaved."""

from functools import partial
from pathlib import Path

from hermes_memory_os.base.errors import UPGRADE
from hermes_memory_os.base.installation import Command
from hermes_memory_os.base.language import Language
from hermes_memory_os.base.profile import listed
from hermes_memory_os.dispatch import all_tools
from hermes_memory_os.host import hermes, shim
from hermes_memory_os.host.wrapping import installer, profiles, record
from hermes_memory_os.host.wrapping.record import BEHAVED, Notes
from hermes_memory_os.kernel.health import Check, Health, turned_off


def checks(home: Path, toured: Notes | None = None) -> list[Check]:
    names = dict.fromkeys(wrap.name for wrap in installer.table())
    return [
        Check(f"wrap {shim.NAME}", _shim),
        *(Check(f"wrap {name}", partial(_wrap, name, home, toured or {})) for name in names),
    ]


def _shim(language: Language) -> Health:
    if profiles.turns_off(hermes.home(), shim.NAME):
        return turned_off(language, f"memory_os.wraps.{shim.NAME}: true")
    hermes.resolve("hermes_cli.plugins", "discover_plugins")()
    in_editors = hermes.resolve("toolsets", "resolve_toolset")("hermes-acp")
    if set(all_tools()).intersection(in_editors, shim.core_tools()):
        detail = language.pick("Hermes counts our tools as its own", "Hermes 已把本插件的工具算作自带工具")
        return Health("verified", detail)
    disabled = listed(hermes.raw_config(), "agent", "disabled_toolsets")
    registry = hermes.resolve("tools.registry", "registry")
    if any(registry.get_entry(name) and tool.toolset not in disabled for name, tool in all_tools().items()):
        detail = language.pick(
            "failed: Hermes' lists did not take our tools", "失败：Hermes 的列表没有加入本插件的工具"
        )
        return Health("degraded", detail, UPGRADE.in_language(language))
    detail = language.pick("no tool of ours is turned on", "没有启用任何本插件的工具")
    return Health("off", detail, str(Command("setup")))


def _wrap(name: str, home: Path, toured: Notes, language: Language) -> Health:
    statuses = {wrap: installer.status(wrap) for wrap in installer.table() if wrap.name == name}
    if any(status.state == "off" for status in statuses.values()):
        return turned_off(language, f"memory_os.wraps.{name}: true")
    failures = [status.reason for status in statuses.values() if status.reason]
    active = {wrap: status.stand_in for wrap, status in statuses.items() if status.stand_in}
    records, uncalled = (record.read(home), toured), []
    for wrap, stand_in in active.items():
        outcomes = {record.outcome_in(notes, wrap, stand_in.code) for notes in records} - {""}
        failures += map(record.cause_of, sorted(outcomes - {BEHAVED}))
        if not outcomes:
            uncalled.append(wrap.attribute.rpartition(".")[2])
    if failures:
        causes = "; ".join(failure.in_language(language) for failure in failures)
        return Health("degraded", language.pick("failed: ", "失败：") + causes, UPGRADE.in_language(language))
    if not active:
        return Health("off", language.pick("not needed", "不需要"))
    if names := ", ".join(uncalled):
        detail = language.pick(f"in place; Hermes has not yet called {names}", f"已就位；Hermes 尚未调用 {names}")
        return Health("untried", detail)
    return Health("verified", language.pick("Hermes has called it, and it behaved", "Hermes 已调用，表现正常"))
