"""Carries out a `Write`."""

from dataclasses import replace
from datetime import datetime
from functools import partial

from hermes_memory_os.graph import edits, undo, upkeep
from hermes_memory_os.graph.change import Change
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.graph.versions import Draft, Version
from hermes_memory_os.kernel.uri import Uri
from hermes_memory_os.kernel.writes import Write


def save(graph: Graph, write: Write) -> edits.Saved:
    """A create or an update, in a transaction of its own."""
    work = partial(_save, write)
    if write.action == "create":
        return graph.change(work, shared=write.shared, origin=write.origin)
    return graph.change_at(Uri.stored(write.uri), work, shared=write.shared, origin=write.origin)


def apply(write: Write, change: Change, reason: str = "") -> str:
    """Returns the URI that it ended up at."""
    uri = Uri.stored(write.uri)
    match write.action:
        case "create" | "update":
            return _save(write, change, reason).version.uri
        case "delete" if write.keeps_children:
            edits.delete_alone(change, uri, reason)
        case "delete":
            edits.delete(change, uri, reason)
        case "restore":
            undo.undo(change, uri=uri, action="delete")
        case "alias":
            edits.alias(change, uri, Uri.stored(write.text))
        case "keyword":
            edits.add_keyword(change, uri, write.text)
        case "purge":
            upkeep.purge(change, write.memory_id)
    return write.uri


def _save(write: Write, change: Change, reason: str = "") -> edits.Saved:
    if write.action == "create":
        return edits.create(change, Uri.stored(write.uri), write.title, _draft(write, None), reason)
    return edits.update(change, Uri.stored(write.uri), partial(_draft, write), reason)


def _draft(write: Write, previous: Version | None) -> Draft:
    kept = previous.draft.reworded(write.text) if previous else Draft(write.text)
    if write.valid_until is not None:
        end = datetime.fromisoformat(write.valid_until) if write.valid_until else None
    elif previous and previous.expired and previous.content != write.text:
        end = None  # new text under an end date that has passed would never be recalled
    else:
        end = kept.valid_until
    return replace(
        kept,
        priority=kept.priority if write.priority is None else write.priority,
        disclosure=kept.disclosure if write.disclosure is None else write.disclosure,
        valid_until=end,
        **write.labels,
    )
