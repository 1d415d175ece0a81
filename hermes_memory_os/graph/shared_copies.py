"""Finds the copies that a person or a room has put into shared memory, and tells which no longer match their facts."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import Connection, select

from hermes_memory_os.accounts import roster
from hermes_memory_os.accounts.access import room_namespace
from hermes_memory_os.base.scope import OWNER, SHARED
from hermes_memory_os.graph import tables, versions
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.graph.versions import Version
from hermes_memory_os.kernel.writes import Origin
from hermes_memory_os.storage.schema import batches

# edited: the owner reworded the copy, and the fact has not changed since. The last three say what became of the fact.
CopyState = Literal["current", "edited", "outdated", "ended", "deleted"]
_History = Sequence[Version]  # of one fact, oldest first
_ANY_SHARED = select(tables.versions.c.id).where(tables.versions.c.namespace == SHARED).limit(1)


@dataclass(frozen=True)
class SharedCopy:
    copy: Version
    original: Version  # the fact's latest version, which is retired if the fact was deleted
    state: CopyState

    @property
    def is_stale(self) -> bool:
        return self.state in ("outdated", "ended", "deleted")


def of(graph: Graph) -> dict[str, SharedCopy]:
    """By the node of each of the caller's own facts that has one, deleted facts included."""

    def look(connection: Connection) -> list[SharedCopy]:
        if connection.scalar(_ANY_SHARED) is None:  # each reply asks, and most stores have none
            return []
        sources = _sources(connection, graph)
        histories = _histories(connection, graph.access.namespace, [node for some in sources.values() for node in some])
        found = []
        for copy in versions.current(connection, [SHARED], list(sources)).values():
            history = _likeliest(copy, [histories[node] for node in sources[copy.node_id] if node in histories])
            # A room that does not recall shared memory is shown only words that came from it.
            if history and (graph.access.reads_shared or copy.content in (old.content for old in history)):
                found.append(SharedCopy(copy, history[-1], _state(copy, history)))
        return found

    copies = graph.core.database.read(look, (graph.access.namespace, SHARED))
    # Of several copies of one fact, a stale one is shown.
    return {one.original.node_id: one for one in sorted(copies, key=lambda one: (one.is_stale, one.copy.id))}


def was_shared_by_caller(graph: Graph, copy: Version) -> bool:
    origin = graph.read(lambda connection, _: versions.origins_of(connection, [copy.id])).get(copy.id)
    return origin is not None and _is_the_caller(graph, copy.author, origin)


def _is_the_caller(graph: Graph, author: str, origin: Origin) -> bool:
    """A person may have used any of their accounts."""
    namespace = graph.access.namespace
    if origin.room and namespace != OWNER:
        return namespace == room_namespace(f"{origin.platform}:{origin.room}")
    return namespace == (author if author in (OWNER, "") else roster.current(graph.core.home).person(author))


def _sources(connection: Connection, graph: Graph) -> Mapping[str, list[str]]:
    """By shared node, the caller's nodes that it may be a copy of, the likeliest first.

    A copy names its fact, unless an earlier release, an import or a tool made it. Those are known by their text.
    """
    shared, own = tables.versions.alias("shared"), tables.versions.alias("own")
    named = shared.c.origin["shared_from"].as_string()
    by_name = select(shared.c.node_id, named).where(shared.c.namespace == SHARED, named.is_not(None))
    twins = select(own.c.node_id).where(
        own.c.namespace == graph.access.namespace, own.c.digest == shared.c.digest, own.c.content == shared.c.content
    )
    twin = twins.order_by(own.c.retired_at.is_not(None), own.c.id.desc()).limit(1).scalar_subquery()
    by_text = select(shared.c.node_id, twin, shared.c.author, shared.c.origin)
    by_text = by_text.where(shared.c.namespace == SHARED, twins.exists())

    sources = defaultdict(list)
    for copy, fact in connection.execute(by_name.order_by(shared.c.id.desc())):
        sources[copy].append(fact)
    for copy, fact, author, origin in connection.execute(by_text.order_by(shared.c.id.desc())):
        if _is_the_caller(graph, author, Origin.load(origin)):
            sources[copy].append(fact)
    return sources


def _histories(connection: Connection, namespace: str, node_ids: Sequence[str]) -> Mapping[str, _History]:
    histories = defaultdict(list)
    for some in batches(list(set(node_ids))):
        query = versions.ANY.where(tables.versions.c.node_id.in_(some)).order_by(tables.versions.c.id)
        for version in versions.fetch(connection, query):
            if version.namespace == namespace:
                histories[version.node_id].append(version)
    return histories


def _likeliest(copy: Version, candidates: Sequence[_History]) -> _History:
    """A fact that was deleted and saved again under another name is still the copy's."""
    still_say_it = (one for one in candidates if not one[-1].retired_at and one[-1].content == copy.content)
    return next(still_say_it, candidates[0] if candidates else ())


def _state(copy: Version, history: _History) -> CopyState:
    fact = history[-1]
    if fact.retired_at or fact.expired:
        if copy.expired:
            return "current"
        if fact.retired_at:
            return "deleted"
    if _claim(fact) == _claim(copy):
        return "current"
    if _claim(copy) not in map(_claim, history):
        as_shared = next((old for old in history if old.was_current_at(copy.stated_at)), None)
        if as_shared and _claim(as_shared) == _claim(fact):
            return "edited"
    return "ended" if fact.expired else "outdated"


def _claim(version: Version) -> tuple[str, datetime | None]:
    """What a reader of the copy relies on. A new pin, priority or label makes no copy stale."""
    return version.content, version.valid_until
