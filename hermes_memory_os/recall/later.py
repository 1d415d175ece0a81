"""Never the old without the new: finds what was said later on the subject of a fact or a quotation."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache

from hermes_memory_os.capture.extract import sentence_analysis
from hermes_memory_os.capture.extract.own_statements import own_statements
from hermes_memory_os.evidence import searching as evidence
from hermes_memory_os.graph import searching
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.recall import quotations
from hermes_memory_os.recall.candidates import FactCandidate, QuotationCandidate, Told
from hermes_memory_os.recall.relevance import Floor, Topic
from hermes_memory_os.search.documents import ALONE, SUBJECT, Trait
from hermes_memory_os.search.query import Concept, Query
from hermes_memory_os.search.scoring import Found
from hermes_memory_os.text import changes
from hermes_memory_os.text.names import fold_but_names

_READ_CHARS = 300
_MOST_TERMS = 120
_HITS_EACH, _LEAST_HITS = 4, 12
_TELLING_WORD = 0.5
_SAME_SITTING = timedelta(minutes=1)  # a fact is saved a moment after the turn that said it
_SHARED_WEIGHT, _PLAINLY_THE_SAME, _SHARE_OF_THE_SHORTER = 1.0, 2.2, 0.3


@dataclass(frozen=True)
class _Statement:
    told: Told
    at: datetime
    author: str
    project: str
    topic: Topic
    subjects: frozenset[str]

    @classmethod
    def of(cls, told: Told) -> "_Statement":
        if isinstance(told, FactCandidate):
            fact = told.version
            return cls(told, fact.stated_at, fact.author, fact.project, *_read(fact.content[:_READ_CHARS]))
        row = told.row
        return cls(told, row.said_at, row.author, row.project, *_read(row.text[:_READ_CHARS]))


def later_than(graph: Graph, told: Sequence[Told], *, may_quote: bool) -> list[Told]:
    """For each of these, the later statement that tells of a change on its subject, if there is one."""
    older = [_Statement.of(one) for one in told if isinstance(one, FactCandidate) or one.row.role == "person"]
    if not older:
        return []
    query, limit = _query_for(older), _LEAST_HITS + _HITS_EACH * len(older)
    fact_hits, among_facts = searching.search(
        graph.core, graph.access.readable, query, limit, stays=graph.stays, without=Trait.STEADY
    )
    newer: list[Told] = [FactCandidate(version=hit.version) for hit in fact_hits if not hit.version.expired]
    found = among_facts
    if may_quote:
        barred = Trait.STEADY | Trait.REPLY
        turn_hits, among_turns = evidence.search(
            graph.core, graph.access.readable, query, limit, without=barred, stays=graph.stays
        )
        newer += [quotations.candidate(graph, hit) for hit in turn_hits]
        found = max(among_facts, among_turns, key=lambda one: one.records)
    earliest = min(old.at for old in older)
    statements = [new for new in map(_Statement.of, newer) if new.at > earliest]
    chosen: dict[int, Told] = {}
    for old in older:
        if new := _latest_on_the_subject(old, statements, found):
            new.told.route = "later"
            new.told.follows.append(old.told)
            chosen[id(new.told)] = new.told
    return list(chosen.values())


def was_weighed(later: QuotationCandidate) -> bool:
    """The background pass learned from it, saw the older facts, and left them standing."""
    return bool(later.teaches) and all(
        isinstance(old, FactCandidate) and old.version.kind and old.version.namespace == later.namespace
        for old in later.follows
    )


def _latest_on_the_subject(old: _Statement, statements: Sequence[_Statement], found: Found) -> _Statement | None:
    floor = Floor(old.topic, found)
    total = sum(map(floor.weight_of, old.topic.worth))

    def likeness(new: _Statement) -> float:
        weights = [floor.weight_of(term) for term in old.topic.worth if term in new.topic.worth]
        shared = sum(weights)
        if old.subjects & new.subjects and old.author == new.author:
            return shared + _PLAINLY_THE_SAME
        shorter = min(total, sum(new.topic.words.values()))
        is_much = shared >= min(_PLAINLY_THE_SAME, max(_SHARED_WEIGHT, _SHARE_OF_THE_SHORTER * shorter))
        in_one_project = bool(old.project) and old.project == new.project
        has_two_telling_words = sum(weight > _TELLING_WORD for weight in weights) >= 2
        return shared if is_much or (in_one_project and has_two_telling_words) else 0.0

    alike = {id(new): likeness(new) for new in statements if _may_follow(old, new)}
    best = max(alike.values(), default=0.0)
    nearest = [new for new in statements if best and alike.get(id(new), 0) >= 0.8 * best]
    return next((new for new in sorted(nearest, key=lambda new: new.at, reverse=True) if _is_asserted(new.told)), None)


def _may_follow(old: _Statement, new: _Statement) -> bool:
    both_labelled = all(isinstance(one.told, FactCandidate) and one.told.version.kind for one in (old, new))
    in_two_projects = old.project and new.project and old.project != new.project and not old.subjects & new.subjects
    is_later = new.at > old.at + (
        _SAME_SITTING
        if isinstance(new.told, FactCandidate) and isinstance(old.told, QuotationCandidate)
        else timedelta(0)
    )
    # The model that labelled both has seen that the later one leaves the earlier standing.
    return is_later and not in_two_projects and not both_labelled


def _is_asserted(told: Told) -> bool:
    if isinstance(told, FactCandidate):
        return True
    sentences = sentence_analysis.sentences(own_statements(told.row.text[:2000]))
    clauses = (clause for sentence in sentences for clause in sentence_analysis.plain(sentence).split(","))
    return any(
        changes.tells_of_a_change(clause.lower()) and not sentence_analysis.is_question(clause) for clause in clauses
    )


def _query_for(older: Sequence[_Statement]) -> Query:
    worth: dict[str, float] = {}
    for old in older:
        worth |= {term: value for term, value in old.topic.words.items() if not term.startswith(ALONE)}
        worth |= {SUBJECT + subject: 2.0 for subject in old.subjects}
    telling = sorted(worth, key=lambda term: -worth[term])[:_MOST_TERMS]
    return Query({term: Concept(term, worth[term]) for term in telling})


@lru_cache(maxsize=4096)
def _read(text: str) -> tuple[Topic, frozenset[str]]:
    folded = fold_but_names(text)
    return Topic.of(folded), frozenset(changes.subjects_of(folded.lower()))
