"""Looking through facts: by filters, by words, and on the map."""

from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from typing import Annotated

from fastapi import APIRouter, Query, Response

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Words
from hermes_memory_os.evidence import leafing
from hermes_memory_os.graph import catalog
from hermes_memory_os.graph.catalog import FactFilter, Only
from hermes_memory_os.kernel.turns import Quotation
from hermes_memory_os.kernel.uri import DEFAULT_DOMAIN, Uri
from hermes_memory_os.recall import asked_quotations
from hermes_memory_os.storage.word_starts import typed_words
from hermes_memory_os.text.quoting import snippet
from hermes_memory_os.text.secrets import mask_secrets
from hermes_memory_os.web import treemap
from hermes_memory_os.web.paging import PageNumber, Paging
from hermes_memory_os.web.visits import SignedIn, Visit

_PERIODS = {
    1: Words("Today", "今天"),
    7: Words("Last 7 days", "最近 7 天"),
    30: Words("Last 30 days", "最近 30 天"),
    365: Words("Last 12 months", "最近一年"),
}
_TILES, _ON_A_TILE = 12, 5
_CLOSE = 8
_SAID_FIRST, _SAID_PAGE = 5, 30
_SAID_CHARS = 300

Day = Annotated[str, Query(pattern=r"^([0-9]{4}-[0-9]{2}-[0-9]{2})?$")]

router = APIRouter()


@dataclass(frozen=True)
class SaidList:
    quotations: list[Quotation]
    has_more: bool
    is_only_close: bool  # no turn has the words, so these are the closest


@router.get("/browse")
@router.get("/search")
def browse(
    visit: SignedIn,
    q: str = "",
    topic: str = "",
    loose: bool = False,
    project: str = "",
    kind: str = "",
    only: Only = "",
    since: Day = "",
    until: Day = "",
    page: PageNumber = 1,
) -> Response:
    wanted = FactFilter(
        words=q.strip(),
        topic=Uri.parse(topic) if topic else None,
        without_subtopics=loose,
        project=project,
        kind=kind,
        only=only,
        since=_start_of(visit, _day(since)) if since else None,
        before=_start_of(visit, _day(until) + timedelta(1)) if until else None,
    )
    first_days = {visit.say.today - timedelta(days - 1): name for days, name in _PERIODS.items()}
    census = visit.graph.read(catalog.census, wanted, [_start_of(visit, day) for day in first_days])
    paging = Paging(page, census.total)
    facts = visit.graph.read(catalog.page, wanted, paging.size, paging.start) if census.total else []

    # Beside the facts that have the words, a plain search shows those that recall would find, and what was said.
    is_plain_search = wanted.words and wanted == FactFilter(wanted.words) and paging.number == 1
    has_room = is_plain_search and paging.last == 1
    hits = visit.graph.search(wanted.words, _CLOSE + len(facts), with_rooms=True) if has_room else []
    return visit.page(
        "browse",
        wanted=wanted,
        words=typed_words(q),
        query=q,
        census=census,
        periods=[(name, day, census.since[_start_of(visit, day)]) for day, name in first_days.items()],
        since=since,
        until=until,
        facts=facts,
        paging=paging,
        close=[hit.version for hit in hits if hit.version not in facts][:_CLOSE],
        said=_said(visit, wanted.words, _SAID_FIRST, 0) if is_plain_search else None,
    )


@router.get("/said")
def what_was_said(visit: SignedIn, q: str = "", page: PageNumber = 1) -> Response:
    said = _said(visit, q, _SAID_PAGE, (page - 1) * _SAID_PAGE)
    return visit.page("said", query=q, words=typed_words(q), said=said, number=page)


@router.get("/graph")
def map_of_topics(visit: SignedIn, uri: str = "", page: PageNumber = 1, topics: PageNumber = 1) -> Response:
    wanted = FactFilter(topic=Uri.parse(uri) if uri else None)
    census = visit.graph.read(catalog.census, wanted, [_start_of(visit, visit.say.today - timedelta(6))])
    tiles, smaller = census.topics[:_TILES], census.topics[_TILES:]
    topic_paging, paging = Paging(topics, len(smaller), 48, "topics"), Paging(page, census.loose)
    loose = replace(wanted, topic=wanted.topic or Uri(DEFAULT_DOMAIN), without_subtopics=True)
    return visit.page(
        "map",
        topic=wanted.topic,
        census=census,
        area=treemap.divide(tiles) if tiles else None,
        steps=treemap.STEPS,
        tiles=tiles,
        latest={tile.uri: visit.graph.read(catalog.page, FactFilter(topic=tile.uri), _ON_A_TILE) for tile in tiles},
        smaller=smaller[topic_paging.start : topic_paging.end],
        topic_paging=topic_paging,
        facts=visit.graph.read(catalog.page, loose, paging.size, paging.start) if census.loose else [],
        paging=paging,
    )


def _said(visit: Visit, typed: str, limit: int, offset: int) -> SaidList:
    rows = leafing.with_words(visit.core, visit.scope, typed, limit + 1, offset)
    found = [
        Quotation(row.turn_id, row.session, row.speaker, mask_secrets(row.text), row.said_at, 0, row.role)
        for row in rows[:limit]
    ]
    if not rows and not offset and typed.strip():
        found = asked_quotations.find(visit.graph, typed, _SAID_FIRST, with_outside=True)
    words = frozenset(typed_words(typed))
    return SaidList(
        [replace(one, text=snippet(one.text, words, _SAID_CHARS)) for one in found], len(rows) > limit, not rows
    )


def _day(text: str) -> date:
    try:
        day = date.fromisoformat(text)
    except ValueError:
        raise MemoryOSError("bad_argument", f"{text} is not a date.", f"{text} 不是有效的日期。") from None
    return min(max(day, date(1971, 1, 1)), date(2999, 1, 1))  # beyond these, a time zone may fail


def _start_of(visit: Visit, day: date) -> datetime:
    return datetime.combine(day, time.min, visit.graph.zone).astimezone()
