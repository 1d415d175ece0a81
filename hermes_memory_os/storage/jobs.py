"""Work that must outlive the process that asked for it. Any process can run any job.

The jobs of one kind in one namespace run one at a time, oldest first. A job runs at least once: one whose process
died is run again, so its work must be repeatable, or must call `finish` in the transaction that stores its result.
"""

import os
import socket
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import (
    JSON,
    Column,
    Connection,
    Index,
    Integer,
    Table,
    Text,
    bindparam,
    delete,
    func,
    insert,
    select,
    update,
)

from hermes_memory_os.storage.schema import Moment, Name, Serial, metadata, now

KEEP_FAILED = timedelta(days=30)
_LEASE = timedelta(minutes=5)
_LONGEST_PAUSE_SECONDS = 3600

jobs = Table(
    "jobs",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("namespace", Name, nullable=False),
    Column("kind", Name, nullable=False),
    Column("payload", JSON, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("due_at", Moment),  # while it runs, the end of the lease; null once it has failed for good
    Column("attempts", Integer, nullable=False),
    Column("runner", Text, nullable=False),  # "<host>:<pid>" while it runs
    Column("error", Text, nullable=False),
    Index("jobs_by_kind", "kind", "namespace", "id"),
    sqlite_autoincrement=True,
)
_JOB_COLUMNS = jobs.c.id, jobs.c.namespace, jobs.c.payload, jobs.c.created_at, jobs.c.attempts

# Each turn runs these several times, and building a statement takes longer than running it.
_OLDEST_OF_EACH_NAMESPACE = (
    select(func.min(jobs.c.id))
    .where(jobs.c.kind == bindparam("kind"), jobs.c.due_at.is_not(None))
    .group_by(jobs.c.namespace)
)
_UPCOMING = select(jobs.c.id, jobs.c.due_at, jobs.c.attempts, jobs.c.runner, jobs.c.created_at).where(
    jobs.c.id.in_(_OLDEST_OF_EACH_NAMESPACE)
)
_BACKLOG = (
    select(jobs.c.kind, func.count(jobs.c.due_at), func.count() - func.count(jobs.c.due_at), func.max(jobs.c.error))
    .group_by(jobs.c.kind)
    .order_by(jobs.c.kind)
)


@dataclass(frozen=True)
class Job:
    id: int
    namespace: str
    payload: Mapping[str, Any]
    created_at: datetime
    attempts: int  # this one included


@dataclass(frozen=True)
class Queue:
    """The jobs of one kind."""

    name: str  # stored, so it never changes
    attempts: int = field(default=8, kw_only=True)
    first_pause: float = field(default=5, kw_only=True)  # in seconds, after a failure; it doubles up to an hour


@dataclass(frozen=True)
class Backlog:
    kind: str
    waiting: int
    failed: int
    error: str


def enqueue(
    connection: Connection, kind: Queue, namespace: str, payload: Mapping[str, Any], due_at: datetime | None = None
) -> None:
    """The payload is stored as JSON, so mask its secrets first."""
    row = {"namespace": namespace, "kind": kind.name, "payload": payload, "attempts": 0, "runner": "", "error": ""}
    connection.execute(insert(jobs), {**row, "created_at": now(), "due_at": due_at or now()})


def schedule(connection: Connection, kind: Queue, namespace: str, due_at: datetime) -> None:
    """For a kind without a payload: have one job wait until then. One that is due, or has failed, is not moved."""
    idle = jobs.c.kind == kind.name, jobs.c.namespace == namespace, jobs.c.runner == "", jobs.c.due_at.is_not(None)
    if connection.scalar(select(jobs.c.id).where(*idle).limit(1)) is None:
        enqueue(connection, kind, namespace, {}, due_at)
    else:
        connection.execute(update(jobs).where(*idle, jobs.c.error == "", jobs.c.due_at > now()).values(due_at=due_at))


def take(connection: Connection, kind: Queue, namespace: str) -> Job | None:
    """Claim the namespace's next job at once, and make one if there is none. None while somebody else runs one."""
    schedule(connection, kind, namespace, now())
    ours = select(jobs).filter_by(kind=kind.name, namespace=namespace).where(jobs.c.due_at.is_not(None))
    head = connection.execute(ours.order_by(jobs.c.id).limit(1)).one()
    is_running = head.runner and head.due_at > now() and not _has_died(head.runner)
    return None if is_running else claim(connection, head.id, head.attempts)


def finish(connection: Connection, job: Job) -> bool:
    """Remove the job. False if it is gone already: another process did it, or its namespace was erased or merged."""
    return bool(connection.execute(delete(jobs).filter_by(id=job.id, namespace=job.namespace)).rowcount)


def exists(connection: Connection, job: Job) -> bool:
    return connection.scalar(select(jobs.c.id).filter_by(id=job.id, namespace=job.namespace)) is not None


def waiting(connection: Connection, namespace: str, kinds: Sequence[Queue]) -> list[tuple[Job, str]]:
    """Oldest first, each with the error of its last try, if it had one."""
    ours = jobs.c.kind.in_([kind.name for kind in kinds]), jobs.c.namespace == namespace
    rows = connection.execute(select(*_JOB_COLUMNS, jobs.c.error).where(*ours).order_by(jobs.c.id))
    return [(Job(*row[:-1]), row.error) for row in rows]


def hasten(connection: Connection, kind: Queue, namespace: str) -> None:
    """End the pause of the jobs that wait for another try."""
    idle = update(jobs).filter_by(kind=kind.name, namespace=namespace, runner="")
    connection.execute(idle.where(jobs.c.due_at.is_not(None)).values(due_at=now()))


def note_told(connection: Connection, told: Sequence[Job]) -> None:
    """Mark, as `told` in the payload, that the person has heard of the failure."""
    for job in told:
        connection.execute(update(jobs).where(jobs.c.id == job.id).values(payload={**job.payload, "told": True}))


def upcoming(connection: Connection, kind: Queue) -> list[tuple[datetime, int, int]]:
    """When each namespace's next job may start, with its id and attempts. The soonest comes first."""
    rows = connection.execute(_UPCOMING, {"kind": kind.name})
    return sorted((row.created_at if _has_died(row.runner) else row.due_at, row.id, row.attempts) for row in rows)


def claim(connection: Connection, job_id: int, attempts: int) -> Job | None:
    """Take a job that `upcoming` listed. None if another runner came first."""
    taken = update(jobs).where(jobs.c.id == job_id, jobs.c.attempts == attempts, jobs.c.due_at.is_not(None))
    taken = taken.values(attempts=attempts + 1, due_at=now() + _LEASE, runner=f"{socket.gethostname()}:{os.getpid()}")
    row = connection.execute(taken.returning(*_JOB_COLUMNS)).first()
    return Job(*row) if row else None


def put_back(connection: Connection, kind: Queue, job: Job, error: str) -> None:
    pause = timedelta(seconds=min(kind.first_pause * 2 ** min(job.attempts - 1, 20), _LONGEST_PAUSE_SECONDS))
    due_at = now() + pause if job.attempts < kind.attempts else None
    connection.execute(update(jobs).where(jobs.c.id == job.id).values(due_at=due_at, runner="", error=error))
    drop_expired(connection)


def drop_expired(connection: Connection) -> int:
    expired = delete(jobs).where(jobs.c.due_at.is_(None), jobs.c.created_at < now() - KEEP_FAILED)
    return connection.execute(expired).rowcount


def retry_now(connection: Connection) -> None:
    """End every pause, and give the jobs that failed for good a new start."""
    connection.execute(update(jobs).where(jobs.c.runner == "").values(due_at=now(), attempts=0))


def backlog(connection: Connection) -> Sequence[Backlog]:
    return [Backlog(*row) for row in connection.execute(_BACKLOG)]


def _has_died(runner: str) -> bool:
    """``hermes -z`` exits in the middle of a job, and the next process should not sit out the lease."""
    host, _, pid = runner.rpartition(":")
    if not runner or host != socket.gethostname():
        return False
    import psutil

    return not psutil.pid_exists(int(pid))
