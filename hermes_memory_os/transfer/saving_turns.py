"""Saves an import's turns a chunk at a time, so that their number does not matter.

Their search terms are worked out before the transaction. It then holds up other writers only briefly, and a Hermes that
runs meanwhile never meets a great many turns that it would have to analyse in the middle of a reply.
"""

from dataclasses import dataclass
from functools import partial

from sqlalchemy import Connection

from hermes_memory_os.evidence import store
from hermes_memory_os.evidence.searching import document_of
from hermes_memory_os.evidence.store import Row
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.storage.archive import Progress
from hermes_memory_os.storage.receipts import Receipts
from hermes_memory_os.transfer.spool import Spool

Prepared = Spool[tuple[Row, bytes | None]]


@dataclass
class TurnCount:
    new: int = 0
    known: int = 0
    forgotten: int = 0


def prepare(core: Core, namespace: str, said: Spool[Row], dry_run: bool, progress: Progress) -> Prepared:
    """Each turn with its terms, unless it will not be written."""
    prepared, zone = Prepared(lambda item: len(item[0].text)), core.config.timezone
    for rows in said.chunks():
        names = {row.name for row in rows}
        recorded = partial(store.ids_of, namespace=namespace, names=names)
        unwritten = names if dry_run else core.database.read(recorded, namespace)
        prepared.extend((row, None if row.name in unwritten else document_of(row).encode(zone)) for row in rows)
        progress("search", len(prepared), len(said))
    return prepared


def save(
    connection: Connection, namespace: str, said: Prepared, receipts: Receipts, dry_run: bool, progress: Progress
) -> TurnCount:
    """Those that are neither here nor were erased from here, each once."""
    count = TurnCount()
    for chunk in said.chunks():
        names = [row.name for row, _ in chunk]
        here, new = store.ids_of(connection, namespace, set(names)), []
        for name, item in zip(names, chunk, strict=True):
            is_first = receipts.add("turns", *name)
            if name in here or not is_first:
                count.known += 1
            elif receipts.has("turns", *name):
                count.forgotten += 1
            else:
                new.append(item)
        count.new += len(new)
        if new and not dry_run:
            store.add_in_bulk(connection, namespace, new)
        progress("turns", count.new + count.known + count.forgotten, len(said))
    return count
