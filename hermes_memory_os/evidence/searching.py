"""Finds recorded turns."""

from collections.abc import Sequence

from sqlalchemy import Connection

from hermes_memory_os.core import Core
from hermes_memory_os.evidence import retention, store
from hermes_memory_os.evidence.tables import KIND
from hermes_memory_os.scope import Scope
from hermes_memory_os.search.feed import Collection
from hermes_memory_os.turns import Quotation


def _texts(connection: Connection, namespace: str, keys: Sequence[str]) -> dict[str, str]:
    return {key: f"{row.speaker}\n{row.text}" for key, row in store.by_key(connection, [namespace], keys).items()}


TURNS = Collection(KIND, _texts)


def find(core: Core, scope: Scope, query: str, limit: int) -> list[Quotation]:
    namespaces, cutoff = core.access(scope).readable, retention.cutoff(core)
    matches = core.indexes.search(TURNS, namespaces, query, limit).matches
    rows = core.database.read(
        lambda connection: store.by_key(connection, namespaces, [match.key for match in matches]), namespaces
    )
    return [
        Quotation(
            row.turn_id, row.session, row.speaker, row.text, row.said_at, match.score, row.role, outside=row.outside
        )
        for match in matches
        if (row := rows.get(match.key)) and not (cutoff and row.said_at < cutoff)
    ]
