"""Asks Hindsight which turns bear on a text. Only turns that our store still has, in that namespace, come back."""

import logging
from collections.abc import Mapping, Sequence
from functools import partial

from sqlalchemy import Connection

from hermes_memory_os.base.deadlines import Deadline, Pending
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.evidence import store
from hermes_memory_os.evidence.hindsight import sync
from hermes_memory_os.evidence.hindsight.client import Client, Result, client_of, is_on
from hermes_memory_os.evidence.store import Row
from hermes_memory_os.kernel.core import Core

log = logging.getLogger(__name__)

_MAX_RESULTS = 20

Recalled = tuple[str, str, Row, float]  # a turn's key, its namespace, the turn, and Hindsight's score
Asking = Pending[list[Recalled] | None]


def start(core: Core, namespaces: Sequence[str], text: str, due: Deadline) -> Asking | None:
    """None if Hindsight is off, or has lately been failing or late."""
    try:
        client = client_of(core) if is_on(core) else None
    except MemoryOSError as error:
        log.warning("Searching without Hindsight: %s", error)
        return None
    return client.breaker.start(partial(recall, core, client, namespaces, text), due) if client else None


def recall(core: Core, client: Client, namespaces: Sequence[str], text: str) -> list[Recalled]:
    found = []
    for namespace in namespaces:
        if bank := core.database.read(partial(sync.bank_of, namespace=namespace), namespace):
            results: dict[str, Result] = {}
            for result in client.recall(bank, text)[:_MAX_RESULTS]:
                results.setdefault(result.document, result)
            found += core.database.read(partial(_ours, namespace, results), namespace)
    return found


def _ours(namespace: str, results: Mapping[str, Result], connection: Connection) -> list[Recalled]:
    rows = store.by_turn_id(connection, namespace, [result.turn_id for result in results.values()])
    keys = {sync.document_of(row.name): key for key, row in rows.items()}
    return [(key, namespace, rows[key], result.score) for name, result in results.items() if (key := keys.get(name))]
