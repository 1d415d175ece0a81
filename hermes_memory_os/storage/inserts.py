"""Inserts many rows at once."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Table, insert


def insert_many(connection: Connection, table: Table, names: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """On SQLite they go in as they are, since SQLAlchemy's work on each row would take longer than the insert."""
    dialect = connection.dialect
    if dialect.name != "sqlite":
        connection.execute(insert(table), [dict(zip(names, row, strict=True)) for row in rows])
        return
    converters = (table.c[name].type.dialect_impl(dialect).bind_processor(dialect) for name in names)
    columns = zip(converters, zip(*rows, strict=True), strict=True)
    converted = zip(*(map(convert, values) if convert else values for convert, values in columns), strict=True)
    quoted = ", ".join(f'"{name}"' for name in names)
    statement = f"INSERT INTO {table.name} ({quoted}) VALUES ({', '.join('?' * len(names))})"
    connection.exec_driver_sql(statement, list(converted))
