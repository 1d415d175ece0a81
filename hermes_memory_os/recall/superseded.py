"""What facts said before they changed: to answer a question about the past, and to hold back quotations of it."""

from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from sqlalchemy import Connection

from hermes_memory_os.graph import searching, sources, versions
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.graph.versions import Version
from hermes_memory_os.recall.candidates import FactCandidate, QuotationCandidate, apply_floor
from hermes_memory_os.recall.judging import Judge
from hermes_memory_os.recall.message import ParsedMessage
from hermes_memory_os.search.query import Query
from hermes_memory_os.search.scoring import Found
from hermes_memory_os.text.normalise import fold
from hermes_memory_os.text.stopwords import COMMON
from hermes_memory_os.text.terms import analyse, is_guess, stem

_NODES = 12
_MAX_FORMER = 3
_CHARS_COMPARED = 600


class _Change(NamedTuple):
    old: Version
    new: Version | None  # None if it was deleted, or has expired
    at: datetime
    deleted: bool = False


def earlier_facts(graph: Graph, message: ParsedMessage) -> list[FactCandidate]:
    """Replaced versions that bear on the message. What was deleted is not brought up unasked."""
    found, changes = _changes(graph, graph.writable, message.query)
    judge = Judge(message, found)
    candidates = [
        judge.fact(change.old, match)
        for match in found.matches
        for change in changes
        if change.old.node_id == match.key and not change.deleted
    ]
    apply_floor(candidates)
    return [one for one in candidates if one.outcome == "offered"][:_MAX_FORMER]


def mark_outdated(
    graph: Graph, quotations: Sequence[QuotationCandidate], expired: Sequence[Version], *, about_the_past: bool
) -> None:
    """Hold back quotations of what a fact no longer says.

    A question about the past gets them with a warning, unless the fact was deleted.
    """
    changes = [_Change(version, None, version.valid_until) for version in expired if version.valid_until]
    # A shared fact's history, or a room's, is only compared with, and never shown.
    namespaces = list(dict.fromkeys([*graph.access.readable, *(one.namespace for one in quotations)]))
    if graph.core.indexes.search(searching.FORMER_FACTS, namespaces, Query(), 1).records:
        changes += _changes(graph, namespaces, _query_for(quotations), _NODES + 2 * len(quotations))[1]
    learned = graph.read_with_rooms(sources.facts_from, {one.row.turn_id for one in quotations})
    for one in quotations:
        taught = learned.get((one.row.session, one.row.turn_id), [])
        repeated = [change for change in changes if one.row.said_at <= change.at and _repeats(one.row.text, change)]
        one.teaches = [fact for fact, holds in taught if fact and holds]
        # What the pass has learned from a turn is known, and needs no comparing of words.
        if taught:
            one.outdated, deleted = len(one.teaches) < len(taught), any(fact is None for fact, _ in taught)
        else:
            one.outdated, deleted = bool(repeated), any(change.deleted for change in repeated)
        if one.outdated and (deleted or not about_the_past):
            one.outcome = "superseded"


def mark_changed(graph: Graph, quotations: Sequence[QuotationCandidate]) -> None:
    """`mark_outdated` for a caller that has not searched the facts, and so does not know which have expired."""
    if quotations:
        query, limit = _query_for(quotations), _NODES + 2 * len(quotations)
        hits, _ = searching.search(graph.core, graph.access.readable, query, limit, stays=graph.stays)
        mark_outdated(graph, quotations, [hit.version for hit in hits if hit.version.expired], about_the_past=True)


def _query_for(quotations: Sequence[QuotationCandidate]) -> Query:
    query = Query()
    for one in quotations:
        query = query.plus(one.row.text[:_CHARS_COMPARED], 1)
    return query


def _changes(graph: Graph, namespaces: Sequence[str], query: Query, limit: int = _NODES) -> tuple[Found, list[_Change]]:
    found = graph.core.indexes.search(searching.FORMER_FACTS, namespaces, query, limit)
    node_ids = [match.key for match in found.matches]

    def read(connection: Connection, _: Sequence[str]) -> list[_Change]:
        current = versions.current(connection, namespaces, node_ids)
        changes = {
            (node_id, old.content): _Change(old, current.get(node_id), old.retired_at, node_id not in current)
            for node_id, earlier in searching.retired(connection, namespaces, node_ids).items()
            for old in reversed(earlier)
            if old.retired_at and (node_id not in current or current[node_id].content != old.content)
        }
        return sorted(changes.values(), key=lambda change: change.at, reverse=True)

    return found, graph.read_with_rooms(read) if node_ids else []


def _repeats(text: str, change: _Change) -> bool:
    """On the same matter, with something that the fact no longer says and little of what it says instead."""
    said, old, new = _words(text), _words(change.old.content), _words(change.new.content if change.new else "")
    shared = len(said & old)
    same_matter = shared >= min(2, len(old)) and 2 * shared >= min(len(said), len(old))
    lost, gained = old - new, new - old
    return same_matter and len(said & lost) * max(len(gained), 1) > len(said & gained) * len(lost)


@lru_cache(maxsize=256)
def _words(text: str) -> frozenset[str]:
    analysis = analyse(fold(text[:_CHARS_COMPARED]))
    stems = (stem(word) for word in analysis.words if word not in COMMON and not is_guess(word))
    return frozenset([*stems, *analysis.alone])
