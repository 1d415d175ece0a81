"""Embeddings from any server that speaks OpenAI's ``/embeddings``."""

from collections.abc import Sequence

import numpy as np

from hermes_memory_os.base.language import Words
from hermes_memory_os.search.embedder import Vectors
from hermes_memory_os.search.remote import Remote, RemoteError
from hermes_memory_os.storage.schema import batches

_SECONDS = 60
_SHORTEST_CHARS = 64  # a text this short is not refused for its length


def may_be_about_a_text(error: RemoteError) -> bool:
    """llama.cpp answers 500 to a text that is too long."""
    return error.about_content or error.status == 500


class EndpointEmbedder:
    batch_size = 10  # the most texts that some providers take in one request

    def __init__(self, url: str, model: str, api_key: str) -> None:
        base = url.strip().rstrip("/").removesuffix("/embeddings")
        self._server = Remote(base, api_key, code="embedder_failed", setting="memory_os.embeddings")
        self._model = model
        # Servers that hold one model answer to any name, so the name alone does not tell two models apart.
        self.name = f"openai:{model}@{self._server.address}"

    def load(self) -> None:
        """The model is the server's to load."""

    def embed(self, texts: Sequence[str]) -> Vectors:
        parts = [part for some in batches(texts, self.batch_size) for part in self._together_or_singly(some)]
        if len({part.shape[1] for part in parts}) > 1:
            raise self._server.failure(Words("its vectors differ in length", "返回的向量长度不一"))
        return np.concatenate(parts)

    def close(self) -> None:
        self._server.close()

    def _together_or_singly(self, texts: Sequence[str]) -> list[Vectors]:
        try:
            return [self._ask(texts)]
        except RemoteError as error:
            if not may_be_about_a_text(error):
                raise
        self._ask(["."])  # raises if the server refuses everything
        return [self._longest_start(text) for text in texts]

    def _longest_start(self, text: str) -> Vectors:
        """Halves the text until the server takes it. Servers count tokens, each in its own way."""
        try:
            return self._ask([text])
        except RemoteError as error:
            if not may_be_about_a_text(error) or len(text) <= _SHORTEST_CHARS:
                raise
        return self._longest_start(text[: len(text) // 2])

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
