"""A write counts only once search shows its effect. One that search does not show is taken back without a trace."""

from collections.abc import Callable
from dataclasses import dataclass

from sqlalchemy import Connection

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.scope import Access
from hermes_memory_os.graph import searching, undo, writes
from hermes_memory_os.graph.change import Change
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.uri import Uri
from hermes_memory_os.kernel.writes import Write
from hermes_memory_os.text.quoting import clip

DEPTH = 5
_QUERY_CHARS = 300


@dataclass(frozen=True)
class Readback:
    ok: bool
    query: str
    rank: int = 0  # of the fact among the hits, from 1; 0 if it is not among the first `DEPTH`
    top_uri: str = ""


class _RehearsalOver(Exception):
    """Ends a transaction without committing it, and carries whether it had changed anything."""


def rehearse(core: Core, namespace: str, write: Write) -> bool:
    """Whether the write would change anything. Raises what it would raise."""

    def attempt(connection: Connection) -> bool:
        change = Change(connection, namespace, Access(namespace=namespace, author=""))
        writes.apply(write, change)
        raise _RehearsalOver(change.recorded is not None)

    try:
        return core.database.write(attempt, namespace)
    except _RehearsalOver as over:
        return bool(over.args[0])


def apply(
    graph: Graph,
    write: Write,
    reason: str,
    *,
    first: Callable[[Change], object] = lambda _: None,
    then: Callable[[Change, str], object] = lambda *_: None,
    if_missed: Callable[[Change], object] = lambda _: None,
) -> tuple[str, Readback]:
    """`first` and `then` run in the write's transaction, and `if_missed` in the one that takes it back."""
    was = graph.find(Uri.stored(write.uri), shared=write.shared) if write.action == "delete" else None

    def edit(change: Change) -> tuple[str, int | None]:
        first(change)
        uri = writes.apply(write, change, reason)
        then(change, uri)
        return uri, change.recorded

    def take_back(change: Change) -> None:
        if changeset is not None:
            undo.retract(change, changeset)
        if_missed(change)

    uri, changeset = graph.change(edit, shared=write.shared, origin=write.origin)
    try:
        readback = _look(graph, write, uri, was.version.content if was and was.version else "")
    except MemoryOSError:
        graph.change(take_back, shared=write.shared)
        raise
    if not readback.ok:
        graph.change(take_back, shared=write.shared)
    return uri, readback


def missed(readback: Readback) -> MemoryOSError:
    shown = clip(readback.query, 40)
    return MemoryOSError(
        "readback_failed",
        f"A search for {shown!r} did not find the fact afterwards, so nothing was changed. "
        "Reword it with a name or another word to find it by.",
        f"保存后搜索 {shown!r} 没有找到这条事实，因此未做任何更改。请换个说法，加上名字等可供查找的词。",
    )


def _look(graph: Graph, write: Write, uri: str, deleted_text: str) -> Readback:
    if write.action == "purge":
        return Readback(True, "")
    entry = graph.find(Uri.stored(uri), shared=write.shared)
    namespace = graph.target(write.shared)
    fact = entry.version if entry and entry.namespace == namespace else None
    query = (fact.content if fact else deleted_text)[:_QUERY_CHARS]
    hits = [hit.version for hit in searching.find(graph.core, [namespace], query, DEPTH)]
    # Another fact with the very same text counts as a hit, since the words are found all the same.
    found = (hit.uri == uri or (fact is not None and hit.content == fact.content) for hit in hits)
    rank = next((place for place, is_it in enumerate(found, 1) if is_it), 0)
    ok = rank == 0 if write.action == "delete" else rank > 0 or fact is None
    return Readback(ok, query, rank, hits[0].uri if hits else "")
