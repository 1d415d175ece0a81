"""Finds a fact by an id that the model was shown: ``#12`` from recall, or a ``node_uuid`` from a tool."""

from collections.abc import Sequence

from sqlalchemy import Connection, select

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.graph import versions
from hermes_memory_os.graph.browsing import Entry
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.graph.tables import paths
from hermes_memory_os.graph.tools.base import node_uuid
from hermes_memory_os.graph.versions import Version
from hermes_memory_os.kernel.uri import Uri

_VERSION = lazy_regex(r"\[?#([0-9]{1,18})(?:,[^\]]*)?\]?")  # also with the rest of recall's brackets
_NODE = lazy_regex(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def resolve(graph: Graph, text: str) -> Entry | None:
    """The fact as it is now. None alike for text that is no id, a fact that is gone, and somebody else's."""
    text = text.strip().lower()
    if numbered := _VERSION.fullmatch(text):
        facts = graph.read_with_rooms(_successors, int(numbered[1]))
    elif _NODE.fullmatch(text):
        facts = list(graph.read_with_rooms(versions.current, [text]).values())
        if not facts:
            return graph.read(_folder, text)
    else:
        return None
    return next((Entry(fact.namespace, Uri.stored(fact.uri), fact) for fact in graph.may_recall(facts)), None)


def _successors(connection: Connection, namespaces: Sequence[str], version_id: int) -> list[Version]:
    node_ids = [old.node_id for old in versions.by_id(connection, namespaces, [version_id]).values()]
    return list(versions.current(connection, namespaces, node_ids).values())


def _folder(connection: Connection, namespaces: Sequence[str], wanted: str) -> Entry | None:
    query = select(paths.c.namespace, paths.c.uri).where(paths.c.namespace.in_(namespaces), paths.c.node_id.is_(None))
    folders = (Entry(namespace, Uri.stored(uri), None) for namespace, uri in connection.execute(query).all())
    return next((folder for folder in folders if node_uuid(folder) == wanted), None)
