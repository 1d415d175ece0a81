"""Erases a forgotten text from the proposals, the shadow log, the marks, and Hermes' notes.

Rows are read, searched outside any transaction, and then changed by id, so the store is never locked for a search.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Table, delete, select, update

from hermes_memory_os.base.language import Words
from hermes_memory_os.base.scope import SHARED
from hermes_memory_os.capture import notes
from hermes_memory_os.capture.guard.conversations import Conversations
from hermes_memory_os.capture.mirror import syncing
from hermes_memory_os.capture.tables import marks, proposals, shadow_log
from hermes_memory_os.graph import erasing
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.storage.erasure import Erasure, Trace
from hermes_memory_os.storage.schema import batches

Changes = Mapping[int, Mapping[str, Any] | None]  # by a row's id: its new values, or None if it goes
_LOG = Words("entries of the shadow log", "影子日志")
_NOTES = Words("entries of MEMORY.md and USER.md", "MEMORY.md 和 USER.md 的条目")


def forget(core: Core, erasure: Erasure) -> list[Trace]:
    if not erasure.preview:
        core.service(Conversations).forget(erasure)
    return [_proposals(core, erasure), _log(core, erasure), _notes(core, erasure)]


def _proposals(core: Core, erasure: Erasure) -> Trace:
    shares = (proposals.c.namespace == SHARED) & (proposals.c.proposer == erasure.namespaces[0])
    changes: dict[int, dict[str, Any] | None] = {}
    pending = []
    for row in _rows(core, erasure, proposals, proposals.c.namespace.in_(erasure.namespaces) | shares):
        said = [
            row.write["text"],
            row.write["title"],
            row.write["disclosure"],
            row.write.get("labels"),
            row.before,
            row.readback,
        ]
        if row.uri in erasure.uris or erasure.matches([*said, "" if _is_untitled(row) else _title(row.uri)]):
            changes[row.id] = None
            if row.status == "pending":
                pending.append(row.write["text"] or row.before or row.uri)
        elif (origin := erasing.without(erasure, row.origin)) != row.origin:
            changes[row.id] = {"origin": origin}
    return Trace(Words("proposals", "提议"), _apply(core, erasure, proposals, changes), texts=tuple(pending))


def _is_untitled(proposal: Row[Any]) -> bool:
    """Then its URI is that of a folder, whose name says nothing about it."""
    return proposal.write["action"] == "create" and not proposal.write["title"]


def _log(core: Core, erasure: Erasure) -> Trace:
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
    return Trace(_LOG, _apply(core, erasure, shadow_log, dict.fromkeys(found)))


def _title(uri: str) -> str:
    return "" if uri in notes.FILES.values() else erasing.own_name(uri)


def _notes(core: Core, erasure: Erasure) -> Trace:
    own, goes, texts = erasure.namespaces[0], syncing.erased_by(core, erasure), []
    for name in notes.FILES.values():
        found = list(filter(goes, notes.entries(core.home, own, name)))
        if found and not erasure.preview:
            notes.rewrite(core.home, own, name, lambda entries: [one for one in entries if not goes(one)])
        texts += found
    if not erasure.preview:
        syncing.follow_graph(core, own)
    return Trace(_NOTES, len(texts), texts=tuple(texts))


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
