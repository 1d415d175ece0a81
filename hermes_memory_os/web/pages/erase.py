"""Erasing for good, after the same preview as ``/mem forget``. The words are posted, so that no address holds them."""

import hashlib
from functools import partial

from fastapi import APIRouter, Response

from hermes_memory_os.erase import forgetting
from hermes_memory_os.erase.forgetting import ErasurePlan
from hermes_memory_os.graph import catalog
from hermes_memory_os.text.quoting import snippet
from hermes_memory_os.web.forms import FormFields
from hermes_memory_os.web.long_previews import LongPreviews
from hermes_memory_os.web.lookups import no_such_fact
from hermes_memory_os.web.paging import Paging
from hermes_memory_os.web.visits import Form, SignedIn, Visit

_PREVIEWED = 20

router = APIRouter()


@router.get("/erase")
def ask_for_words(visit: SignedIn) -> Response:
    return visit.page("erase", plan=None)


@router.post("/erase/preview")
def preview(visit: SignedIn, form: Form) -> Response:
    page, asked = form.number("page") if "page" in form else 1, (form["id"], form["what"])
    if plan := visit.core.service(LongPreviews).take(visit.graph, asked, partial(_plan, visit, form)):
        return _preview(visit, plan, page)
    return visit.page("erase_waiting", fields={"id": form["id"], "what": form["what"], "page": page})


@router.post("/erase")
def erase(visit: SignedIn, form: Form) -> Response:
    plan = _plan(visit, form)
    if form["seen"] != _fingerprint(plan) or not plan.erases_something:
        return _preview(visit, plan, 1, has_changed=True)
    return visit.page("erased", report=forgetting.erase(visit.core, visit.scope, plan))


def _plan(visit: Visit, form: FormFields) -> ErasurePlan:
    if not form["id"]:
        return forgetting.plan(visit.core, visit.scope, form["what"])
    history = visit.graph.read(catalog.of_node, form["id"])
    if not history or history[0].namespace not in visit.graph.writable:
        raise no_such_fact()
    plan = forgetting.plan(visit.core, visit.scope, history[0].uri)
    # A URI means one's own fact first. A shared fact of the same name can only be reached by its words.
    return plan if form["id"] in plan.nodes else forgetting.plan(visit.core, visit.scope, history[0].content)


def _preview(visit: Visit, plan: ErasurePlan, page: int, *, has_changed: bool = False) -> Response:
    paging = Paging(max(page, 1), max(plan.going.longest, plan.staying.longest), _PREVIEWED)
    return visit.page(
        "erase", plan=plan, seen=_fingerprint(plan), paging=paging, has_changed=has_changed, around=_around
    )


def _around(text: str, phrase: str) -> str:
    return snippet(text, frozenset([phrase]), 300)


def _fingerprint(plan: ErasurePlan) -> str:
    """Of what the preview shows, so that nothing else goes. A kept plan would be one more copy of the text."""
    return hashlib.sha256("\0".join(sorted(plan.going.texts)).encode(errors="replace")).hexdigest()
