"""Proposals, provenance, history and erasures as text, for a chat, a terminal or the console."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo

from hermes_memory_os.base.language import Language, Words
from hermes_memory_os.base.scope import SHARED, client_of
from hermes_memory_os.capture.review import provenance
from hermes_memory_os.capture.review.approvals import Details
from hermes_memory_os.capture.review.proposals import CAUSES, STATUSES, Proposal
from hermes_memory_os.capture.review.provenance import Provenance
from hermes_memory_os.erase.forgetting import ErasurePlan, ErasureReport, Listing
from hermes_memory_os.evidence.store import Row
from hermes_memory_os.graph.dates import day
from hermes_memory_os.graph.undo import Changeset
from hermes_memory_os.graph.versions import Version
from hermes_memory_os.storage.erasure import Trace
from hermes_memory_os.text.quoting import clip, snippet

_LINE_CHARS = 160
_DETAIL_CHARS = 1500
_OTHER_MENTIONS = Words(
    "These may mention it too, and stay. To erase them, forget the words:",
    "以下内容可能也提到了它，会保留。如要清除，请按文字忘记：",
)
_OTHER_MEANINGS = Words(
    "Here it may be another word or somebody else, so these stay. To erase one, forget the words as they stand there:",
    "以下内容里它可能是别的词或别的人，因此会保留。如要清除，请按其中的写法忘记：",
)
_ACTIONS = {
    "create": Words("add", "新增"),
    "update": Words("replace", "替换"),
    "delete": Words("delete", "删除"),
    "restore": Words("restore", "恢复"),
    "alias": Words("add a name to", "添加别名"),
    "keyword": Words("add a keyword to", "添加关键词"),
    "glossary_add": Words("add a keyword to", "添加关键词"),
    "purge": Words("purge a version of", "永久清除旧版本"),
    "pin": Words("pin", "置顶"),
    "unpin": Words("unpin", "移出个人概况"),
    "undo": Words("undo at", "撤销"),
    "import": Words("import to", "导入"),
    "learn": Words("learn facts, such as", "学到事实，如"),
}


@dataclass(frozen=True)
class Display:
    language: Language
    zone: tzinfo | None
    show: Callable[[str], str]  # makes stored text inert where it is going

    def short(self, text: str) -> str:
        return self.show(clip(text, _LINE_CHARS))

    def action(self, name: str) -> str:
        return _ACTIONS[name].in_language(self.language) if name in _ACTIONS else name

    def summary(self, proposal: Proposal) -> str:
        """The number and the change, with its source or cause."""
        lines = [self._heading(proposal), self.short(proposal.write.text or proposal.before or proposal.uri)]
        source = ", ".join(map(self.show, proposal.origin.outside[-2:]))
        lines.append(self._row(Words("Source", "来源"), source) if source else self._cause(proposal))
        if proposal.origin.client:
            lines.append(self._row(Words("Client", "客户端"), self.show(proposal.origin.client)))
        return "\n".join(lines)

    def details(self, details: Details) -> str:
        proposal, obstacle = details.proposal, details.obstacle
        lines = [self._heading(proposal)]
        for sign, text in (("-", proposal.before), ("+", proposal.write.text)):
            if text:
                lines.append(f"{sign} {self._long(text)}")
        lines += [self._row(label, value) for label, value in self.options(proposal)]
        lines.append(self._cause(proposal))
        evidence = provenance.describe(
            proposal.origin, proposal.author, proposal.created_at, self.zone, self.language, self.show
        )
        lines += [self._row(label, value) for label, value in evidence]
        if proposal.status == "pending":
            eligible = obstacle.words if obstacle else Words("yes", "是")
            lines.append(self._row(Words("Can be approved", "可否批准"), eligible.in_language(self.language)))
        return "\n".join([*lines, *filter(None, [self.readback(proposal)])])

    def options(self, proposal: Proposal) -> list[tuple[str, str]]:
        """What it would set beside the text. An end date alone can take a fact out of recall."""
        write = proposal.write
        end = day(datetime.fromisoformat(write.valid_until), self.zone) if write.valid_until else ""
        rows = {
            Words("Valid until", "有效期至"): end,
            Words("Recall when", "回忆时机"): write.disclosure,
            Words("Priority", "优先级"): write.priority,
        }
        return [(label.in_language(self.language), self.show(str(value))) for label, value in rows.items() if value]

    def readback(self, proposal: Proposal) -> str:
        if not (result := proposal.readback) or not result.query:
            return ""
        if not result.ok:
            outcome = Words("failed, and nothing was changed", "失败，未做任何更改")
        elif result.rank:
            outcome = Words(f"search finds it at rank {result.rank}", f"搜索可以找到，排第 {result.rank} 位")
        else:
            outcome = Words("search no longer finds it", "搜索已找不到")
        return self._row(Words("Readback", "读回"), outcome.in_language(self.language))

    def why(self, item: Provenance) -> str:
        version = item.version
        rows = provenance.describe(item.origin, version.author, version.stated_at, self.zone, self.language, self.show)
        rows += provenance.describe_labels(version, self.language, self.show)
        gone = self.language.pick(" (deleted)", "（已删除）") if version.retired_at else ""
        heading = [self.show(version.uri) + gone, self._long(version.content)]
        return "\n".join([*heading, *(self._row(label, value) for label, value in rows)])

    def versions(self, versions: Sequence[Version]) -> str:
        parts = [self.show(versions[0].uri)]
        for old in versions:
            end = day(old.retired_at, self.zone) if old.retired_at else self.language.pick("now", "现在")
            heading = f"{day(old.created_at, self.zone)} .. {end} {self.show(old.author or '?')}"
            parts.append(f"{heading}\n{self.short(old.content)}")
        return "\n\n".join(parts)

    def change(self, change: Changeset) -> str:
        line = f"[{change.id}] {day(change.created_at, self.zone)} {self.action(change.action)} {self.show(change.uri)}"
        if client_of(change.author):
            line += f" {self.show(change.author)}"
        return line + self.language.pick(" (undone)", "（已撤销）") if change.undone_by else line

    def preview(self, plan: ErasurePlan, most: int | None, page: int = 0) -> str:
        """A page has `most` of each kind, of what goes and of what stays."""
        part = slice(page * most, (page + 1) * most) if most else slice(0, None)
        staying = self._staying(plan, plan.going.traces, part)
        if plan.erases_something:
            heading = self.language.pick("This would erase:", "将清除：")
        elif staying:
            heading = self.language.pick("Nothing would be erased.", "没有要清除的内容。")
        else:
            heading = self.language.pick("This memory does not hold that.", "这份记忆里没有这段内容。")
        return "\n".join([heading, *self._listing(plan.going, part), *staying])

    def erased(self, plan: ErasurePlan, outcome: ErasureReport, most: int | None) -> str:
        heading = self.language.pick("Erased:", "已清除：")
        counts = [self._count(trace) for trace in outcome.traces if trace.reached]
        report = [heading, *counts, *self._staying(plan, outcome.traces, slice(0, most))]
        return "\n\n".join(["\n".join(report), *outcome.caveats_in(self.language)])

    def _count(self, trace: Trace) -> str:
        return f"- {self._row(trace.what, str(trace.count))}"

    def _traces(self, traces: Sequence[Trace], part: slice, *, reached: bool = True) -> list[str]:
        lines = []
        for trace in (trace for trace in traces if trace.reached == reached):
            lines += [self._count(trace), *(f"  {self._long(text)}" for text in trace.texts[part])]
            lines += self._rest(trace.texts, part, Words("  and {} more", "  另有 {} 条"))
        return lines

    def _listing(self, listing: Listing, part: slice) -> list[str]:
        return [
            *self._traces(listing.traces, part),
            *(f"{self.show(uri)} {self._long(text)}" for uri, text in listing.facts[part]),
            *self._rest(listing.facts, part, Words("and {} more facts", "另有 {} 条事实")),
            *(self._turn(row, phrase) for row, phrase in listing.turns[part]),
            *self._rest(listing.turns, part, Words("and {} more messages", "另有 {} 条对话记录")),
        ]

    def _rest(self, items: Sequence[object], part: slice, template: Words) -> list[str]:
        left = len(items) - part.stop if part.stop else 0
        return [template.in_language(self.language).format(left)] if left > 0 else []

    def _long(self, text: str) -> str:
        return self.show(clip(text, _DETAIL_CHARS))

    def _turn(self, row: Row, phrase: str) -> str:
        who = self.show(row.speaker) if row.speaker else self.language.pick("said", "原话")
        if row.role == "assistant":
            who = self.language.pick("reply", "回复")
        around = snippet(row.text, frozenset([phrase, *re.findall(r"\w+", phrase)]), _LINE_CHARS)
        return f"{day(row.said_at, self.zone)} {self._row(who, self.show(around))}"

    def _staying(self, plan: ErasurePlan, traces: Sequence[Trace], part: slice) -> list[str]:
        lines = []
        if unreached := self._traces(traces, part, reached=False):
            lines += [self.language.pick("It stays in:", "仍会留在："), *unreached]
        if plan.staying.traces:
            lines += ["", (_OTHER_MENTIONS if plan.nodes else _OTHER_MEANINGS).in_language(self.language)]
            lines += self._listing(plan.staying, part)
        return lines

    def _heading(self, proposal: Proposal) -> str:
        notes = [day(proposal.created_at, self.zone)]
        if proposal.namespace == SHARED:
            notes.append(self.language.pick("shared, from ", "共享，来自 ") + self.show(proposal.author or "?"))
        if proposal.status != "pending":
            notes.append(STATUSES[proposal.status].in_language(self.language))
        return f"[{proposal.id}] {self.action(proposal.write.action)} {self.show(proposal.uri)} ({', '.join(notes)})"

    def _cause(self, proposal: Proposal) -> str:
        return self._row(Words("Held because", "待审原因"), CAUSES[proposal.cause].in_language(self.language))

    def _row(self, label: Words | str, value: str) -> str:
        """A label that is a `str` is in the reader's language already."""
        if isinstance(label, Words):
            label = label.in_language(self.language)
        return label + self.language.pick(": ", "：") + value
