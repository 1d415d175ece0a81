"""Proposals, provenance and erasures as text, for a chat or a terminal."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo

from hermes_memory_os.capture import provenance
from hermes_memory_os.capture.proposals import CAUSES, STATUSES, Proposal
from hermes_memory_os.capture.provenance import Provenance
from hermes_memory_os.capture.review import Details
from hermes_memory_os.graph.dates import day
from hermes_memory_os.language import Language
from hermes_memory_os.scope import SHARED
from hermes_memory_os.storage.erasure import Trace
from hermes_memory_os.text.quoting import clip

_LINE_CHARS = 160
_DETAIL_CHARS = 1500
_ACTIONS = {
    "create": ("add", "新增"),
    "update": ("replace", "替换"),
    "delete": ("delete", "删除"),
    "restore": ("restore", "恢复"),
    "alias": ("add a name to", "添加别名"),
    "keyword": ("add a keyword to", "添加关键词"),
    "glossary_add": ("add a keyword to", "添加关键词"),
    "purge": ("purge a version of", "永久清除旧版本"),
    "undo": ("undo at", "撤销"),
    "import": ("import to", "导入"),
}


@dataclass(frozen=True)
class Page:
    language: Language
    zone: tzinfo | None
    show: Callable[[str], str]  # makes stored text inert where it is going

    def short(self, text: str) -> str:
        return self.show(clip(text, _LINE_CHARS))

    def action(self, name: str) -> str:
        return self.language.pick(*_ACTIONS.get(name, (name, name)))

    def summary(self, proposal: Proposal) -> str:
        """The number and the change, with its source or cause."""
        lines = [self._heading(proposal), self.short(proposal.write.text or proposal.before or proposal.uri)]
        source = ", ".join(map(self.show, proposal.origin.outside[-2:]))
        lines.append(self._row("Source", "来源", source) if source else self._cause(proposal))
        return "\n".join(lines)

    def details(self, details: Details) -> str:
        proposal = details.proposal
        lines = [self._heading(proposal)]
        for sign, text in (("-", proposal.before), ("+", proposal.write.text)):
            lines += [f"{sign} {self.show(clip(text, _DETAIL_CHARS))}"] if text else []
        lines += [self._row(label, label, value) for label, value in self.options(proposal)]
        lines.append(self._cause(proposal))
        evidence = provenance.describe(
            proposal.origin, proposal.author, proposal.created_at, self.zone, self.language, self.show
        )
        lines += [self._row(label, label, value) for label, value in evidence]
        if proposal.status == "pending":
            eligible = (
                details.obstacle.in_language(self.language) if details.obstacle else self.language.pick("yes", "是")
            )
            lines.append(self._row("Can be approved", "可否批准", eligible))
        return "\n".join([*lines, *filter(None, [self.readback(proposal)])])

    def options(self, proposal: Proposal) -> list[tuple[str, str]]:
        """What it would set beside the text. An end date alone can take a fact out of recall."""
        write = proposal.write
        rows = {
            ("Valid until", "有效期至"): write.valid_until
            and day(datetime.fromisoformat(write.valid_until), self.zone),
            ("Recall when", "回忆时机"): write.disclosure,
            ("Priority", "优先级"): write.priority,
        }
        return [(self.language.pick(*label), self.show(str(value))) for label, value in rows.items() if value]

    def readback(self, proposal: Proposal) -> str:
        if not (result := proposal.readback) or not result.query:
            return ""
        if not result.ok:
            outcome = "failed, and nothing was changed", "失败，未做任何更改"
        elif result.rank:
            outcome = f"search finds it at rank {result.rank}", f"搜索可以找到，排第 {result.rank} 位"
        else:
            outcome = "search no longer finds it", "搜索已找不到"
        return self._row("Readback", "读回", self.language.pick(*outcome))

    def why(self, item: Provenance) -> str:
        version = item.version
        rows = provenance.describe(item.origin, version.author, version.stated_at, self.zone, self.language, self.show)
        gone = self.language.pick(" (deleted)", "（已删除）") if version.retired_at else ""
        heading = [self.show(version.uri) + gone, self.show(clip(version.content, _DETAIL_CHARS))]
        return "\n".join([*heading, *(self._row(label, label, value) for label, value in rows)])

    def traces(self, traces: Sequence[Trace], *, reached: bool = True) -> list[str]:
        return [f"- {self._row(*trace.what, str(trace.count))}" for trace in traces if trace.reached == reached]

    def erasure(self, heading: str, traces: Sequence[Trace], facts: Sequence[tuple[str, str]] = ()) -> str:
        lines = [heading, *self.traces(traces), *(f"{self.show(uri)} {self.short(text)}" for uri, text in facts[:10])]
        if len(facts) > 10:
            lines.append(self.language.pick(f"and {len(facts) - 10} more facts", f"另有 {len(facts) - 10} 条事实"))
        if staying := self.traces(traces, reached=False):
            lines += [self.language.pick("It stays in:", "仍会留在："), *staying]
        return "\n".join(lines)

    def _heading(self, proposal: Proposal) -> str:
        notes = [day(proposal.created_at, self.zone)]
        if proposal.namespace == SHARED:
            notes.append(self.language.pick("shared, from ", "共享，来自 ") + self.show(proposal.author or "?"))
        if proposal.status != "pending":
            notes.append(self.language.pick(*STATUSES[proposal.status]))
        return f"[{proposal.id}] {self.action(proposal.write.action)} {self.show(proposal.uri)} ({', '.join(notes)})"

    def _cause(self, proposal: Proposal) -> str:
        return self._row("Held because", "待审原因", self.language.pick(*CAUSES[proposal.cause]))

    def _row(self, label: str, label_zh: str, value: str) -> str:
        return self.language.pick(f"{label}: {value}", f"{label_zh}：{value}")
