"""Puts an export's rows into a store, inside the caller's bulk write."""

import secrets
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Table, delete, insert, select
from sqlalchemy.exc import IntegrityError

from hermes_memory_os import dispatch
from hermes_memory_os.accounts.roster import unlinked
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.installation import Command
from hermes_memory_os.base.language import Words
from hermes_memory_os.base.profile import make_data_folder
from hermes_memory_os.evidence.tables import KIND, key_of
from hermes_memory_os.storage import archive, claims, migrate, rows
from hermes_memory_os.storage.archive import Archive, Progress
from hermes_memory_os.storage.counters import upsert
from hermes_memory_os.storage.failures import cause_of
from hermes_memory_os.storage.schema import batches, namespaces
from hermes_memory_os.storage.sqlite import SQLite
from hermes_memory_os.transfer.exporting import names_in_use

Rename = Callable[[str], str]

# A Hindsight bank serves the one namespace that it was made for.
_TIED_TO_NAME = ("hindsight_banks",)
# Under another name, these would open memory that is already here to the export's accounts or room.
_RIGHTS = ("accounts", "link_attempts", "stays", "trusted_rooms")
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


def clear(connection: Connection, names: Sequence[str] | None = None) -> None:
    for table in reversed(rows.reflect(connection)):
        connection.execute(delete(table) if names is None else delete(table).where(table.c.namespace.in_(names)))


def load(connection: Connection, source: Archive, progress: Progress, rename: Rename = str) -> set[str]:
    """Add the rows, and return the namespaces as the export names them. One that is in use is merged into."""
    tables, taken = rows.reflect(connection), names_in_use(connection)
    if unknown := sorted(source.manifest.rows.keys() - {table.name for table in tables}):
        cause = Words(
            f"this store has no table {unknown[0]}; install the extension that it belongs to",
            f"这个记忆库没有 {unknown[0]} 表，请先安装它所属的扩展",
        )
        raise source.flaw(cause)
    numbered = any(rows.serial_of(table) is not None and rows.count(connection, table) for table in tables)
    shifts = rows.last_ids(connection, tables) if numbered else {}
    in_use = frozenset(taken)
    # A namespace that has a counter and nothing else is free.
    for unused in batches(sorted(set(connection.scalars(select(namespaces.c.namespace))) - taken)):
        connection.execute(delete(namespaces).where(namespaces.c.namespace.in_(unused)))
    landed: dict[str, str] = {}

    def ready(table: Table) -> Iterator[rows.Record]:
        shift = shifter(table, shifts)
        for row in source.rows(table):
            if (name := row["namespace"]) not in landed:
                landed[name] = f"import:{len(landed)}" if rename(name) in taken else rename(name)
                taken.add(landed[name])
            if table.name in _TIED_TO_NAME and landed[name] != name:
                continue
            if table.name in _RIGHTS and rename(name) != name:
                continue
            if table.name == "accounts":
                own = unlinked(row["account"])
                if own != name and own in in_use:  # a link would cut the account off from the memory that it has here
                    continue
            shift(row)
            row["namespace"] = landed[name]
            if row.get("proposer") == name:
                row["proposer"] = rename(name)
            if table.name == namespaces.name:
                row["epoch"] = secrets.token_hex(8)
            yield row

    for table in tables:
        if table.name in source.manifest.rows:
            # A key that spans namespaces, such as an account, keeps the meaning that it has here.
            _insert(connection, source, table, ready(table), progress, keep_existing=bool(in_use))
    last = {name: top + shifts.get(name, 0) for name, top in source.manifest.last_ids.items()}
    rows.reserve_ids(connection, tables, last)
    for name, place in landed.items():
        if place != rename(name):
            _drop_second_flags(connection, tables, place, rename(name))
            claims.merge(connection, dispatch.gather("claims"), place, rename(name))
    return set(landed)


def check_holders(connection: Connection, source: Archive, rename: Rename = str) -> None:
    """Raises if a fact of the export is here, and is somebody else's."""
    nodes = next(table for table in rows.reflect(connection) if table.name == "nodes")
    meant = {row["id"]: rename(row["namespace"]) for row in source.rows(nodes)}
    held = connection.execute(select(nodes.c.id, nodes.c.namespace))
    if others := {name for node, name in held if meant.get(node, name) != name}:
        raise MemoryOSError(
            "export_overlaps",
            f"The memories in {source.path} are in this store already, and belong to {min(others)}. Nothing was "
            f"changed. To give another account the same memory, use `{Command('people link')}`.",
            f"{source.path} 中的记忆已在当前记忆库里，且属于 {min(others)}。未做任何更改。"
            f"要让另一个账号使用同一份记忆，请用 `{Command('people link')}`。",
        )


