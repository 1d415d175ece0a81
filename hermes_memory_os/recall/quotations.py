"""Finds the recorded turns for a turn, and decides when they are wanted beside the facts."""

from collections.abc import Callable, Sequence
from datetime import timedelta

from hermes_memory_os.evidence import searching
from hermes_memory_os.evidence.hindsight.client import HindsightSettings
from hermes_memory_os.evidence.searching import TurnHit
from hermes_memory_os.evidence.store import Row
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.recall import intent, projects
from hermes_memory_os.recall.candidates import FactCandidate, QuotationCandidate, apply_floor
from hermes_memory_os.recall.judging import Judge
from hermes_memory_os.recall.message import ParsedMessage
from hermes_memory_os.search.query import Query
from hermes_memory_os.search.scoring import Found
from hermes_memory_os.text.normalise import fold
from hermes_memory_os.text.terms import is_guess, stem, words

CANDIDATES = 20
# A quotation joins a fact only if it covers this much more of the message, or was said later.
_COVERS_MORE = 0.25
# The turn in which a fact was saved, and those right after, only repeat it.
_SAME_OCCASION = timedelta(minutes=10)
_BESIDE_FACTS = 2
# A short question may share no more with its answer than one rare word.
_PART_OF_A_QUESTION, _RARE_WORD = 0.25, 0.85
_MOST_OF_THE_MESSAGE = 0.6
_SHORT_CHARS = 120
_SMALL_TALK_BYTES = 60


def search(graph: Graph, query: Query, limit: int) -> tuple[list[TurnHit], Found]:
    return searching.search(graph.core, graph.access.readable, query, limit, unasked=True, stays=graph.stays)


def candidate(graph: Graph, hit: TurnHit) -> QuotationCandidate:
    room = graph.room_name(hit.namespace)
    return QuotationCandidate(
        key=hit.key, row=hit.row, match=hit.match, score=hit.score, namespace=hit.namespace, room=room
    )


def judged(
    graph: Graph, message: ParsedMessage, hits: Sequence[TurnHit], found: Found, is_in_context: Callable[[Row], bool]
) -> list[QuotationCandidate]:
    judge = Judge(message, found)
    candidates = []
    for hit in hits:
        one = candidate(graph, hit)
        if hit.match:
            one.relevance, one.cover = judge.relevance(hit.match), judge.cover(hit.match)
            if message.is_a_short_question and hit.row.role == "person" and one.cover >= _PART_OF_A_QUESTION:
                one.relevance = max(one.relevance, judge.rarest(hit.match) / _RARE_WORD)
        if hit.hindsight is not None:
            theirs = hit.hindsight / max(graph.core.config.section(HindsightSettings).min_score, 1e-6)
            one.factors = {"hindsight": hit.score / hit.match.score} if hit.match else {}
            if theirs > one.relevance or not hit.match:
                one.route, one.relevance = "hindsight", theirs
        candidates.append(one)
    if any(one.relevance >= 1 for one in candidates):
        for one in candidates:
            if is_in_context(one.row):
                one.outcome = "in_context"
            elif _adds_nothing(one.row, message):
                one.outcome = "adds_nothing"
        projects.weigh(candidates, message)
        candidates.sort(key=lambda one: -one.score)
    apply_floor(candidates)
    if message.is_general:
        for one in candidates:
            is_wanted = one.is_triggered or "project" in one.factors or one.cover >= _MOST_OF_THE_MESSAGE
            if one.outcome == "offered" and not is_wanted:
                one.outcome = "below_floor"
    return candidates


def yield_to_facts(quotations: Sequence[QuotationCandidate], facts: Sequence[FactCandidate], max_facts: int) -> None:
    """Where a fact that the turn has room for answers, evidence is only the fallback."""
    shown = [one for one in facts if one.outcome == "offered"][:max_facts]
    answering = [one for one in shown if one.match and one.cover]
    if not answering:
        return
    cover = max(one.cover for one in answering)
    stated_at = max(answering, key=lambda one: one.cover).version.stated_at
    room = _BESIDE_FACTS
    for one in quotations:
        covers_more = one.relevance >= 1 and one.cover >= cover + _COVERS_MORE
        if one.outcome != "offered" or covers_more:
            continue
        is_news = one.row.role == "person" and one.row.said_at > stated_at + _SAME_OCCASION
        if room and one.relevance >= 1 and is_news:
            room -= 1
        else:
            one.outcome = "fact_answers"


def _adds_nothing(row: Row, message: ParsedMessage) -> bool:
    """Small talk, or the same thing said or asked on an earlier day."""
    if len(row.text) > _SHORT_CHARS:
        return False
    folded = fold(row.text)
    if len(folded.encode()) <= _SMALL_TALK_BYTES and intent.is_small_talk(folded):
        return True
    if message.intent == "history":
        return False
    if not folded.endswith(("?", "吗", "呢")):
        return folded == message.folded
    asks_what_is_on = message.topics[-1].dates_suffice
    return asks_what_is_on or all(is_guess(word) or stem(word) in message.query.concepts for word in words(folded))
