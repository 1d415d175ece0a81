"""Keeps our hooks inside the time that Hermes allows them.

From 0.21, a callback that overruns ``plugins.hook_callback_timeout`` is turned off for a minute, for everyone whom the
process serves. So we give up first, and a slow call costs only its own turn.
"""

from collections.abc import Callable
from contextvars import ContextVar
from functools import wraps
from typing import Any

from hermes_memory_os.base.boundary import log
from hermes_memory_os.base.deadlines import Deadline, Pending
from hermes_memory_os.host import hermes

_LIMIT = "hermes_cli.plugins", "_resolve_hook_callback_timeout"
_OUR_SHARE = 0.9  # of Hermes' limit
_SHARE_OF_A_STEP = 0.8  # of what is left, so that the hook can still report that the step was late

_deadline: ContextVar[Deadline | None] = ContextVar("memory_os_hook_deadline", default=None)


def in_time(callback: Callable[..., Any], *, if_late: object = None) -> Callable[..., Any]:
    """`callback`, for a hook that Hermes times. When it is late it runs on, and Hermes is answered with `if_late`."""

    @wraps(callback)
    def timed(**given: Any) -> Any:
        limit = float(hermes.resolve(*_LIMIT)()) if hermes.has(*_LIMIT) else 0
        if not limit:
            return callback(**given)
        deadline = Deadline(limit * _OUR_SHARE)

        def work() -> Any:
            _deadline.set(deadline)
            return callback(**given)

        pending: Pending[Any] = Pending("hook", work)
        if pending.ends_by(deadline):
            return pending.result()
        log.warning(
            "%s.%s did not finish in the %g s that Hermes allows", callback.__module__, callback.__name__, limit
        )
        return if_late

    return timed


def at_most(seconds: float) -> float:
    """How long a step of the running hook may wait: `seconds`, or less if the hook has less left."""
    deadline = _deadline.get()
    return min(seconds, round(deadline.left * _SHARE_OF_A_STEP, 1)) if deadline else seconds
