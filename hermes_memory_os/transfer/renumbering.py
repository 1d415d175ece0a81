"""Shifts an export's serial ids above those of a store that already has rows."""

from collections.abc import Callable, Mapping
from typing import Any

from sqlalchemy import Table

from hermes_memory_os.evidence.tables import KIND, key_of
from hermes_memory_os.storage import rows

# Ids that no foreign key or `info={"refers": ...}` marks: the column, the path inside its JSON, and whose id it is.
HIDDEN_IDS: dict[str, list[tuple[str, str]]] = {
    "nodes": [("version_id", "versions")],
    "versions": [("replaced_by", "versions"), ("copy_of", "versions"), ("origin.proposal", "proposals")],
    "changesets": [
        ("undone_by", "changesets"),
        ("before.nodes.*.version", "versions"),
        ("after.nodes.*.version", "versions"),
    ],
    "proposals": [("changeset", "changesets"), ("write.memory_id", "versions"), ("origin.proposal", "proposals")],
}


def shifter(table: Table, shifts: Mapping[str, int]) -> Callable[[rows.Record], None]:
    marked = {column.name: target for column in table.c if (target := rows.refers_to(table, column.name))}
    places = [
        (path.split("."), shifts.get(of, 0)) for path, of in (marked | dict(HIDDEN_IDS.get(table.name, ()))).items()
    ]
    places = [(path, shift) for path, shift in places if shift]
    # The search feed, and whatever follows it, knows a turn by its id.
    turn_shift = shifts.get("turns", 0) if "kind" in table.c and "key" in table.c else 0

    def shift_row(row: rows.Record) -> None:
        for path, shift in places:
            _add(row, path, shift)
        if turn_shift and row["kind"] == KIND:
            row["key"] = key_of(int(row["key"]) + turn_shift)

    return shift_row


def _add(holder: Any, path: list[str], shift: int) -> None:
    if not isinstance(holder, dict):
        return
    for key in holder if path[0] == "*" else holder.keys() & {path[0]}:
        if path[1:]:
            _add(holder[key], path[1:], shift)
        elif holder[key]:
            holder[key] += shift
