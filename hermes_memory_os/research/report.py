"""Judges and saves a run, and gives its result in the shape that callers of ``deep_research`` know."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from hermes_memory_os.base.language import Words
from hermes_memory_os.kernel.tools import Result
from hermes_memory_os.research import markdown
from hermes_memory_os.research.arguments import DEGRADED, PARTIAL, VERIFIED, DeepResearch
from hermes_memory_os.research.classic import variants
from hermes_memory_os.research.folder import RunFolder
from hermes_memory_os.research.journal import Journal
from hermes_memory_os.research.lanes import Harvest
from hermes_memory_os.research.preview import preview, unread
from hermes_memory_os.research.privacy import without_masks
from hermes_memory_os.research.retrieval import Retriever
from hermes_memory_os.research.sources import WebSource, bears_on, page_file
from hermes_memory_os.research.urls import authority, identity, looks_primary

_FAILURES_SHOWN = 30


@dataclass(frozen=True)
class RunReport:
    asked: DeepResearch
    retriever: Retriever
    journal: Journal
    harvest: Harvest
    sources: Sequence[WebSource]
    reviewer: Mapping[str, Any]
    folder: RunFolder

    def save(self) -> Result:
        journal, language = self.journal, self.journal.language
        files = self._write_files()
        hits = list(journal.leads.values())
        shown = preview(self.sources, language) if self.sources else unread(hits, language)
        # The status depends on the scan, so all else that goes out is scanned first.
        shown = journal.scan.outgoing(shown, "evidence_preview")
        reviewer = journal.scan.outgoing(self.reviewer, "reviewer.json")
        reasons = [words.in_language(language) for words in self._shortfalls(reviewer)]
        overall = PARTIAL if reasons else VERIFIED
        if not self.sources and not hits:
            overall = DEGRADED
        plan, classic = self._plan_lane(files), self._classic_lane()
        summary = {
            "overall_status": overall,
            "status_reasons": reasons,
            "query": self.asked.query,
            "run_dir": str(self.folder.path),
            "source_count": len(self.sources),
            "smart_search_ok": bool(plan.get("ok") or classic.get("ok")),
            "smart_search_budget": "quick" if self.asked.budget == "fast" else self.asked.budget,
            "smart_search_mode": "unified_auto" if self.asked.mode == "auto" else self.asked.mode,
            "retrieval_lanes": _lanes(plan, classic) if self.asked.mode == "auto" else {},
            "browser_ok_count": journal.browsed,
            "reviewer": reviewer,
            "search_as_code": plan,
            "classic_smart_search": classic,
            "failures": journal.failures,
            "warnings": journal.warnings,
            **journal.scan.report(),
            "files": files,
        }
        details = {
            "generated_at": datetime.now(UTC).isoformat(timespec="seconds"),
            "browser_urls": [journal.scan.url(url) for url in self.harvest.given],
            "searches": [{"query": query, "hits": hits} for query, hits in journal.searches.items()],
        }
        self.folder.write("manifest.json", summary | details)

        errors = [attempt["error"] for attempt in plan.get("attempts", ()) if attempt["error"]]
        return {
            "ok": overall != DEGRADED,
            **summary,
            "failures": journal.failures[:_FAILURES_SHOWN],
            **({"error": " ".join(reasons), "code": "no_evidence"} if overall == DEGRADED else {}),
            **({"stderr_preview": "\n".join(errors)} if errors else {}),
            "evidence_preview": shown,
        }

    def _shortfalls(self, reviewer: Mapping[str, Any]) -> Iterator[Words]:
        """Each reason why the status is not the best one."""
        journal, harvest = self.journal, self.harvest
        if harvest.interrupted:
            yield Words("The run was stopped early.", "研究被提前中止。")
        if not journal.leads and any(failure["source"] == "search" for failure in journal.failures):
            yield Words("The search failed; see `failures`.", "搜索失败，详见 `failures`。")
        elif not journal.leads and journal.searches:
            yield Words("The search found nothing.", "搜索没有结果。")
        if not self.sources:
            yield Words("No page was read.", "没有读到任何页面。")
        elif not self._any_matches(self.sources):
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

    def _any_matches(self, sources: Sequence[WebSource]) -> bool:
        # A plan's searches may put the question into a page's language. Our variants only add words such as "latest".
        wordings = {without_masks(self.asked.query), *self.journal.searches.keys() - variants(self.asked.query)}
        return any(bears_on(source, wording) for source in sources for wording in wordings)

    def _write_files(self) -> dict[str, str]:
        write, language = self.folder.write, self.journal.language
        for number, source in enumerate(self.sources, 1):
            write(page_file(number), source.page.text)
        evidence = self._evidence()
        files = {
            "evidence": write("evidence.md", markdown.evidence_page(evidence, self.journal.failures, language)),
            "evidence_json": write("evidence.json", evidence),
            "manifest": str(self.folder.path / "manifest.json"),
        }
        written = [attempt for attempt in self.harvest.plan.attempts if attempt.source] if self.harvest.plan else []
        for attempt in written[:-1]:
            write(f"plan.{attempt.origin}.py", attempt.source)
        if written:
            files["plan"] = write("plan.py", written[-1].source)
        if self.asked.wants_review:
            files["reviewer_json"] = write("reviewer.json", self.reviewer)
            files["reviewer_md"] = write("reviewer.md", markdown.review_page(self.reviewer, language))
        return files

    def _evidence(self) -> dict[str, Any]:
        tried = self.harvest.plan.tried if self.harvest.plan else ()
        return {
            "query": self.asked.query,
            "source_count": len(self.sources),
            "items": [self._item(number, source) for number, source in enumerate(self.sources, 1)],
            "source_health": self._health([*self.harvest.urls, *tried]),
            "retrieval_errors": self.journal.failures,
        }

    def _item(self, number: int, source: WebSource) -> dict[str, Any]:
        page, lead = source.page, self.journal.lead(source.page.asked_as)
        lanes = {
            "code_plan": self.harvest.plan.urls if self.harvest.plan else (),
            "classic": self.harvest.classic or (),
        }
        return {
            "url": page.url,
            "title": page.title,
            "description": lead.description,
            "query": lead.query,
            "quote": source.quotations[0].text,
            "content": "\n\n".join(quotation.text for quotation in sorted(source.quotations, key=lambda q: q.start)),
            "passages": [{"quote": q.text, "start": q.start, "relevance": q.relevance} for q in source.quotations],
            "score": authority(page.url, len(page.text)),
            "fetched_at": page.fetched_at,
            "content_hash": "sha256:" + hashlib.sha256(page.text.encode()).hexdigest(),
            "page": page_file(number),
            "mirrors": source.mirrors,
            "metadata": {
                "via": page.via,
                "truncated": page.truncated,
                "lanes": [name for name, urls in lanes.items() if page in self.retriever.pages(urls)],
            },
        }

    def _health(self, urls: Sequence[str]) -> dict[str, int]:
        pages = self.retriever.pages(urls)
        return {
            "with_content": len(pages),
            "with_error": len({identity(url) for url in urls}) - len(pages),
            "primary_like": sum(looks_primary(page.url) for page in pages),
        }

    def _status_of(self, urls: Sequence[str]) -> str:
        """Of a lane that read these pages."""
        read = {page.url for page in self.retriever.pages(urls)}
        sources = [source for source in self.sources if read & {source.page.url, *source.mirrors}]
        return VERIFIED if self._any_matches(sources) else PARTIAL

    def _plan_lane(self, files: Mapping[str, str]) -> dict[str, Any]:
        if (lane := self.harvest.plan) is None:
            return {"skipped": True, "reason": "mode is classic"}
        attempts = [
            {"origin": attempt.origin, "error_type": attempt.error and attempt.error.code, "error": attempt.message}
            for attempt in lane.attempts
        ]
        count = len(self.retriever.pages(lane.urls))
        ok = bool(count) and lane.ran is not None and not self.journal.scan.failed
        return {
            "ok": ok,
            "exit_code": 0 if lane.ran else 1,
            "plan_origin": lane.ran.origin if lane.ran else None,
            "attempts": attempts,
            "query": self.asked.query,
            "run_dir": str(self.folder.path),
            "overall_status": self._status_of(lane.urls) if ok else DEGRADED,
            "source_count": count,
            "source_health": self._health(lane.tried),
            **self.journal.scan.report(),
            "error": next((attempt["error"] for attempt in attempts if attempt["error"]), None),
            "files": {
                **{key: files.get(key) for key in ("plan", "evidence_json", "manifest")},
                "evidence_md": files["evidence"],
            },
        }

    def _classic_lane(self) -> dict[str, Any]:
        if (urls := self.harvest.classic) is None:
            reason = "the run was stopped" if self.harvest.interrupted else "the plan found enough for this budget"
            return {"skipped": True, "reason": "mode is code_plan" if self.asked.mode == "code_plan" else reason}
        health = self._health(urls)
        if health["with_content"]:
            outcome, error = self._status_of(urls), None
        elif urls:
            outcome, error = PARTIAL, "no_pages"
        else:
            outcome, error = DEGRADED, "no_hits"
        return {
            "ok": error is None,
            "status": outcome,
            "budget": self.asked.budget,
            "error_type": error,
            "source_health": health,
        }


def _lanes(plan: Mapping[str, Any], classic: Mapping[str, Any]) -> dict[str, Any]:
    brief = {"status": "overall_status", "health": "source_health", "ok": "ok", "run_dir": "run_dir"}
    return {
        "search_as_code": plan if plan.get("skipped") else {name: plan[key] for name, key in brief.items()},
        "classic_smart_search": {key: value for key, value in classic.items() if key != "source_health"},
    }
