"""Divides an area among topics by their size: into two parts of about equal weight, and each of those again."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from hermes_memory_os.graph.catalog import TopicSize

STEPS = 20  # the style sheet has a class for each share, since a page may carry no styles of its own
_WIDE = 1.6


@dataclass(frozen=True)
class Halves:
    """On a wide screen. A narrow one turns the whole map on its side."""

    side_by_side: bool
    share: int  # of the first, out of `STEPS`
    first: "Halves | TopicSize"
    second: "Halves | TopicSize"


def divide(topics: Sequence[TopicSize], shape: float = _WIDE) -> Halves | TopicSize:
    """`topics` come largest first, and `shape` is the area's width over its height."""
    if len(topics) == 1:
        return topics[0]
    *sums, total = accumulate(topic.facts for topic in topics)
    cut = min(range(len(sums)), key=lambda n: abs(2 * sums[n] - total))
    share = min(max(round(STEPS * sums[cut] / total), 1), STEPS - 1)
    parts, side_by_side = (share / STEPS, 1 - share / STEPS), shape >= 1
    first, second = (shape * part if side_by_side else shape / part for part in parts)
    return Halves(side_by_side, share, divide(topics[: cut + 1], first), divide(topics[cut + 1 :], second))
