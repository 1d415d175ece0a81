"""What a model that turns text into vectors must offer. Another package supplies one through the ``embedder`` hook."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.text.secrets import mask_secrets

Vectors = NDArray[np.float32]


@dataclass(frozen=True)
class Meaning:
    """A query as a vector."""

    model: str  # the tag of the vectors that it may be compared with
    vector: Vectors  # of length 1
    chance: float  # the cosine that this model gives to texts that have nothing in common

    def closeness(self, vectors: Vectors) -> Vectors:
        """About 0 for an unrelated text and 1 for the same one, whichever the model."""
        return np.asarray((vectors @ self.vector - self.chance) / (1 - self.chance), np.float32)


@runtime_checkable
class Embedder(Protocol):
    """Making one must be instant. Its methods may be called from several threads."""

    @property
    def name(self) -> str:
        """Stored with each vector. Vectors of different names are never compared."""

    def load(self) -> None:
        """Do the slow work that comes before the first vector, if there is any and it is not yet done."""

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One row for each text, of any length."""


@contextmanager
def reporting(model: str) -> Iterator[None]:
    """Turns any failure of a model into ``embedder_failed``, after which a search goes on by keywords."""
    try:
        yield
    except MemoryOSError:
        raise
    except Exception as error:  # onnxruntime's, tokenizers' and other packages' errors have no narrower base
        cause = mask_secrets(str(error).partition("\n")[0])[:300] or type(error).__name__
        raise MemoryOSError(
            "embedder_failed",
            f"The embedding model {model} cannot be used ({cause}). Keyword search goes on; check "
            "memory_os.embeddings.model.",
            f"无法使用向量模型 {model}（{cause}）。关键词搜索不受影响；请检查 memory_os.embeddings.model。",
        ) from error
