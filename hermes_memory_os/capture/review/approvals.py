"""What a person does with proposals. Call these only for a person's own command: no tool leads here."""

from dataclasses import asdict, dataclass, replace
from difflib import SequenceMatcher
from functools import partial
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, func, select, update

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Words
from hermes_memory_os.base.scope import SHARED, Scope
from hermes_memory_os.capture import notes
from hermes_memory_os.capture.extract.sentence_analysis import pieces
from hermes_memory_os.capture.mirror import syncing
from hermes_memory_os.capture.review import note_changes, readback
from hermes_memory_os.capture.review.proposals import (
    STATUS,
    STATUSES,
    Proposal,
    Status,
    fetch,
    stored,
    text_before,
    visible_to,
)
from hermes_memory_os.capture.tables import proposals
from hermes_memory_os.graph import undo
from hermes_memory_os.graph.change import Change
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.graph.refusals import owner_only
from hermes_memory_os.graph.versions import clean_content
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.tools import model_call
from hermes_memory_os.kernel.uri import Uri
from hermes_memory_os.kernel.writes import Write
from hermes_memory_os.storage.schema import now
from hermes_memory_os.text.normalise import unstorable
from hermes_memory_os.text.secrets import find_secrets

Diff = list[tuple[Literal["same", "removed", "added"], str]]


@dataclass(frozen=True)
class Details:
    proposal: Proposal
    diff: Diff
    obstacle: MemoryOSError | None  # why this caller cannot approve it now; None if it is eligible
    can_edit: bool
    can_roll_back: bool


def listing(core: Core, scope: Scope, status: Status | None = "pending", limit: int | None = None) -> list[Proposal]:
    """Newest first. No `status` means all."""
    conditions = [STATUS.in_([status])] if status else []
    return _fetch_visible(core, scope, *conditions, limit=limit)


def count_pending(core: Core, scope: Scope, *, to_decide: bool = False) -> int:
    """`to_decide` leaves out the caller's shares that wait for the owner."""
    access = core.access(scope)
    query = select(func.count()).where(visible_to(access), proposals.c.status == "pending")
    if to_decide and not access.writes_shared:
        query = query.where(proposals.c.namespace != SHARED)
    return core.database.read(lambda connection: connection.scalar(query), (access.namespace, SHARED)) or 0


def get(core: Core, scope: Scope, number: int) -> Proposal:
    if 0 < number < 2**63 and (found := _fetch_visible(core, scope, proposals.c.id == number)):
        return found[0]
    raise MemoryOSError(
        "not_found",
        f"There is no proposal {number} here; nothing was changed. /mem review lists them.",
        f"这里没有第 {number} 条提议，未做任何更改。可用 /mem review 查看。",
        for_person=Words(
            f"There is no proposal {number} here. Nothing was changed.", f"这里没有第 {number} 条提议。未做任何更改。"
        ),
    )


def details(core: Core, scope: Scope, number: int) -> Details:
    proposal, obstacle = get(core, scope, number), None
    try:
        _check_eligible(core, scope, proposal)
    except MemoryOSError as error:
        obstacle = error
    rights = _may_decide(core, scope, proposal)
    can_edit = rights and proposal.status == "pending" and proposal.write.action in ("create", "update")
    can_roll_back = rights and _is_reversible(proposal) and _is_as_approved(core, proposal)
    return Details(proposal, diff_of(proposal), obstacle, can_edit, can_roll_back)


def diff_of(proposal: Proposal) -> Diff:
    return diff(proposal.before, "" if proposal.write.action in ("delete", "purge") else proposal.write.text)


def diff(before: str, after: str) -> Diff:
    """Word by word, and in Chinese character by character."""
    old, new = pieces(before), pieces(after)
    parts: Diff = []
    for tag, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        parts.append(("same" if tag == "equal" else "removed", "".join(old[start:end])))
        parts.append(("added", "" if tag == "equal" else "".join(new[new_start:new_end])))
    return [part for part in parts if part[1]]


