"""Erases a forgotten text from all that is neither the graph nor a recorded turn: jobs, features' stores and files."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, delete, select

from hermes_memory_os.base.language import Words
from hermes_memory_os.base.scope import SHARED
from hermes_memory_os.capture import notes
from hermes_memory_os.dispatch import gather
from hermes_memory_os.erase import transcript_marks
from hermes_memory_os.evidence.hindsight.sync import SYNC
from hermes_memory_os.graph import searching
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.people.folders import folder_of
from hermes_memory_os.storage.erasure import Erasure, Trace
from hermes_memory_os.storage.jobs import jobs
from hermes_memory_os.storage.schema import batches

_SHARED_FACTS = Words("shared facts, which only the owner can erase", "共享事实（只有所有者能清除）")


def erase(graph: Graph, erasure: Erasure) -> list[Trace]:
    """Under `erasure.preview` it only counts."""
    core, own = graph.core, graph.access.namespace
    traces = [_jobs(core, erasure), *erase_in_features(graph, erasure)]
    traces.append(_files(core, own, erasure, {folder for trace in traces for folder in trace.folders}))
    if SHARED not in erasure.namespaces and graph.access.reads_shared:
        hits = {hit.version for phrase in erasure.phrases[:10] for hit in searching.find(core, [SHARED], phrase, 50)}
        shared = sum(erasure.matches(version.content) for version in hits)
        traces.append(Trace(_SHARED_FACTS, shared, reached=False))
    return traces


def erase_in_features(graph: Graph, erasure: Erasure) -> list[Trace]:
    # The transcripts come first: their marks are made from the entries of MEMORY.md and USER.md that capture erases.
    hidden = transcript_marks.forget(graph.core, graph.scope, erasure)
    return [*gather("forget", core=graph.core, scope=graph.scope, erasure=erasure), *hidden]


def _jobs(core: Core, erasure: Erasure) -> Trace:
    # Hindsight's jobs hold no text, and one that is dropped would leave its copy there.
    query = select(jobs).where(jobs.c.namespace.in_(erasure.namespaces), jobs.c.kind != SYNC.name)
    waiting = core.database.read(lambda connection: connection.execute(query).all(), erasure.namespaces)
    found = [
        row for row in waiting if _turn_of(row.payload) in erasure.turns or erasure.matches([row.payload, row.error])
    ]

    def drop(connection: Connection) -> None:
        for ids in batches([row.id for row in found]):
            connection.execute(delete(jobs).where(jobs.c.id.in_(ids)))

    if found and not erasure.preview:
        core.database.write(drop, erasure.namespaces)
    texts = tuple(text for row in found for text in map(row.payload.get, ("said", "reply")) if text)
    return Trace(Words("waiting jobs", "待处理的任务"), len(found), texts=texts)


def _turn_of(payload: Mapping[str, Any]) -> str | None:
    """Of a job that is to record a turn, or to take facts from it."""
    return payload.get("turn_id") or payload.get("origin", {}).get("turn") or None


def _files(core: Core, namespace: str, erasure: Erasure, seen_to: set[Path]) -> Trace:
    folder = folder_of(core.home, namespace)
    paths = (path for path in folder.rglob("*") if seen_to.isdisjoint(path.parents))
    found = erasure.files(path for path in paths if path.name not in notes.FILES.values() and path.suffix != ".lock")
    names = sorted(path.relative_to(folder).as_posix() for path in found)
    return Trace(Words("files", "文件"), len(names), texts=tuple(names))
