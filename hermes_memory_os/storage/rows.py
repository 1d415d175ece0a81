"""A store's tables as the database itself lists them, and their rows as JSON values that both databases share.

Nothing here knows a feature, so it serves any revision, and no table can be left out.
"""

import base64
from collections.abc import Callable, Collection, Iterator, Mapping
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Connection,
    DateTime,
    Integer,
    LargeBinary,
    MetaData,
    Select,
    String,
    Table,
    func,
    select,
    text,
)

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.storage.schema import metadata
from hermes_memory_os.text.normalise import unstorable

Record = dict[str, Any]
Convert = Callable[[Any], Any]

BATCH = 2000
# An epoch only tells caches apart, and each load makes a new one.
_LEFT_OUT = {("namespaces", "epoch")}


def reflect(connection: Connection) -> list[Table]:
    """A table comes after those that it refers to."""
    found = MetaData()
    found.reflect(connection)
    for table in found.tables.values():
        for column in table.c:
            if isinstance(column.type, JSON):
                column.type = JSON(none_as_null=bool(column.nullable))
    return [table for table in found.sorted_tables if "namespace" in table.c]


def columns_of(table: Table) -> list[Column[Any]]:
    return [column for column in table.c if (table.name, column.name) not in _LEFT_OUT]


def serial_of(table: Table) -> Column[Any] | None:
    """The column that the database numbers by itself."""
    keys = list(table.primary_key)
    return keys[0] if len(keys) == 1 and isinstance(keys[0].type, Integer) and not keys[0].foreign_keys else None


def refers_to(table: Table, column: str) -> str | None:
    """The table whose serial ids the column holds."""
    if (serial := serial_of(table)) is not None and serial.name == column:
        return table.name
    for key in table.c[column].foreign_keys:
        if serial_of(key.column.table) is key.column:
            return key.column.table.name
    declared = metadata.tables.get(table.name)
    return declared.c[column].info.get("refers") if declared is not None and column in declared.c else None


def count(connection: Connection, table: Table, names: Collection[str] | None = None) -> int:
    return connection.scalar(_within(select(func.count()).select_from(table), table, names)) or 0


def read(connection: Connection, table: Table, names: Collection[str] | None = None) -> Iterator[Record]:
    """In the order of the primary key, which is the same on both databases."""
    columns = columns_of(table)
    on_postgres = connection.dialect.name == "postgresql"
    order = [key.collate("C") if on_postgres and isinstance(key.type, String) else key for key in table.primary_key]
    query = _within(select(*columns), table, names).order_by(*order)
    keys = [column.name for column in columns]
    encoders = [(column.name, encode) for column in columns if (encode := _encoder(column))]
    with connection.execute(query.execution_options(yield_per=BATCH)) as result:
        for row in result:
            record = dict(zip(keys, row, strict=True))
            for name, encode in encoders:
                if record[name] is not None:
                    record[name] = encode(record[name])
            yield record
    if on_postgres:  # asyncpg leaves its cursor open, and a migration could then not alter the table
        connection.exec_driver_sql("CLOSE ALL")


def decoder(table: Table) -> Callable[[object], Record]:
    """From a record to the values to insert. It raises `MemoryOSError`, and names the column."""
    columns = {column.name: (_decoder(column), column.nullable) for column in columns_of(table)}

    def decode(record: object) -> Record:
        if not isinstance(record, dict) or record.keys() != columns.keys():
            keys = ", ".join(columns)
            raise MemoryOSError(
                "bad_export", f"it must be an object with the keys {keys}", f"应为含这些键的对象：{keys}"
            )
        row = {}
        for name, (convert, optional) in columns.items():
            try:
                row[name] = None if record[name] is None and optional else convert(record[name])
            except (ValueError, TypeError, OverflowError) as error:
                raise MemoryOSError("bad_export", f"`{name}` is not valid ({error})", f"`{name}` 的值无效") from None
        return row

    return decode


def last_ids(connection: Connection, tables: Collection[Table]) -> dict[str, int]:
    """The highest id that each table has given out. Other rows may still name one whose own row has gone."""
    last = {}
    for table in tables:
        if (serial := serial_of(table)) is None:
            continue
        if connection.dialect.name == "postgresql":
            query = text("SELECT pg_sequence_last_value(pg_get_serial_sequence(:table, :column))")
        else:
            query = text("SELECT seq FROM sqlite_sequence WHERE name = :table")
        given = connection.scalar(query, {"table": table.name, "column": serial.name})
        last[table.name] = max(given or 0, connection.scalar(select(func.max(serial))) or 0)
    return last


def reserve_ids(connection: Connection, tables: Collection[Table], wanted: Mapping[str, int]) -> None:
    """Make each table go on above its id in `wanted`, and above its rows. No count ever goes back."""
    last = last_ids(connection, tables)
    for table in tables:
        if (serial := serial_of(table)) is None or not (top := max(last[table.name], wanted.get(table.name, 0))):
            continue
        values = {"table": table.name, "column": serial.name, "top": top}
        if connection.dialect.name == "postgresql":
            connection.execute(text("SELECT setval(pg_get_serial_sequence(:table, :column), :top)"), values)
        else:
            connection.execute(text("DELETE FROM sqlite_sequence WHERE name = :table"), values)
            connection.execute(text("INSERT INTO sqlite_sequence VALUES (:table, :top)"), values)


def _within(query: Select[Any], table: Table, names: Collection[str] | None) -> Select[Any]:
    return query if names is None else query.where(table.c.namespace.in_(names))


def _encoder(column: Column[Any]) -> Convert | None:
    if isinstance(column.type, DateTime):
        return lambda moment: _in_utc(moment).isoformat(timespec="microseconds")
    if isinstance(column.type, LargeBinary):
        return lambda data: base64.b64encode(data).decode()
    return None


def _decoder(column: Column[Any]) -> Convert:
    if isinstance(column.type, DateTime):
        return lambda value: _in_utc(datetime.fromisoformat(value))
    if isinstance(column.type, LargeBinary):
        return lambda value: base64.b64decode(value, validate=True)
    if isinstance(column.type, JSON):
        return lambda value: value
    kinds: tuple[type, ...] = (int, float)
    if isinstance(column.type, String | Boolean):
        kinds = (column.type.python_type,)

    def checked(value: Any) -> Any:
        if type(value) not in kinds:
            raise TypeError(f"{kinds[0].__name__} expected")
        if isinstance(value, str) and (flaw := unstorable(value)):
            raise ValueError(flaw)
        return value

    return checked


def _in_utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
