"""Turns what recall has chosen into lines within budgets. Nothing is told twice."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
from typing import Any, TypeVar

from hermes_memory_os.base.language import Language
from hermes_memory_os.evidence.store import Row
from hermes_memory_os.graph import secret_names, versions
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.graph.versions import Version
from hermes_memory_os.recall import block
from hermes_memory_os.recall.candidates import FactCandidate, Outcome, QuotationCandidate, RecallCandidate, Told
from hermes_memory_os.recall.profile import is_anothers_own
from hermes_memory_os.recall.wording import days_in_words
from hermes_memory_os.text.normalise import fold, tidy
from hermes_memory_os.text.quoting import clip, for_prompt, snippet
from hermes_memory_os.text.secrets import mask_secrets

C = TypeVar("C", bound=RecallCandidate)

FACT_CHARS = 500
_QUOTATION_CHARS, _AROUND_CHARS = 450, 300
_QUOTE_CHARS = 120


class Sections:
    def __init__(self, graph: Graph, history: Sequence[Mapping[str, Any]], system: str, nodes: set[str]) -> None:
        """`nodes` are those of the facts that the model can see already."""
        self._graph, self._system, self._nodes = graph, tidy(system), nodes
        # The tools' results are left out: they are long, and the first to go when a conversation is compacted.
        self.seen = "\n".join(str(old.get("content") or "") for old in history if old.get("role") != "tool")
        self._rows: set[Row] = set()
        self._texts: set[str] = set()

    def is_in_context(self, row: Row) -> bool:
        return bool(self.seen) and (row.text[:200] in self.seen or for_prompt(row.text[:200]) in self.seen)

    def offer(self, candidates: Sequence[C], line_of: Callable[[C], str], most: int, budget: int) -> list[str]:
        """The lines of those that fit. A fact that the model can see keeps its place, so nothing worse moves up."""
        lines: list[str] = []
        for one in candidates:
            if one.outcome == "offered":
                one.outcome = self._known_as(one)
            if one.outcome == "in_context" and isinstance(one, FactCandidate):
                most -= 1
            if one.outcome != "offered":
                continue
            line = line_of(one) if most > 0 else ""
            if not lines:  # the first is cut short rather than lost
                line = clip(line, budget - 4)
            if not line or len(line) >= budget:
                one.outcome = "no_room"
            elif line in lines:
                one.outcome = "adds_nothing"
            elif line in self.seen and not line.startswith("- "):
                one.outcome, most = "in_context", most - 1
            else:
                lines.append(line)
                most, budget = most - 1, budget - len(line) - 1
                self._note(one)
        return lines

    def add_quotes(self, facts: Sequence[FactCandidate]) -> None:
        """A learned fact is a model's sentence, so the person's words go with it, unless it is a shared copy."""
        learned = {one.version.id: one for one in facts if one.version.kind and not one.version.shared}
        origins = self._graph.read_with_rooms(lambda c, _: versions.origins_of(c, list(learned))) if learned else {}
        for number, origin in origins.items():
            if origin.via == "learned" and fold(origin.quote) not in fold(learned[number].version.content):
                learned[number].quote = clip(mask_secrets(origin.quote), _QUOTE_CHARS)

    def line(self, one: Told) -> str:
        if isinstance(one, QuotationCandidate):
            return self._quotation_line(one)
        is_listed = one.route in ("profile", "agenda", "topic")
        line = fact_line(self._graph, one.version, one.terms, with_uri=not is_listed)
        return line + _when(one.days) + (f' (said: "{for_prompt(one.quote)}")' if one.quote else "")

    def former_line(self, one: FactCandidate) -> str:
        (masked,) = secret_names.for_recall(self._graph, [one.version])
        return block.former_line(masked, snippet(masked.content, one.terms, FACT_CHARS // 2), self._graph.zone)

    def _quotation_line(self, one: QuotationCandidate) -> str:
        rows = [row for row in one.around if row not in self._rows]
        asked = [
            row
            for row in rows[:1]
            if one.row.role == "assistant" and row.said_at <= one.row.said_at and row.role == "person"
        ]
        exchange = [(row, clip(mask_secrets(row.text), _AROUND_CHARS)) for row in rows]
        exchange.insert(len(asked), (one.row, snippet(mask_secrets(one.row.text), one.terms, _QUOTATION_CHARS)))
        return block.quotation_line(one, exchange, self._graph.zone) + _when(one.days)

    def _known_as(self, one: RecallCandidate) -> Outcome:
        if isinstance(one, FactCandidate) and one.version.retired_at is None and not one.version.expired:
            if one.version.node_id in self._nodes or f"\n{one.version.content}\n" in f"\n{self._system}\n":
                return "in_context"
            return "adds_nothing" if one.version.content in self._texts else "offered"
        if isinstance(one, QuotationCandidate):
            if self.is_in_context(one.row):
                return "in_context"
            is_told_as_facts = one.teaches and all(fact.node_id in self._nodes for fact in one.teaches)
            if one.row in self._rows or (is_told_as_facts and one.route != "words"):
                return "adds_nothing"
        return "offered"

    def _note(self, one: RecallCandidate) -> None:
        if isinstance(one, FactCandidate) and one.version.retired_at is None:
            self._nodes.add(one.version.node_id)
            self._texts.add(one.version.content)
        elif isinstance(one, QuotationCandidate):
            self._rows.update([one.row, *one.around])


def fact_line(graph: Graph, version: Version, terms: frozenset[str] = frozenset(), *, with_uri: bool = True) -> str:
    masked = secret_names.for_recall(graph, [version])[0] if with_uri else graph.for_model(version)
    text, room = snippet(masked.content, terms, FACT_CHARS), graph.room_name(version.namespace)
    line = block.fact_line(masked, text, graph.zone, room, with_uri=with_uri)
    return f"{line} (another member speaks of themselves)" if is_anothers_own(graph, version) else line


def within(lines: Sequence[str], budget: int) -> list[str]:
    """`fitting`, but the first line is cut short rather than lost."""
    return fitting([clip(line, budget - 4) for line in lines[:1]] + list(lines[1:]), budget)


def fitting(lines: Iterable[str], budget: int) -> list[str]:
    kept = []
    for line in lines:
        if len(line) < budget:
            kept.append(line)
            budget -= len(line) + 1
    return kept


def _when(days: Sequence[date]) -> str:
    return f" -> {days_in_words(days, Language.EN)}" if days else ""
