"""Plain BM25 over one index, for skills and passages. Facts and turns are ranked by `scoring`."""

import math
from dataclasses import dataclass

import numpy as np

from hermes_memory_os.search.index import Index
from hermes_memory_os.text.terms import term_id, terms

K1 = 1.2
B = 0.75
# A pasted document is a poor query, and its start is as good as the whole.
MAX_QUERY_CHARS = 2000


@dataclass(frozen=True)
class Bm25Match:
    key: str
    score: float
    terms: frozenset[str]  # those of the query that the record holds


def query_terms(query: str) -> list[str]:
    return list(dict.fromkeys(terms(query[:MAX_QUERY_CHARS])))


def idf(frequency: float, records: int) -> float:
    return math.log(1 + (records - frequency + 0.5) / (frequency + 0.5))


def rank(index: Index, query: list[str], limit: int) -> list[Bm25Match]:
    """The best records for the terms, best first. Of equal scores, the newer record wins."""
    postings = {term: index.postings(term_id(term)) for term in query}
    average_length = max(index.total_length / max(len(index), 1), 1.0)
    scores = np.zeros(len(index.keys), np.float32)
    for slots, counts in postings.values():
        damping = K1 * (1 - B + B * index.lengths[slots] / average_length)
        scores[slots] += idf(len(slots), len(index)) * (K1 + 1) * counts / (counts + damping)
    best = np.flatnonzero(scores)
    if len(best) > limit:
        best = best[scores[best] >= np.partition(scores[best], -limit)[-limit]]
    best = best[np.lexsort((-best, -scores[best]))][:limit].astype(np.int32)
    holds = {
        term: slots[np.minimum(slots.searchsorted(best), len(slots) - 1)] == best
        for term, (slots, _) in postings.items()
        if len(slots)
    }
    return [
        Bm25Match(index.keys[slot], float(scores[slot]), frozenset(term for term in holds if holds[term][place]))
        for place, slot in enumerate(best)
    ]
