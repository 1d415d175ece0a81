"""Approves or rejects many proposals. Each is decided by itself, so one that fails does not stop the others."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.capture.review import approvals
from hermes_memory_os.capture.review.proposals import Proposal
from hermes_memory_os.kernel.core import Core


@dataclass(frozen=True)
class Decision:
    number: int
    proposal: Proposal | None = None  # as it is now, unless there is an error
    error: MemoryOSError | None = None


def approve(core: Core, scope: Scope, numbers: Iterable[int]) -> list[Decision]:
    """In the order given. Of two that would replace the same text, the first is saved and the second is `stale`."""
    return _each(partial(approvals.approve, core, scope), numbers)


def reject(core: Core, scope: Scope, numbers: Iterable[int]) -> list[Decision]:
    return _each(partial(approvals.reject, core, scope), numbers)


def _each(decide: Callable[[int], Proposal], numbers: Iterable[int]) -> list[Decision]:
    decisions, outage = [], None
    for number in dict.fromkeys(numbers):
        if outage:  # each of the rest would wait for the store in vain
            decisions.append(Decision(number, error=outage))
            continue
        try:
            decisions.append(Decision(number, decide(number)))
        except MemoryOSError as error:
            decisions.append(Decision(number, error=error))
            outage = error if error.code == "store_unavailable" else None
    return decisions
