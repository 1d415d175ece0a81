"""What all tables have in common, and the table of namespaces. Each feature declares its own in ``tables.py``."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import TypeVar

from sqlalchemy import BigInteger, Column, DateTime, Dialect, Integer, MetaData, Table, Text, TypeDecorator

metadata = MetaData()

# SQLite numbers rows by itself only in a column declared as INTEGER.
Serial = BigInteger().with_variant(Integer(), "sqlite")
# Byte order, so that both databases sort and compare names alike.
Name = Text().with_variant(Text(collation="C"), "postgresql")

T = TypeVar("T")


class Moment(TypeDecorator[datetime]):
    """A point in time, stored in UTC."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value.replace(tzinfo=UTC) if value and value.tzinfo is None else value


def now() -> datetime:
    return datetime.now(UTC)


def batches(values: Sequence[T], size: int = 500) -> Iterator[Sequence[T]]:
    """Slices short enough for one ``IN (...)``."""
    return (values[start : start + size] for start in range(0, len(values), size))


namespaces = Table(
    "namespaces",
    metadata,
    Column("namespace", Name, primary_key=True),
    Column("epoch", Text, nullable=False),
    Column("counter", BigInteger, nullable=False),
)
