"""The list of changes, and undoing them."""

from functools import partial

from fastapi import APIRouter, Response

from hermes_memory_os.graph import change_list, undo
from hermes_memory_os.web.paging import PageNumber, Paging
from hermes_memory_os.web.visits import Feedback, Form, SignedIn

router = APIRouter()


@router.get("/changes")
def changes(visit: SignedIn, page: PageNumber = 1) -> Response:
    graph = visit.graph
    paging = Paging(page, graph.read(lambda connection, _: change_list.count(connection, graph.writable)), 30)
    found = graph.read(lambda connection, _: change_list.page(connection, graph.writable, paging.size, paging.start))
    return visit.page("changes", changes=found, paging=paging)


@router.post("/changes/undo")
def take_back(visit: SignedIn, form: Form) -> Response:
    for field in ("own", "shared"):
        for number in sorted(form.numbers(field), reverse=True):
            visit.graph.change(partial(undo.undo, number=number), shared=field == "shared")
    return visit.done(Feedback(visit.language.pick("Undone.", "已撤销。")))
