"""Finds and erases recorded turns by their text, with every copy: terms, vectors and Hindsight's."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial

from sqlalchemy import ColumnElement, Connection, delete, func, select

from hermes_memory_os.evidence import store
from hermes_memory_os.evidence.hindsight import sync
from hermes_memory_os.evidence.store import Name, Row
from hermes_memory_os.evidence.tables import KIND, key_of, turns
from hermes_memory_os.search import feed
from hermes_memory_os.storage.counters import advance
from hermes_memory_os.storage.database import Database
from hermes_memory_os.storage.erasure import Erasure
from hermes_memory_os.storage.schema import batches

_PAGE = 5000
_OPENING = 500


def mentions(database: Database, namespace: str, erasure: Erasure) -> dict[str, Row]:
    """The turns that hold a phrase or that a fact came from, by key. A question and its reply go together."""
    every = _texts(database, namespace) if erasure.phrases else ()
    found = {(session, turn_id) for session, turn_id, text in every if erasure.matches(text)}
    rows = with_ids(database, namespace, [*erasure.turns, *{turn_id for _, turn_id in found}])
    return {
        key: row for key, row in rows.items() if row.turn_id in erasure.turns or (row.session, row.turn_id) in found
    }


def with_ids(database: Database, namespace: str, turn_ids: Sequence[str]) -> dict[str, Row]:
    return database.read(lambda connection: store.by_turn_id(connection, namespace, turn_ids), namespace)


def said_in(database: Database, namespace: str, sessions: Sequence[str]) -> list[Row]:
    """What people said in these sessions."""
    spoken = select(*(turns.c[name] for name in Row._fields)).filter_by(namespace=namespace, role="person")
    queries = [spoken.where(turns.c.session.in_(some)) for some in batches(sessions)]
    return database.read(lambda c: [Row(*row) for query in queries for row in c.execute(query)], namespace)


def latest_texts(database: Database, namespace: str, most: int) -> list[str]:
    """The start of each of the latest turns, newest first."""
    query = select(func.substr(turns.c.text, 1, _OPENING)).filter_by(namespace=namespace).order_by(turns.c.id.desc())
    return database.read(lambda connection: list(connection.scalars(query.limit(most))), namespace)


def erase(database: Database, namespace: str, erasure: Erasure, shown: Collection[str] | None = None) -> int:
    """Delete what `mentions` finds, and return how many turns went. Hindsight's copies go when `sync.SYNC` runs.

    With `shown`, only the turns that have one of these texts go. Drop the jobs that wait to record a turn first. The
    store is locked only while one batch is deleted.
    """
    found = mentions(database, namespace, erasure)
    ids = [int(key) for key, row in found.items() if shown is None or row.text in shown]
    removals = (partial(remove, namespace=namespace, condition=turns.c.id.in_(some)) for some in batches(ids))
    return sum(database.write(removal, namespace) for removal in removals)


def remove(connection: Connection, namespace: str, condition: ColumnElement[bool]) -> int:
    """Delete the turns that meet the condition, with their terms and vectors, and return how many went."""
    counter = advance(connection, namespace)
    gone = delete(turns).where(turns.c.namespace == namespace, condition)
    rows = connection.execute(gone.returning(turns.c.id, turns.c.session, turns.c.turn_id, turns.c.role)).all()
    feed.mark(connection, namespace, KIND, counter, {key_of(row.id): False for row in rows})
    sync.queue_delete(connection, namespace, [Name(*row[1:]) for row in rows])
    return len(rows)


def _texts(database: Database, namespace: str) -> Iterator[tuple[str, str, str]]:
    """Each turn's session, id and text. A page at a time, so that the caller works outside any transaction."""
    ours = select(turns.c.id).where(turns.c.namespace == namespace)
    ids = sorted(database.read(lambda connection: list(connection.scalars(ours)), namespace))

    def read(connection: Connection, page: Sequence[int]) -> list[tuple[str, str, str]]:
        # By id alone, or the database may walk the whole namespace for each page.
        columns = select(turns.c.namespace, turns.c.session, turns.c.turn_id, turns.c.text)
        return [row[1:] for row in connection.execute(columns.where(turns.c.id.in_(page))) if row[0] == namespace]

    for page in batches(ids, _PAGE):
        yield from database.read(partial(read, page=page), namespace)
