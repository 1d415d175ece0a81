"""Proposals, and a person's decision on each."""

from typing import Literal

from fastapi import APIRouter, Response

from hermes_memory_os.capture.review import approvals, provenance
from hermes_memory_os.capture.review.proposals import CAUSES
from hermes_memory_os.chat.display import Display
from hermes_memory_os.web.visits import Form, SignedIn, go_to

router = APIRouter()


@router.get("/review")
def listing(visit: SignedIn, decided: bool = False) -> Response:
    found = approvals.listing(visit.core, visit.scope, None if decided else "pending")
    shown = [(one, approvals.diff_of(one)) for one in found if (one.status != "pending") == decided]
    return visit.page("review", proposals=shown, decided=decided, causes=CAUSES)


@router.get("/review/{number}")
def proposal(visit: SignedIn, number: int) -> Response:
    details = approvals.details(visit.core, visit.scope, number)
    one = details.proposal
    source = provenance.describe(one.origin, one.author, one.created_at, visit.graph.zone, visit.language)
    options = Display(visit.language, visit.graph.zone, str).options(one)
    return visit.page("proposal", details=details, proposal=one, options=options, source=source, causes=CAUSES)


@router.post("/review/{number}/{decision}")
def decide(
    visit: SignedIn, form: Form, number: int, decision: Literal["approve", "keep-both", "edit", "reject", "roll-back"]
) -> Response:
    match decision:
        case "approve" | "keep-both":
            approvals.approve(visit.core, visit.scope, number, keep_both=decision == "keep-both")
        case "edit":
            approvals.edit(visit.core, visit.scope, number, form["text"])
        case "reject":
            approvals.reject(visit.core, visit.scope, number)
        case "roll-back":
            approvals.roll_back(visit.core, visit.scope, number)
    return go_to(f"/review/{number}")
