"""The two reads that every search makes go straight to SQLite, since SQLAlchemy would take longer than they do."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection

from hermes_memory_os.storage import counters
from hermes_memory_os.storage.counters import Position


def rows_in(connection: Connection, query: str, values: Sequence[object]) -> list[Any] | None:
    """Run ``<query> IN (values)``, with no conversion of types. None if the database is not SQLite."""
    driver = connection.connection.driver_connection if connection.dialect.name == "sqlite" else None
    if driver is None:
        return None
    return list(driver.execute(f"{query} IN ({','.join('?' * len(values))})", values))


def positions(connection: Connection, names: Sequence[str]) -> dict[str, Position]:
    rows = rows_in(connection, "SELECT namespace, epoch, counter FROM namespaces WHERE namespace", names)
    return counters.positions(connection, names) if rows is None else {row[0]: Position(*row[1:]) for row in rows}
