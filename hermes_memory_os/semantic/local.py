"""A sentence embedding model in ONNX form, from a folder or from the Hugging Face hub."""

import atexit
import json
import os
import platform
import threading
import zlib
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.extras import install_command, is_installed
from hermes_memory_os.search.embedder import Vectors, reporting

_FOR_THIS_CPU = "qint8_arm64" if platform.machine().lower() in ("arm64", "aarch64") else "quint8_avx2"
# Quantised weights come first: they are a quarter of the size, twice as fast, and rank alike.
_WEIGHTS = (
    "onnx/model_quantized.onnx",
    f"onnx/model_{_FOR_THIS_CPU}.onnx",
    "model_quantized.onnx",
    "onnx/model.onnx",
    "model.onnx",
)
_TOKENIZER, _POOLING, _LENGTH = "tokenizer.json", "1_Pooling/config.json", "sentence_bert_config.json"
_DEFAULT_TOKENS = 256
_TOKENS_PER_BATCH = 2048
_EXIT_SECONDS = 10


class _Loaded(NamedTuple):
    session: Any
    tokenizer: Any
    max_tokens: int
    first_token: bool  # the first token's state stands for the text, not the mean of all


class _NativeCalls:
    """Python ends a background thread at exit by unwinding it, which aborts the process if it is inside onnxruntime."""

    def __init__(self) -> None:
        self._running = 0
        self._exiting = False
        self._changed = threading.Condition()
        atexit.register(self._finish)

    def __enter__(self) -> None:
        with self._changed:
            if self._exiting:
                raise SystemExit  # ends this thread only, and quietly
            self._running += 1

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._running -= 1
            self._changed.notify_all()

    def _finish(self) -> None:
        with self._changed:
            self._exiting = True
            self._changed.wait_for(lambda: not self._running, _EXIT_SECONDS)


_native = _NativeCalls()


class LocalEmbedder:
    def __init__(self, model: str, home: Path) -> None:
        """`model` is a folder, perhaps relative to `home`, or else a hub name."""
        self._model = model
        folder = home / Path(model).expanduser()
        is_hub_name = model.count("/") == 1 and model[0] not in "./~" and not folder.is_dir()
        self._folder = None if is_hub_name else folder
        self._loaded: _Loaded | None = None
        self._loading = threading.Lock()

    @cached_property
    def name(self) -> str:
        if self._folder is None:
            return f"local:{self._model}"
        # By content, so that other weights in the same folder are another model, and a moved folder is not.
        with reporting(self._model), self._weights_in(self._folder).open("rb") as weights:
            size = weights.seek(0, os.SEEK_END)
            weights.seek(size // 2)
            return f"local:{size}-{zlib.crc32(weights.read(2**20)):08x}"

    def load(self) -> None:
        self._ready()

    def embed(self, texts: Sequence[str]) -> Vectors:
        loaded = self._ready()
        with reporting(self._model):
            with _native:
                tokens = [_tokens(loaded, text) for text in texts]
            rows: dict[int, Vectors] = {}
            # Texts of like length go together, since each batch is padded to its longest.
            waiting = sorted(range(len(texts)), key=lambda place: -len(tokens[place]))
            while waiting:
                size = max(_TOKENS_PER_BATCH // len(tokens[waiting[0]]), 1)
                batch, waiting = waiting[:size], waiting[size:]
                with _native:
                    rows.update(zip(batch, _run(loaded, [tokens[place] for place in batch]), strict=True))
        return np.array([rows[place] for place in range(len(texts))], np.float32)

    def _ready(self) -> _Loaded:
        with self._loading:
            if self._loaded is None:
                if not is_installed("semantic"):
                    raise MemoryOSError(
                        "needs_extra",
                        f"Local embeddings need `{install_command('semantic')}`. Keyword search goes on.",
                        f"本地向量模型需要 `{install_command('semantic')}`。关键词搜索不受影响。",
                    )
                with reporting(self._model):
                    folder = self._folder or self._from_hub()
                    with _native:
                        self._loaded = _load(folder, self._weights_in(folder))
            return self._loaded

    def _weights_in(self, folder: Path) -> Path:
        weights = next((folder / name for name in _WEIGHTS if (folder / name).is_file()), None)
        if weights is None or not (folder / _TOKENIZER).is_file():
            raise FileNotFoundError(f"{folder} must hold {_TOKENIZER} and model.onnx or onnx/model.onnx")
        return weights

    def _from_hub(self) -> Path:
        """The hub is asked only while its cache on this machine lacks the model."""
        from huggingface_hub import hf_hub_download, try_to_load_from_cache
        from huggingface_hub.errors import EntryNotFoundError, LocalEntryNotFoundError

        def fetch(name: str) -> bool:
            try:
                return bool(hf_hub_download(self._model, name))
            except LocalEntryNotFoundError as error:
                # A mirror's plain 404 comes as this, and so does an outage, which must not pass for a missing file.
                if getattr(getattr(error.__cause__, "response", None), "status_code", None) != 404:
                    raise
            except EntryNotFoundError:
                pass
            return False

        if isinstance(cached := try_to_load_from_cache(self._model, _TOKENIZER), str):
            folder = Path(cached).parent
            if any((folder / name).is_file() for name in _WEIGHTS):
                return folder
        folder = Path(hf_hub_download(self._model, _TOKENIZER)).parent
        # The weights come last, so that a download that was cut short does not pass for a whole one.
        fetch(_POOLING)
        fetch(_LENGTH)
        if not any(map(fetch, _WEIGHTS)):
            raise FileNotFoundError("the hub gave no ONNX weights for it")
        return folder


def _load(folder: Path, weights: Path) -> _Loaded:
    import onnxruntime
    from tokenizers import Tokenizer

    def setting(file: str, key: str) -> Any:
        return json.loads((folder / file).read_bytes()).get(key) if (folder / file).is_file() else None

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = min(max((os.cpu_count() or 1) // 2, 1), 4)  # the rest are the agent's
    options.log_severity_level = 3
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    tokenizer: Any = Tokenizer.from_file(str(folder / _TOKENIZER))
    return _Loaded(
        onnxruntime.InferenceSession(str(weights), options, providers=["CPUExecutionProvider"]),
        tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer,  # needed from tokenizers 1.0
        min(int(setting(_LENGTH, "max_seq_length") or _DEFAULT_TOKENS), 512),
        bool(setting(_POOLING, "pooling_mode_cls_token")),
    )


def _tokens(loaded: _Loaded, text: str) -> list[int]:
    """Unpadded and cut to length here, because each version of tokenizers is told to in another way."""
    encoding = loaded.tokenizer.encode(text)
    ids = [int(token) for token, real in zip(encoding.ids, encoding.attention_mask, strict=True) if real] or [0]
    return ids if len(ids) <= loaded.max_tokens else [*ids[: loaded.max_tokens - 1], ids[-1]]


def _run(loaded: _Loaded, batch: Sequence[Sequence[int]]) -> Vectors:
    ids = np.zeros((len(batch), len(batch[0])), np.int64)
    mask = np.zeros_like(ids)
    for row, tokens in enumerate(batch):
        ids[row, : len(tokens)], mask[row, : len(tokens)] = tokens, 1
    given = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
    outputs = [output.name for output in loaded.session.get_outputs()]
    wanted = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]
    (states,) = loaded.session.run([wanted], {entry.name: given[entry.name] for entry in loaded.session.get_inputs()})
    if states.ndim == 3:
        states = states[:, 0] if loaded.first_token else (states * mask[..., None].astype(np.float32)).sum(axis=1)
    return np.asarray(states, np.float32)
