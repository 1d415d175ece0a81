"""Opens a namespace to a search only for some stretches of time, as a room is to somebody who was in it for a while."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection

_EPOCH, _MICROSECOND = datetime(1970, 1, 1, tzinfo=UTC), timedelta(microseconds=1)
_IN_NO_WINDOW = (np.iinfo(np.int64).min, np.iinfo(np.int64).max)


class Span(NamedTuple):
    """A stretch of time, with both its ends."""

    first: datetime
    last: datetime

    @classmethod
    def around(cls, spans: Sequence["Span"]) -> "Span":
        return cls(min(span.first for span in spans), max(span.last for span in spans))

    def is_within(self, windows: Sequence["Span"]) -> bool:
        """Wholly inside one of them."""
        return any(window.first <= self.first and self.last <= window.last for window in windows)


class SpanReader(Protocol):
    def __call__(self, connection: Connection, namespace: str, keys: Sequence[str]) -> Mapping[str, Span]:
        """The span of each record. One that is left out is in no window."""


@dataclass(frozen=True)
class Windows:
    """A record of these namespaces is searched only if its own span is wholly inside one of its namespace's."""

    by_namespace: Mapping[str, Sequence[Span]]
    spans_of: SpanReader

    def inside(self, namespace: str, spans: NDArray[np.int64]) -> NDArray[np.bool_]:
        """`Span.is_within`, for each row of what `as_numbers` made."""
        found = np.zeros(len(spans), np.bool_)
        for first, last in as_numbers(self.by_namespace[namespace]):
            found |= (first <= spans[:, 0]) & (spans[:, 1] <= last)
        return found


def as_numbers(spans: Sequence[Span | None]) -> NDArray[np.int64]:
    rows = [[(end - _EPOCH) // _MICROSECOND for end in span] if span else _IN_NO_WINDOW for span in spans]
    return np.array(rows, np.int64).reshape(-1, 2)
