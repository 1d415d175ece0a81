"""What a run has earned."""

from collections.abc import Mapping, Sequence
from typing import Any

from hermes_memory_os.research.classic import variants
from hermes_memory_os.research.journal import Journal
from hermes_memory_os.research.lanes import Harvest
from hermes_memory_os.research.privacy import without_masks
from hermes_memory_os.research.sources import WebSource, bears_on

VERIFIED = "Verified working"
PARTIAL = "Partially verified"
DEGRADED = "Degraded"


def any_matches(question: str, journal: Journal, sources: Sequence[WebSource]) -> bool:
    # A plan's searches may put the question into a page's language. Our variants only add words such as "latest".
    wordings = {without_masks(question), *journal.searches.keys() - variants(question)}
    return any(bears_on(source, wording) for source in sources for wording in wordings)


def judge(
    question: str, journal: Journal, harvest: Harvest, sources: Sequence[WebSource], reviewer: Mapping[str, Any]
) -> tuple[str, list[str]]:
    """The status, and each reason why it is not the best one."""
    search_failed = any(failure["source"] == "search" for failure in journal.failures)
    attempts = harvest.plan.attempts if harvest.plan else []
    shortfalls = [
        (harvest.interrupted, "The run was stopped early.", "研究被提前中止。"),
        (
            not journal.leads and search_failed,
            "The search failed; see `failures`.",
            "搜索失败，详见 `failures`。",
        ),
        (
            not journal.leads and not search_failed and bool(journal.searches),
            "The search found nothing.",
            "搜索没有结果。",
        ),
        (not sources, "No page was read.", "没有读到任何页面。"),
        (
            bool(sources) and not any_matches(question, journal, sources),
            "No passage matches the question.",
            "没有段落与问题相关。",
        ),
        (
            bool(attempts) and attempts[0].origin == "caller" and attempts[0].error is not None,
            "The plan that was passed in failed, and another took its place.",
            "传入的计划执行失败，已改用其他计划。",
        ),
        (
            journal.scan.failed,
            "The privacy scan stopped a secret on its way into a query or a file.",
            "隐私扫描拦下了即将写入查询或文件的密钥。",
        ),
        (
            not reviewer["ok"] and not reviewer.get("skipped"),
            "A review was asked for, and the evidence was not reviewed.",
            "要求了审阅，但证据未经审阅。",
        ),
        (reviewer["status"] == "unsupported", "The review found an unsupported claim.", "审阅发现有说法缺乏依据。"),
    ]
    reasons = [journal.language.pick(en, zh) for holds, en, zh in shortfalls if holds]
    if not sources and not journal.leads:
        return DEGRADED, reasons
    return PARTIAL if reasons else VERIFIED, reasons
