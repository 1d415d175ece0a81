"""What a feature offers to ``doctor``, and what it reports."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from hermes_memory_os.base.errors import UPGRADE
from hermes_memory_os.base.language import Language, Words


@dataclass(frozen=True)
class Health:
    state: Literal["verified", "untried", "degraded", "off"]  # `untried` is in place, and has had no occasion to work
    detail: str
    fix: str = ""


@dataclass(frozen=True)
class Check:
    """One capability. `run` exercises it; a `MemoryOSError` counts as degraded."""

    name: str
    run: Callable[[Language], Health]


def outcome(held: bool, language: Language, claim: Words) -> Health:
    if held:
        return Health("verified", claim.in_language(language))
    detail = language.pick(f"expected, but did not see: {claim.en}", f"未达到预期：{claim.zh}")
    return Health("degraded", detail, UPGRADE.in_language(language))


def turned_off(language: Language, fix: str) -> Health:
    return Health("off", language.pick("turned off in config.yaml", "已在 config.yaml 中关闭"), fix)
