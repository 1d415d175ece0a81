"""Finds recorded turns."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from hermes_memory_os.base.deadlines import Deadline
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.evidence import retention, store
from hermes_memory_os.evidence.hindsight import source
from hermes_memory_os.evidence.store import Row
from hermes_memory_os.evidence.tables import KIND
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.turns import Quotation
from hermes_memory_os.search.documents import Document, Trait
from hermes_memory_os.search.feed import Collection
from hermes_memory_os.search.query import Query
from hermes_memory_os.search.scoring import Found, Match
from hermes_memory_os.search.settings import answer_due
from hermes_memory_os.semantic import searching as semantic
from hermes_memory_os.text.secrets import mask_secrets

# What Hindsight's first result gains, as a share of our best score. Later ones gain less.
_HINDSIGHT_SHARE = 0.6


def _documents(connection: Connection, namespace: str, keys: Sequence[str]) -> dict[str, Document]:
    documents = {}
    for key, row in store.by_key(connection, [namespace], keys).items():
        traits: int = Trait.REPLY if row.role == "assistant" else 0
        if row.outside:
            traits |= Trait.OUTSIDE
        documents[key] = Document(row.text, row.speaker, row.session, row.said_at, traits=traits)
    return documents


TURNS = Collection(KIND, _documents)


class TurnHit(NamedTuple):
    key: str
    row: Row
    score: float
    match: Match | None  # None if only Hindsight found it
    hindsight: float | None = None  # its own score, if it found the turn

    @property
    def quotation(self) -> Quotation:
        row = self.row
        said = row.turn_id, row.session, row.speaker, mask_secrets(row.text), row.said_at
        return Quotation(*said, self.score, row.role, "store" if self.match else "hindsight", row.outside)


def search(
    core: Core, namespaces: Sequence[str], query: Query, limit: int, *, unasked: bool = False
) -> tuple[list[TurnHit], Found]:
    """In our own index, best first. A search that nobody asked for leaves out replies that may repeat a web page."""
    barred = Trait.OUTSIDE if unasked else 0
    found, rows = core.indexes.fetch(TURNS, namespaces, query, limit, store.by_key, without=barred)
    if found.unembedded:
        semantic.embed_later(core, TURNS, namespaces)
    hits = [TurnHit(match.key, rows[match.key], match.score, match) for match in found.matches if match.key in rows]
    return _retained(core, hits), found


def with_hindsight(core: Core, hits: list[TurnHit], asking: source.Asking | None, deadline: Deadline) -> list[TurnHit]:
    """Our hits and Hindsight's in one order, each turn once."""
    if not (recalled := asking.by(deadline) if asking else None):
        return hits
    best = hits[0].score if hits else 1.0
    joined = {hit.key: hit for hit in hits}
    for place, (key, row, score) in enumerate(recalled):
        hit = joined.get(key) or TurnHit(key, row, 0.0, None)
        joined[key] = hit._replace(score=hit.score + best * _HINDSIGHT_SHARE / (1 + place / 3), hindsight=score)
    return _retained(core, sorted(joined.values(), key=lambda hit: -hit.score))


def find(core: Core, scope: Scope, text: str, limit: int) -> list[Quotation]:
    """The turns for a query that somebody typed."""
    namespaces = core.access(scope).readable
    asking = source.start(core, namespaces, text, due := answer_due(core.config))
    hits, _ = search(core, namespaces, semantic.ask(core, text), limit)
    return [hit.quotation for hit in with_hindsight(core, hits, asking, due)[:limit]]


def latest(core: Core, scope: Scope, limit: int) -> list[Row]:
    """What people last said in the scope's own namespace, newest first."""
    namespace, cutoff = core.access(scope).namespace, retention.cutoff(core)
    rows = core.database.read(lambda connection: store.latest(connection, namespace, limit), namespace)
    return [row for row in rows if cutoff is None or row.said_at >= cutoff]


def _retained(core: Core, hits: list[TurnHit]) -> list[TurnHit]:
    cutoff = retention.cutoff(core)
    return hits if cutoff is None else [hit for hit in hits if hit.row.said_at >= cutoff]
