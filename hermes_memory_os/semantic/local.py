"""A sentence embedding model in ONNX form, from a folder or from the Hugging Face hub."""

import atexit
import json
import os
import threading
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.extras import install_command, is_installed
from hermes_memory_os.search.embedder import Vectors, reporting
from hermes_memory_os.semantic import model_files, pooling

_POOLED = "sentence_embedding"  # the output of a model that does its own pooling
_CACHE = "past_key_values"  # inputs that only a decoder has
_DEFAULT_TOKENS = 256
_TOKENS_PER_BATCH = 2048
_EXIT_SECONDS = 10


class _Loaded(NamedTuple):
    session: Any
    tokenizer: Any
    max_tokens: int
    output: str
    modes: list[str]  # of pooling
    is_plain: bool  # it pools by itself, or by the mean, which its files do not contradict
    is_guessed: bool  # neither the model nor the settings say how to pool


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
    def __init__(self, model: str, home: Path, mode: str = "auto") -> None:
        """`model` is a folder, perhaps relative to `home`, or else a hub name. `mode` is that of pooling."""
        self._model, self._mode = model, mode
        folder = home / Path(model).expanduser()
        is_hub_name = model.count("/") == 1 and model[0] not in "./~" and not folder.is_dir()
        self._folder = None if is_hub_name else folder
        self._loaded: _Loaded | None = None
        self._loading = threading.Lock()

    @cached_property
    def name(self) -> str:
        """Loads the model, since only its files say how it pools."""
        loaded = self._ready()
        with reporting(self._model):
            model = model_files.fingerprint(model_files.weights_in(self._folder)) if self._folder else self._model
        # Stores hold a plain model's vectors under its bare name, and need not make them again.
        return f"local:{model}" if loaded.is_plain else f"local:{model}:{'+'.join(loaded.modes)}"

    @property
    def guessed_pooling(self) -> str:
        """The mode, if neither the model nor the settings name one."""
        loaded = self._ready()
        return loaded.modes[0] if loaded.is_guessed else ""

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
                    folder = self._folder or model_files.from_hub(self._model)
                    weights = model_files.weights_in(folder)
                    with _native:
                        self._loaded = _load(folder, weights, self._mode)
            return self._loaded


def _load(folder: Path, weights: Path, mode: str) -> _Loaded:
    import onnxruntime
    from tokenizers import Tokenizer

    def settings_in(file: str) -> Any:
        return json.loads((folder / file).read_bytes()) if (folder / file).is_file() else {}

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = min(max((os.cpu_count() or 1) // 2, 1), 4)  # the rest are the agent's
    options.log_severity_level = 3
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    tokenizer: Any = Tokenizer.from_file(str(folder / model_files.TOKENIZER))
    session = onnxruntime.InferenceSession(str(weights), options, providers=["CPUExecutionProvider"])

    chosen = [] if mode == "auto" else [mode]
    output, is_pooled = _output(session, of_tokens=bool(chosen))
    declared = [] if is_pooled else pooling.declared(settings_in(model_files.POOLING))
    # In a decoder only the last token has seen the whole text.
    is_decoder = not is_pooled and any(entry.name.startswith(_CACHE) for entry in session.get_inputs())
    modes = chosen or declared or ["lasttoken" if is_decoder else "mean"]
    pooling.check(modes)
    return _Loaded(
        session,
        tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer,  # needed from tokenizers 1.0
        min(int(settings_in(model_files.LENGTH).get("max_seq_length") or _DEFAULT_TOKENS), 512),
        output,
        modes,
        is_plain=modes == ["mean"] and declared in ([], ["mean"]) and output == _output(session, of_tokens=False)[0],
        is_guessed=not (chosen or declared or is_pooled),
    )


def _output(session: Any, *, of_tokens: bool) -> tuple[str, bool]:
    """The output to read, and whether it is one vector for each text already."""
    is_pooled = {output.name: output.name == _POOLED or len(output.shape) == 2 for output in session.get_outputs()}
    if not of_tokens:
        name = _POOLED if _POOLED in is_pooled else next(iter(is_pooled))
        return name, is_pooled[name]
    if all(is_pooled.values()):
        raise ValueError("it does its own pooling, so memory_os.embeddings.pooling must be auto")
    return next(name for name in is_pooled if not is_pooled[name]), False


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
    inputs = {entry.name: _input(entry, ids, mask) for entry in loaded.session.get_inputs()}
    states = np.asarray(loaded.session.run([loaded.output], inputs)[0], np.float32)
    if states.ndim == 2:
        return states
    return np.array([pooling.pool(states[row, : len(tokens)], loaded.modes) for row, tokens in enumerate(batch)])


def _input(entry: Any, ids: Any, mask: Any) -> Any:
    if entry.name.startswith(_CACHE):
        _, heads, _, width = entry.shape
        return np.zeros((len(ids), heads, 0, width), np.float16 if "float16" in entry.type else np.float32)
    given = {
        "input_ids": ids,
        "attention_mask": mask,
        "token_type_ids": np.zeros_like(ids),
        "position_ids": mask.cumsum(axis=1) - 1,
    }
    if entry.name not in given:
        raise ValueError(f"it needs the unknown input {entry.name}")
    return given[entry.name]
