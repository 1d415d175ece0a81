"""What brings a record up whatever its score.

A *cue* is a phrase stored with a fact: a glossary keyword, or one alternative of its disclosure. A *lead* is a further
query that a rule in ``memory_policy.yaml`` attaches to a message.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple, TypeVar

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.evidence.searching import TurnHit
from hermes_memory_os.graph import glossary, searching
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.graph.searching import FactHit
from hermes_memory_os.recall.candidates import FactCandidate, Route
from hermes_memory_os.recall.message import ParsedMessage
from hermes_memory_os.recall.policy import RecallPolicy
from hermes_memory_os.recall.relevance import Floor, Topic
from hermes_memory_os.search.documents import ALONE
from hermes_memory_os.search.query import Query
from hermes_memory_os.search.scoring import Found
from hermes_memory_os.text.normalise import fold

_MAX_FACTS_WITH_CUES = 24
_PER_LEAD = 2
_MAX_STRATEGY_QUERIES = 3
_MOST_OF_A_CUE = 0.6

_ALTERNATIVES = lazy_regex(r"[,;/\n、。]|\bor\b|或者|或")
# "When the user asks about flights" and "用户提到机票时" both mean: flights.
_FRAME = lazy_regex(
    r"\b(?:whenever|(?:the )?user|someone|anyone|(?:ask|mention|talk|discuss|recall)(?:s|es|ed|ing)?|comes? up|topic)\b"
    r"|\A每?当|用户|有人|[提问谈聊说][到起及]|涉及|询问|相关|有关|话题|的?时候?\Z|之?[前后]\Z",
    re.ASCII,
)


@dataclass
class CuesMet:
    facts: list[FactCandidate] = field(default_factory=list)
    aliases: list[tuple[str, str]] = field(default_factory=list)  # a keyword in the message, and another of that fact


class Lead(NamedTuple):
    query: str
    route: Route
    trigger: str  # names the rule for ``explain``


H = TypeVar("H", FactHit, TurnHit)


def match_cues(graph: Graph, message: ParsedMessage) -> CuesMet:
    """The index narrows the facts down to those with a piece of the message in a cue, and those are checked."""
    hits, _ = searching.search(graph.core, graph.access.readable, Query.of_cues(message.text), _MAX_FACTS_WITH_CUES)
    found = CuesMet()
    if not (in_force := [hit.version for hit in hits if not hit.version.expired]):
        return found
    keywords = graph.read(glossary.keywords, [version.node_id for version in in_force])
    mentioned = {mention.entry.node_id: mention.entry.keyword for mention in glossary.scan(keywords, message.text)}
    for entry in keywords:
        if entry.node_id in mentioned and mentioned[entry.node_id] != entry.keyword:
            found.aliases.append((mentioned[entry.node_id], entry.keyword))
    for version in in_force:
        if keyword := mentioned.get(version.node_id):
            found.facts.append(FactCandidate(version=version, route="glossary", trigger=keyword))
        elif cue := _cue_met(version.disclosure, message):
            found.facts.append(FactCandidate(version=version, route="disclosure", trigger=cue))
    return found


def leads(policy: RecallPolicy, message: ParsedMessage) -> list[Lead]:
    found = [Lead(rule.query, "rule", rule.name or rule.query) for rule in policy.disclosures(message.folded)]
    if strategy := policy.strategy(message.folded):
        queries = strategy.recall_queries[:_MAX_STRATEGY_QUERIES]
        found += [Lead(query, "strategy", strategy.task_type or query) for query in queries]
    expansions = policy.expansion.queries(message.folded).items()
    return found + [Lead(query, "expansion", f"{key} → {query}") for query, key in expansions]


def follow(wanted: Sequence[Lead], search: Callable[[Query, int], tuple[list[H], Found]]) -> Iterator[tuple[H, Lead]]:
    """The best hits of each lead. A rule's query must clear the floor, and an expansion must be there whole."""
    for lead in wanted:
        topic = Topic.of(fold(lead.query))
        hits, found = search(Query.parse(lead.query), _PER_LEAD)
        floor = Floor(topic, found)
        for hit in hits:
            if hit.match is None:
                continue
            fits = floor.cover(hit.match) > 0.99 if lead.route == "expansion" else floor.relevance(hit.match) >= 1
            if fits:
                yield hit, lead


def _cue_met(disclosure: str, message: ParsedMessage) -> str:
    """The first of its cues that the message holds most of; "" if there is none."""
    said = message.query.concepts
    for cue, worth in _cues(disclosure).items():
        held = sum(share for term, share in worth.items() if term.removeprefix(ALONE) in said)
        if worth and held >= _MOST_OF_A_CUE * sum(worth.values()):
            return cue
    return ""


@lru_cache(maxsize=1024)
def _cues(disclosure: str) -> dict[str, dict[str, float]]:
    """Each cue, with the worth of its words."""
    topics = {cue: Topic.of(_FRAME.sub(" ", cue)) for cue in map(str.strip, _ALTERNATIVES.split(fold(disclosure)))}
    return {cue: topic.words for cue, topic in topics.items()}
