"""An inverted index in numpy arrays. It knows keys and term ids, and nothing of text or storage."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hermes_memory_os.text.terms import term_id, terms

TERM = np.dtype("<u4")
_MAX_RECENT_SEGMENTS = 8


def encode(text: str) -> bytes:
    """A text's terms as they are stored and indexed."""
    return np.array([term_id(term) for term in terms(text)], dtype=TERM).tobytes()


@dataclass(frozen=True)
class _Segment:
    """The postings of term ``terms[i]`` are ``starts[i]:starts[i + 1]`` of `slots` and `counts`."""

    terms: NDArray[np.uint32]
    starts: NDArray[np.intp]
    slots: NDArray[np.int32]
    counts: NDArray[np.uint16]

    @classmethod
    def build(cls, pairs: NDArray[np.uint64]) -> "_Segment":
        """From one ``term << 32 | slot`` for each occurrence."""
        pairs, counts = np.unique(pairs, return_counts=True)
        unique, starts = np.unique((pairs >> np.uint64(32)).astype(np.uint32), return_index=True)
        slots = pairs.astype(np.uint32).view(np.int32)
        return cls(unique, np.append(starts, len(pairs)), slots, np.minimum(counts, 65535).astype(np.uint16))

    def occurrences(self) -> tuple[NDArray[np.uint32], NDArray[np.int32]]:
        return np.repeat(np.repeat(self.terms, np.diff(self.starts)), self.counts), np.repeat(self.slots, self.counts)


def _pairs(term_ids: NDArray[np.uint32], slots: NDArray[np.integer]) -> NDArray[np.uint64]:
    pairs = term_ids.astype(np.uint64)
    pairs <<= np.uint64(32)
    pairs |= slots.astype(np.uint64)
    return pairs


class Index:
    """Each record has a slot. A removed record keeps its slot, marked dead, until the next full merge.

    Not thread-safe.
    """

    def __init__(self) -> None:
        self.keys: list[str] = []
        self.lengths: NDArray[np.float32] = np.zeros(0, np.float32)
        self.total_length = 0.0
        self._alive: NDArray[np.bool_] = np.zeros(0, np.bool_)
        self._slots: dict[str, int] = {}
        self._segments: list[_Segment] = []

    def __len__(self) -> int:
        return len(self._slots)

    @property
    def size(self) -> int:
        """Roughly the bytes held."""
        return 200 * len(self.keys) + sum(6 * len(part.slots) + 12 * len(part.terms) for part in self._segments)

    def remove(self, keys: Iterable[str]) -> None:
        for key in keys:
            if (slot := self._slots.pop(key, None)) is not None:
                self._alive[slot] = False
                self.total_length -= float(self.lengths[slot])

    def put(self, records: Sequence[tuple[str, bytes]]) -> None:
        """Add or replace records, each a distinct key with its `encode`d text."""
        if not records:
            return
        keys = [key for key, _ in records]
        self.remove(keys)
        lengths = np.array([len(encoded) // TERM.itemsize for _, encoded in records])
        slots = np.arange(len(self.keys), len(self.keys) + len(keys))
        term_ids = np.frombuffer(b"".join(encoded for _, encoded in records), TERM)
        self._segments.append(_Segment.build(_pairs(term_ids, np.repeat(slots, lengths))))
        self._slots.update(zip(keys, slots.tolist(), strict=True))
        self.keys += keys
        self.lengths = np.concatenate([self.lengths, lengths.astype(np.float32)])
        self._alive = np.concatenate([self._alive, np.ones(len(keys), np.bool_)])
        self.total_length += float(lengths.sum())
        if len(self._segments) > _MAX_RECENT_SEGMENTS:
            self._merge()

    def postings(self, term: int) -> tuple[NDArray[np.int32], NDArray[np.uint16]]:
        """The living slots that hold the term, in order, and how often each does."""
        slots, counts = [np.zeros(0, np.int32)], [np.zeros(0, np.uint16)]
        for part in self._segments:
            at = int(part.terms.searchsorted(np.uint32(term)))
            if at < len(part.terms) and part.terms[at] == term:
                span = slice(part.starts[at], part.starts[at + 1])
                slots.append(part.slots[span])
                counts.append(part.counts[span])
        found = np.concatenate(slots)
        living = self._alive[found]
        return found[living], np.concatenate(counts)[living]

    def _merge(self) -> None:
        """Join the recent segments, and take in the large first one only when they have grown to rival it."""
        everything = 4 * sum(len(part.slots) for part in self._segments[1:]) > len(self._segments[0].slots)
        kept = [] if everything else self._segments[:1]
        parts = [part.occurrences() for part in self._segments[len(kept) :]]
        term_ids = np.concatenate([part[0] for part in parts])
        slots = np.concatenate([part[1] for part in parts])
        living = self._alive[slots]
        term_ids, slots = term_ids[living], slots[living]
        if everything:
            slots = (np.cumsum(self._alive, dtype=np.int32) - 1)[slots]
            self.keys = [key for key, alive in zip(self.keys, self._alive, strict=True) if alive]
            self._slots = {key: slot for slot, key in enumerate(self.keys)}
            self.lengths = self.lengths[self._alive]
            self._alive = np.ones(len(self.keys), np.bool_)
        self._segments = [*kept, _Segment.build(_pairs(term_ids, slots))]
