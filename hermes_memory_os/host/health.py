"""The checks of ``doctor`` that need Hermes itself. They load plugins as any ``hermes`` command does."""

from functools import partial
from importlib.metadata import version

from hermes_memory_os.core import Core, all_tools
from hermes_memory_os.errors import UPGRADE
from hermes_memory_os.extension import Check, Health
from hermes_memory_os.host import approval, shim, surroundings, wrapping
from hermes_memory_os.host.hermes import resolve
from hermes_memory_os.host.wrap import Wrap
from hermes_memory_os.installation import Command
from hermes_memory_os.language import Language
from hermes_memory_os.profile import lookup

_SETUP = Command("setup")


def checks(core: Core) -> list[Check]:
    parts: dict[str, list[Wrap]] = {}
    for wrap in wrapping.table():
        parts.setdefault(wrap.name, []).append(wrap)
    return [
        *surroundings.checks(core.home),
        Check("plugin", _plugin),
        Check("tools", partial(_tools, core)),
        Check("api_mode", partial(_api_mode, core)),
        Check("approval", _approval),
        Check(f"wrap {shim.NAME}", _shim),
        *(Check(f"wrap {name}", partial(_wrap, wraps)) for name, wraps in parts.items()),
    ]


def _registered() -> list[str]:
    resolve("hermes_cli.plugins", "discover_plugins")()
    registry = resolve("tools.registry", "registry")
    return [name for name in all_tools() if registry.get_entry(name)]


def _plugin(language: Language) -> Health:
    hermes = f"Hermes {version('hermes-agent')}"
    if len(_registered()) == len(all_tools()):
        return Health("verified", language.pick(f"{hermes} loads the plugin", f"{hermes} 已加载插件"))
    return Health(
        "degraded", language.pick(f"{hermes} does not load the plugin", f"{hermes} 没有加载插件"), str(_SETUP)
    )


def _tools(core: Core, language: Language) -> Health:
    registered = _registered()
    toolsets = resolve("hermes_cli.tools_config", "_get_platform_tools")(dict(core.config.hermes), "cli")
    offered = sum(all_tools()[name].toolset in toolsets for name in registered)
    detail = language.pick(f"{offered} offered to the model in the terminal", f"终端中向模型提供 {offered} 个工具")
    return Health("verified", detail) if offered else Health("off", detail, str(_SETUP))


def _api_mode(core: Core, language: Language) -> Health:
    config = core.config.hermes
    mode = str(lookup(config, "model", "api_mode") or "")
    fix = language.pick("Choose another provider with `hermes model`.", "用 `hermes model` 选择其他提供方。")
    if "codex_app_server" in (mode, lookup(config, "model", "openai_runtime")):
        why = "codex_app_server runs turns outside Hermes, so recall and checks of tool calls are off"
        return Health("off", language.pick(why, "codex_app_server 在 Hermes 之外运行，回忆和工具调用检查不生效"), fix)
    if mode == "bedrock_converse" or lookup(config, "model", "provider") == "bedrock":
        return Health("degraded", language.pick("bedrock_converse is untested", "bedrock_converse 未经测试"), fix)
    return Health(
        "verified", language.pick("config.yaml selects no unsupported mode", "config.yaml 没有选用不支持的模式")
    )


def _approval(language: Language) -> Health:
    if names := ", ".join(approval.missing()):
        detail = f"a rule that asks will block instead: this Hermes has no {names}"
        detail_zh = f"需要询问的规则会改为阻止：此 Hermes 没有 {names}"
        return Health("degraded", language.pick(detail, detail_zh), language.pick(*UPGRADE))
    return Health("verified", language.pick("Hermes has the prompt that rules ask with", "规则询问所用的确认提示可用"))


def _shim(language: Language) -> Health:
    if not shim.is_wanted():
        return _turned_off(shim.NAME, language)
    registered = _registered()
    if set(registered) & set(shim.core_tools()):
        return Health("verified", language.pick("active", "已生效"))
    return Health("off", language.pick("no tool of ours is turned on", "没有启用任何本插件的工具"), str(_SETUP))


def _wrap(parts: list[Wrap], language: Language) -> Health:
    statuses = {status.state: status for status in map(wrapping.status, parts)}
    if failed := statuses.get("failed"):
        fix = language.pick(*UPGRADE)
        return Health("degraded", language.pick("failed: ", "失败：") + failed.reason, fix)
    if "off" in statuses:
        return _turned_off(parts[0].name, language)
    if "active" in statuses:
        return Health("verified", language.pick("active", "已生效"))
    return Health("off", language.pick("not needed", "不需要"))


def _turned_off(name: str, language: Language) -> Health:
    detail = language.pick("turned off in config.yaml", "已在 config.yaml 中关闭")
    return Health("off", detail, f"memory_os.wraps.{name}: true")
