"""Reading the graph by its structure: children, top-level paths, and facts in some order."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import Connection, Select, func, or_, select

from hermes_memory_os.base.scope import SHARED
from hermes_memory_os.graph import tables, versions
from hermes_memory_os.graph.tables import nodes, paths
from hermes_memory_os.graph.tree import below
from hermes_memory_os.graph.versions import Version
from hermes_memory_os.kernel.uri import RULES, Uri
from hermes_memory_os.storage.schema import now


class Entry(NamedTuple):
    """A name, and the fact that it leads to."""

    namespace: str
    uri: Uri
    version: Version | None  # None for a folder

    @property
    def shared(self) -> bool:
        return self.namespace == SHARED


_ENTRIES = (
    select(paths.c.namespace, paths.c.uri, *versions.ANY.selected_columns)
    .outerjoin(nodes, paths.c.node_id == nodes.c.id)
    .outerjoin(tables.versions, nodes.c.version_id == tables.versions.c.id)
    .select_from(paths)
)


def children(
    connection: Connection, namespaces: Sequence[str], parent: Uri, limit: int, offset: int = 0
) -> tuple[list[Entry], int]:
    """One page, most important first, and the total."""
    there = paths.c.namespace.in_(namespaces) & (paths.c.parent == str(parent))
    order = func.coalesce(tables.versions.c.priority, 0).desc(), paths.c.uri, paths.c.namespace == SHARED
    rows = connection.execute(_ENTRIES.where(there).order_by(*order).limit(limit).offset(offset))
    return [_entry(row) for row in rows], connection.scalar(select(func.count()).where(there)) or 0


def descendants(connection: Connection, namespaces: Sequence[str], top: Uri | None, limit: int) -> list[Entry]:
    """`top` and all below it, or everything, each parent before its children."""
    query = _ENTRIES.where(paths.c.namespace.in_(namespaces)).order_by(paths.c.uri).limit(limit)
    if top:
        query = query.where(or_(paths.c.uri == str(top), below(paths.c.uri, top)))
    return sorted(map(_entry, connection.execute(query)), key=lambda entry: (entry.uri.domain, entry.uri.segments))


def top_level(connection: Connection, namespaces: Sequence[str]) -> Counter[str]:
    """How many facts each top-level path holds. Facts with nothing below them count for their domain's root."""
    query = select(paths.c.parent, func.count()).group_by(paths.c.parent)
    query = query.where(paths.c.namespace.in_(namespaces), paths.c.node_id.is_not(None), ~paths.c.is_alias)
    counts: Counter[str] = Counter()
    for parent, facts in connection.execute(query):
        uri = Uri.stored(parent)
        counts[str(Uri(uri.domain, uri.segments[:1]))] += facts
    return counts


def domains(connection: Connection, namespaces: Sequence[str]) -> list[str]:
    return sorted({Uri.stored(top).domain for top in top_level(connection, namespaces)})


def rules(connection: Connection, namespaces: Sequence[str]) -> list[Version]:
    """The standing rules in force: most important first, then oldest first, so that a new one displaces no equal."""
    return [
        rule for rule in dict.fromkeys(versions.fetch(connection, _rules_in(tuple(namespaces)))) if not rule.expired
    ]


@lru_cache(maxsize=256)
def _rules_in(namespaces: tuple[str, ...]) -> Select[Any]:
    """Every turn asks this, and building the query takes longer than running it."""
    return (
        versions.CURRENT.join(paths, paths.c.node_id == nodes.c.id)
        .where(paths.c.namespace.in_(namespaces), below(paths.c.uri, Uri(RULES)))
        .order_by(tables.versions.c.priority.desc(), nodes.c.created_at, nodes.c.id)
    )


def latest(connection: Connection, namespaces: Sequence[str], limit: int, min_priority: int = 0) -> list[Version]:
    column = tables.versions.c
    query = versions.CURRENT.where(nodes.c.namespace.in_(namespaces), column.priority >= min_priority)
    query = query.where(or_(column.valid_until.is_(None), column.valid_until >= now()))
    return versions.fetch(connection, query.order_by(column.id.desc()).limit(limit))


def _entry(row: Sequence[Any]) -> Entry:
    namespace, uri, *version = row
    return Entry(namespace, Uri.stored(uri), Version(*version) if version[0] else None)
