"""Never the old without the new: finds what was said later on the subject of a fact or a quotation."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import islice

from hermes_memory_os.base.scope import Access
from hermes_memory_os.capture.extract import sentence_analysis
from hermes_memory_os.capture.extract.own_statements import own_statements
from hermes_memory_os.evidence import searching as evidence
from hermes_memory_os.graph import searching
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.recall import kinds, quotations
from hermes_memory_os.recall.candidates import FactCandidate, QuotationCandidate, Told
from hermes_memory_os.recall.relevance import Floor, Topic
from hermes_memory_os.search.documents import ALONE, SUBJECT, Trait
from hermes_memory_os.search.query import Concept, Query
from hermes_memory_os.search.scoring import Found
from hermes_memory_os.text import changes
from hermes_memory_os.text.names import fold_but_names

_READ_CHARS = 300
_MOST_TERMS = 250
_HITS_EACH, _LEAST_HITS = 2, 8
_SAME_SITTING = timedelta(minutes=1)  # a fact is saved a moment after the turn that said it
_PERHAPS_A_WORD = 0.6  # a pair of Chinese characters that the dictionary does not know
_TELLING_WORD, _RARE_WORD = 0.5, 0.75
_SHARED_WEIGHT, _PLAINLY_THE_SAME, _SHARE_OF_THE_SHORTER = 1.0, 2.2, 0.3
_FEW_TERMS = 24
_NEARLY_AS_ALIKE = 0.8
_MOST_BY_SUBJECT = 3  # "we moved to Postgres" must not take the place of "I moved to Porto"


@dataclass(frozen=True)
class _Statement:
    told: Told
    text: str
    at: datetime
    speaker: str
    project: str

    @classmethod
    def of(cls, told: Told, access: Access) -> "_Statement":
        if isinstance(told, FactCandidate):
            fact = told.version
            speaker = _speaker(access, fact.namespace, fact.author)
            return cls(told, fact.content[:_READ_CHARS], fact.stated_at, speaker, fact.project)
        row = told.row
        return cls(told, row.text[:_READ_CHARS], row.said_at, _speaker(access, told.namespace, row.author), row.project)


def _speaker(access: Access, namespace: str, author: str) -> str:
    """What is in a person's own memory is theirs, also if an import or another agent wrote it down."""
    is_their_own = namespace == access.namespace and not namespace.startswith("room:")
    return access.author if is_their_own else author


def later_than(graph: Graph, told: Sequence[Told], *, may_quote: bool) -> list[Told]:
    """For each of these, the later statements that tell of a change on its subject."""
    older = [
        _Statement.of(one, graph.access) for one in told if isinstance(one, FactCandidate) or one.row.role == "person"
    ]
    if not older:
        return []
    query, limit = _query_for(older), _LEAST_HITS + _HITS_EACH * len(older)
    fact_hits, found = searching.search(
        graph.core, graph.access.readable, query, limit, stays=graph.stays, without=Trait.STEADY
    )
    newer: list[Told] = [
        FactCandidate(version=hit.version, match=hit.match) for hit in fact_hits if not hit.version.expired
    ]
    if may_quote:
        barred = Trait.STEADY | Trait.REPLY
        turn_hits, among_turns = evidence.search(
            graph.core, graph.access.readable, query, limit, without=barred, stays=graph.stays
        )
        newer += [quotations.candidate(graph, hit) for hit in turn_hits]
        found = max(found, among_turns, key=lambda one: one.records)
    # The index says which of the older ones' terms each holds, so few of them need to be read.
    held = [(_Statement.of(one, graph.access), set(one.match.held)) for one in newer if one.match]
    chosen: dict[int, Told] = {}
    for old in older:
        for new in _on_the_same_subject(old, held, found):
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


def _on_the_same_subject(
    old: _Statement, held: Sequence[tuple[_Statement, set[str]]], found: Found
) -> list[_Statement]:
    """The latest of those that share most words with it, and the latest few on one of its `changes.subjects_of`."""
    topic, subjects = _read(old.text)
    floor = Floor(topic, found)
    by_subject, by_words = [], []
    for new, terms in sorted(held, key=lambda pair: pair[0].at, reverse=True):
        if not _may_follow(old, new):
            continue
        if terms & subjects and old.speaker == new.speaker:
            by_subject.append(new)
        elif weight := _shared_weight(old, new, [floor.weight_of(term) for term in terms & topic.worth.keys()]):
            by_words.append((new, weight))
    best = max((weight for _, weight in by_words), default=0.0)
    most_alike = (new for new, weight in by_words if weight >= _NEARLY_AS_ALIKE * best and _is_asserted(new.told))
    asserted = (new for new in by_subject if _is_asserted(new.told))
    return [*islice(asserted, _MOST_BY_SUBJECT), *islice(most_alike, 1)]


def _shared_weight(old: _Statement, new: _Statement, weights: Sequence[float]) -> float:
    """The sum of the weights of the words that both hold, or 0 if that is too little for one subject."""
    shared = sum(weights)
    if shared < _RARE_WORD or (old.project and new.project and old.project != new.project):
        return 0.0
    if shared >= _PLAINLY_THE_SAME or sum(weight >= _RARE_WORD for weight in weights) >= 2:
        return shared
    if old.project and old.project == new.project and sum(weight > _TELLING_WORD for weight in weights) >= 2:
        return shared
    if isinstance(old.told, FactCandidate) and kinds.kind_of(old.told.version) == "constraint":
        return shared if max(weights) >= _RARE_WORD or shared >= _SHARED_WEIGHT else 0.0
    if shared < _SHARED_WEIGHT:
        return 0.0
    is_short = new.told.match is not None and new.told.match.length <= _FEW_TERMS
    compared = (old, new) if is_short else (old,)
    is_much = any(shared >= _SHARE_OF_THE_SHORTER * sum(_read(one.text)[0].worth.values()) for one in compared)
    return shared if is_much else 0.0


def _may_follow(old: _Statement, new: _Statement) -> bool:
    if isinstance(new.told, QuotationCandidate):
        return new.at > old.at
    if isinstance(old.told, QuotationCandidate):
        return new.at > old.at + _SAME_SITTING
    # The model that labelled both has seen that the later one leaves the earlier standing.
    return new.at > old.at and not (old.told.version.kind and new.told.version.kind)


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
    for topic, subjects in (_read(old.text) for old in older):
        # Everyday words would find no record that the others do not, and are the slowest to look up.
        worth |= {term: value for term, value in topic.worth.items() if value > _TELLING_WORD}
        worth |= dict.fromkeys(subjects, 2.0)
    telling = sorted(worth, key=lambda term: -worth[term])[:_MOST_TERMS]
    return Query({term: Concept(term, worth[term]) for term in telling})


@lru_cache(maxsize=512)
def _read(text: str) -> tuple[Topic, frozenset[str]]:
    """Its words, and the terms of its subjects."""
    folded = fold_but_names(text)
    topic = Topic.of(folded)
    worth = {
        term: _PERHAPS_A_WORD if term in topic.guesses else value
        for term, value in topic.worth.items()
        if not term.startswith(ALONE)
    }
    return Topic(worth), frozenset(SUBJECT + subject for subject in changes.subjects_of(folded.lower()))
