"""Embeddings from any server that speaks OpenAI's ``/embeddings``."""

from collections.abc import Sequence

import numpy as np

from hermes_memory_os.base.language import Words
from hermes_memory_os.search.embedder import Vectors
from hermes_memory_os.search.remote import Remote
from hermes_memory_os.storage.schema import batches

_SECONDS = 60
_TEXTS_PER_REQUEST = 10  # the most that some providers take


class EndpointEmbedder:
    def __init__(self, url: str, model: str, api_key: str) -> None:
        base = url.strip().rstrip("/").removesuffix("/embeddings")
        self._server = Remote(base, api_key, code="embedder_failed", setting="memory_os.embeddings")
        self._model = model
        # Servers that hold one model answer to any name, so the name alone does not tell two models apart.
        self.name = f"openai:{model}@{self._server.address}"

    def load(self) -> None:
        """The model is the server's to load."""

    def embed(self, texts: Sequence[str]) -> Vectors:
        parts = [self._ask(some) for some in batches(texts, _TEXTS_PER_REQUEST)]
        if len({part.shape[1] for part in parts}) > 1:
            raise self._server.failure(Words("its vectors differ in length", "返回的向量长度不一"))
        return np.concatenate(parts)

    def close(self) -> None:
        self._server.close()

    def _ask(self, texts: Sequence[str]) -> Vectors:
        answer = self._server.call("POST", "/embeddings", {"model": self._model, "input": list(texts)}, _SECONDS)
        try:
            rows = sorted(answer["data"], key=lambda row: row.get("index", 0))
            vectors = np.array([row["embedding"] for row in rows], np.float32)
        except (KeyError, TypeError, ValueError, AttributeError):
            raise self._server.failure(Words("its answer is not a list of embeddings", "返回的不是向量列表")) from None
        if vectors.ndim != 2 or len(vectors) != len(texts):
            cause = Words(f"it did not give one vector for each of {len(texts)} texts", "向量数与文本数不符")
            raise self._server.failure(cause)
        return vectors