def is_loaded(connection: Connection, source: Archive, rename: Rename = str) -> bool:
    """Whether the store has all of the export's facts and turns. Raises if it has some, and so a history in common."""
    tables = {table.name: table for table in rows.reflect(connection)}
    versions, turns = tables["versions"], tables["turns"]
    stated = {(row["node_id"], row["created_at"].replace(tzinfo=None)) for row in source.rows(versions)}
    said = {(rename(row["namespace"]), row["session"], row["turn_id"], row["role"]) for row in source.rows(turns)}
    stated_here = connection.execute(select(versions.c.node_id, versions.c.created_at))
    ours = {(node, moment.replace(tzinfo=None)) for node, moment in stated_here}
    said_here = said & set(map(tuple, connection.execute(select(*turns.c["namespace", "session", "turn_id", "role"]))))
    if not said_here and not {node for node, _ in stated} & set(connection.scalars(select(tables["nodes"].c.id))):
        return False
    if stated <= ours and said == said_here:
        return True
    raise MemoryOSError(
        "export_overlaps",
        f"{source.path} and this store hold some of the same memories, which have since gone different ways. "
        f"Nothing was changed. `{Command('restore')}` puts the export in the place of what is here.",
        f"{source.path} 与当前记忆库有部分相同的记忆，之后各有变化。未做任何更改。"
        f"可用 `{Command('restore')}` 以导出文件替换现有内容。",
    )


@contextmanager
def upgraded(home: Path, source: Archive, progress: Progress) -> Iterator[Archive]:
    """The export's tables in this release's revision. An older one goes through the migrations in a scratch store."""
    if source.manifest.revision == migrate.revisions()[-1]:
        yield source
        return
    name = f"scratch-{secrets.token_hex(4)}"
    scratch, path = SQLite(home, name), make_data_folder(home) / f"{name}.zip"

    def upgrade(connection: Connection) -> None:
        load(connection, source, progress)
        migrate.apply(connection, "head")
        archive.write(connection, path, progress=progress)

    try:
        with migrate.ONE_AT_A_TIME:
            scratch.start_anew(source.manifest.revision)
            scratch.bulk(upgrade, writes=True)
        with closing(Archive(path, just_written=True)) as current:
            current.path, current.manifest.namespace = source.path, source.manifest.namespace
            yield current
    finally:
        scratch.close()
        scratch.remove()
        path.unlink(missing_ok=True)


def _drop_second_flags(connection: Connection, tables: Sequence[Table], source: str, target: str) -> None:
    """A table with one row for each namespace, such as that of trusted rooms, keeps the target's."""
    for table in tables:
        is_flag = table.primary_key.columns.keys() == ["namespace"] and table.name != namespaces.name
        if is_flag and rows.count(connection, table, [target]):
            connection.execute(delete(table).where(table.c.namespace == source))


def _insert(
    connection: Connection,
    source: Archive,
    table: Table,
    ready: Iterator[rows.Record],
    progress: Progress,
    *,
    keep_existing: bool,
) -> None:
    skips = keep_existing and "namespace" not in table.primary_key.columns and rows.serial_of(table) is None
    statement = upsert(connection, table).on_conflict_do_nothing() if skips else insert(table)
    done = 0
    while batch := list(islice(ready, rows.BATCH)):
        try:
            connection.execute(statement, batch)
        except IntegrityError as error:
            cause = Words(
                f"a row of {table.name} does not fit the others ({cause_of(error)})",
                f"{table.name} 中有一行与其他数据冲突（{cause_of(error)}）",
            )
            raise source.flaw(cause) from None
        done += len(batch)
        progress(table.name, done, source.manifest.rows[table.name])


def shifter(table: Table, shifts: Mapping[str, int]) -> Callable[[rows.Record], None]:
    """Shifts an export's serial ids above those of a store that already has rows."""
    marked = {column.name: target for column in table.c if (target := rows.refers_to(table, column.name))}
    ids = marked | dict(HIDDEN_IDS.get(table.name, ()))
    places = [(path.split("."), shifts[of]) for path, of in ids.items() if shifts.get(of)]
    # The search feed, and whatever follows it, knows a turn by its id.
    turn_shift = shifts.get("turns", 0) if "kind" in table.c and "key" in table.c else 0

    def shift_row(row: rows.Record) -> None:
        for path, shift in places:
            _shift_at(row, path, shift)
        if turn_shift and row["kind"] == KIND:
            row["key"] = key_of(int(row["key"]) + turn_shift)

    return shift_row


def _shift_at(holder: Any, path: list[str], shift: int) -> None:
    if not isinstance(holder, dict):
        return
    for key in holder if path[0] == "*" else holder.keys() & {path[0]}:
        if path[1:]:
            _shift_at(holder[key], path[1:], shift)
        elif holder[key]:
            holder[key] += shift
