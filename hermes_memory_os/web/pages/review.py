"""Proposals, and a person's decision on one or on many."""

from typing import Literal

from fastapi import APIRouter, Response

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.capture.review import approvals, bulk, lists, provenance
from hermes_memory_os.capture.review.proposals import CAUSES, STATUSES, Proposal
from hermes_memory_os.chat.display import Display
from hermes_memory_os.chat.wording import for_person
from hermes_memory_os.text.normalise import tidy
from hermes_memory_os.web.forms import FormFields
from hermes_memory_os.web.paging import PageNumber, Paging
from hermes_memory_os.web.visits import Feedback, Form, SignedIn, Visit

router = APIRouter()


@router.get("/review")
def listing(visit: SignedIn, decided: bool = False, page: PageNumber = 1) -> Response:
    paging = Paging(page, lists.page(visit.core, visit.scope, decided=decided, limit=1).total)
    found = lists.page(visit.core, visit.scope, decided=decided, offset=paging.start, limit=paging.size)
    rows = [_row(visit, proposal) for proposal in found.proposals]
    return visit.page("review", rows=rows, counts=found, decided=decided, paging=paging)


@router.get("/review/{number}")
def proposal(visit: SignedIn, number: int) -> Response:
    details = approvals.details(visit.core, visit.scope, number)
    one = details.proposal
    source = provenance.describe(one.origin, one.author, one.created_at, visit.graph.zone, visit.language)
    return visit.page("proposal", details=details, row=_row(visit, one), source=source)


def _row(visit: Visit, proposal: Proposal) -> dict[str, object]:
    return {
        "proposal": proposal,
        "diff": approvals.diff_of(proposal),
        "options": Display(visit.language, visit.graph.zone, str).options(proposal),
        "cause": CAUSES[proposal.cause].in_language(visit.language),
        "status": STATUSES[proposal.status].in_language(visit.language),
        "may_decide": proposal.namespace in visit.graph.writable,
    }


@router.post("/review/{number}/{decision}")
def decide(
    visit: SignedIn, form: Form, number: int, decision: Literal["approve", "keep-both", "reject", "roll-back"]
) -> Response:
    wanted = {"reject": "rejected", "roll-back": "rolled_back"}.get(decision, "approved")
    proposal = approvals.get(visit.core, visit.scope, number)
    is_second_tap = proposal.status == wanted and not (wanted == "approved" and _is_reworded(form, proposal))
    if not is_second_tap:
        _carry_out(visit, form, number, decision)
    say = visit.language.pick
    texts = {"approved": say("Approved.", "已批准。"), "rejected": say("Rejected.", "已拒绝。")}
    return visit.done(Feedback(texts.get(wanted, say("Rolled back.", "已回滚。"))))


def _carry_out(visit: Visit, form: FormFields, number: int, decision: str) -> None:
    if decision == "reject":
        approvals.reject(visit.core, visit.scope, number)
    elif decision == "roll-back":
        approvals.roll_back(visit.core, visit.scope, number)
    else:
        _take_rewording(visit, form, number)
        approvals.approve(visit.core, visit.scope, number, keep_both=decision == "keep-both")


@router.post("/review/{decision}")
def decide_many(visit: SignedIn, form: Form, decision: Literal["approve", "reject", "reject-all"]) -> Response:
    numbers = form.numbers("number")
    if decision == "reject-all":  # but none that came after the page was shown
        newest = form.number("newest")
        numbers = [one.id for one in approvals.listing(visit.core, visit.scope) if one.id <= newest]
    elif not numbers:
        raise MemoryOSError("bad_argument", "Select at least one proposal first.", "请先选择至少一条提议。")
    if decision == "approve":
        decisions = _approve_many(visit, form, numbers)
    else:
        decisions = bulk.reject(visit.core, visit.scope, numbers)
    errors = [one.error for one in decisions if one.error]
    done, say = len(decisions) - len(errors), visit.language.pick
    text = say(f"Approved {done}.", f"已批准 {done} 条。")
    if decision != "approve":
        text = say(f"Rejected {done}.", f"已拒绝 {done} 条。")
    if errors:
        text += say(f" Not done: {len(errors)}.", f"{len(errors)} 条未能处理。")
    reasons = list(dict.fromkeys(for_person(error, visit.language) for error in errors))
    return visit.done(Feedback(text, reasons, has_failed=bool(errors)))


def _approve_many(visit: Visit, form: FormFields, numbers: list[int]) -> list[bulk.Decision]:
    """One whose new wording is refused stays in the list."""
    worded, refused = [], []
    for number in numbers:
        try:
            _take_rewording(visit, form, number)
            worded.append(number)
        except MemoryOSError as error:
            refused.append(bulk.Decision(number, error=error))
    return refused + bulk.approve(visit.core, visit.scope, worded)


def _take_rewording(visit: Visit, form: FormFields, number: int) -> None:
    """What is approved is the text in the box."""
    if f"text-{number}" in form and _is_reworded(form, approvals.get(visit.core, visit.scope, number)):
        approvals.edit(visit.core, visit.scope, number, form[f"text-{number}"])


def _is_reworded(form: FormFields, proposal: Proposal) -> bool:
    field = f"text-{proposal.id}"
    return field in form and tidy(form[field]) != tidy(proposal.write.text)
