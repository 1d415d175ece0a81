"""Judges a run as verified, partly verified or degraded, and gives the reasons."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from hermes_memory_os.base.language import Words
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
    shortfalls = _shortfalls(question, journal, harvest, sources, reviewer)
    reasons = [words.in_language(journal.language) for words in shortfalls]
    if not sources and not journal.leads:
        return DEGRADED, reasons
    return PARTIAL if reasons else VERIFIED, reasons


def _shortfalls(
    question: str, journal: Journal, harvest: Harvest, sources: Sequence[WebSource], reviewer: Mapping[str, Any]
) -> Iterator[Words]:
    if harvest.interrupted:
        yield Words("The run was stopped early.", "研究被提前中止。")
    if not journal.leads and any(failure["source"] == "search" for failure in journal.failures):
        yield Words("The search failed; see `failures`.", "搜索失败，详见 `failures`。")
    elif not journal.leads and journal.searches:
        yield Words("The search found nothing.", "搜索没有结果。")
    if not sources:
        yield Words("No page was read.", "没有读到任何页面。")
    elif not any_matches(question, journal, sources):
        yield Words("No passage matches the question.", "没有段落与问题相关。")
    if harvest.plan and any(attempt.origin == "caller" and attempt.error for attempt in harvest.plan.attempts):
        en = "The plan that was passed in failed, and another took its place."
        yield Words(en, "传入的计划执行失败，已改用其他计划。")
    if journal.scan.failed:
        en = "The privacy scan stopped a secret on its way into a query or a file."
        yield Words(en, "隐私扫描拦下了即将写入查询或文件的密钥。")
    if not reviewer["ok"] and not reviewer.get("skipped"):
        yield Words("A review was asked for, and the evidence was not reviewed.", "要求了审阅，但证据未经审阅。")
    if reviewer["status"] == "unsupported":
        yield Words("The review found an unsupported claim.", "审阅发现有说法缺乏依据。")
