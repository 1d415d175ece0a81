"""Keeps our hooks inside the time that Hermes allows them.

Since Hermes 0.21, a callback that overruns ``plugins.hook_callback_timeout`` is turned off for a minute, for everyone
whom the process serves. So we give up first, and a slow call costs only its own turn.
"""

from collections.abc import Callable
from typing import TypeVar

from hermes_memory_os.base.boundary import log
from hermes_memory_os.base.deadlines import Deadline, Pending, overall_deadline
from hermes_memory_os.host import hermes

T = TypeVar("T")

_LIMIT = "hermes_cli.plugins", "_resolve_hook_callback_timeout"
_OUR_SHARE = 0.9  # of Hermes' limit


def in_time(work: Callable[..., T], *arguments: object, if_late: T | None = None) -> T | None:
    """The result of `work`, or `if_late`. Late work runs on."""
    limit = float(hermes.resolve(*_LIMIT)()) if hermes.has(*_LIMIT) else 0
    if not limit:
        return work(*arguments)
    deadline = Deadline(limit * _OUR_SHARE)

    def work_by_the_deadline() -> T:
        overall_deadline.set(deadline)
        return work(*arguments)

    pending: Pending[T] = Pending("hook", work_by_the_deadline)
    if pending.ends_by(deadline):
        return pending.result()
    log.warning("A hook did not finish in the %g s that Hermes allows", limit)
    return if_late