def approve(core: Core, scope: Scope, number: int, *, keep_both: bool = False) -> Proposal:
    """Make the change and read it back. `keep_both` saves a replacement beside the fact that it would replace.

    Raises ``readback_failed`` if search does not show it; the proposal then still waits, with that readback.
    """
    proposal = original = get(core, scope, number)
    if keep_both:
        proposal = _keeping_both(proposal)
    _check_eligible(core, scope, proposal)
    graph = Graph(core, scope)
    settle = partial(_move, number=number, to="approved", by=graph.access.author)
    if notes.is_note(proposal.write):
        changeset = note_changes.swap(core, scope, proposal, proposal.before, proposal.write.text)
        core.database.write(partial(settle, before=proposal.before, changeset=changeset), proposal.namespace)
        return get(core, scope, number)

    def first(change: Change) -> None:
        _check_unchanged(proposal, text_before(change.connection, proposal.namespace, proposal.write))
        change.author = proposal.author or change.author

    def then(change: Change, uri: str) -> None:
        written = stored(proposal.write)
        settle(change.connection, uri=uri, changeset=change.recorded, write=written, before=proposal.before)

    def reopen(change: Change) -> None:
        as_it_was = {"uri": original.uri, "write": stored(original.write), "before": original.before}
        _set(change.connection, number, status="pending", decided_at=None, decided_by="", changeset=None, **as_it_was)

    write = replace(proposal.write, origin=replace(proposal.origin, proposal=number, approver=graph.access.author))
    _, result = readback.apply(graph, write, f"proposal {number}", first=first, then=then, if_missed=reopen)
    core.database.write(partial(_set, number=number, readback=asdict(result)), proposal.namespace)
    if not result.ok:
        raise readback.missed(result)
    return get(core, scope, number)


def edit(core: Core, scope: Scope, number: int, text: str) -> Proposal:
    """Reword a waiting proposal. It still has to be approved."""
    proposal = get(core, scope, number)
    check_person(scope)
    # If a member could reword their share, the owner might approve a text that they were never shown.
    if not _may_decide(core, scope, proposal):
        raise MemoryOSError(
            "forbidden",
            f"The owner may already have read proposal {number}, so it stays as it is. Withdraw it and share anew.",
            f"所有者可能已看过第 {number} 条提议，因此不能修改。请撤回后重新共享。",
        )
    write = proposal.write
    if write.action not in ("create", "update"):
        raise MemoryOSError(
            "bad_argument",
            f"Proposal {number} ({write.action}) has no text to reword. Approve it or reject it.",
            f"第 {number} 条提议（{write.action}）没有可修改的内容。请批准或拒绝。",
            for_person=Words(
                "This proposal has no text to reword. Approve it or reject it.",
                "这条提议没有可修改的内容。请批准或拒绝。",
            ),
        )
    if flaw := unstorable(text):
        raise MemoryOSError(
            "bad_argument", f"The text holds {flaw}. Nothing was changed.", "文本含有无法保存的字符，未做任何更改。"
        )
    reworded = stored(replace(write, text=clean_content(text)))
    origin = replace(proposal.origin, secrets_kept=bool(find_secrets(text))).stored()  # the person typed them
    reword = partial(_move, number=number, to="pending", by="", write=reworded, origin=origin, readback=None)
    core.database.write(reword, proposal.namespace)
    return get(core, scope, number)


def reject(core: Core, scope: Scope, number: int) -> Proposal:
    """A member may also withdraw their own share."""
    get(core, scope, number)
    check_person(scope)
    access = core.access(scope)
    core.database.write(partial(_move, number=number, to="rejected", by=access.author), (access.namespace, SHARED))
    return get(core, scope, number)


def roll_back(core: Core, scope: Scope, number: int) -> Proposal:
    proposal, graph = get(core, scope, number), Graph(core, scope)
    _check_rights(core, scope, proposal)
    if not _is_reversible(proposal):
        raise MemoryOSError(
            "nothing_to_undo",
            f"Proposal {number} ({proposal.status}) has no change that can be rolled back. Nothing was changed.",
            f"第 {number} 条提议（{STATUSES[proposal.status].zh}）没有可回滚的更改。未做任何更改。",
        )
    settle = partial(_move, number=number, to="rolled_back", by=graph.access.author, must_be="approved")

    def take_back(change: Change) -> None:
        settle(change.connection)
        undo.undo(change, number=proposal.changeset)

    if not notes.is_note(proposal.write):
        graph.change(take_back, shared=proposal.namespace == SHARED)
    elif proposal.changeset is None:
        note_changes.swap(core, scope, proposal, proposal.write.text, proposal.before)
        core.database.write(settle, proposal.namespace)
    else:
        syncing.follow_notes(core, scope)  # so that an edit by hand counts as a later change
        graph.change(take_back)
        note_changes.finish_rollback(core, scope, proposal)
    return get(core, scope, number)


