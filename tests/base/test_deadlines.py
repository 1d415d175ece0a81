import asyncio
import contextvars
import sys
import threading

import pytest

from hermes_memory_os.base.boundary import attempt_within
from hermes_memory_os.base.deadlines import Deadline, Pending, in_thread

SPEAKER = contextvars.ContextVar("speaker", default="nobody")


@pytest.mark.parametrize(
    "run",
    [
        lambda work: Pending("test", work).by(None),
        lambda work: asyncio.run(in_thread(work)),
        lambda work: attempt_within(60, "test", work),
    ],
    ids=["pending", "awaited", "attempted"],
)
def test_work_sees_the_callers_context_and_cannot_change_it(run):
    def caller():
        SPEAKER.set("Lin")
        return run(lambda: SPEAKER.set("Mei").old_value), SPEAKER.get()

    assert contextvars.copy_context().run(caller) == ("Lin", "Lin")


def test_late_work_is_left_behind_and_still_ends():
    may_end = threading.Event()
    pending = Pending("test", may_end.wait)
    assert pending.by(Deadline(0)) is None and not pending.cancel()
    assert attempt_within(0, "test", may_end.wait).code == "timed_out"
    may_end.set()
    assert pending.by(None) is True


def test_an_exit_inside_the_work_reaches_its_waiter_but_not_hermes():
    with pytest.raises(SystemExit):
        Pending("test", sys.exit).by(Deadline(60))
    assert "SystemExit" in str(attempt_within(60, "test", sys.exit))
