"""What a caller can ask for, what each budget buys, and the statuses that a run can end with."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import Field, model_validator

from hermes_memory_os.kernel.tools import ToolArguments

MAX_BROWSER_URLS = 5
VERIFIED = "Verified working"
PARTIAL = "Partially verified"
DEGRADED = "Degraded"


@dataclass(frozen=True)
class Budget:
    """For one lane."""

    searches: int
    pages: int


_BUDGETS = {"fast": Budget(2, 5), "quick": Budget(2, 5), "standard": Budget(4, 12), "deep": Budget(8, 24)}
_CHOICES = {"budget": tuple(_BUDGETS), "mode": ("auto", "classic", "code_plan")}
_RANGES = {"max_browser_urls": (0, MAX_BROWSER_URLS), "timeout": (30, 600)}
_FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


class DeepResearch(ToolArguments):
    """Search the web, read many pages and quote them, for an answer that needs several sources or must be checkable.
    Cite the URLs, and tell the user if overall_status is not "Verified working"."""

    name = "deep_research"

    query: str = Field(description="The whole question")
    budget: Literal["fast", "quick", "standard", "deep"] = Field("standard", description="Default standard")
    mode: Literal["auto", "classic", "code_plan"] = Field(
        "auto", description="code_plan: a model plans searches; classic: no model; auto (default): both"
    )
    plan: str = Field(
        "",
        description="Optional Python: `async def plan(sdk)` using `await sdk.search_web(q)`, "
        "`await sdk.extract_pages(urls)`; returns `sdk.evidence_pack(pages, q)`",
    )
    browser_urls: list[str] = Field([], description="Up to 5 pages to also read in the browser")
    auto_browser: bool = Field(True, description="Try the browser on unreadable pages")
    max_browser_urls: int = Field(3, description="On how many, 0 to 5")
    review: bool = Field(False, description="A model checks claims against the evidence")
    claims: list[str] = Field([], description="Statements to review")
    timeout: int = Field(180, description="Seconds, 30 to 600")

    @model_validator(mode="before")
    @classmethod
    def _clamp_or_default(cls, given: Any) -> Any:
        """A bad option is not worth a failed call."""
        if not isinstance(given, Mapping):
            return given
        mended = {name: _mended(name, value) for name, value in given.items()}
        return {"query": ""} | {name: value for name, value in mended.items() if value is not None}

    @property
    def allowance(self) -> Budget:
        return _BUDGETS[self.budget]

    @property
    def wants_review(self) -> bool:
        return self.review or bool(self.claims)


def _mended(name: str, value: Any) -> Any:
    """None stands for the default."""
    word = str(value).strip().lower()
    if name in _CHOICES:
        word = word.replace("-", "_")
        return word if word in _CHOICES[name] else None
    if name in _RANGES:
        low, high = _RANGES[name]
        with suppress(ValueError):
            return int(min(max(float(word), low), high))
        return None
    if name in ("auto_browser", "review"):
        return _FLAGS.get(word)
    if name in ("browser_urls", "claims"):
        return _texts(value)
    return value


def _texts(value: Any) -> list[str]:
    """Models also send one text, or a list written out as JSON."""
    if isinstance(value, str) and value.lstrip().startswith("["):
        with suppress(ValueError):
            value = json.loads(value)
    items = value if isinstance(value, list | tuple) else [value]
    return list(dict.fromkeys(item.strip() for item in items if isinstance(item, str) and item.strip()))
