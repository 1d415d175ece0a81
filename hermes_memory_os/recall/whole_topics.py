"""A question about everything on one subject, or about a list, gets that subject's current facts as a whole."""

import re
from itertools import zip_longest

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.graph import browsing, searching
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.graph.versions import Version
from hermes_memory_os.kernel.uri import Uri
from hermes_memory_os.recall import kinds
from hermes_memory_os.recall.candidates import FactCandidate
from hermes_memory_os.recall.message import ParsedMessage
from hermes_memory_os.recall.relevance import Floor, Topic
from hermes_memory_os.search.query import Query

_MOST_FACTS = 200
_LONGEST_MESSAGE = 160
_MOST_OF_THE_SUBJECT = 0.5
_ASKS_FOR_ALL = [
    lazy_regex(pattern, re.ASCII)
    for pattern in (
        r"\b(?:know|remember|have|got|saved|learned) (?:about|on) (?P<subject>[^?.,]{2,60})",
        r"\b(?:tell me|remind me|everything|all) about (?P<subject>[^?.,]{2,60})",
        r"\A(?:my |our |the )?(?P<subject>[\w' -]{2,30}? )list(?: pl\w+)?\W*\Z",
        r"\b(?:whats?|which|show|read|check|anything)\b.{0,40}"
        r"\b(?:my|our|the) (?P<subject>[\w' -]{2,30}? )(?:list|items)\b",
        r"\b(?:list|summari[sz]e|what are|show me) (?:all )?(?:of )?(?:my|our) (?P<subject>[^?.,]{2,40})",
        r"\b(?:what|which) (?P<subject>[a-z]{3,20}s) (?:am i|are we|do (?:i|we) (?:have|own|take|use))\b",
        r"(?<!不)(?:知道|记得|了解)(?:关于)?(?P<subject>[^,。?为]{1,12}?)的?(?:哪些|多少|什么|啥)",
        r"\A(?P<subject>[^,。?]{1,12}?)的?(?:情况|事情?),?你(?:都)?(?:知道|记得|了解)",
        r"\A(?:给我|帮我)?(?:看看?|查|念|发|列)?一?下?(?:我的)?(?P<subject>[^,。?]{2,8}?)(?:清单|列表)\W*\Z",
        r"关于(?P<subject>[^,。?]{1,12}?),?你(?:都)?(?:知道|记得|了解)",
        r"(?:说说|讲讲|总结|介绍|汇总|列|整理)(?:一?下)?(?P<subject>[^,。?]{1,12}?)的?(?:情况|状况|事|信息|近况)",
        r"(?P<subject>[^,。?]{2,12}?)(?:清单|列表|单子)[上里]?.{0,2}有(?:什么|哪些|啥)",
        r"(?:我|我们|家里)都?有哪些(?P<subject>[^,。?]{2,10})",
    )
]


def facts_asked_for(graph: Graph, message: ParsedMessage) -> list[FactCandidate]:
    """Empty for any other message."""
    if message.intent == "inventory":
        latest = graph.read(browsing.latest, _MOST_FACTS)
        facts = [fact for fact in latest if not kinds.project_of(fact) and fact.kind != "lesson"]
        return _candidates(_mixed(facts), "")
    matches = (pattern.search(message.folded) for pattern in _ASKS_FOR_ALL if len(message.folded) <= _LONGEST_MESSAGE)
    if not (subject := next((found["subject"].strip() for found in matches if found), "")):
        return []
    hits, found = searching.search(
        graph.core, graph.access.readable, Query.parse(subject), _MOST_FACTS, stays=graph.stays
    )
    floor = Floor(Topic.of(subject), found)
    about = [hit.version for hit in hits if not hit.version.expired and floor.cover(hit.match) >= _MOST_OF_THE_SUBJECT]
    return _candidates(_mixed(about), subject)


def _mixed(facts: list[Version]) -> list[Version]:
    """Constraints, and then one from each folder in turn, so that a budget leaves out no part of the subject."""
    constraints = [fact for fact in facts if kinds.kind_of(fact) == "constraint"]
    by_folder: dict[tuple[str, Uri], list[Version]] = {}
    for fact in facts:
        by_folder.setdefault((fact.namespace, Uri.stored(fact.uri).parent), []).append(fact)
    in_turn = (fact for one_of_each in zip_longest(*by_folder.values()) for fact in one_of_each if fact)
    return list(dict.fromkeys([*constraints, *in_turn]))


def _candidates(facts: list[Version], subject: str) -> list[FactCandidate]:
    return [
        FactCandidate(version=fact, route="topic", trigger=subject)
        for fact in facts
        if not fact.uri.startswith("rules://")
    ]
