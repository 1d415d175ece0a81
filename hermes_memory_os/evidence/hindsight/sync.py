"""Keeps each namespace's bank (its store in Hindsight) in step with its turns. A job names turns and holds no text."""

import hashlib
import logging
import re
import secrets
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from sqlalchemy import Connection, delete, select

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.installation import Command
from hermes_memory_os.evidence import store
from hermes_memory_os.evidence.hindsight.client import Client, client_of, is_on
from hermes_memory_os.evidence.store import Name, Row
from hermes_memory_os.evidence.tables import banks, turns
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.runner import JobKind
from hermes_memory_os.search.remote import RemoteError
from hermes_memory_os.storage import jobs
from hermes_memory_os.storage.counters import upsert
from hermes_memory_os.storage.schema import batches

log = logging.getLogger(__name__)

# The namespace of the jobs that delete a whole bank, since the bank's own namespace is erased with its jobs.
_UPKEEP = "hindsight"
_TURNS_PER_JOB = 10
_HARMLESS = {"content": "Hello.", "context": "a test", "document_id": "probe"}


def document_of(name: Name) -> str:
    return hashlib.sha256("\0".join(name).encode()).hexdigest()[:32]


def new_bank(namespace: str) -> str:
    """The random part keeps apart profiles that share a server, and a namespace from its erased self."""
    return f"{_stem(namespace)}-{secrets.token_hex(6)}"


def bank_of(connection: Connection, namespace: str) -> str | None:
    """None until something is sent. There is no other bank to fall back on."""
    bank = connection.scalar(select(banks.c.bank).where(banks.c.namespace == namespace))
    # A row that was imported from another namespace names that one's bank.
    return str(bank) if bank and str(bank).rpartition("-")[0] == _stem(namespace) else None


def queue_retain(connection: Connection, namespace: str, names: Iterable[Name]) -> None:
    for some in batches(list(dict.fromkeys(names)), _TURNS_PER_JOB):
        jobs.enqueue(connection, SYNC, namespace, {"retain": some})


def queue_all(connection: Connection, namespace: str) -> int:
    """Returns how many turns there are."""
    query = select(turns.c.session, turns.c.turn_id, turns.c.role).where(turns.c.namespace == namespace)
    names = [Name(*row) for row in connection.execute(query.order_by(turns.c.id))]
    queue_retain(connection, namespace, names)
    return len(names)


def queue_delete(connection: Connection, namespace: str, names: Sequence[Name]) -> None:
    if names and (bank := bank_of(connection, namespace)):
        for some in batches(names, 100):
            jobs.enqueue(connection, SYNC, namespace, {"bank": bank, "delete": list(map(document_of, some))})


def drop_bank(connection: Connection, namespace: str) -> None:
    if bank := bank_of(connection, namespace):
        jobs.enqueue(connection, SYNC, _UPKEEP, {"bank": bank, "delete": [""]})
    connection.execute(delete(banks).where(banks.c.namespace == namespace))


def before_merge(connection: Connection, source: str, target: str) -> None:
    """The new jobs move with the source's other rows, and so fill the target's bank."""
    had_bank = bank_of(connection, source)
    drop_bank(connection, source)
    if had_bank:
        queue_all(connection, source)


def _run(core: Core, job: jobs.Job) -> None:
    if "retain" in job.payload and not is_on(core):
        return
    if (client := client_of(core)) is None:
        raise MemoryOSError(
            "hindsight_failed",
            "Copies in Hindsight are still to be deleted, but memory_os.hindsight.url is not set. Set it, then run "
            f"`{Command('jobs --run')}`.",
            f"Hindsight 中还有待删除的副本，但未设置 memory_os.hindsight.url。请设置后运行 `{Command('jobs --run')}`。",
        )
    if "delete" in job.payload:
        for document in job.payload["delete"]:
            client.delete(job.payload["bank"], document)
        return
    bank, rows = core.database.write(partial(_prepare, job), job.namespace)
    if bank:
        _retain(client, bank, rows)
        if core.database.read(partial(bank_of, namespace=job.namespace), job.namespace) != bank:
            client.delete(bank)  # erased while this was under way, which made the bank again


def _prepare(job: jobs.Job, connection: Connection) -> tuple[str | None, list[Row]]:
    """The bank is noted before anything is sent, so that every later deletion knows of it."""
    names = {Name(*name) for name in job.payload["retain"]}
    found = store.by_turn_id(connection, job.namespace, [name.turn_id for name in names]).values()
    if not (rows := [row for row in found if row.name in names and row.text and not row.outside]):
        return None, []
    if (bank := bank_of(connection, job.namespace)) is None:
        bank = new_bank(job.namespace)
        insert = upsert(connection, banks).values(namespace=job.namespace, bank=bank)
        connection.execute(insert.on_conflict_do_update(index_elements=["namespace"], set_={"bank": bank}))
    return bank, rows


def _retain(client: Client, bank: str, rows: Sequence[Row]) -> None:
    """A turn is given up only if the bank takes a harmless one. Otherwise the job fails, and waits."""
    items = list(map(_item, rows))
    if _refusal(client, bank, items) is None:
        return
    refusals = [refusal for item in items if (refusal := _refusal(client, bank, [item]))]
    if refusals:
        client.retain(bank, [_HARMLESS])
        client.delete(bank, _HARMLESS["document_id"])
    for refusal in refusals:
        log.warning("Hindsight refused a turn, which stays in our store only: %s", refusal)


def _refusal(client: Client, bank: str, items: Sequence[dict[str, Any]]) -> RemoteError | None:
    try:
        client.retain(bank, items)
    except RemoteError as error:
        if not error.about_content:
            raise
        return error
    return None


def _item(row: Row) -> dict[str, Any]:
    return {
        "content": row.text,
        "context": f"said by {row.speaker or ('the assistant' if row.role == 'assistant' else 'the user')}",
        "timestamp": row.said_at.isoformat(),
        "document_id": document_of(row.name),
        "metadata": {"turn_id": row.turn_id},
    }


def _stem(namespace: str) -> str:
    readable = re.sub(r"[^a-z0-9]+", "-", namespace.lower())[:24].strip("-")
    return f"memory-os-{readable}-{hashlib.sha256(namespace.encode()).hexdigest()[:8]}"


# Tried for a year, since a deletion that is given up leaves a forgotten text on the server.
SYNC = JobKind("hindsight", _run, slow=True, attempts=9000)
