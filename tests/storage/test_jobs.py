import socket
import subprocess
import sys
import threading

import pytest
from sqlalchemy import update

from hermes_memory_os import MemoryOS, MemoryOSError
from hermes_memory_os.kernel.runner import JobKind, Runner
from hermes_memory_os.storage import jobs
from hermes_memory_os.storage.database import EVERYONE


@pytest.fixture
def runner(system):
    return system._core.service(Runner)


def backlog(system):
    return [(kind.waiting, kind.failed, kind.error) for kind in system._core.database.read(jobs.backlog, EVERYONE)]


def test_two_runners_do_each_job_once_and_each_namespace_in_order(system, runner, home):
    done = []
    kind = JobKind("count", lambda core, job: done.append((job.namespace, job.payload["n"])))
    for number in range(30):
        runner.enqueue(kind, "ab"[number % 2], {"n": number})
    with MemoryOS.open(home) as other:
        thread = threading.Thread(target=other._core.service(Runner).drain, args=([kind],))
        thread.start()
        runner.drain([kind])
        thread.join()
    assert [n for name, n in done if name == "a"] == list(range(0, 30, 2))
    assert [n for name, n in done if name == "b"] == list(range(1, 30, 2))
    assert backlog(system) == []


def test_a_failing_job_holds_up_only_its_namespace_and_is_kept_when_it_fails_for_good(system, runner):
    done = []

    def run(core, job):
        if job.payload["n"] == 0:
            raise MemoryOSError("down", "refused token=abcd1234")
        done.append(job.payload["n"])

    kind = JobKind("flaky", run, attempts=2)
    for number, namespace in enumerate("aab"):
        runner.enqueue(kind, namespace, {"n": number})
    assert [failure.code for failure in runner.drain([kind])] == ["down"]
    assert (done, backlog(system)) == ([2], [(2, 0, "refused token=[REDACTED]")])

    system._core.database.write(lambda c: c.execute(update(jobs.jobs).values(due_at=jobs.jobs.c.created_at)), EVERYONE)
    runner.drain([kind])
    assert (done, backlog(system)[0][:2]) == ([2, 1], (0, 1))
    system._core.database.write(jobs.retry_now, EVERYONE)
    assert backlog(system)[0][:2] == (1, 0)


def test_a_job_is_taken_over_from_a_dead_process_but_not_from_a_living_one(system, runner):
    done = []
    kind, database = JobKind("left", lambda core, job: done.append(job.attempts)), system._core.database
    runner.enqueue(kind, "a", {})
    assert database.write(lambda c: jobs.claim(c, *jobs.upcoming(c, kind)[0][1:]), EVERYONE)
    runner.drain([kind])
    assert done == []
    with subprocess.Popen([sys.executable, "-S", "-c", ""]) as dead:
        pass
    database.write(lambda c: c.execute(update(jobs.jobs).values(runner=f"{socket.gethostname()}:{dead.pid}")), EVERYONE)
    runner.drain([kind])
    assert done == [2]


def test_a_woken_runner_works_in_the_background(runner):
    done = threading.Semaphore(0)
    kind = JobKind("later", lambda core, job: done.release(), slow=True)
    for _ in range(3):
        runner.enqueue(kind, "a", {})
        runner.wake([kind])
        assert done.acquire(timeout=30)
