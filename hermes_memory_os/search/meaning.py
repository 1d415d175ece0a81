"""A query as a vector."""

from dataclasses import dataclass

import numpy as np

from hermes_memory_os.search.embedder import Vectors


@dataclass(frozen=True)
class Meaning:
    model: str  # the tag of the vectors that it may be compared with
    vector: Vectors  # of length 1
    chance: float  # the cosine that this model gives to texts that have nothing in common

    def closeness(self, vectors: Vectors) -> Vectors:
        """About 0 for an unrelated text and 1 for the same one, whichever the model."""
        return np.asarray((vectors @ self.vector - self.chance) / (1 - self.chance), np.float32)
