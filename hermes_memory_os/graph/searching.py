"""Finds facts by their words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from sqlalchemy import Connection

from hermes_memory_os.core import Core
from hermes_memory_os.graph import versions
from hermes_memory_os.graph.change import KIND, load_states
from hermes_memory_os.graph.uri import DEFAULT_DOMAIN, Uri
from hermes_memory_os.graph.versions import Version
from hermes_memory_os.search.feed import Collection
from hermes_memory_os.search.ranking import Ranking
from hermes_memory_os.text.normalise import fold

_MADE_UP_NAME = re.compile(r"node-\d+")
_NEAR_DUPLICATE = 0.7


def _texts(connection: Connection, namespace: str, node_ids: Sequence[str]) -> dict[str, str]:
    """A fact is found by its text, names, disclosure and keywords."""
    states = load_states(connection, node_ids)
    texts = {}
    for node_id, version in versions.current(connection, [namespace], node_ids).items():
        uris = map(Uri.stored, [version.uri, *states[node_id].aliases])
        names = dict.fromkeys(name for uri in uris for name in (uri.domain, *uri.segments))
        chosen = [name for name in names if name != DEFAULT_DOMAIN and not _MADE_UP_NAME.fullmatch(name)]
        texts[node_id] = "\n".join([version.content, version.disclosure, *chosen, *states[node_id].keywords])
    return texts


FACTS = Collection(KIND, _texts)


@dataclass(frozen=True)
class Hit:
    version: Version
    score: float
    terms: frozenset[str]


def search(
    core: Core, namespaces: Sequence[str], query: str, limit: int, *, domain: str = ""
) -> tuple[list[Hit], Ranking]:
    """Best first, with expired facts after all current ones."""
    depth = 2 * limit  # room for priority to break ties, and for a few expired facts
    while True:
        ranking = core.indexes.search(FACTS, namespaces, query, depth)
        hits = [hit for hit in _read(core, namespaces, ranking) if domain in ("", Uri.stored(hit.version.uri).domain)]
        if len(ranking.matches) < depth or sum(not hit.version.expired for hit in hits) >= limit:
            hits.sort(key=lambda hit: (hit.version.expired, -hit.score, -hit.version.priority))
            return hits[:limit], ranking
        depth *= 8


def find(core: Core, namespaces: Sequence[str], query: str, limit: int, domain: str = "") -> list[Hit]:
    """The hits for a query that somebody typed."""
    return search(core, namespaces, query, limit, domain=domain)[0]


def similar(core: Core, namespaces: Sequence[str], fact: Version) -> list[Version]:
    """Other facts that say nearly the same."""
    text = fold(fact.content[:1000])
    return [
        hit.version
        for hit in search(core, namespaces, fact.content, 6)[0]
        if hit.version.node_id != fact.node_id
        and SequenceMatcher(None, text, fold(hit.version.content[:1000]), autojunk=False).ratio() >= _NEAR_DUPLICATE
    ]


def _read(core: Core, namespaces: Sequence[str], ranking: Ranking) -> list[Hit]:
    if not ranking.matches:
        return []
    keys = [match.key for match in ranking.matches]
    found = core.database.read(lambda connection: versions.current(connection, namespaces, keys), namespaces)
    return [Hit(found[match.key], match.score, match.terms) for match in ranking.matches if match.key in found]
