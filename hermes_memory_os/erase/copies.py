"""Erases a forgotten text from all that is neither the graph nor a recorded turn: jobs, proposals, logs and files.

Rows are read, searched outside any transaction, and then changed by id, so the store is never locked for a search.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Table, delete, select, update

from hermes_memory_os.base.language import Words
from hermes_memory_os.base.scope import SHARED
from hermes_memory_os.capture import notes
from hermes_memory_os.capture.tables import marks, proposals, shadow_log
from hermes_memory_os.dispatch import gather
from hermes_memory_os.evidence.hindsight.sync import SYNC
from hermes_memory_os.graph import erasing, searching
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.people.folders import folder_of
from hermes_memory_os.storage.erasure import Erasure, Trace
from hermes_memory_os.storage.jobs import jobs
from hermes_memory_os.storage.schema import batches

Changes = Mapping[int, Mapping[str, Any] | None]  # by a row's id: its new values, or None if it goes


def erase(graph: Graph, erasure: Erasure) -> list[Trace]:
    """Under `erasure.preview` it only counts."""
    core, own = graph.core, graph.access.namespace
    traces = [
        _jobs(core, erasure),
        _proposals(core, erasure),
        Trace(Words("entries of the shadow log", "影子日志"), _log(core, erasure)),
        *gather("forget", core=core, scope=graph.scope, erasure=erasure),  # which must still see the notes
        _notes(core, own, erasure),
    ]
    traces.append(_files(core, own, erasure, {folder for trace in traces for folder in trace.folders}))
    if SHARED not in erasure.namespaces and graph.access.reads_shared:
        hits = {hit.version for phrase in erasure.phrases[:10] for hit in searching.find(core, [SHARED], phrase, 50)}
        shared = sum(erasure.matches(version.content) for version in hits)
        traces.append(
            Trace(Words("shared facts, which only the owner can erase", "共享事实（只有所有者能清除）"), shared, False)
        )
    return traces


def _jobs(core: Core, erasure: Erasure) -> Trace:
    # Hindsight's jobs hold no text, and one that is dropped would leave its copy there.
    waiting = _rows(core, erasure, jobs, jobs.c.namespace.in_(erasure.namespaces) & (jobs.c.kind != SYNC.name))
    found = [
        row for row in waiting if _turn_of(row.payload) in erasure.turns or erasure.matches([row.payload, row.error])
    ]
    texts = tuple(text for row in found for text in map(row.payload.get, ("said", "reply")) if text)
    count = _apply(core, erasure, jobs, {row.id: None for row in found})
    return Trace(Words("waiting jobs", "待处理的任务"), count, texts=texts)


def _turn_of(payload: Mapping[str, Any]) -> str | None:
    """Of a job that is to record a turn, or to take facts from it."""
    return payload.get("turn_id") or payload.get("origin", {}).get("turn") or None


def _proposals(core: Core, erasure: Erasure) -> Trace:
    shares = (proposals.c.namespace == SHARED) & (proposals.c.proposer == erasure.namespaces[0])
    changes: dict[int, dict[str, Any] | None] = {}
    pending = []
    for row in _rows(core, erasure, proposals, proposals.c.namespace.in_(erasure.namespaces) | shares):
        said = [row.write["text"], row.write["title"], row.write["disclosure"], row.before, row.readback]
        if row.uri in erasure.uris or erasure.matches([*said, "" if _is_untitled(row) else _title(row.uri)]):
            changes[row.id] = None
            pending += [row.write["text"] or row.before or row.uri] if row.status == "pending" else []
        elif (origin := erasing.without(erasure, row.origin)) != row.origin:
            changes[row.id] = {"origin": origin}
    return Trace(Words("proposals", "提议"), _apply(core, erasure, proposals, changes), texts=tuple(pending))


def _is_untitled(proposal: Row[Any]) -> bool:
    """Then its URI is that of a folder, whose name says nothing about it."""
    return proposal.write["action"] == "create" and not proposal.write["title"]


def _log(core: Core, erasure: Erasure) -> int:
    # The conversation stays marked; only what it read is no longer named.
    read = _rows(core, erasure, marks, marks.c.namespace.in_(erasure.namespaces))
    _apply(core, erasure, marks, {mark.id: {"source": "?"} for mark in read if erasure.matches(mark.source)})
    proposed = _rows(core, erasure, proposals, proposals.c.namespace.in_(erasure.namespaces))
    folders = {row.uri for row in proposed if _is_untitled(row)}
    found = [
        row.id
        for row in _rows(core, erasure, shadow_log, shadow_log.c.namespace.in_(erasure.namespaces))
        if row.uri in erasure.uris
        or row.turn_id in erasure.turns
        or erasure.matches([row.text, row.notice, "" if row.uri in folders else _title(row.uri)])
    ]
    return _apply(core, erasure, shadow_log, dict.fromkeys(found))


def _title(uri: str) -> str:
    return "" if uri in notes.FILES.values() else erasing.own_name(uri)


def _notes(core: Core, namespace: str, erasure: Erasure) -> Trace:
    texts: list[str] = []
    for name in notes.FILES.values():
        found = list(filter(erasure.matches, notes.entries(core.home, namespace, name)))
        if found and not erasure.preview:
            notes.rewrite(
                core.home, namespace, name, lambda entries: [one for one in entries if not erasure.matches(one)]
            )
        texts += found
    return Trace(
        Words("entries of MEMORY.md and USER.md", "MEMORY.md 和 USER.md 的条目"), len(texts), texts=tuple(texts)
    )


def _files(core: Core, namespace: str, erasure: Erasure, seen_to: set[Path]) -> Trace:
    folder = folder_of(core.home, namespace)
    paths = (path for path in folder.rglob("*") if seen_to.isdisjoint(path.parents))
    found = erasure.files(path for path in paths if path.name not in notes.FILES.values() and path.suffix != ".lock")
    names = sorted(path.relative_to(folder).as_posix() for path in found)
    return Trace(Words("files", "文件"), len(names), texts=tuple(names))


def _rows(core: Core, erasure: Erasure, table: Table, condition: ColumnElement[bool]) -> Sequence[Row[Any]]:
    query = select(table).where(condition)
    return core.database.read(lambda connection: connection.execute(query).all(), (*erasure.namespaces, SHARED))


def _apply(core: Core, erasure: Erasure, table: Table, changes: Changes) -> int:
    def write(connection: Connection) -> None:
        for ids in batches([row_id for row_id, values in changes.items() if values is None]):
            connection.execute(delete(table).where(table.c.id.in_(ids)))
        for row_id, values in changes.items():
            if values is not None:
                connection.execute(update(table).where(table.c.id == row_id).values(**values))

    if changes and not erasure.preview:
        core.database.write(write, (*erasure.namespaces, SHARED))
    return len(changes)
