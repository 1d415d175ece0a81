"""The checks of ``doctor`` that need Hermes itself. They load plugins as any ``hermes`` command does."""

from functools import partial

from hermes_memory_os.base.errors import UPGRADE
from hermes_memory_os.base.installation import Command, hermes_command
from hermes_memory_os.base.language import Language
from hermes_memory_os.base.profile import config_or_empty, lookup
from hermes_memory_os.dispatch import all_tools
from hermes_memory_os.host import approval
from hermes_memory_os.host.doctor import surroundings, wrap_health
from hermes_memory_os.host.hermes import has, resolve, version
from hermes_memory_os.host.install import hermes_memory
from hermes_memory_os.host.tools import is_usable
from hermes_memory_os.host.wrapping.record import Notes
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.health import Check, Health

_SETUP = Command("setup")


def checks(core: Core, toured: Notes | None = None) -> list[Check]:
    """`toured` is how the wraps did under ``doctor --live``."""
    config = config_or_empty(core.home)
    return [
        *surroundings.checks(core.home),
        Check("plugin", partial(_plugin, core)),
        Check("tools", partial(_tools, core)),
        *([Check("hermes_memory", partial(_hermes_memory, core))] if hermes_memory.turned_off_by(config) else []),
        Check("api_mode", partial(_api_mode, core)),
        Check("approval", _approval),
        *wrap_health.checks(core.home, toured),
    ]


def _registered() -> list[str]:
    resolve("hermes_cli.plugins", "discover_plugins")()
    registry = resolve("tools.registry", "registry")
    return [name for name in all_tools() if registry.get_entry(name)]


def _plugin(core: Core, language: Language) -> Health:
    isolation = ("hermes_cli.plugin_isolation", "isolation_mode")  # since Hermes 0.22
    if has(*isolation) and resolve(*isolation)() == "host":
        detail = language.pick(
            "it cannot work under `plugins.isolation: host`, so memory is off and other people are refused",
            "本插件无法在 `plugins.isolation: host` 下工作，因此记忆已停止，其他人的消息会被拒绝",
        )
        return Health("degraded", detail, hermes_command(core.home, "config", "set", "plugins.isolation", "in_process"))
    hermes = f"Hermes {version()}"
    if len(_registered()) == len(all_tools()):
        return Health("verified", language.pick(f"{hermes} loads the plugin", f"{hermes} 已加载插件"))
    detail = language.pick(f"{hermes} does not load the plugin", f"{hermes} 没有加载插件")
    return Health("degraded", detail, str(_SETUP))


def _tools(core: Core, language: Language) -> Health:
    registered = _registered()
    toolsets = resolve("hermes_cli.tools_config", "_get_platform_tools")(dict(core.config.hermes), "cli")
    offered = sum(all_tools()[name].toolset in toolsets for name in filter(is_usable, registered))
    detail = language.pick(f"{offered} offered to the model in the terminal", f"终端中向模型提供 {offered} 个工具")
    return Health("verified", detail) if offered else Health("off", detail, str(_SETUP))


def _hermes_memory(core: Core, language: Language) -> Health:
    nothing = language.pick("neither Hermes nor this plugin keeps anything unasked", "Hermes 和本插件都不会自动记录")
    return hermes_memory.what_goes_on(core, language) or Health("off", nothing)


def _api_mode(core: Core, language: Language) -> Health:
    config = core.config.hermes
    mode = str(lookup(config, "model", "api_mode") or "")
    fix = language.pick("Choose another provider with `hermes model`.", "用 `hermes model` 选择其他提供方。")
    if "codex_app_server" in (mode, lookup(config, "model", "openai_runtime")):
        detail = language.pick(
            "codex_app_server runs turns outside Hermes, so recall and checks of tool calls are off",
            "codex_app_server 在 Hermes 之外运行，回忆和工具调用检查不生效",
        )
        return Health("off", detail, fix)
    if mode == "bedrock_converse" or lookup(config, "model", "provider") == "bedrock":
        return Health("degraded", language.pick("bedrock_converse is untested", "bedrock_converse 未经测试"), fix)
    detail = language.pick("config.yaml selects no unsupported mode", "config.yaml 没有选用不支持的模式")
    return Health("verified", detail)


def _approval(language: Language) -> Health:
    if names := ", ".join(approval.missing()):
        detail = language.pick(
            f"a rule that asks will block instead: this Hermes has no {names}",
            f"需要询问的规则会改为阻止：此 Hermes 没有 {names}",
        )
        return Health("degraded", detail, UPGRADE.in_language(language))
    return Health("verified", language.pick("Hermes has the prompt that rules ask with", "规则询问所用的确认提示可用"))
