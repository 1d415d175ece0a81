"""Ranks the records of several shelves together, with their combined statistics.

Plain BM25 over every posting picks a few hundred candidates. Only those get the full score, so its cost does not grow
with the store: BM25 in which a turn also holds a share of its neighbours' words, the days that the query names, the
best score of the session, closeness in meaning, and factors for what kind of record it is.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from hermes_memory_os.search import factors
from hermes_memory_os.search.documents import ALONE, SPEAKER
from hermes_memory_os.search.factors import Numbers, Slots
from hermes_memory_os.search.index import TERM
from hermes_memory_os.search.query import Query
from hermes_memory_os.search.ranking import idf
from hermes_memory_os.search.shelf import NONE, Shelf
from hermes_memory_os.search.weights import Weights
from hermes_memory_os.text.terms import term_id

_SEEDS = 60  # records taken by their rough score; their neighbours become candidates too
_MAX_NAMES = 64
_ABOVE_ZERO = np.finfo(np.float32).tiny

Mask = NDArray[np.bool_]  # by slot


@dataclass(eq=False)  # a frozen one is slow to make, and each search makes many
class Match:
    key: str
    score: float
    _table: "_Candidates"
    _column: int

    @cached_property
    def held(self) -> dict[str, float]:
        """How often the record holds each of the query's terms. A stand-in counts for its share."""
        times = zip(self._table.query.concepts, self._table.held[:, self._column].tolist(), strict=True)
        return {term: value for term, value in times if value}

    @property
    def namespace(self) -> str:
        return self._table.namespace

    @property
    def answers(self) -> bool:
        """It holds a term of the query, or a turn beside it does."""
        return bool(self._table.parts["words"][self._column])

    @property
    def in_period(self) -> bool:
        return self._table.days is not None and bool(self._table.days[self._table.slots[self._column]] == 1)

    @property
    def by_named_speaker(self) -> bool:
        return bool(self._table.kinds[self._column] & factors.NAMED_SPEAKER)

    @property
    def length(self) -> float:
        return float(self._table.lengths[self._column])

    @property
    def terms(self) -> frozenset[str]:
        """The words to look for in the record, to show where it matches."""
        stand_ins = [other for term in self.held for other, _ in self._table.query.concepts[term].stand_ins]
        return frozenset(term.removeprefix(ALONE) for term in (*self.held, *stand_ins))

    @property
    def parts(self) -> dict[str, float]:
        """What the score is the sum of, before `factors`."""
        return {name: value for name, row in self._table.parts.items() if (value := float(row[self._column]))}

    @property
    def factors(self) -> dict[str, float]:
        return factors.named(self._table.query, int(self._table.kinds[self._column]))

    @property
    def closeness(self) -> float:
        return float(self._table.closeness[self._column])


@dataclass(frozen=True)
class Found:
    matches: list[Match]  # best first
    records: int
    frequencies: Mapping[str, float]  # how many records hold each term of the query, or a stand-in for it
    unembedded: int = 0  # how many records lack a vector, if the query has a meaning


def find(
    shelves: Mapping[str, Shelf],
    query: Query,
    limit: int,
    *,
    without: int = 0,
    visible: Mapping[str, Mask] | None = None,
) -> Found:
    """Of equal scores, the earlier shelf wins, then the newer record. A trait in `without` bars a record.

    Of a shelf that is in `visible`, only the marked slots exist: the others' words count for no score or statistic.
    """
    visible = visible or {}
    counts = {name: int(visible[name].sum()) if name in visible else len(it.index) for name, it in shelves.items()}
    if not (records := sum(counts.values())):
        return Found([], 0, {})
    terms = _Terms(query)
    tables = [_Candidates(name, shelves[name], visible.get(name), query, terms) for name in shelves if counts[name]]
    if not (query.periods or query.meaning or any(len(one.postings.slots) for one in tables)):
        return Found([], records, {})
    average_length = max(sum(table.total_length for table in tables) / records, 1.0)
    sizes = sum(table.postings.sizes[: len(terms.rows)] for table in tables)
    frequencies = np.minimum(np.bincount(terms.rows, sizes * terms.shares, len(query.concepts)), records)
    weights = (np.log((records + 1) / (frequencies + 0.5)) * terms.weights).astype(np.float32)
    in_period = sum(int(np.count_nonzero(table.days)) for table in tables if table.days is not None)
    period_weight = Weights.PERIOD * idf(in_period, records)

    for table in tables:
        table.choose(weights, period_weight, average_length, max(_SEEDS, 2 * limit), without)
        table.score_words(weights, period_weight, average_length)
    if query.meaning:
        _add_meaning(tables, weights, frequencies)
    matches = [match for table in tables for match in table.best(limit, without)]
    return Found(
        sorted(matches, key=lambda match: -match.score)[:limit],
        records,
        dict(zip(query.concepts, frequencies.tolist(), strict=True)),
        records - sum(int(table.embedded.sum()) for table in tables) if query.meaning else 0,
    )


