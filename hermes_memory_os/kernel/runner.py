"""Runs a profile's jobs: in the caller's thread, or in the background."""

import contextvars
import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from hermes_memory_os.base.boundary import attempt
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.storage import jobs
from hermes_memory_os.storage.database import EVERYONE
from hermes_memory_os.storage.schema import now
from hermes_memory_os.text.secrets import mask_secrets

_CLOSING_SECONDS = 2


@dataclass(frozen=True)
class JobKind(jobs.Queue):
    run: Callable[[Core, jobs.Job], None]  # raise `MemoryOSError` to be tried again later
    slow: bool = False  # it waits for a network or a model, so no turn waits for it


class Runner:
    """One for each core: ``core.service(Runner)``."""

    def __init__(self, core: Core) -> None:
        self._core = core
        self.closing = threading.Event()
        self._threads: dict[str, tuple[threading.Thread, threading.Event]] = {}
        self._lock = threading.Lock()

    def enqueue(self, kind: JobKind, namespace: str, payload: Mapping[str, Any]) -> None:
        self._core.database.write(lambda connection: jobs.enqueue(connection, kind, namespace, payload), namespace)

    def drain(self, kinds: Iterable[JobKind]) -> list[MemoryOSError]:
        """Run every job that is due, and return the failures."""
        return [failure for kind in kinds for failure in self._run_due(kind)[0]]

    def wake(self, kinds: Iterable[JobKind]) -> None:
        """Run the jobs in the background until none is left, each kind on a thread of its own."""
        for kind in kinds:
            self.in_background(f"jobs-{kind.name}", partial(self._seconds_after_running, kind))

    def catch_up(self, kinds: Iterable[JobKind]) -> None:
        """`wake` for the kinds that have jobs, including those that other processes left."""
        waiting = {backlog.kind for backlog in self._core.database.read(jobs.backlog, EVERYONE) if backlog.waiting}
        self.wake(kind for kind in kinds if kind.name in waiting)

    def in_background(self, name: str, step: Callable[[], float | None]) -> None:
        """Call `step` until it returns None in place of the seconds to pause. A name has one thread at most."""
        with self._lock:
            if name in self._threads and self._threads[name][0].is_alive():
                self._threads[name][1].set()
            elif not self.closing.is_set():
                woken = threading.Event()
                work = partial(contextvars.copy_context().run, self._repeat, name, step, woken)
                self._threads[name] = threading.Thread(target=work, name=f"memory-os-{name}", daemon=True), woken
                self._threads[name][0].start()

    def close(self) -> None:
        with self._lock:
            self.closing.set()
            running = list(self._threads.values())
        for thread, woken in running:
            woken.set()
            thread.join(_CLOSING_SECONDS)

    def _repeat(self, name: str, step: Callable[[], float | None], woken: threading.Event) -> None:
        while not self.closing.is_set():
            woken.clear()
            pause = attempt(name, step)
            if isinstance(pause, float | int):
                woken.wait(pause)
                continue
            with self._lock:
                if not woken.is_set():
                    del self._threads[name]
                    return

    def _seconds_after_running(self, kind: JobKind) -> float | None:
        return self._run_due(kind)[1]

    def _run_due(self, kind: JobKind) -> tuple[list[MemoryOSError], float | None]:
        """The failures, and the seconds until another job is due."""
        database = self._core.database
        failures: list[MemoryOSError] = []
        while not self.closing.is_set() and (upcoming := database.read(partial(jobs.upcoming, kind=kind), EVERYONE)):
            due_at, job_id, attempts = upcoming[0]
            if due_at > now():
                return failures, (due_at - now()).total_seconds()
            if (job := database.write(partial(jobs.claim, job_id=job_id, attempts=attempts), EVERYONE)) is None:
                continue
            outcome = attempt(f"job {kind.name}", partial(kind.run, self._core, job))
            if isinstance(outcome, MemoryOSError):
                failures.append(outcome)
                database.write(partial(jobs.put_back, kind=kind, job=job, error=mask_secrets(str(outcome))), EVERYONE)
            else:
                database.write(partial(jobs.finish, job=job), job.namespace)
        return failures, None
