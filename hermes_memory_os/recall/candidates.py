"""What recall considered for a turn, and what became of each. ``explain`` shows these."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from hermes_memory_os.evidence.store import Row
from hermes_memory_os.graph.versions import Version
from hermes_memory_os.search.scoring import Match

Outcome = Literal[
    "offered",
    "below_floor",
    "far_below_best",
    "expired",
    "superseded",
    "in_context",
    "adds_nothing",
    "fact_answers",
    "no_room",
    "other_project",
    "not_their_words",
]
Route = Literal[
    "words",
    "glossary",
    "disclosure",
    "rule",
    "strategy",
    "expansion",
    "hindsight",
    "profile",
    "agenda",
    "topic",
    "later",
]

# One that scores far below the best is noise, even on a turn that deserves recall.
_SHARE_OF_BEST = 0.4
_SOMEWHAT_CLOSE = 0.3
_DECIDING = 8


@dataclass(kw_only=True)
class RecallCandidate:
    match: Match | None = None  # None if no search of ours found it
    score: float = 0
    relevance: float = 0.0  # see `Floor.relevance`
    cover: float = 0.0  # see `Floor.cover`
    route: Route = "words"
    trigger: str = ""  # the phrase or rule behind that route
    factors: dict[str, float] = field(default_factory=dict)  # recall's own, beside the match's
    outcome: Outcome = "offered"
    follows: list["Told"] = field(default_factory=list)  # the older statements that it may overrule
    days: list[date] = field(default_factory=list)  # on which it happens, if it is on the agenda

    @property
    def terms(self) -> frozenset[str]:
        return self.match.terms if self.match else frozenset()

    @property
    def is_triggered(self) -> bool:
        """It was asked for by a trigger, so the floor does not apply."""
        return self.route not in ("words", "hindsight")


@dataclass(kw_only=True)
class FactCandidate(RecallCandidate):
    version: Version
    quote: str = ""  # the person's words that it was learned from


@dataclass(kw_only=True)
class QuotationCandidate(RecallCandidate):
    key: str
    row: Row
    room: str = ""
    namespace: str = ""
    outdated: bool = False  # a fact that said the same has since changed
    teaches: list[Version] = field(default_factory=list)  # the current facts that were learned from it
    handed_over: bool = False  # what matches is a story, or a text to work on
    around: list[Row] = field(default_factory=list)  # the other turns of its exchange


Told = FactCandidate | QuotationCandidate


def apply_floor(candidates: Iterable[RecallCandidate], *, keeps_all_above: bool = False) -> None:
    """If one of the best few reaches the floor, the others need not: an answer may share few words with a question."""
    judged = [one for one in candidates if one.outcome == "offered" and not one.is_triggered]
    worthwhile = any(one.relevance >= 1 for one in judged[:_DECIDING])
    for one in judged:
        match = one.match
        bears = one.relevance >= 1 or one.cover > 0 or (match and (match.answers or match.closeness > _SOMEWHAT_CLOSE))
        if not worthwhile or not bears:
            one.outcome = "below_floor"
        elif keeps_all_above and one.relevance >= 1:
            continue
        elif one.score < _SHARE_OF_BEST * judged[0].score and not _stands_beside(one, judged[0]):
            one.outcome = "far_below_best"


def _stands_beside(one: RecallCandidate, best: RecallCandidate) -> bool:
    """It clears the floor itself, and the best does not, or answers another part of the message."""
    held, by_best = ({term for term in c.match.held if len(term) > 1} if c.match else set() for c in (one, best))
    return one.relevance >= 1 and (best.relevance < 1 or held.isdisjoint(by_best))
