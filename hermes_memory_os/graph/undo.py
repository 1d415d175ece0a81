"""The list of changes, and putting one back."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, delete, func, insert, select, update

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.installation import Command
from hermes_memory_os.base.language import Words
from hermes_memory_os.graph import tables, versions
from hermes_memory_os.graph.change import FORMER, Change, State, load_states
from hermes_memory_os.graph.refusals import UriTaken
from hermes_memory_os.graph.tables import changesets
from hermes_memory_os.graph.tree import Place
from hermes_memory_os.kernel.uri import Uri
from hermes_memory_os.search import feed

LEARN = "learn"  # the action of a run of the background pass, which holds several facts

_CHANGED_SINCE = Words(
    "The fact has changed since. You can restore any version from its history.",
    "这条事实之后又有更改。可以从它的历史记录中恢复任何一个版本。",
)
_ERASED = Words("The earlier text was erased for good.", "原先的内容已被永久清除。")
_NAME_IN_USE = Words(
    "Another fact has its name now. You can restore the text from the history of that name.",
    "它的名称已被另一条事实使用。可以从该名称的历史记录中恢复内容。",
)


@dataclass(frozen=True)
class Changeset:
    id: int
    author: str
    created_at: datetime
    action: str
    uri: str
    reason: str
    undone_by: int | None


def recent(connection: Connection, namespace: str, limit: int, *conditions: ColumnElement[bool]) -> list[Changeset]:
    """Newest first."""
    query = select(*(changesets.c[field.name] for field in fields(Changeset)))
    query = query.where(changesets.c.namespace == namespace, *conditions).order_by(changesets.c.id.desc())
    return [Changeset(*row) for row in connection.execute(query.limit(limit))]


def undo(change: Change, *, number: int | None = None, uri: Uri | None = None, action: str = "") -> Changeset:
    """Undo the change with this number, or else the latest that fits. Repeating it steps further back."""
    conditions: list[ColumnElement[bool]] = [changesets.c.undone_by.is_(None), changesets.c.action != "purge"]
    conditions.append(changesets.c.action != "undo" if number is None else changesets.c.id == number)
    if action:
        conditions.append(changesets.c.action == action)
    if uri:
        found = _latest_at(change, str(change.tree.locate(uri)[0]), conditions)
    else:
        found = recent(change.connection, change.namespace, 1, *conditions)
    if not found and action == "delete":
        raise MemoryOSError(
            "nothing_to_undo",
            f"There is no delete of {uri} left to undo; nothing was changed. If it went with a folder above it, "
            "restore that folder. A shared fact needs shared=true.",
            f"{uri} 没有可撤销的删除，未做任何更改。如果它是随上级目录一起删除的，请恢复那个目录。",
            for_person=Words(
                "There is no such delete to undo. Restore the fact from its history. Nothing was changed.",
                "没有可撤销的删除。请从历史记录中恢复这条事实。未做任何更改。",
            ),
        )
    if not found:
        numbered = "" if number is None else f" with the number {number}"
        where = f" at {uri}" if uri else numbered
        raise MemoryOSError(
            "nothing_to_undo",
            f"There is no change{where} left to undo; nothing was changed. `{Command('history')}` lists the changes.",
            f"没有符合条件且可以撤销的更改，未做任何更改。可用 `{Command('history')}` 查看。",
            for_person=Words(
                "That change has been undone already, or cannot be undone. Nothing was changed.",
                "这项更改已经撤销，或无法撤销。未做任何更改。",
            ),
        )
    target = found[0]
    sides = select(changesets.c.before, changesets.c.after).where(changesets.c.id == target.id)
    _revert(change, target, *change.connection.execute(sides).one())
    undone_by = change.record("undo", target.uri, f"undo of change {target.id}")
    _mark_undone(change, target.id, undone_by)
    return target


def is_unchanged_since(connection: Connection, number: int) -> bool:
    """Whether the facts of a change are as it left them. Pass only the number of one that the caller may read."""
    if (after := connection.scalar(select(changesets.c.after).where(changesets.c.id == number))) is None:
        return False
    states = {node_id: State(**state) for node_id, state in after["nodes"].items()}
    return load_states(connection, states) == states


def _mark_undone(change: Change, number: int | None, by: int) -> None:
    """Undoing an undo puts its change back in force. If that is an undo too, its own change is undone again."""
    connection, ours = change.connection, changesets.c.namespace == change.namespace
    while number is not None:
        connection.execute(update(changesets).where(ours, changesets.c.id == number).values(undone_by=by))
        revived = connection.execute(select(changesets).where(ours, changesets.c.undone_by == number)).first()
        if revived is None:
            return
        connection.execute(update(changesets).where(changesets.c.id == revived.id).values(undone_by=None))
        number, by = _reverted_by(connection, revived) if revived.action == "undo" else None, revived.id


def _reverted_by(connection: Connection, undoing: Row[Any]) -> int | None:
    """Its mirror image. The number in its reason will not do: an import renumbers changes, and forgetting blanks it."""
    earlier = select(changesets).filter_by(namespace=undoing.namespace, uri=undoing.uri, undone_by=None)
    for row in connection.execute(earlier.where(changesets.c.id < undoing.id).order_by(changesets.c.id.desc())).all():
        if (row.before["nodes"], row.after["nodes"]) == (undoing.after["nodes"], undoing.before["nodes"]):
            return int(row.id)
    return None


def _latest_at(change: Change, uri: str, conditions: list[ColumnElement[bool]]) -> list[Changeset]:
    """A fact that a run changed with others is given a changeset of its own, so that it alone can be taken back."""
    connection, namespace = change.connection, change.namespace
    alone = recent(connection, namespace, 1, *conditions, changesets.c.action != LEARN, changesets.c.uri == uri)
    is_later_run = changesets.c.action == LEARN, changesets.c.id > (alone[0].id if alone else 0)
    runs = select(changesets).where(changesets.c.namespace == namespace, *conditions, *is_later_run)
    for run in connection.execute(runs.order_by(changesets.c.id.desc())).all():
        uris = {node_id: state["uri"] for node_id, state in run.after["nodes"].items()}
        if uri in uris.values():
            number = run.id if len(uris) == 1 else _split_off(connection, run._asdict(), uri, uris)
            return recent(connection, namespace, 1, changesets.c.id == number)
    return alone


def _split_off(connection: Connection, run: dict[str, Any], uri: str, uris: Mapping[str, str]) -> int:
    def sides(*, of_the_fact: bool) -> dict[str, Any]:
        wanted = [node_id for node_id in uris if (uris[node_id] == uri) == of_the_fact]
        both = {
            name: run[name] | {"nodes": {node: run[name]["nodes"][node] for node in wanted}}
            for name in ("before", "after")
        }
        return both | {"uri": uris[wanted[0]]}

    connection.execute(update(changesets).where(changesets.c.id == run.pop("id")).values(sides(of_the_fact=False)))
    return int(
        connection.execute(insert(changesets).returning(changesets.c.id), run | sides(of_the_fact=True)).scalar_one()
    )


def retract(change: Change, number: int) -> None:
    """Take back a change that was never acknowledged, and leave neither versions nor changesets of it."""
    connection, version = change.connection, tables.versions.c
    target = undo(change, number=number)
    before = connection.execute(select(changesets.c.before).where(changesets.c.id == number)).scalar_one()
    connection.execute(delete(changesets).where(changesets.c.id.in_([number, change.recorded])))
    for node_id, state in before["nodes"].items():
        ours, node = version.node_id == node_id, tables.nodes.c.id == node_id
        connection.execute(delete(tables.versions).where(ours, version.created_at >= target.created_at))
        last, total = connection.execute(select(func.max(version.id), func.count()).where(ours)).one()
        if last is None:
            connection.execute(delete(tables.nodes).where(node))
        elif state["version"] is not None:
            connection.execute(update(tables.nodes).where(node).values(version_id=last))
            connection.execute(
                update(tables.versions).where(version.id == last).values(retired_at=None, replaced_by=None)
            )
        current = 0 if state["version"] is None else 1
        feed.mark(connection, change.namespace, FORMER, change.counter, {node_id: total > current})


def _revert(change: Change, target: Changeset, before: Mapping[str, Any], after: Mapping[str, Any]) -> None:
    wanted = {node_id: State(**state) for node_id, state in before["nodes"].items()}
    present = change.touch(wanted)
    for node_id, state in present.items():
        if state != State(**after["nodes"][node_id]):
            uri = state.uri or after["nodes"][node_id]["uri"]
            cause = Words(f"{uri} has changed since; undo that first", f"{uri} 之后又有更改，请先撤销那一次")
            raise _conflict(target, cause, _CHANGED_SINCE)

    needed = {
        node: state.version for node, state in wanted.items() if state.version not in (None, present[node].version)
    }
    earlier = versions.by_id(change.connection, [change.namespace], [id_ for id_ in needed.values() if id_])
    purged = [node_id for node_id, version_id in needed.items() if version_id not in earlier]
    if purged and (not earlier or any(present[node_id].version for node_id in purged)):
        raise _conflict(target, Words("the earlier text was purged", "原先的内容已被永久清除"), _ERASED)
    # One purged fact must not keep the rest of a deleted subtree from coming back.
    wanted = {node_id: state for node_id, state in wanted.items() if node_id not in purged}

    old = {place for node_id in wanted for place in present[node_id].places(node_id)}
    new = {place for node_id, state in wanted.items() for place in state.places(node_id)}
    spare_folders = [place for place in change.tree.places(after["folders"]).values() if not place.node_id]
    change.vacate([*(old - new), *spare_folders])
    try:
        change.claim([*map(Place, before["folders"]), *(new - old)])
    except UriTaken as error:
        cause = Words(f"{error.uri} is in use again; delete that first", f"{error.uri} 已被占用，请先删除")
        raise _conflict(target, cause, _NAME_IN_USE) from error
    change.set_keywords({node_id: state.keywords for node_id, state in wanted.items()})
    change.retire([node_id for node_id, state in wanted.items() if state.version is None])
    change.revive(list(earlier.values()))


def _conflict(target: Changeset, cause: Words, advice: Words) -> MemoryOSError:
    what = f"{target.id} ({target.action} {target.uri})"
    return MemoryOSError(
        "undo_conflict",
        f"Cannot undo change {what}: {cause.en}. Nothing was changed.",
        f"无法撤销更改 {what}：{cause.zh}。未做任何更改。",
        for_person=Words(
            f"This cannot be taken back, so nothing was changed. {advice.en}", f"无法撤销，未做任何更改。{advice.zh}"
        ),
    )