class _Terms:
    """Every term to look up. Those of the concepts and their stand-ins come first, then those that may be names."""

    def __init__(self, query: Query) -> None:
        concepts = query.concepts
        entries = [
            (term, row, share)
            for row, concept in enumerate(concepts.values())
            for term, share in ((concept.term, 1.0), *concept.stand_ins)
            # A word that the query has itself is not counted twice.
            if term == concept.term or term not in concepts or len(term) == 1
        ]
        names = [SPEAKER + term for term in concepts if term[0].isalpha()][:_MAX_NAMES]
        self.ids = np.array([term_id(term) for term, _, _ in entries] + [term_id(name) for name in names], TERM)
        self.rows = np.array([row for _, row, _ in entries], np.intp)
        self.shares = np.array([share for _, _, share in entries], np.float32)
        self.weights = np.array([concept.weight for concept in concepts.values()], np.float32)


class _Candidates:
    """One shelf's part of a search. Tables have a row for each concept and a column for each candidate."""

    def __init__(self, namespace: str, shelf: Shelf, visible: Mask | None, query: Query, terms: _Terms) -> None:
        self.namespace, self.shelf, self._visible, self.query, self._terms = namespace, shelf, visible, query, terms
        self.postings = shelf.index.gather(terms.ids, visible)
        self._ends = self.postings.sizes[: len(terms.rows)].cumsum()
        self._of_words = int(self._ends[-1]) if len(self._ends) else 0
        self._slots = self.postings.slots[: self._of_words].astype(np.intp)
        self.days = factors.in_periods(shelf, query)
        self.all_closeness = factors.closeness(shelf, query)
        self.embedded, self.total_length = shelf.embedded, shelf.index.total_length
        if visible is not None:
            self.embedded, self.total_length = shelf.embedded & visible, float(shelf.index.lengths[visible].sum())
            for values in (self.days, self.all_closeness):
                if values is not None:
                    values[~visible] = 0
        self.parts: dict[str, Numbers] = {}

    def choose(self, weights: Numbers, period_weight: float, average_length: float, seeds: int, without: int) -> None:
        """The best by a rough score, and their neighbours."""
        shelf, terms, size = self.shelf, self._terms, len(self.shelf.index.keys)
        each = np.repeat(weights[terms.rows] * terms.shares, self.postings.sizes[: len(terms.rows)])
        each /= _length_norm(shelf.index.lengths.take(self._slots), average_length) + np.float32(Weights.K1)
        rough = np.zeros(size, np.float32)
        np.add.at(rough, self._slots, each)
        if self.days is not None:
            rough += np.float32(period_weight / (1 + Weights.K1)) * self.days
        speakers = self.postings.slots[self._of_words :]
        rough[speakers] *= 1 + Weights.SPEAKER
        if without:
            rough *= shelf.lacking(without)
        chosen = _largest(rough, seeds)
        if self.all_closeness is not None:
            chosen = np.concatenate([chosen, _largest(self.all_closeness, seeds)])
        before, after = shelf.previous[chosen], shelf.following[chosen]
        # One more at the end, for NONE.
        marks = np.zeros(size + 1, np.bool_)
        marks[np.concatenate([chosen, before, after, shelf.previous[before], shelf.following[after]])] = True
        marks[NONE] = False
        if self._visible is not None:
            marks[:-1] &= self._visible
        self.slots = marks.nonzero()[0]
        self._columns = np.full(size + 1, len(self.slots), np.int32)
        self._columns[self.slots] = np.arange(len(self.slots))

        # Each table has one more column, of zeros, for the slots that are no candidates.
        found, width = marks.take(self._slots).nonzero()[0], len(self.slots) + 1
        entries = self._ends.searchsorted(found, "right")
        cells = terms.rows[entries] * width + self._columns[self._slots[found]]
        counts = np.bincount(cells, self.postings.counts[found] * terms.shares[entries], len(weights) * width)
        self.held = counts.astype(np.float32).reshape(len(weights), width)
        named = np.zeros(width, np.bool_)
        named[self._columns[speakers]] = True
        self.kinds = factors.kinds(shelf, self.slots, named[:-1])

    def score_words(self, weights: Numbers, period_weight: float, average_length: float) -> None:
        shelf, slots = self.shelf, self.slots
        own = self.held.copy()
        self.lengths = shelf.index.lengths[slots]
        own[:, :-1] /= _length_norm(self.lengths, average_length)
        self._neighbours = [(self._columns[others], share) for others, share in factors.neighbours(shelf, slots)]
        around = own[:, :-1].copy()
        for columns, share in self._neighbours:
            around += own.take(columns, axis=1) * share
        saturated = around * (Weights.K1 + 1) / (around + Weights.K1)
        covered = weights @ np.minimum(saturated, 1) / max(float(weights.sum()), 1e-9)
        self.parts["words"] = total = (weights @ saturated) * covered**Weights.COVERAGE
        if self.days is not None:
            self.parts["date"] = period_weight * self.days[slots]
            total = total + self.parts["date"]
        self.parts["session"] = Weights.SESSION * _best_of_session(shelf.columns["session"][slots], total)
        self.closeness = np.zeros(len(slots), np.float32) if self.all_closeness is None else self.all_closeness[slots]

    def closeness_around(self, usual: float) -> Numbers:
        """By how much each candidate, with its neighbours, is closer than usual. One without a vector is not."""
        margin = np.append(np.where(self.shelf.embedded[self.slots], self.closeness - usual, 0), 0).astype(np.float32)
        shares = sum(np.where(columns < len(self.slots), share, 0) for columns, share in self._neighbours)
        spread = sum(share * margin[columns] for columns, share in self._neighbours)
        mixed: Numbers = (margin[:-1] + Weights.MEANING_AROUND * spread) / np.sqrt(1 + Weights.MEANING_AROUND * shares)
        return np.maximum(mixed, 0)

    def best(self, limit: int, without: int) -> list[Match]:
        scores = sum(self.parts.values()) * factors.product(self.query.asks_when, self.query.asks_name)[self.kinds]
        columns = np.flatnonzero((scores > 0) & (self.kinds & without == 0))
        columns = columns[np.lexsort((-columns, -scores[columns]))[:limit]]
        keys = self.shelf.index.keys
        best = zip(self.slots[columns].tolist(), scores[columns].tolist(), columns.tolist(), strict=True)
        return [Match(keys[slot], score, self, column) for slot, score, column in best]


