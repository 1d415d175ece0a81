"""Pooling makes one vector of a text from the states of its tokens. The names are those of sentence-transformers."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from hermes_memory_os.search.embedder import Vectors

_MODES: dict[str, Callable[[Vectors], Any]] = {
    "cls": lambda states: states[0],
    "max": lambda states: states.max(axis=0),
    "mean": lambda states: states.mean(axis=0),
    "mean_sqrt_len_tokens": lambda states: states.sum(axis=0) / np.sqrt(len(states)),
    "weightedmean": lambda states: np.average(states, axis=0, weights=np.arange(1, len(states) + 1)),
    "lasttoken": lambda states: states[-1],
}
# Before version 5.4, sentence-transformers wrote a flag for each mode in place of `pooling_mode`.
_FLAGS = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "pooling_mode_weightedmean_tokens": "weightedmean",
    "pooling_mode_lasttoken": "lasttoken",
}


def declared(config: Mapping[str, Any]) -> list[str]:
    """The modes that a model's ``1_Pooling/config.json`` names."""
    if named := config.get("pooling_mode"):
        return [named] if isinstance(named, str) else list(named)
    return [mode for flag, mode in _FLAGS.items() if config.get(flag)]


def check(modes: Sequence[str]) -> None:
    if unknown := [mode for mode in modes if mode not in _MODES]:
        raise ValueError(f"its pooling {unknown[0]!r} is unknown; choose one with memory_os.embeddings.pooling")


def pool(states: Vectors, modes: Sequence[str]) -> Vectors:
    """`states` has a row for each token of one text, without padding. Several modes are joined end to end."""
    return np.concatenate([_MODES[mode](states) for mode in modes], dtype=np.float32)
