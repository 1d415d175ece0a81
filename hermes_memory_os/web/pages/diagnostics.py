"""Pages that show how memory is working: the picture, recall, the gate's log and health."""

from datetime import datetime
from functools import partial

from fastapi import APIRouter, Response

from hermes_memory_os.base.language import Language
from hermes_memory_os.base.scope import OWNER
from hermes_memory_os.dispatch import gather
from hermes_memory_os.evidence import searching
from hermes_memory_os.graph import browsing
from hermes_memory_os.host.doctor.run_check import run_check
from hermes_memory_os.kernel.health import Check, Health
from hermes_memory_os.kernel.uri import Uri
from hermes_memory_os.preflight import log
from hermes_memory_os.recall.explaining import explain
from hermes_memory_os.web import picture
from hermes_memory_os.web.visits import SignedIn, Visit

_DOTS = 200
_TURNS = 20

router = APIRouter()


@router.get("/graph")
def graph(visit: SignedIn, uri: str = "") -> Response:
    top = Uri.parse(uri) if uri else None
    entries = visit.graph.read(browsing.descendants, top, _DOTS + 1)
    return visit.page("graph", top=top, picture=picture.draw(entries[:_DOTS], top), cut=len(entries) > _DOTS)


@router.get("/explain")
def recall(
    visit: SignedIn, message: str = "", after: str = "", first_turn: bool = False, project: str = ""
) -> Response:
    turns = searching.latest(visit.core, visit.scope, _TURNS + 1)
    # A follow-up borrows from the message before it in its conversation.
    earlier = [
        next((old.text for old in turns[n + 1 :] if old.session == turn.session), "") for n, turn in enumerate(turns)
    ]
    explanation = None
    if message.strip():
        explanation = explain(
            visit.core, visit.scope, message, visit.language, after, first_turn=first_turn, project=project.strip()
        )
    shown = [*zip(turns, earlier, strict=True)][:_TURNS]
    return visit.page(
        "explain", message=message, first_turn=first_turn, project=project, explanation=explanation, turns=shown
    )


@router.get("/gate")
def gate(visit: SignedIn) -> Response:
    entries = log.recent(visit.core, visit.scope, 200)
    return visit.page("gate", entries=[(datetime.fromisoformat(entry.time), entry) for entry in entries])


@router.get("/status")
def status(visit: SignedIn) -> Response:
    """The other checks name paths, accounts and servers, so they are the owner's."""
    checks = [Check("memory", partial(_own_memory, visit))]
    if visit.graph.access.namespace == OWNER:
        checks += gather("health_checks", core=visit.core)
    return visit.page("status", results=[(check.name, run_check(check, visit.language)) for check in checks])


def _own_memory(visit: Visit, language: Language) -> Health:
    facts = visit.graph.read(browsing.top_level).total()
    return Health("verified", language.pick(f"facts that you can read: {facts}", f"你可以读取 {facts} 条事实"))