def was_rejected(core: Core, scope: Scope, write: Write) -> bool:
    return any(old.write.text == write.text for old in listing(core, scope, "rejected"))


def _keeping_both(proposal: Proposal) -> Proposal:
    write = proposal.write
    if write.action in ("delete", "purge"):
        raise MemoryOSError(
            "bad_argument",
            f"Proposal {proposal.id} only removes a text, so to keep that text, reject it. Nothing was changed.",
            f"第 {proposal.id} 条提议只是删除内容，要保留该内容，请拒绝它。未做任何更改。",
        )
    if write.action != "update":
        return proposal
    if not notes.is_note(write):
        write = replace(write, action="create", uri=str(Uri.stored(write.uri).parent))
    return replace(proposal, write=write, before="")


def _fetch_visible(core: Core, scope: Scope, *conditions: ColumnElement[bool], limit: int | None = 1) -> list[Proposal]:
    access = core.access(scope)
    wanted = visible_to(access), *conditions
    return core.database.read(lambda connection: fetch(connection, *wanted, limit=limit), (access.namespace, SHARED))


def _may_decide(core: Core, scope: Scope, proposal: Proposal) -> bool:
    return proposal.namespace != SHARED or core.access(scope).writes_shared


def _is_reversible(proposal: Proposal) -> bool:
    changed = proposal.changeset is not None or notes.is_note(proposal.write)
    return proposal.status == "approved" and changed and proposal.write.action != "purge"


def _is_as_approved(core: Core, proposal: Proposal) -> bool:
    namespace, write = proposal.namespace, proposal.write
    if (changeset := proposal.changeset) is None:
        return not write.text or write.text in notes.entries(core.home, namespace, write.uri)
    return core.database.read(lambda connection: undo.is_unchanged_since(connection, changeset), namespace)


def check_person(scope: Scope) -> None:
    if scope.run != "turn" or scope.job or model_call.get():
        raise MemoryOSError(
            "forbidden", "Only a person decides a proposal. Nothing was changed.", "只有人可以处理提议。未做任何更改。"
        )


def _check_rights(core: Core, scope: Scope, proposal: Proposal) -> None:
    check_person(scope)
    if not _may_decide(core, scope, proposal):
        raise owner_only("approve or roll back a share")


def _check_eligible(core: Core, scope: Scope, proposal: Proposal) -> None:
    if proposal.status != "pending":
        raise _decided(proposal.id, proposal.status)
    _check_rights(core, scope, proposal)
    namespace, write = proposal.namespace, proposal.write
    if notes.is_note(write):
        there = proposal.before in notes.entries(core.home, namespace, write.uri)
        _check_unchanged(proposal, proposal.before if there else "")
    else:
        present = core.database.read(lambda connection: text_before(connection, namespace, write), namespace)
        _check_unchanged(proposal, present)
        readback.rehearse(core, namespace, write)


def _check_unchanged(proposal: Proposal, present: str) -> None:
    """Approving must not overwrite a text that the reviewer was never shown."""
    if present != proposal.before:
        raise MemoryOSError(
            "stale",
            f"What proposal {proposal.id} would change has changed since, so nothing was changed. Reject it.",
            f"第 {proposal.id} 条提议要改的内容之后已有变化，因此未做任何更改。请拒绝它。",
        )


def _move(
    connection: Connection, *, number: int, to: Status, by: str, must_be: Status = "pending", **values: Any
) -> None:
    """Of two people who decide at once, the second is refused."""
    decided = {"status": to, "decided_by": by, "decided_at": None if to == "pending" else now()}
    moved = update(proposals).where(proposals.c.id == number, STATUS.in_([must_be]))
    if not connection.execute(moved.values(**decided, **values)).rowcount:
        status = connection.scalar(select(STATUS).select_from(proposals).where(proposals.c.id == number))
        raise _decided(number, status or "rejected")


def _set(connection: Connection, number: int, **values: Any) -> None:
    connection.execute(update(proposals).where(proposals.c.id == number).values(**values))


def _decided(number: int, status: Status) -> MemoryOSError:
    return MemoryOSError(
        "already_decided",
        f"Proposal {number} is already {STATUSES[status].en}. Nothing was changed.",
        f"第 {number} 条提议{STATUSES[status].zh}。未做任何更改。",
    )
