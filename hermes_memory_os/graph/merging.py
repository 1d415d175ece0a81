"""Settles the names that two namespaces both use, before one is merged into the other. No fact is dropped."""

from itertools import count

from sqlalchemy import Connection, delete, select, update

from hermes_memory_os.graph.change import KIND
from hermes_memory_os.graph.tables import paths, versions
from hermes_memory_os.graph.tree import Place, Tree
from hermes_memory_os.kernel.uri import MAX_URI_CHARS, Uri
from hermes_memory_os.search import feed


def settle_names(connection: Connection, source: str, target: str) -> None:
    """Folders join. Of two facts at one URI the source's gets a number, and an alias gives way to anything."""
    trees = Tree(connection, source), Tree(connection, target)
    names = [select(paths.c.uri).where(paths.c.namespace == namespace) for namespace in (source, target)]
    both = list(connection.scalars(names[0].intersect(names[1])))
    ours, theirs = (tree.places(both) for tree in trees)
    for uri in sorted(both):
        # Ties go against the source, which comes first.
        namespace, place = min((source, ours[uri]), (target, theirs[uri]), key=lambda side: _strength(side[1]))
        row = (paths.c.namespace == namespace) & (paths.c.uri == uri)
        if place.node_id is None:
            connection.execute(delete(paths).where(row))
            continue
        name = _free_name(trees, Uri.stored(uri))
        connection.execute(update(paths).where(row).values(uri=name))
        if not place.is_alias:
            connection.execute(update(versions).where(versions.c.node_id == place.node_id).values(uri=name))
        feed.mark(connection, namespace, KIND, 1, {place.node_id: True})


def _strength(place: Place) -> int:
    """An alias gives way to a folder, and a folder to a fact."""
    if place.is_alias:
        return 0
    return 1 if place.node_id is None else 2


def _free_name(trees: tuple[Tree, Tree], uri: Uri) -> str:
    stem = str(uri)[: max(MAX_URI_CHARS - 4, len(str(uri)) - len(uri.name))]
    names = (f"{stem}-{number}" for number in count(2))
    return next(name for name in names if not any(tree.places([name]) for tree in trees))
