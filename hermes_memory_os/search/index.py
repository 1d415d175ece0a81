"""An inverted index in numpy arrays. It knows keys and term ids, and nothing of text or storage."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from itertools import pairwise, takewhile
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hermes_memory_os.text.terms import term_id, terms

TERM = np.dtype("<u4")
_MAX_SMALL_SEGMENTS = 6
# Building a segment takes about 40 bytes for each occurrence, so this bounds the memory and the pause of any merge.
_FULL_SEGMENT = 1_000_000


def encode(text: str) -> bytes:
    """A text's terms as they are stored and indexed."""
    return np.array([term_id(term) for term in terms(text)], dtype=TERM).tobytes()


@dataclass(frozen=True)
class _Segment:
    """The postings of term ``terms[i]`` are ``starts[i]:starts[i + 1]`` of `slots` and `counts`."""

    terms: NDArray[np.uint32]
    starts: NDArray[np.int32]
    slots: NDArray[np.int32]
    counts: NDArray[np.uint8]

    @classmethod
    def build(cls, pairs: NDArray[np.uint64]) -> "_Segment":
        """From one ``term << 32 | slot`` for each occurrence."""
        pairs.sort()
        firsts = _run_starts(pairs)
        counts = np.minimum(np.diff(firsts, append=len(pairs)), 255).astype(np.uint8)
        pairs = pairs[firsts]
        terms = (pairs >> np.uint64(32)).astype(np.uint32)
        starts = _run_starts(terms)
        slots = pairs.astype(np.uint32).view(np.int32)
        return cls(terms[starts], np.append(starts, len(pairs)).astype(np.int32), slots, counts)

    def occurrences(self) -> tuple[NDArray[np.uint32], NDArray[np.int32]]:
        return np.repeat(np.repeat(self.terms, np.diff(self.starts)), self.counts), np.repeat(self.slots, self.counts)


def _pairs(term_ids: NDArray[np.uint32], slots: NDArray[np.integer]) -> NDArray[np.uint64]:
    pairs = term_ids.astype(np.uint64)
    pairs <<= np.uint64(32)
    pairs |= slots.astype(np.uint64)
    return pairs


def _run_starts(values: NDArray[np.integer]) -> NDArray[np.intp]:
    return np.flatnonzero(np.concatenate([np.ones(min(len(values), 1), np.bool_), values[1:] != values[:-1]]))


class Postings(NamedTuple):
    """Those of several terms, one term after the other, and each term's in the order of their slots."""

    sizes: NDArray[np.intp]  # how many each term has
    slots: NDArray[np.int32]
    counts: NDArray[np.uint8]


_NO_SLOTS, _NO_COUNTS = np.zeros(0, np.int32), np.zeros(0, np.uint8)


