"""What a model that turns text into vectors must offer. Another package supplies one through the ``embedder`` hook."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]


class Embedder(Protocol):
    """Making one must be instant. Its methods may be called from several threads, and raise `MemoryOSError`."""

    @property
    def name(self) -> str:
        """Stored with each vector. Vectors of different names are never compared."""

    def load(self) -> None:
        """Do the slow work that comes before the first vector, if there is any and it is not yet done."""

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One row for each text, of any length."""
