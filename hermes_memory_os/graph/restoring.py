"""Brings back any version from a fact's history, as a new change."""

from dataclasses import replace

from sqlalchemy import select

from hermes_memory_os.base.scope import SHARED
from hermes_memory_os.graph import edits, versions
from hermes_memory_os.graph.change import Change, State
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.graph.tables import changesets
from hermes_memory_os.graph.tree import Place
from hermes_memory_os.graph.upkeep import unknown_version
from hermes_memory_os.graph.versions import Version
from hermes_memory_os.kernel.uri import Uri


def is_restorable(graph: Graph, version: Version) -> bool:
    return version.namespace in graph.writable and (version.retired_at is not None or version.expired)


def restore(graph: Graph, version_id: int) -> edits.Saved:
    """Call it only for a person's own command. Another person's version is as unknown as one that was erased."""
    wanted = [version_id] if 0 < version_id < 2**63 else []
    found = graph.read(lambda connection, _: versions.by_id(connection, graph.writable, wanted))
    if version_id not in found:
        raise unknown_version(version_id)
    return graph.change(lambda change: _restore(change, version_id), shared=found[version_id].namespace == SHARED)


def _restore(change: Change, version_id: int) -> edits.Saved:
    connection, namespace = change.connection, change.namespace
    if not (old := versions.by_id(connection, [namespace], [version_id]).get(version_id)):
        raise unknown_version(version_id)  # it was erased just now
    present = _present(change, old)
    # Under an end date that has passed, the text would never be recalled.
    draft = replace(old.draft, valid_until=None if old.expired else old.valid_until, pin=(present or old).pin)
    if present and present.draft == draft:
        return edits.Saved(present, changed=False)
    node_id = (present or old).node_id
    change.touch([node_id])
    uri = present.uri if present else _put_back(change, old)
    # The text keeps its author and origin: to restore it is neither to have said it nor to choose its secrets.
    restorer, change.author = change.author, old.author
    change.origin = versions.origins_of(connection, [old.id])[old.id]
    version = change.write(node_id, uri, draft, present)
    change.author = restorer
    change.record("restore", uri)
    return edits.Saved(version, changed=True)


def _present(change: Change, old: Version) -> Version | None:
    """The fact as it is now. If it was deleted, the one that took over its URI, since the two have one history."""
    place = change.tree.places([old.uri]).get(old.uri)
    node_ids = [old.node_id, *([place.node_id] if place and place.node_id and not place.is_alias else [])]
    current = versions.current(change.connection, [change.namespace], node_ids)
    return next((current[node_id] for node_id in node_ids if node_id in current), None)


def _put_back(change: Change, old: Version) -> str:
    """Give a deleted fact its keywords and those of its names that are free. Returns its URI."""
    uri, place = change.tree.locate(Uri.stored(old.uri))
    if place and place.node_id:
        uri = uri.parent.child(edits.unused_name(change, uri.parent, uri.name))
    change.claim([Place(str(uri), old.node_id)])
    state = _before_its_delete(change, old.node_id)
    for alias in map(Uri.stored, state.aliases):
        if change.tree.locate(alias) == (alias, None):
            change.claim([Place(str(alias), old.node_id, is_alias=True)])
    change.set_keywords({old.node_id: state.keywords})
    return str(uri)


def _before_its_delete(change: Change, node_id: str) -> State:
    had_a_name = changesets.c.before[("nodes", node_id, "uri")].as_string().is_not(None)
    latest = select(changesets.c.before).where(changesets.c.namespace == change.namespace, had_a_name)
    before = change.connection.scalar(latest.order_by(changesets.c.id.desc()).limit(1))
    return State(**before["nodes"][node_id]) if before else State()
