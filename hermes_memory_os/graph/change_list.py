"""Changes with the texts that they changed, a page at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

from sqlalchemy import Connection, func, select

from hermes_memory_os.base.scope import SHARED
from hermes_memory_os.graph import versions
from hermes_memory_os.graph.tables import changesets
from hermes_memory_os.graph.undo import Changeset
from hermes_memory_os.graph.versions import Version

_SHOWN = 3  # of a changeset's facts


@dataclass(frozen=True)
class ChangeInWords:
    changeset: Changeset
    shared: bool
    facts: int
    examples: list[tuple[Version | None, Version | None]]  # before and after. What was erased is left out.


def count(connection: Connection, namespaces: Sequence[str]) -> int:
    return connection.scalar(select(func.count()).where(changesets.c.namespace.in_(namespaces))) or 0


def page(connection: Connection, namespaces: Sequence[str], limit: int, offset: int = 0) -> list[ChangeInWords]:
    """Newest first."""
    newest = changesets.c.id.desc()
    ids = select(changesets.c.id).where(changesets.c.namespace.in_(namespaces)).order_by(newest)
    on_the_page = changesets.c.id.in_(ids.limit(limit).offset(offset))
    return [
        _in_words(connection, row)
        for row in connection.execute(select(changesets).where(on_the_page).order_by(newest)).all()
    ]


def _in_words(connection: Connection, row: Any) -> ChangeInWords:
    before, after = row.before["nodes"], row.after["nodes"]
    pairs = [(before[node]["version"], after[node]["version"]) for node in list(after)[:_SHOWN]]
    known = versions.by_id(connection, [row.namespace], [number for pair in pairs for number in pair if number])
    examples = [(known.get(old), known.get(new)) for old, new in pairs if old in known or new in known]
    changeset = Changeset(*(getattr(row, field.name) for field in fields(Changeset)))
    return ChangeInWords(changeset, row.namespace == SHARED, len(after), examples)
