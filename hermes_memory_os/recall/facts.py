"""Finds the facts for a turn, and orders them by score, kind, priority and use."""

import math
from collections.abc import Sequence
from datetime import date, datetime
from functools import partial

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.graph import searching, uses
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.graph.versions import Version
from hermes_memory_os.recall import kinds, projects, triggers
from hermes_memory_os.recall.candidates import FactCandidate, apply_floor
from hermes_memory_os.recall.intent import Intent
from hermes_memory_os.recall.judging import Judge
from hermes_memory_os.recall.message import ParsedMessage
from hermes_memory_os.recall.triggers import CuesMet, Lead
from hermes_memory_os.search.query import Query

_CANDIDATES = 20
_PART_OF_A_WORD = 0.2  # such as one character of a Chinese word
_CONSTRAINT = 1.4
_WELL_COVERED = 0.5
_NEAR_THE_FLOOR = 0.7
_MAX_TRIGGERED_FIRST = 3
_PER_PRIORITY, _MAX_PRIORITY = 0.1, 3
# Small, since being recalled counts as a use and would otherwise feed on itself.
_PER_USE, _MAX_USE = 0.02, 0.08

# A fact's kind follows from where it is filed.
_KINDS = {
    kind: lazy_regex(rf"(?i)(?:\A|/)(?:{names})(?=[:/])")
    for kind, names in {
        "rule": "rules?|tools?|config|procedures?|工具与配置|规则",
        "profile": "user|user_profile|profile|preferences?|family|people|用户档案|偏好|家庭|个人",
        "lesson": "lessons?|经验教训|经验",
        "log": "logs?|debug|errors?|日志",
    }.items()
}
_BY_LABEL = {"constraint": "profile", "identity": "profile", "preference": "profile", "lesson": "lesson"}
_OVER = 0.6
_WORTH_OF_KIND: dict[Intent, dict[str, float]] = {
    "fact": {"profile": 1.2, "rule": 1.1, "log": 0.6},
    "inventory": {"profile": 1.2, "log": 0.6},
    "history": {"lesson": 1.2, "log": 0.9},
    "rule": {"rule": 1.4, "lesson": 1.2, "log": 0.6},
}


def gather(
    graph: Graph, message: ParsedMessage, query: Query, by_cues: CuesMet, leads: Sequence[Lead], wanted: int
) -> list[FactCandidate]:
    """In the order in which to offer them, each with its outcome so far."""
    search = partial(searching.search, graph.core, graph.access.readable, stays=graph.stays)
    # A long message shares everyday words with many facts, which must not crowd out the one that it names.
    weighed = query.weighed(message.topics[-1].worth, _PART_OF_A_WORD if message.is_long else 1)
    hits, found = search(weighed, max(wanted, _CANDIDATES) * (2 if message.is_long else 1))
    judge = Judge(message, found)
    by_words = {hit.version.node_id: judge.fact(hit.version, hit.match) for hit in hits}
    for one in by_words.values():
        if one.version.expired:
            one.outcome = "expired"
    by_leads = [
        FactCandidate(version=hit.version, match=hit.match, route=lead.route, trigger=lead.trigger)
        for hit, lead in triggers.follow(leads, search)
        if not hit.version.expired
    ]
    if by_cues.facts or by_leads or any(one.relevance >= 1 for one in by_words.values()):
        _rerank(graph, list(by_words.values()), message)
        projects.weigh(list(by_words.values()), message)
    ranked = sorted(by_words.values(), key=lambda one: -one.score)
    apply_floor(ranked, keeps_all_above=message.is_long)
    offered = [one for one in ranked if one.outcome == "offered"]
    if message.is_long:
        _leave_out_chance_matches(offered)
    elif message.is_general:
        _keep_the_best_alone(offered)

    triggered: dict[str, FactCandidate] = {}
    for one in (*by_cues.facts, *by_leads):
        if (node_id := one.version.node_id) not in triggered:
            triggered[node_id] = by_words.get(node_id, one)
            triggered[node_id].route, triggered[node_id].trigger = one.route, one.trigger
            triggered[node_id].outcome = "offered"
    # An expansion is a guess at other words for the message, so it yields to what the message itself found.
    first = sorted((one for one in triggered.values() if one.route != "expansion"), key=lambda one: -one.score)
    ordered = [*first[:_MAX_TRIGGERED_FIRST], *ranked, *triggered.values()]
    return list({one.version.node_id: one for one in ordered}.values())


def _leave_out_chance_matches(offered: Sequence[FactCandidate]) -> None:
    """A long message shares some word with many facts."""
    for one in offered:
        if one.relevance < _NEAR_THE_FLOOR:
            one.outcome = "below_floor"


def _keep_the_best_alone(offered: Sequence[FactCandidate]) -> None:
    """For a general request that shares only a word with the facts. Constraints that reach the floor stay too."""
    if any(one.cover >= _WELL_COVERED for one in offered):
        return
    best = next((one for one in offered if one.relevance >= 1), None)
    for one in offered:
        if one is not best and (one.relevance < 1 or kinds.kind_of(one.version) != "constraint"):
            one.outcome = "below_floor"


def _rerank(graph: Graph, candidates: Sequence[FactCandidate], message: ParsedMessage) -> None:
    node_ids = [one.version.node_id for one in candidates]
    today = datetime.now(graph.zone).date()
    counts = graph.read(lambda connection, _: uses.counts(connection, node_ids))
    for one in candidates:
        by_folder = next((kind for kind, pattern in _KINDS.items() if pattern.search(one.version.uri)), "")
        kind = _BY_LABEL.get(one.version.kind, by_folder)
        factors = {
            "constraint": _CONSTRAINT if message.is_long and kinds.kind_of(one.version) == "constraint" else 1.0,
            kind: _WORTH_OF_KIND[message.intent].get(kind, 1.0),
            "priority": 1 + _PER_PRIORITY * min(one.version.priority, _MAX_PRIORITY),
            "past": _OVER if _is_over(one.version, today) and message.intent != "history" else 1.0,
            "use": 1 + min(_PER_USE * math.log1p(counts.get(one.version.node_id, 0)), _MAX_USE),
        }
        one.factors |= {name: factor for name, factor in factors.items() if factor != 1}
        one.score *= math.prod(factors.values())


def _is_over(fact: Version, today: date) -> bool:
    return fact.kind == "plan" and not fact.repeats and "" < fact.day < today.isoformat()
