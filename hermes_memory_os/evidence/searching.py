"""Finds recorded turns."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from sqlalchemy import Connection, select

from hermes_memory_os.base.deadlines import Deadline
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.evidence import retention, store
from hermes_memory_os.evidence.hindsight import source
from hermes_memory_os.evidence.store import Row
from hermes_memory_os.evidence.tables import KIND, key_of, turns
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.turns import Quotation
from hermes_memory_os.people.stays import Stay, name_of_room, spans_by_room
from hermes_memory_os.search.documents import Document, Trait
from hermes_memory_os.search.feed import Collection
from hermes_memory_os.search.query import Query
from hermes_memory_os.search.scoring import Found, Match
from hermes_memory_os.search.settings import answer_due
from hermes_memory_os.search.windows import Span, Windows
from hermes_memory_os.semantic import searching as semantic
from hermes_memory_os.storage.schema import batches
from hermes_memory_os.text.secrets import mask_secrets

# What Hindsight's first result gains, as a share of our best score. Later ones gain less.
_HINDSIGHT_SHARE = 0.6


def document_of(row: Row) -> Document:
    traits: int = Trait.REPLY if row.role == "assistant" else 0
    if row.outside:
        traits |= Trait.OUTSIDE
    return Document(row.text, row.speaker, row.session, row.said_at, traits=traits)


def _documents(connection: Connection, namespace: str, keys: Sequence[str]) -> dict[str, Document]:
    return {key: document_of(row) for key, row in store.by_key(connection, [namespace], keys).items()}


def _spans(connection: Connection, namespace: str, keys: Sequence[str]) -> dict[str, Span]:
    times = select(turns.c.id, turns.c.namespace, turns.c.said_at)
    rows = (row for some in batches(keys) for row in connection.execute(times.where(turns.c.id.in_(map(int, some)))))
    return {key_of(row_id): Span(said_at, said_at) for row_id, holder, said_at in rows if holder == namespace}


TURNS = Collection(KIND, _documents)


class TurnHit(NamedTuple):
    key: str
    row: Row
    score: float
    match: Match | None  # None if only Hindsight found it
    namespace: str
    hindsight: float | None = None  # its own score, if it found the turn

    @property
    def quotation(self) -> Quotation:
        row = self.row
        said = row.turn_id, row.session, row.speaker, mask_secrets(row.text), row.said_at
        return Quotation(*said, self.score, row.role, "store" if self.match else "hindsight", row.outside)


def search(
    core: Core,
    namespaces: Sequence[str],
    query: Query,
    limit: int,
    *,
    unasked: bool = False,
    without: int = 0,
    stays: Sequence[Stay] = (),
) -> tuple[list[TurnHit], Found]:
    """In our own index, best first. A search that nobody asked for leaves out replies that may repeat a web page.

    What was said in the rooms during `stays` is ranked with the rest.
    """
    windows = Windows(spans_by_room(stays), _spans)
    barred = without | Trait.OUTSIDE if unasked else without
    found, rows = core.indexes.fetch(TURNS, namespaces, query, limit, store.by_key, without=barred, windows=windows)
    if found.unembedded:
        semantic.embed_later(core, TURNS, [*namespaces, *windows.by_namespace])
    hits = [TurnHit(one.key, rows[one.key], one.score, one, one.namespace) for one in found.matches if one.key in rows]

    def is_open(hit: TurnHit) -> bool:
        """By the row itself, which may be newer than the index."""
        said = Span(hit.row.said_at, hit.row.said_at)
        return hit.namespace in namespaces or said.is_within(windows.by_namespace[hit.namespace])

    return _retained(core, list(filter(is_open, hits))), found


def with_hindsight(core: Core, hits: list[TurnHit], asking: source.Asking | None, deadline: Deadline) -> list[TurnHit]:
    """Our hits and Hindsight's in one order, each turn once."""
    if not (recalled := asking.by(deadline) if asking else None):
        return hits
    best = hits[0].score if hits else 1.0
    joined = {hit.key: hit for hit in hits}
    for place, (key, namespace, row, score) in enumerate(recalled):
        hit = joined.get(key) or TurnHit(key, row, 0.0, None, namespace)
        joined[key] = hit._replace(score=hit.score + best * _HINDSIGHT_SHARE / (1 + place / 3), hindsight=score)
    return _retained(core, sorted(joined.values(), key=lambda hit: -hit.score))


def find(
    core: Core, scope: Scope, text: str, limit: int, *, with_outside: bool = True, stays: Sequence[Stay] = ()
) -> list[Quotation]:
    hits = find_hits(core, scope, text, limit, with_outside=with_outside, stays=stays)
    return [replace(hit.quotation, room=name_of_room(stays, hit.namespace)) for hit in hits]


def find_hits(
    core: Core, scope: Scope, text: str, limit: int, *, with_outside: bool, stays: Sequence[Stay]
) -> list[TurnHit]:
    """The turns for a query that somebody typed. Hindsight is not asked about the rooms of `stays`."""
    namespaces = core.access(scope).readable
    asking = source.start(core, namespaces, text, due := answer_due(core.config))
    hits, _ = search(core, namespaces, semantic.ask(core, text), limit, unasked=not with_outside, stays=stays)
    return [hit for hit in with_hindsight(core, hits, asking, due) if with_outside or not hit.row.outside][:limit]


def latest(core: Core, scope: Scope, limit: int) -> list[Row]:
    """What people last said in the scope's own namespace, newest first."""
    namespace, cutoff = core.access(scope).namespace, retention.cutoff(core)
    rows = core.database.read(lambda connection: store.latest(connection, namespace, limit), namespace)
    return [row for row in rows if cutoff is None or row.said_at >= cutoff]


def _retained(core: Core, hits: list[TurnHit]) -> list[TurnHit]:
    cutoff = retention.cutoff(core)
    return hits if cutoff is None else [hit for hit in hits if hit.row.said_at >= cutoff]
