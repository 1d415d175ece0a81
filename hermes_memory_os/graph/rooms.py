"""Which facts of a room are open to somebody who was in it for a while."""

from collections.abc import Sequence

from sqlalchemy import Connection, exists, or_, select

from hermes_memory_os.graph.tables import nodes, paths, versions
from hermes_memory_os.graph.tree import below
from hermes_memory_os.graph.versions import Version
from hermes_memory_os.kernel.uri import RULES, Uri
from hermes_memory_os.people.stays import Stay, spans_by_room
from hermes_memory_os.search.windows import Span
from hermes_memory_os.storage.schema import batches

_earlier = versions.alias("earlier")
_FIRST_STATED = select(_earlier.c.stated_at).where(_earlier.c.node_id == nodes.c.id).order_by(_earlier.c.id).limit(1)
# Instructions to the bot in that room, which are nobody's elsewhere. An alias makes a rule too.
_IS_INSTRUCTION = exists().where(
    paths.c.node_id == nodes.c.id, or_(below(paths.c.uri, Uri(RULES)), below(paths.c.uri, Uri("cron")))
)
_STATED = (
    select(nodes.c.id, nodes.c.namespace, _FIRST_STATED.scalar_subquery(), versions.c.stated_at)
    .join_from(nodes, versions, nodes.c.version_id == versions.c.id)
    .where(~_IS_INSTRUCTION)
)


def spans_of(connection: Connection, namespace: str, keys: Sequence[str]) -> dict[str, Span]:
    """Between when each fact's first text and its current one were stated, since a text may carry on the first.

    Deleted facts, rules and cron notes are left out.
    """
    rows = (row for ids in batches(keys) for row in connection.execute(_STATED.where(nodes.c.id.in_(ids))))
    return {node_id: Span(*sorted(stated)) for node_id, holder, *stated in rows if holder == namespace}


def within(connection: Connection, stays: Sequence[Stay], facts: Sequence[Version]) -> list[Version]:
    """Those that belong to one of the stays. An earlier version never does."""
    found = []
    for room, windows in spans_by_room(stays).items():
        current = [fact for fact in facts if fact.namespace == room and fact.retired_at is None]
        spans = spans_of(connection, room, [fact.node_id for fact in current])
        found += [fact for fact in current if fact.node_id in spans and spans[fact.node_id].is_within(windows)]
    return found
