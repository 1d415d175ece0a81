"""Shares a fact, brings its copy up to date, or takes it back. Only on a person's own command: no tool leads here."""

from dataclasses import replace

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.scope import SHARED
from hermes_memory_os.capture.review import approvals, proposals
from hermes_memory_os.capture.review.proposals import Proposal
from hermes_memory_os.capture.tables import proposals as rows
from hermes_memory_os.graph import shared_copies, sharing, versions, writes
from hermes_memory_os.graph.change import Change
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.graph.refusals import not_found
from hermes_memory_os.graph.versions import Version
from hermes_memory_os.kernel.uri import Uri
from hermes_memory_os.kernel.writes import Origin, Write


def share(graph: Graph, node_id: str, *, seen: int | None = None, name: Uri | None = None) -> Version | Proposal:
    """`seen` is the version that the person was shown, and `name` the one of the fact's URIs that they gave."""
    approvals.check_person(graph.scope)
    if not (fact := _current(graph, node_id)):
        raise not_found(node_id)
    if seen is not None and seen != fact.id:
        raise MemoryOSError(
            "stale",
            "The fact has changed since you saw it, so nothing was shared. Look at it again.",
            "这条事实在你查看之后已有更改，因此没有共享。请重新查看。",
        )
    return publish(graph, sharing.write_for(graph, name or Uri.stored(fact.uri), fact), "" if fact.shared else node_id)


def publish(graph: Graph, write: Write, node_id: str = "") -> Version | Proposal:
    """The owner's text is saved, and anyone else's waits for the owner. `node_id` is the fact that it is a copy of."""
    write = replace(write, shared=True, origin=Origin.of(graph.scope, shared_from=node_id))
    return writes.save(graph, write).version if graph.access.writes_shared else _propose(graph, write, node_id)


def take_back(graph: Graph, node_id: str) -> Version | Proposal:
    """Of the caller's fact, or of its copy. A share that is still waiting is withdrawn, and returned as rejected."""
    approvals.check_person(graph.scope)
    copies = shared_copies.of(graph)
    own = next((node for node, one in copies.items() if one.copy.node_id == node_id), node_id)
    copy = copies[own].copy if own in copies else _shared_by_caller(graph, node_id)
    if copy is None:
        if earlier := waiting(graph).get(own):
            return approvals.reject(graph.core, graph.scope, earlier.id)
        raise not_shared()
    origin = Origin.of(graph.scope, shared_from=own)
    write = Write("delete", copy.uri, keeps_children=True, shared=True, origin=origin)
    if not graph.access.writes_shared:
        return _propose(graph, write, own)

    def remove(change: Change) -> None:
        if copy.node_id not in versions.current(change.connection, [SHARED], [copy.node_id]):
            raise not_shared()  # and another fact may have its URI by now
        writes.apply(write, change)

    graph.change(remove, shared=True, origin=origin)
    return copy


def waiting(graph: Graph) -> dict[str, Proposal]:
    """By the node of the caller's fact: its share, or its taking back, that the owner has yet to decide."""
    namespace = graph.access.namespace
    theirs = rows.c.namespace == SHARED, rows.c.proposer == namespace, rows.c.status == "pending"
    found = graph.core.database.read(lambda connection: proposals.fetch(connection, *theirs), (namespace, SHARED))
    return {one.origin.shared_from: one for one in reversed(found) if one.origin.shared_from}


def not_shared() -> MemoryOSError:
    return MemoryOSError(
        "not_found",
        "That fact was not shared from here, or has been taken back already. Nothing was changed.",
        "这条事实不是从这里共享的，或已经收回。未做任何更改。",
    )


def _propose(graph: Graph, write: Write, node_id: str) -> Proposal:
    """It takes the place of the one that waits for the same fact, so that the owner cannot approve older words."""
    earlier = waiting(graph).get(node_id)
    proposal = proposals.propose(graph.core, graph.scope, write, "share")
    if earlier and earlier.id != proposal.id:
        try:
            approvals.reject(graph.core, graph.scope, earlier.id)
        except MemoryOSError as error:
            if error.code != "already_decided":
                raise
    return proposal


def _current(graph: Graph, node_id: str) -> Version | None:
    return graph.read(versions.current, [node_id]).get(node_id)


def _shared_by_caller(graph: Graph, node_id: str) -> Version | None:
    """For a copy without a fact: one that was shared as a text, or whose fact was forgotten. The owner may take any."""
    if not (copy := _current(graph, node_id)) or not copy.shared:
        return None
    return copy if graph.access.writes_shared or shared_copies.was_shared_by_caller(graph, copy) else None
