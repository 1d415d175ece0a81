"""The one place where any exception is caught, so that none reaches Hermes, a model or a person as a traceback."""

import logging
from collections.abc import Callable
from typing import TypeVar

from hermes_memory_os.base.deadlines import Deadline, Pending
from hermes_memory_os.base.errors import DOCTOR, MemoryOSError

log = logging.getLogger("hermes_memory_os")

T = TypeVar("T")


def attempt(what: str, work: Callable[[], T]) -> T | MemoryOSError:
    """The result of `work`, or its failure as a value."""
    try:
        return work()
    except MemoryOSError as error:
        log.warning("%s failed: %s", what, error)
        return error
    except Exception as error:
        log.exception("%s failed", what)
        return unexpected(what, error)


def attempt_within(seconds: float, what: str, work: Callable[[], T]) -> T | MemoryOSError:
    """`attempt` with a deadline. Late work runs on, so an index that is still loading will serve the next turn."""
    pending = Pending(what, attempt, what, work)
    if pending.ends_by(Deadline(seconds)):
        if escaped := pending.exception():  # such as SystemExit, which would end Hermes if it were raised here
            log.error("%s failed", what, exc_info=escaped)
            return unexpected(what, escaped)
        return pending.result()
    log.warning("%s took over %g s", what, seconds)
    return MemoryOSError(
        "timed_out",
        f"Memory did not answer within {seconds:g} s ({what}). If that goes on, run `{DOCTOR}`.",
        f"记忆在 {seconds:g} 秒内没有响应（{what}）。如果持续如此，请运行 `{DOCTOR}`。",
    )


def unexpected(what: str, error: BaseException) -> MemoryOSError:
    # Only the type is named, because the text may quote somebody's data.
    kind = type(error).__name__
    return MemoryOSError(
        "internal_error",
        f"hermes-memory-os failed unexpectedly ({what}: {kind}); a change may or may not have been saved. "
        f"The details are in Hermes' errors.log. Run `{DOCTOR}`.",
        f"hermes-memory-os 意外出错（{what}：{kind}），更改不一定已保存。"
        f"详情见 Hermes 的 errors.log。请运行 `{DOCTOR}`。",
    )
