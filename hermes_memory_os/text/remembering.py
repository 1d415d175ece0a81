"""Keeps what was lately worked out about short texts. One turn asks the same of the same facts many times."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import TypeVar

T = TypeVar("T")

LONGEST_CHARS = 600  # longer texts are rare, and would make the caches large
TEXTS_KEPT = 512


def remembered(analyse: Callable[[str], list[T]]) -> Callable[[str], list[T]]:
    """For a function that depends on its text alone. Each caller gets a list of its own."""
    cached = lru_cache(maxsize=TEXTS_KEPT)(analyse)

    @wraps(analyse)
    def answer(text: str) -> list[T]:
        return list(cached(text)) if len(text) <= LONGEST_CHARS else analyse(text)

    return answer
