"""The configured embedder as the features use it: ``model_of(core)``, which is None unless embeddings are on."""

import threading
import zlib
from collections.abc import Sequence

import numpy as np

from hermes_memory_os import dispatch
from hermes_memory_os.base.deadlines import Deadline, Pending
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Words
from hermes_memory_os.base.profile import bad_config
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.search.breaker import Breaker
from hermes_memory_os.search.embedder import Embedder, Meaning, Vectors, reporting
from hermes_memory_os.semantic.settings import EmbeddingSettings
from hermes_memory_os.text.secrets import mask_secrets

_MAX_CHARS = 1000
_BATCH_SIZE = 64
# One model gives unrelated texts a cosine near 0 and another near 0.8. These show which kind it is.
_UNRELATED = (
    "The bridge was repainted last spring.",
    "Add two spoons of flour and stir.",
    "Her violin lesson starts at four.",
    "Interest rates fell again this quarter.",
    "The server returned a timeout error.",
    "Penguins huddle together to keep warm.",
)


class Model:
    def __init__(self, embedder: Embedder, settings: EmbeddingSettings) -> None:
        self.embedder = embedder
        self.settings = settings
        # How many texts to embed before saving them: for an endpoint, one request, so that a failure wastes none.
        self.batch_size: int = getattr(embedder, "batch_size", _BATCH_SIZE)
        self._breaker = Breaker("embeddings")
        self._chance: float | None = None
        self._dimensions = 0
        self._load_tried = False

    def tag(self, dimensions: int) -> str:
        """What its vectors are stored under. Their length tells if a server puts another model behind the name."""
        prefix = self.settings.passage_prefix
        return f"{self.embedder.name}/{dimensions}" + (f"+{zlib.crc32(prefix.encode()):08x}" if prefix else "")

    def load_once(self) -> None:
        """A load that failed is not waited for again."""
        if not self._load_tried:
            self._load_tried = True
            with reporting(self.settings.provider):
                self.embedder.load()

    def current_tag(self) -> str:
        """Asks the model, unless it has answered before."""
        return self.tag(self._dimensions) if self._dimensions else self.meaning(".").model

    def passages(self, texts: Sequence[str]) -> Vectors:
        """Rows of length 1. It has no deadline, so a turn must not wait for it."""
        return self._embed([self.settings.passage_prefix + text for text in texts])

    def meaning(self, query: str) -> Meaning:
        """Has no deadline."""
        unrelated = [self.settings.passage_prefix + text for text in _UNRELATED] if self._chance is None else []
        vectors = self._embed([self.settings.query_prefix + query, *unrelated])
        if self._chance is None:
            cosines = (vectors[1:] @ vectors[1:].T)[np.triu_indices(len(unrelated), 1)]
            self._chance = float(np.clip(cosines.mean(), 0, 0.95))
        return Meaning(self.tag(vectors.shape[1]), vectors[0], self._chance)

    def start(self, query: str, due: Deadline) -> Pending[Meaning | None] | None:
        """`meaning`, for a caller that will not wait long. None if the model has lately been failing or late."""
        return self._breaker.start(lambda: self.meaning(query), due)

    def _embed(self, texts: Sequence[str]) -> Vectors:
        # Masked before it is cut, and for every embedder, since another package's may be remote too.
        cleaned = [mask_secrets(text[: 2 * _MAX_CHARS].encode(errors="replace").decode()) for text in texts]
        cleaned = [text[:_MAX_CHARS].strip() or "." for text in cleaned]
        with reporting(self.settings.provider):
            vectors = np.asarray(self.embedder.embed(cleaned), np.float32)
        if vectors.ndim != 2 or len(vectors) != len(texts) or not vectors.size or not np.isfinite(vectors).all():
            raise MemoryOSError(
                "embedder_failed",
                f"The embedder {self.embedder.name} did not give one finite vector for each text. Keyword search goes "
                "on; check memory_os.embeddings.",
                f"向量模型 {self.embedder.name} 没有为每段文本给出有效的向量。关键词搜索不受影响；"
                "请检查 memory_os.embeddings。",
            )
        self._dimensions = vectors.shape[1]
        unit: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
        return unit


class CurrentModel:
    """Follows config.yaml, so a change of model needs no restart."""

    def __init__(self, core: Core) -> None:
        self._core = core
        self.takes_turns = False  # a process that serves Hermes' turns never waits for a local model to load
        self._model: Model | None = None
        self._lock = threading.Lock()

    def get(self) -> Model | None:
        settings = self._core.config.section(EmbeddingSettings)
        if settings.provider == "off":
            self._model = None
            return None
        with self._lock:
            if self._model is None or self._model.settings != settings:
                if (embedder := dispatch.first("embedder", core=self._core, provider=settings.provider)) is None:
                    cause = Words(
                        f"memory_os.embeddings.provider must be off, local or openai, not {settings.provider!r}",
                        f"memory_os.embeddings.provider 应是 off、local 或 openai，而不是 {settings.provider!r}",
                    )
                    raise bad_config(self._core.home / "config.yaml", cause)
                self._model = Model(embedder, settings)
            return self._model

    def close(self) -> None:
        if self._model and (close := getattr(self._model.embedder, "close", None)):
            close()


def model_of(core: Core) -> Model | None:
    """Loads nothing. Raises ``bad_config`` for a mistake under ``memory_os.embeddings``."""
    return core.service(CurrentModel).get()
