"""Carries out a decision on a proposal that changes an entry of MEMORY.md or USER.md, and its fact with it."""

from dataclasses import replace

from sqlalchemy import func, select

from hermes_memory_os.base.scope import Scope
from hermes_memory_os.capture import notes
from hermes_memory_os.capture.mirror import syncing
from hermes_memory_os.capture.mirror.meaning import NoteEdit
from hermes_memory_os.capture.review.proposals import Proposal
from hermes_memory_os.graph.tables import changesets
from hermes_memory_os.kernel.core import Core


def swap(core: Core, scope: Scope, proposal: Proposal, old: str, new: str) -> int | None:
    """Returns the changeset in which the graph followed, if it had to."""
    name, namespace = proposal.write.uri, proposal.namespace
    syncing.follow_notes(core, scope)  # so that no other edit of the file counts as approved
    last = select(func.max(changesets.c.id)).filter_by(namespace=namespace)
    earlier = core.database.read(lambda connection: connection.scalar(last), namespace) or 0
    notes.swap(core.home, namespace, name, old, new)
    origin = replace(proposal.origin, proposal=proposal.id, approver=core.access(scope).author)
    operation = {"action": "replace", "old_text": old, "content": new}
    syncing.follow_notes(core, scope, NoteEdit(file=name, operations=[operation], origin=origin, approved=True))
    made = select(func.min(changesets.c.id)).filter_by(namespace=namespace, reason=name)
    since = made.where(changesets.c.id > earlier)
    changeset: int | None = core.database.read(lambda connection: connection.scalar(since), namespace)
    return changeset


def finish_rollback(core: Core, scope: Scope, proposal: Proposal) -> None:
    """After the undo of its changeset. The file follows that, except for an entry whose fact had stayed as it was."""
    entries = notes.entries(core.home, proposal.namespace, proposal.write.uri)
    left_over = proposal.write.text if proposal.write.text in entries else ""
    missing = "" if proposal.before in entries else proposal.before
    if left_over or missing:
        swap(core, scope, proposal, left_over, missing)
