"""Someone who has turned Hermes' own memory off may think that nothing is kept. ``setup`` and ``doctor`` tell them."""

from collections.abc import Mapping
from typing import Any

from hermes_memory_os.base.installation import hermes_command, in_sequence
from hermes_memory_os.base.language import Language
from hermes_memory_os.base.profile import listed, lookup
from hermes_memory_os.capture.settings import CaptureSettings
from hermes_memory_os.evidence.settings import EvidenceSettings
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.health import Health

# Besides each platform's own, which start with "hermes-".
_TOOLSETS_WITH_MEMORY = ("memory", "all", "*", "coding")


def turned_off_by(config: Mapping[str, Any]) -> list[str]:
    """The keys of ``config.yaml`` that turn Hermes' memory off, everywhere or on one platform."""
    if "memory" in listed(config, "agent", "disabled_toolsets"):
        return ["agent.disabled_toolsets"]
    if all(lookup(config, "memory", key) is False for key in ("memory_enabled", "user_profile_enabled")):
        return ["memory.memory_enabled"]
    platforms = config.get("platform_toolsets")
    return [
        f"platform_toolsets.{platform}"
        for platform, toolsets in (platforms.items() if isinstance(platforms, Mapping) else ())
        if isinstance(toolsets, list)
        if not any(name in _TOOLSETS_WITH_MEMORY or str(name).startswith("hermes-") for name in toolsets)
    ]


def what_goes_on(core: Core, language: Language) -> Health | None:
    """None if Hermes' memory is on, or if we keep nothing by ourselves either."""
    if not (keys := ", ".join(turned_off_by(core.config.hermes))):
        return None
    doings: dict[tuple[str, str], str] = {}  # by the setting and the value that stop it
    if core.config.section(EvidenceSettings).enabled:
        doings["memory_os.evidence.enabled", "false"] = language.pick("records what is said", "记录对话")
    if core.config.section(CaptureSettings).mode != "off":
        doings["memory_os.capture.mode", "off"] = language.pick("picks facts out of messages", "从消息中提取事实")
    if not doings:
        return None
    detail = language.pick(
        f"Hermes' own memory is off ({keys}), but this plugin still {' and '.join(doings.values())}.",
        f"Hermes 自带的记忆已关闭（{keys}），但本插件仍会{'并'.join(doings.values())}。",
    )
    stop = in_sequence(*(hermes_command(core.home, "config", "set", *setting) for setting in doings))
    return Health("off", detail, language.pick("To stop that too: ", "如需一并停止：") + stop)
