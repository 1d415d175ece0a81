from functools import partial

import pytest

from hermes_memory_os import Scope
from hermes_memory_os.capture import shadow
from hermes_memory_os.kernel.ports import Completion, Models
from hermes_memory_os.kernel.runner import Runner
from hermes_memory_os.learning import feature
from hermes_memory_os.storage import jobs
from hermes_memory_os.storage.database import EVERYONE
from tests.capture.conftest import configure, core, facts, mem, talk
from tests.rig.learning import answer_to

__all__ = ["configure", "core", "facts", "mem", "talk"]

OWNER = Scope.owner()
LIN, MEI = Scope.direct("telegram", "1"), Scope.direct("telegram", "2")
LIN_IN_ROOM, MEI_IN_ROOM = (Scope.room("telegram", "-100", speaker=account) for account in "12")


class Learner:
    """The model. Its `answer` is a list of operations, a text, or a function from the request to either."""

    def __init__(self):
        self.requests, self.answer = [], []

    def complete(self, request):
        self.requests.append(request)
        answer = self.answer(request) if callable(self.answer) else self.answer
        return Completion(answer if isinstance(answer, str) else answer_to(request.text, answer), "scripted")


@pytest.fixture
def model(core, talk, configure, monkeypatch):
    """The pass is on, and runs only when a test drains its job."""
    configure(memory_os={"capture": {"model_extraction": True}})
    monkeypatch.setattr(Runner, "in_background", lambda *_: None)
    core.provide(Models, learner := Learner())
    return learner


@pytest.fixture
def run(core, model):
    """Run the pass now, with this answer. Returns its failures."""

    def run_now(*operations):
        if operations:
            model.answer = list(operations)
        core.database.write(jobs.retry_now, EVERYONE)
        failures = core.service(Runner).drain(feature.job_kinds())
        model.answer = []
        return failures

    return run_now


@pytest.fixture
def teach(talk, run):
    """One message in a conversation of its own, and then the pass."""

    def say_and_run(said, *operations, scope=OWNER, **how):
        talk(scope).say(said, **how)
        assert run(*operations) == []

    return say_and_run


@pytest.fixture
def refusals(core):
    def reasons(core, scope=OWNER):
        return [
            entry.reason
            for entry in shadow.entries(core, scope)
            if (entry.kind, entry.decision) == ("learned", "ignore")
        ]

    return partial(reasons, core)
