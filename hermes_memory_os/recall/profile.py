"""The profile: what every conversation should know of the person. Code assembles it from current facts."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from functools import lru_cache

from sqlalchemy import Connection, or_

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.graph import browsing, sources, tables, versions
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.graph.versions import Version
from hermes_memory_os.kernel.writes import Origin
from hermes_memory_os.recall import kinds
from hermes_memory_os.recall.candidates import FactCandidate
from hermes_memory_os.text import changes
from hermes_memory_os.text.normalise import fold

_PARTS = ("constraint", "pinned", "identity", "preference")  # in their order
_OF_EACH_QUERY = 300
_LONGEST_CHARS = 600  # a longer text is a document
_SURELY_SHOWN = 100  # characters of a longer text
_FOR_PREFERENCES = 0.2  # of the budget, unless constraints need it
_RECENT = timedelta(days=14)
_NAMES_ITS_SOURCE = lazy_regex(r"(?: \(source: \S+\)|（来源：\S+）)\Z")  # as a finding does
_OF_ITS_AUTHOR = lazy_regex(r"\b(?:i|my|me|user)\b|我(?![们家])|用户", re.ASCII)
_CLOSE_PEOPLE = lazy_regex(
    r"\b(?:name is|wife|husband|partner|sons?|daughters?|kids?|child(?:ren)?|mother|mom|mum|father|dad|parents|sister"
    r"|brother|dog|cat)\b|老婆|老公|妻子|丈夫|儿子|女儿|孩子|爸|妈|奶奶|爷爷|外[公婆]|[姐妹哥弟]|猫|狗",
    re.ASCII,
)


@dataclass(frozen=True)
class PersonalProfile:
    facts: list[FactCandidate]  # in their order; those that did not fit have the outcome `no_room`
    constraints_left_out: int  # for want of room, or because they came from a file and nobody has pinned them


def assemble(graph: Graph, budget: int, chars_of: Callable[[Version], int]) -> PersonalProfile:
    today = datetime.now(graph.zone).date()
    parts: dict[str, list[Version]] = {part: [] for part in _PARTS}
    stated, from_elsewhere = _by_origin(graph)
    for fact in sorted(stated, key=lambda fact: _rank(graph, fact, today)):
        parts[_part_of(fact)].append(fact)
    kept_back = _sum_up_to(int(budget * _FOR_PREFERENCES), map(chars_of, parts["preference"]))
    found, texts = [], set()
    for part, facts in parts.items():
        for fact in facts:
            one = FactCandidate(version=fact, route="profile", trigger=part)
            room = budget - (kept_back if part == "identity" else 0)
            if fact.content in texts:  # a shared copy of one's own
                one.outcome = "adds_nothing"
            # `chars_of` scans for secrets, and so is asked only about a fact that may fit.
            elif min(len(fact.content), _SURELY_SHOWN) > room or chars_of(fact) > room:
                one.outcome = "no_room"
            else:
                budget -= chars_of(fact)
            texts.add(fact.content)
            found.append(one)
    crowded_out = [one.version for one in found if one.outcome == "no_room"]
    left_out = {fact.content for fact in (*crowded_out, *from_elsewhere) if _part_of(fact) == "constraint"}
    return PersonalProfile(found, len(left_out - {one.version.content for one in found if one.outcome == "offered"}))


def _sum_up_to(most: int, numbers: Iterable[int]) -> int:
    total = 0
    for number in numbers:
        if (total := total + number) >= most:
            return most
    return total


def _part_of(fact: Version) -> str:
    """Empty for a fact that is no part of a profile."""
    kind = kinds.kind_of(fact)
    if fact.pin == "out" or (kinds.project_of(fact) and not fact.pin):
        return ""
    if kind == "constraint" or (not fact.kind and fact.priority >= 2):
        return "constraint"
    if fact.pin == "in":
        return "pinned"
    if len(fact.content) > _LONGEST_CHARS:
        return ""
    if kind in ("identity", "preference"):
        return kind
    return "identity" if fact.priority and not fact.kind else ""


def _rank(graph: Graph, fact: Version, today: date) -> tuple[object, ...]:
    """Within a part: one's own before a room's, where one lives and works and with whom, and then the latest."""
    is_central, is_of_close_people = _matters_of(fact.content[:_LONGEST_CHARS])
    is_central = is_central or "/home/" in fact.uri
    was_one_event = not fact.repeats and "" < fact.day < (today - _RECENT).isoformat()
    return (
        fact.pin != "in",
        -fact.priority,
        was_one_event and not is_central,
        fact.namespace not in graph.access.readable,
        not is_central,
        not is_of_close_people,
        -fact.stated_at.timestamp(),
    )


@lru_cache(maxsize=4096)
def _matters_of(text: str) -> tuple[bool, bool]:
    """Whether it tells of a home, a job or a partner, and whether of close people."""
    folded = fold(text)
    return bool(changes.subjects_of(folded) & {"home", "job", "partner"}), bool(_CLOSE_PEOPLE.search(folded))


def _by_origin(graph: Graph) -> tuple[list[Version], list[Version]]:
    """Of the facts that belong in a profile, those that the person stated or pinned, and the others."""

    def load(connection: Connection, namespaces: Sequence[str]) -> dict[Version, bool]:
        rules = {rule.node_id for rule in browsing.rules(connection, namespaces)}
        facts = [fact for fact in _likely(connection, namespaces) if not fact.expired and fact.node_id not in rules]
        # What one member pins in a room is not pinned in the direct chats of the others.
        facts = [fact if fact.namespace in graph.access.readable else replace(fact, pin="") for fact in facts]
        facts = [fact for fact in facts if _part_of(fact) and not is_anothers_own(graph, fact)]
        origins = versions.origins_of(connection, [fact.id for fact in facts])
        borne_out = sources.borne_out(connection, facts)
        return {fact: fact.pin == "in" or fact in borne_out or _was_stated(fact, origins[fact.id]) for fact in facts}

    is_stated = graph.read_with_rooms(load)
    facts = graph.may_recall(list(is_stated))
    return [fact for fact in facts if is_stated[fact]], [fact for fact in facts if not is_stated[fact]]


def is_anothers_own(graph: Graph, fact: Version) -> bool:
    """In a direct chat, a room's fact in which another member says "I". It would read as the person's own."""
    is_by_another = fact.namespace not in graph.access.readable and fact.author != graph.access.author
    return is_by_another and _OF_ITS_AUTHOR.search(fold(fact.content[:_LONGEST_CHARS])) is not None


def _was_stated(fact: Version, origin: Origin) -> bool:
    """What a model saved without the person's words may be from a page or a file, and so is what was imported."""
    if origin.outside:
        return bool(origin.quote) and not _NAMES_ITS_SOURCE.search(fact.content)
    return origin.via in ("direct", "capture", "extraction", "learned") or (
        origin.via != "import" and bool(origin.quote)
    )


def _likely(connection: Connection, namespaces: Sequence[str]) -> list[Version]:
    """In a large store, the latest of each sort, so that many notes never push out one constraint."""
    column = tables.versions.c
    unlabelled, is_imported = column.kind == "", column.origin["via"].as_string() == "import"
    folders = (column.uri.contains(f"/{name}/") for part in _PARTS for name in kinds.FOLDERS.get(part, ()))
    sorts = [
        or_(column.kind == "constraint", column.pin == "in", unlabelled & (column.priority > 0)),
        unlabelled & or_(*(column.content.icontains(word) for word in kinds.DANGERS)),
        column.kind == "identity",
        column.kind == "preference",
        unlabelled & or_(*folders),
        unlabelled & is_imported.is_not(True),
    ]
    # With `+ ""` SQLite leaves the namespace's index alone, walks from the newest version, and stops at the limit.
    current = versions.ANY.where((column.namespace + "").in_(namespaces), column.retired_at.is_(None))
    latest = current.order_by(column.id.desc()).limit(_OF_EACH_QUERY)
    few = versions.fetch(connection, latest)
    if len(few) < _OF_EACH_QUERY:
        return few
    return list(dict.fromkeys(fact for sort in sorts for fact in versions.fetch(connection, latest.where(sort))))
