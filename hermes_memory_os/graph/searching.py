"""Finds facts by their words and, with an embedder, by their meaning."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from difflib import SequenceMatcher

from sqlalchemy import Connection

from hermes_memory_os.graph import naming, rooms, tables, versions
from hermes_memory_os.graph.change import FORMER, KIND, load_states
from hermes_memory_os.graph.versions import Version
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.uri import DEFAULT_DOMAIN, MADE_UP_NAME, Uri
from hermes_memory_os.people.stays import Stay, spans_by_room
from hermes_memory_os.search.documents import Document
from hermes_memory_os.search.feed import Collection
from hermes_memory_os.search.query import Query
from hermes_memory_os.search.scoring import Found, Match
from hermes_memory_os.search.windows import Windows
from hermes_memory_os.semantic import searching as semantic
from hermes_memory_os.storage.schema import batches
from hermes_memory_os.text import calendar, routines
from hermes_memory_os.text.dates import periods
from hermes_memory_os.text.normalise import fold

_NEAR_DUPLICATE = 0.7
_FORMER_VERSIONS = 10
_LONGEST_PLAN = timedelta(days=31)
_DATED_CHARS = 600


def _current(connection: Connection, namespace: str, node_ids: Sequence[str]) -> dict[str, Document]:
    """A fact is found by its text, names, disclosure, occasions and keywords."""
    states = load_states(connection, node_ids)
    documents = {}
    for node_id, version in versions.current(connection, [namespace], node_ids).items():
        cues = [version.disclosure, *states[node_id].keywords]
        names = _names([version], states[node_id].aliases)
        parts = [version.content, *names, *cues, version.occasions, version.keywords]
        documents[node_id] = Document("\n".join(filter(None, parts)), cues="\n".join(cues), happens=_marks(version))
    return documents


def _marks(fact: Version) -> set[str]:
    """The days on which it happens: by its labels, or else by its text."""
    folded, said_on = fold(fact.content[:_DATED_CHARS]), fact.stated_at.astimezone().date()
    marks = set(calendar.marks_of_repeat(fact.repeats))
    if fact.repeats.startswith(("weekly", "daily")) and routines.is_narrowed(folded, said_on):
        marks = set()  # no label can say "every other Tuesday" or "until March"
    if fact.day:
        first = date.fromisoformat(fact.day)
        # The end is a moment late on the last day, in a time zone that is not known here.
        last = (fact.valid_until - timedelta(hours=12)).date() if fact.valid_until and fact.kind == "plan" else first
        marks.update(map(date.isoformat, calendar.days_between(first, min(max(first, last), first + _LONGEST_PLAN))))
    if marks or fact.kind not in ("", "plan", "routine", "identity"):
        return marks
    return calendar.marks_in(folded, said_on, periods(folded, said_on), is_routine=fact.kind == "routine")


def _former(connection: Connection, namespace: str, node_ids: Sequence[str]) -> dict[str, Document]:
    return {
        node_id: Document("\n".join([*dict.fromkeys(old.content for old in earlier), *_names(earlier)]))
        for node_id, earlier in retired(connection, [namespace], node_ids).items()
    }


def _names(texts: Sequence[Version], aliases: Sequence[str] = ()) -> list[str]:
    """Without a name of the fact's own that only repeats its text, whose words would then count twice."""
    own = Uri.stored(texts[0].uri)
    if any(naming.only_repeats(own.name, version.content) for version in texts):
        own = own.parent
    names = dict.fromkeys(name for uri in (own, *map(Uri.stored, aliases)) for name in (uri.domain, *uri.segments))
    return [name for name in names if name != DEFAULT_DOMAIN and not MADE_UP_NAME.fullmatch(name)]


FACTS = Collection(KIND, _current)
FORMER_FACTS = Collection(FORMER, _former)


@dataclass(frozen=True)
class FactHit:
    version: Version
    match: Match

    @property
    def score(self) -> float:
        return self.match.score


def search(
    core: Core,
    namespaces: Sequence[str],
    query: Query,
    limit: int,
    *,
    domain: str = "",
    stays: Sequence[Stay] = (),
    without: int = 0,
) -> tuple[list[FactHit], Found]:
    """Best first, with expired facts after all current ones. The rooms' facts within `stays` are ranked with them."""

    def read(connection: Connection, searched: Sequence[str], node_ids: Sequence[str]) -> dict[str, Version]:
        facts = list(versions.current(connection, searched, node_ids).values())
        own = [fact for fact in facts if fact.namespace in namespaces]
        return {fact.node_id: fact for fact in (*own, *rooms.within(connection, stays, facts))}

    windows = Windows(spans_by_room(stays), rooms.spans_of)
    depth = 2 * limit  # room for priority to break ties, and for a few expired facts
    while True:
        found, current = core.indexes.fetch(FACTS, namespaces, query, depth, read, without=without, windows=windows)
        if found.unembedded:
            semantic.embed_later(core, FACTS, [*namespaces, *windows.by_namespace])
        hits = [FactHit(current[match.key], match) for match in found.matches if match.key in current]
        hits = [hit for hit in hits if not domain or domain == Uri.stored(hit.version.uri).domain]
        if len(found.matches) < depth or sum(not hit.version.expired for hit in hits) >= limit:
            hits.sort(key=lambda hit: (hit.version.expired, -hit.score, -hit.version.priority, -hit.version.id))
            return hits[:limit], found
        depth *= 8


def find(
    core: Core, namespaces: Sequence[str], query: str, limit: int, domain: str = "", *, stays: Sequence[Stay] = ()
) -> list[FactHit]:
    """The hits for a query that somebody typed."""
    return search(core, namespaces, semantic.ask(core, query), limit, domain=domain, stays=stays)[0]


def retired(connection: Connection, namespaces: Sequence[str], node_ids: Sequence[str]) -> dict[str, list[Version]]:
    """Each node's latest versions that were replaced or deleted, newest first."""
    column = tables.versions.c
    found: dict[str, list[Version]] = {}
    for ids in batches(node_ids):
        query = versions.ANY.where(column.node_id.in_(ids), column.retired_at.is_not(None))
        for version in versions.fetch(connection, query.order_by(column.id.desc())):
            if version.namespace in namespaces and len(found.setdefault(version.node_id, [])) < _FORMER_VERSIONS:
                found[version.node_id].append(version)
    return found


def similar(core: Core, namespaces: Sequence[str], fact: Version) -> list[Version]:
    """Other facts that say nearly the same."""
    text = fold(fact.content[:1000])
    return [
        hit.version
        for hit in search(core, namespaces, Query.parse(fact.content), 6)[0]
        if hit.version.node_id != fact.node_id
        and SequenceMatcher(None, text, fold(hit.version.content[:1000]), autojunk=False).ratio() >= _NEAR_DUPLICATE
    ]