def _add_meaning(tables: list[_Candidates], weights: Numbers, frequencies: NDArray[np.floating]) -> None:
    """Fusion by normalised score. Words count for less when few of the query's occur in the store at all."""
    known = [table.all_closeness[table.embedded] for table in tables if table.all_closeness is not None]
    if not known:
        return
    every = np.concatenate(known)
    # A few records tell little of what is usual, so some unrelated ones are imagined beside them.
    usual = float(every.sum()) / (len(every) + Weights.IMAGINED_VECTORS)
    margins = [table.closeness_around(usual) for table in tables]
    best_margin = max(Weights.CLEAR_MARGIN, *(float(margin.max(initial=0)) for margin in margins))
    best_words = max(float(np.max(sum(table.parts.values()), initial=0)) for table in tables)
    seen = float(np.mean(frequencies >= 1)) if len(weights) else 0.0
    scale = Weights.MEANING * max(best_words, 1.0) / max(seen, 0.05) ** Weights.UNSEEN / best_margin
    for table, margin in zip(tables, margins, strict=True):
        table.parts["meaning"] = scale * margin


def _length_norm(lengths: Numbers, average: float) -> Numbers:
    norm: Numbers = lengths * np.float32(Weights.B / average) + np.float32(1 - Weights.B)
    return norm


def _largest(values: Numbers, count: int) -> Slots:
    """The places of the largest values above 0. Of equal ones, the last are taken."""
    # A sample's cut-off is no higher than the true one, and spares a partition of the whole.
    places = np.flatnonzero(values >= _cut_off(values[::16], count))
    places = places[values[places] >= _cut_off(values[places], count)]
    return places[values[places].argsort(kind="stable")[-count:]]


def _cut_off(values: Numbers, count: int) -> np.float32:
    """The least of the `count` largest values, and in any case more than 0."""
    positive = values[values > 0]
    return np.float32(np.partition(positive, -count)[-count]) if len(positive) > count else _ABOVE_ZERO


def _best_of_session(sessions: NDArray[np.uint32], scores: Numbers) -> Numbers:
    """A record without a session is alone in its own."""
    if not sessions.any():
        return scores
    groups = np.sort(sessions).searchsorted(sessions)
    best = np.zeros(len(scores), scores.dtype)
    np.maximum.at(best, groups, scores)
    return np.where(sessions > 0, best[groups], scores)