class Index:
    """Each record has a slot, which never moves. A removed record's slot stays, marked dead.

    Not thread-safe.
    """

    def __init__(self) -> None:
        self.keys: list[str] = []
        self.slots: dict[str, int] = {}
        self.lengths: NDArray[np.float32] = np.zeros(0, np.float32)
        self.alive: NDArray[np.bool_] = np.zeros(0, np.bool_)
        self.total_length = 0.0
        self._segments: list[_Segment] = []

    @classmethod
    def of_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "Index":
        index = cls()
        index.keys = json.loads(arrays["keys"].tobytes())
        index.slots = dict(zip(index.keys, range(len(index.keys)), strict=True))
        index.lengths, index.alive = arrays["lengths"], np.ones(len(index.keys), np.bool_)
        index.total_length = float(index.lengths.sum(dtype=np.float64))
        for number in range(int(arrays["segments"])):
            index._segments.append(_Segment(*(arrays[f"{number}.{part.name}"] for part in fields(_Segment))))
        return index

    def as_arrays(self) -> dict[str, NDArray[Any]]:
        """Of an index from which nothing was removed."""
        keys = np.frombuffer(json.dumps(self.keys).encode(), np.uint8)
        arrays: dict[str, NDArray[Any]] = {"keys": keys, "lengths": self.lengths}
        arrays["segments"] = np.array(len(self._segments))
        for number, segment in enumerate(self._segments):
            arrays |= {f"{number}.{name}": values for name, values in vars(segment).items()}
        return arrays

    def __len__(self) -> int:
        return len(self.slots)

    @property
    def size(self) -> int:
        """Roughly the bytes held."""
        return 150 * len(self.keys) + sum(5 * len(part.slots) + 8 * len(part.terms) for part in self._segments)

    def remove(self, keys: Iterable[str]) -> list[int]:
        """Returns the slots that died."""
        dead = [slot for key in keys if (slot := self.slots.pop(key, None)) is not None]
        if dead:
            self.alive[dead] = False
            self.total_length -= float(self.lengths[dead].sum())
        return dead

    def put(self, records: Sequence[tuple[str, bytes]], lengths: NDArray[np.integer] | None = None) -> None:
        """Add or replace records, each a distinct key with its `encode`d text. `lengths` default to their terms'."""
        if not records:
            return
        keys = [key for key, _ in records]
        self.remove(keys)
        sizes = np.array([len(encoded) for _, encoded in records]) // TERM.itemsize
        slots = np.arange(len(self.keys), len(self.keys) + len(keys))
        parts = max(round(int(sizes.sum()) / _FULL_SEGMENT), 1)
        cuts = [len(keys) * part // parts for part in range(parts + 1)]
        for start, end in pairwise(cuts):
            term_ids = np.frombuffer(b"".join([encoded for _, encoded in records[start:end]]), TERM)
            if len(term_ids):
                self._segments.append(_Segment.build(_pairs(term_ids, np.repeat(slots[start:end], sizes[start:end]))))
        self.slots.update(zip(keys, slots.tolist(), strict=True))
        self.keys += keys
        added = sizes if lengths is None else lengths
        self.lengths = np.concatenate([self.lengths, added.astype(np.float32)])
        self.alive = np.concatenate([self.alive, np.ones(len(keys), np.bool_)])
        self.total_length += float(added.sum())
        self._merge()

    def postings(self, term: int) -> tuple[NDArray[np.int32], NDArray[np.uint8]]:
        """The living slots that hold the term, in order, and how often each does."""
        return self.gather(np.array([term], TERM))[1:]

    def gather(self, term_ids: NDArray[np.uint32], among: NDArray[np.bool_] | None = None) -> Postings:
        """Of all living slots, or of those of them that `among` marks."""
        spans = []
        sizes = np.zeros(len(term_ids), np.intp)
        for part in self._segments:
            starts = part.starts[part.terms.searchsorted(term_ids)]
            ends = part.starts[part.terms.searchsorted(term_ids, "right")]
            sizes += ends - starts
            spans.append((part, starts.tolist(), ends.tolist()))
        found = [
            (part, slice(starts[term], ends[term]))
            for term in sizes.nonzero()[0].tolist()
            for part, starts, ends in spans
            if starts[term] < ends[term]
        ]
        slots = np.concatenate([_NO_SLOTS, *(part.slots[span] for part, span in found)])
        counts = np.concatenate([_NO_COUNTS, *(part.counts[span] for part, span in found)])
        if among is None and len(self.slots) < len(self.keys):
            among = self.alive
        if among is not None and len(dead := np.flatnonzero(~among.take(slots))):
            sizes -= np.bincount(np.cumsum(sizes).searchsorted(dead, "right"), minlength=len(sizes))
            slots, counts = np.delete(slots, dead), np.delete(counts, dead)
        return Postings(sizes, slots, counts)

    def _merge(self) -> None:
        """Join the small segments at the end, and take in an earlier one only when they have grown to rival it."""
        sizes = [len(part.slots) for part in self._segments]
        small = len(list(takewhile(lambda size: size < _FULL_SEGMENT // 2, reversed(sizes))))
        if small <= _MAX_SMALL_SEGMENTS:
            return
        first = len(sizes) - 2
        while first > len(sizes) - small and sizes[first - 1] < 4 * sum(sizes[first:]):
            first -= 1
        parts = [part.occurrences() for part in self._segments[first:]]
        term_ids = np.concatenate([part[0] for part in parts])
        slots = np.concatenate([part[1] for part in parts])
        living = self.alive[slots]
        self._segments[first:] = [_Segment.build(_pairs(term_ids[living], slots[living]))]
