"""The first page: what waits, the profile, the coming days, and what was learned lately."""

from dataclasses import dataclass
from datetime import date

from fastapi import APIRouter, Response

from hermes_memory_os.capture import pauses
from hermes_memory_os.capture.review import provenance
from hermes_memory_os.graph import catalog, versions
from hermes_memory_os.graph.catalog import FactFilter
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.graph.versions import Version
from hermes_memory_os.recall import agenda, superseded
from hermes_memory_os.recall.candidates import FactCandidate, QuotationCandidate, Told
from hermes_memory_os.recall.settings import RecallSettings
from hermes_memory_os.recall.wording import PROFILE_PARTS
from hermes_memory_os.text.secrets import mask_secrets
from hermes_memory_os.web.paging import PageNumber, Paging
from hermes_memory_os.web.visits import SignedIn

_LATELY = 5
_COMING = 4

router = APIRouter()


@dataclass(frozen=True)
class RecentFact:
    version: Version
    quote: str
    earlier: Version | None  # what it said before, if that was something else


@dataclass(frozen=True)
class ComingUp:
    days: list[date]
    fact: Version | None
    said: str  # if it is no fact, and was only said


@router.get("/")
def home(visit: SignedIn) -> Response:
    graph, settings = visit.graph, visit.core.config.section(RecallSettings)
    has_profile = settings.enabled and settings.profile_chars
    considered = visit.profile.facts if has_profile else []
    offered = [one for one in considered if one.outcome == "offered"]
    parts = {
        heading: [one.version for one in offered if one.trigger == part] for part, heading in PROFILE_PARTS.items()
    }
    coming = _coming(graph, visit.say.today)
    return visit.page(
        "home",
        total=graph.read(catalog.count, FactFilter()),
        has_profile=has_profile,
        profile={heading: facts for heading, facts in parts.items() if facts},
        without_room=sum(one.outcome == "no_room" for one in considered),
        coming=[_coming_up(one) for one in coming[:_COMING]],
        more_coming=len(coming) > _COMING,
        lately=_lately(graph),
        is_paused=pauses.is_paused(visit.core, visit.scope),
    )


@router.get("/agenda")
def coming_days(visit: SignedIn) -> Response:
    coming = _coming(visit.graph, visit.say.today)
    return visit.page("agenda", coming=[_coming_up(one) for one in coming], days=agenda.COMING_DAYS)


@router.get("/profile")
def without_room(visit: SignedIn, page: PageNumber = 1) -> Response:
    facts = [one.version for one in visit.profile.facts if one.outcome == "no_room"]
    paging = Paging(page, len(facts))
    return visit.page("profile", facts=facts[paging.start : paging.end], paging=paging)


@router.get("/more")
def more(visit: SignedIn) -> Response:
    """The rest of the navigation, on a phone."""
    return visit.page("more")


def _coming(graph: Graph, today: date) -> list[Told]:
    entries = agenda.entries(graph, agenda.coming(today))
    superseded.mark_changed(graph, [one for one in entries if isinstance(one, QuotationCandidate)])
    still_true = [one for one in entries if isinstance(one, FactCandidate) or not one.outdated]
    return sorted(still_true, key=lambda one: one.days[0])


def _coming_up(one: Told) -> ComingUp:
    if isinstance(one, FactCandidate):
        return ComingUp(one.days, one.version, "")
    return ComingUp(one.days, None, mask_secrets(one.row.text))


def _lately(graph: Graph) -> list[RecentFact]:
    found = []
    for item in provenance.of_versions(graph, graph.read(catalog.lately, _LATELY)):
        fact = item.version
        history = graph.read(catalog.of_node, fact.node_id) if fact.namespace in graph.writable else []
        earlier = next((old for old in history if old.content != fact.content), None)
        if not (earlier and _was_brought_back(graph, fact, [old for old in history if old.id < earlier.id])):
            found.append(RecentFact(fact, item.origin.quote, earlier))
    return found


def _was_brought_back(graph: Graph, fact: Version, older: list[Version]) -> bool:
    """Then it is no news, and to take it back would save what the person has just rejected."""
    if not (alike := [old.id for old in older if old.content == fact.content]):
        return False
    origins = graph.read(lambda connection, _: versions.origins_of(connection, [fact.id, *alike]))
    return fact.copy_of is not None or any(origins[old] == origins[fact.id] for old in alike)
