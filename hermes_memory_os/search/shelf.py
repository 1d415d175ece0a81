"""A shelf is one namespace's records of one kind, in memory: their postings, headers, order and vectors."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hermes_memory_os.search.documents import HEADER
from hermes_memory_os.search.embedder import Vectors
from hermes_memory_os.search.index import Index

VECTOR = np.dtype("<f2")  # as stored
NONE = -1  # in place of a slot
# After this long a silence, the next turn of a session is no answer to the one before.
_PAUSE_MINUTES = 6 * 60


class Shelf:
    """Every array is indexed by slot. Not thread-safe."""

    def __init__(self) -> None:
        self.index = Index()
        self.columns: dict[str, NDArray[np.uint32]] = {name: np.zeros(0, np.uint32) for name in HEADER.names or ()}
        # These two end with an extra NONE, so that NONE's own neighbour is NONE.
        self.previous = np.full(1, NONE, np.int32)
        self.following = np.full(1, NONE, np.int32)
        self._order = np.zeros(0, np.int64)
        self._lacking: dict[int, NDArray[np.bool_]] = {}
        self.model = ""
        self.vectors: Vectors = np.zeros((0, 0), np.float32)  # with room to grow
        self.embedded = np.zeros(0, np.bool_)
        self.spans = np.zeros((0, 2), np.int64)  # filled only when a search has `Windows` on this shelf

    @classmethod
    def of_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "Shelf":
        shelf = cls()
        shelf.index = Index.of_arrays(arrays)
        shelf.columns = {name: arrays[name] for name in shelf.columns}
        shelf.previous, shelf.following, shelf._order = arrays["previous"], arrays["following"], arrays["order"]
        shelf.embedded = np.zeros(len(shelf.index), np.bool_)
        return shelf

    def as_arrays(self) -> dict[str, NDArray[Any]]:
        """Of a shelf that was just loaded: it has no dead slots, vectors or spans."""
        links = {"previous": self.previous, "following": self.following}
        return {**self.index.as_arrays(), **self.columns, **links, "order": self._order}

    @property
    def size(self) -> int:
        return self.index.size + 42 * len(self.index.keys) + self.vectors.nbytes + self.spans.nbytes

    @property
    def is_wasteful(self) -> bool:
        """Most slots are dead, and loading it anew would free them."""
        return len(self.index.keys) > 2 * len(self.index) + 1000

    def lacking(self, traits: int) -> NDArray[np.bool_]:
        """Marks the records that have none of these traits."""
        if traits not in self._lacking:
            self._lacking[traits] = self.columns["traits"] & traits == 0
        return self._lacking[traits]

    def update(self, removed: Iterable[str], records: Sequence[tuple[str, bytes]]) -> None:
        """`records` are keys with encoded documents. The key of one that has a session must be a number."""
        self._lacking.clear()
        dead = self.index.remove([*removed, *(key for key, _ in records)])
        self.embedded[dead] = False
        headers = np.frombuffer(b"".join([encoded[: HEADER.itemsize] for _, encoded in records]), HEADER)
        self.index.put([(key, encoded[HEADER.itemsize :]) for key, encoded in records], headers["length"])
        sessions = np.concatenate([self.columns["session"][dead], headers["session"]])
        order = [int(key) if session else 0 for (key, _), session in zip(records, headers["session"], strict=True)]
        self.columns = {name: np.concatenate([column, headers[name]]) for name, column in self.columns.items()}
        self._order = np.concatenate([self._order, np.array(order, np.int64)])
        self.embedded = np.concatenate([self.embedded, np.zeros(len(records), np.bool_)])
        unlinked = np.full(len(records), NONE, np.int32)
        self.previous, self.following = (np.concatenate([links, unlinked]) for links in (self.previous, self.following))
        if len(touched := np.unique(sessions[sessions > 0])):
            self._link(touched)

    def use_model(self, model: str, dimensions: int) -> bool:
        """Drop the vectors unless they are this model's. Returns whether it did."""
        if model == self.model:
            return False
        self.model, self.vectors = model, np.zeros((0, dimensions), np.float32)
        self.embedded[:] = False
        return True

    def add_vectors(self, rows: Iterable[tuple[str, bytes]]) -> None:
        slots, dimensions = len(self.index.keys), self.vectors.shape[1]
        if len(self.vectors) < slots:
            grown = np.zeros((slots + slots // 16 + 16, dimensions), np.float32)
            grown[: len(self.vectors)] = self.vectors
            self.vectors = grown
        # A text that the model refused has an empty vector.
        fitting = {self.index.slots[key]: vector for key, vector in rows if vector and key in self.index.slots}
        self.vectors[list(fitting)] = np.frombuffer(b"".join(fitting.values()), VECTOR).reshape(-1, dimensions)
        self.embedded[list(fitting)] = True

    def _link(self, touched: NDArray[np.uint32]) -> None:
        sessions = self.columns["session"]
        slots = np.flatnonzero(np.isin(sessions, touched) & self.index.alive)
        slots = slots[np.argsort(self._order[slots], kind="stable")]
        if len(touched) > 1:
            slots = slots[np.argsort(sessions[slots], kind="stable")]
        pause = np.abs(np.diff(self.columns["minute"][slots].astype(np.int64)))
        joined = (sessions[slots[1:]] == sessions[slots[:-1]]) & (pause < _PAUSE_MINUTES)
        self.previous[slots] = self.following[slots] = NONE
        self.previous[slots[1:]] = np.where(joined, slots[:-1], NONE)
        self.following[slots[:-1]] = np.where(joined, slots[1:], NONE)
