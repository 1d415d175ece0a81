"""What a feature offers to ``doctor``, and what it reports."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from hermes_memory_os.base.language import Language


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
