"""What has gone unused, what has been retired, and purging."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, Table, delete, func, select, update

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Words
from hermes_memory_os.graph import tables, versions
from hermes_memory_os.graph.change import FORMER, Change
from hermes_memory_os.graph.tables import nodes, paths
from hermes_memory_os.graph.tree import below
from hermes_memory_os.graph.versions import Version
from hermes_memory_os.kernel.uri import Uri
from hermes_memory_os.search import feed
from hermes_memory_os.storage.schema import now

CROWDED_ABOVE = 10

_version = tables.versions.c


class Usage(NamedTuple):
    node_id: str
    memory_id: int
    uri: str
    priority: int
    valid_until: datetime | None
    created_at: datetime
    accessed_at: datetime | None
    idle_days: float  # since it was last written or read

    @property
    def stale_after_days(self) -> int:
        """The more important a fact is, the sooner it deserves another look."""
        return {0: 14, 1: 7}.get(self.priority, 3)

    @property
    def weight(self) -> float:
        return (1 + int(self.idle_days)) * (1 + 0.5 * self.priority)


def usage(connection: Connection, namespaces: Sequence[str], domain: str = "") -> list[Usage]:
    """Of every current fact."""
    columns = nodes.c.id, _version.id, _version.uri, _version.priority, _version.valid_until, nodes.c.created_at
    query = select(*columns, nodes.c.accessed_at, _version.created_at.label("written_at"))
    query = query.join(tables.versions, nodes.c.version_id == _version.id).where(nodes.c.namespace.in_(namespaces))
    if domain:
        query = query.where(below(_version.uri, Uri(domain)))
    moment = now()
    return [
        Usage._make((*rest, read, max((moment - max(read or written, written)).total_seconds(), 0) / 86400))
        for *rest, read, written in connection.execute(query.order_by(_version.id))
    ]


def crowded(connection: Connection, namespace: str, domain: str) -> list[tuple[str, int]]:
    """Parents with their numbers of children, the fullest first."""
    query = select(paths.c.parent, func.count()).where(paths.c.namespace == namespace, below(paths.c.uri, Uri(domain)))
    query = query.group_by(paths.c.parent).having(func.count() > CROWDED_ABOVE)
    return [(parent, total) for parent, total in connection.execute(query.order_by(func.count().desc()))]


def deleted(connection: Connection, namespace: str, domain: str) -> list[tuple[str, str]]:
    """The id and last URI of each node that has versions but no name."""
    query = select(nodes.c.id, func.max(_version.uri)).join_from(nodes, tables.versions)
    query = query.where(nodes.c.namespace == namespace, nodes.c.version_id.is_(None), below(_version.uri, Uri(domain)))
    return [(node_id, uri) for node_id, uri in connection.execute(query.group_by(nodes.c.id).order_by(nodes.c.id))]


def retired(connection: Connection, namespaces: Sequence[str], limit: int, offset: int) -> tuple[list[Version], int]:
    """One page of the versions that are no longer current, newest first, and their total."""
    which = _version.namespace.in_(namespaces) & _version.retired_at.is_not(None)
    page = versions.ANY.where(which).order_by(_version.id.desc()).limit(limit).offset(offset)
    return versions.fetch(connection, page), connection.scalar(select(func.count()).where(which)) or 0


def purge(change: Change, memory_id: int) -> tuple[int | None, bool]:
    """Delete a retired version for good. Returns its successor, and whether its node went with it."""
    connection = change.connection
    version = versions.by_id(connection, [change.namespace], [memory_id]).get(memory_id)
    if version is None:
        raise unknown_version(memory_id)
    if version.retired_at is None:
        raise MemoryOSError(
            "still_current",
            f"Version {memory_id} is the current text of {version.uri}; nothing was changed. "
            "Call memory_graph_update or memory_graph_delete first.",
            f"版本 {memory_id} 是 {version.uri} 的当前内容，未做任何更改。请先更新或删除这条事实。",
            for_person=Words(
                "That is the fact's current text, so edit or delete the fact first. Nothing was changed.",
                "这是事实的当前内容，请先编辑或删除这条事实。未做任何更改。",
            ),
        )
    of_node = _version.node_id == version.node_id
    relinked = update(tables.versions).where(of_node, _version.replaced_by == memory_id)
    connection.execute(relinked.values(replaced_by=version.replaced_by))
    connection.execute(delete(tables.versions).where(_version.id == memory_id))
    node_gone = not connection.scalar(select(func.count()).where(of_node))
    if node_gone:
        connection.execute(delete(nodes).where(nodes.c.id == version.node_id))
    feed.mark(connection, change.namespace, FORMER, change.counter, {version.node_id: not node_gone})
    change.record("purge", version.uri, f"version {memory_id}")
    return version.replaced_by, node_gone


def unknown_version(memory_id: int) -> MemoryOSError:
    return MemoryOSError(
        "not_found",
        f"There is no version {memory_id}; nothing was changed. memory_graph_orphans lists the ids.",
        f"没有版本 {memory_id}，未做任何更改。memory_graph_orphans 可列出各版本的编号。",
        for_person=Words(
            "That version is not there. It may have been erased. Nothing was changed.",
            "这个版本不存在，可能已被清除。未做任何更改。",
        ),
    )


def counts(connection: Connection, namespaces: Sequence[str]) -> dict[str, int]:
    def count(table: Table, *conditions: ColumnElement[bool]) -> int:
        query = select(func.count()).where(table.c.namespace.in_(namespaces), *conditions)
        return connection.scalar(query) or 0

    active, total = count(nodes, nodes.c.version_id.is_not(None)), count(tables.versions)
    return {
        "nodes": active,
        "edges": count(paths, ~paths.c.is_alias),
        "paths": count(paths),
        "memories_total": total,
        "memories_active": active,
        "memories_deprecated": total - active,
        "glossary_keywords": count(tables.glossary),
        "search_documents": active,
    }
