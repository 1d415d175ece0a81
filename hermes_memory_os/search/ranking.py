"""BM25 over several indexes at once, with their combined statistics."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from hermes_memory_os.search.index import Index
from hermes_memory_os.text.terms import term_id, terms

K1 = 1.2
B = 0.75
# A pasted document is a poor query, and its start is as good as the whole.
MAX_QUERY_CHARS = 2000


@dataclass(frozen=True)
class Match:
    source: str  # the name of the index
    key: str
    score: float
    terms: frozenset[str]  # those of the query that the record holds


@dataclass(frozen=True)
class Ranking:
    matches: list[Match]  # best first
    records: int
    frequencies: Mapping[str, int]  # how many records hold each term of the query


def query_terms(query: str) -> list[str]:
    return list(dict.fromkeys(terms(query[:MAX_QUERY_CHARS])))


def idf(frequency: float, records: int) -> float:
    return math.log(1 + (records - frequency + 0.5) / (frequency + 0.5))


def rank(indexes: Mapping[str, Index], query: list[str], limit: int) -> Ranking:
    """The best records for the terms. Of equal scores, the earlier index wins, then the newer record."""
    postings = {name: {term: index.postings(term_id(term)) for term in query} for name, index in indexes.items()}
    frequencies = {term: sum(len(found[term][0]) for found in postings.values()) for term in query}
    records = sum(map(len, indexes.values()))
    average_length = max(sum(index.total_length for index in indexes.values()) / max(records, 1), 1.0)

    matches = []
    for name, index in indexes.items():
        scores = np.zeros(len(index.keys), np.float32)
        for term, (slots, counts) in postings[name].items():
            damping = K1 * (1 - B + B * index.lengths[slots] / average_length)
            scores[slots] += idf(frequencies[term], records) * (K1 + 1) * counts / (counts + damping)
        best = np.flatnonzero(scores)
        if len(best) > limit:
            best = best[scores[best] >= np.partition(scores[best], -limit)[-limit]]
        best = best[np.lexsort((-best, -scores[best]))][:limit].astype(np.int32)
        holds = {
            term: slots[np.minimum(slots.searchsorted(best), len(slots) - 1)] == best
            for term, (slots, _) in postings[name].items()
            if len(slots)
        }
        matches += [
            Match(name, index.keys[slot], float(scores[slot]), frozenset(term for term in holds if holds[term][place]))
            for place, slot in enumerate(best)
        ]
    return Ranking(sorted(matches, key=lambda match: -match.score)[:limit], records, frequencies)
