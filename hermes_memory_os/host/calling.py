"""Tells a tool of ours which turn called it."""

from collections.abc import Iterator
from contextlib import contextmanager

from hermes_memory_os.host import running
from hermes_memory_os.host.identity import holding


@contextmanager
def for_task(task_id: str | None) -> Iterator[None]:
    """A call whose turn is unknown is still a model's, so it gets a turn in which nobody said anything."""
    from hermes_memory_os.graph.origins import calling_turn
    from hermes_memory_os.kernel.turns import Prompt

    turn = running.turn_of_task(task_id)
    with holding(calling_turn, turn.prompt if turn else Prompt("", conversation=task_id or "-")):
        yield
