"""What a write would do, found by making it in a transaction that is not committed.

Its URI does not tell: an alias, a folder or a restore reaches facts that are filed elsewhere.
"""

from dataclasses import dataclass

from sqlalchemy import Connection, select

from hermes_memory_os.base.scope import Access
from hermes_memory_os.graph import undo, versions, writes
from hermes_memory_os.graph.change import Change, State
from hermes_memory_os.graph.tables import changesets
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.uri import Uri
from hermes_memory_os.kernel.writes import Origin, Write


@dataclass(frozen=True)
class Effects:
    names_before: set[Uri]  # all those of the facts that it touches, and the folders that go
    names_after: set[Uri]
    revised: set[str]  # the nodes that get a new version, or lose theirs
    replaced: list[Origin]  # of the versions that those had
    undone: list[undo.Changeset]


class _RolledBack(Exception):
    def __init__(self, effects: Effects | None) -> None:
        self.effects = effects


def effects_of(core: Core, namespace: str, write: Write) -> Effects | None:
    """None if it would change nothing. Raises what the write would raise."""

    def try_out(connection: Connection) -> Effects | None:
        change = Change(connection, namespace, Access(namespace=namespace, author=""))
        writes.apply(write, change)
        raise _RolledBack(None if change.recorded is None else _recorded(connection, namespace, change.recorded))

    try:
        return core.database.write(try_out, namespace)
    except _RolledBack as ended:
        return ended.effects


def _recorded(connection: Connection, namespace: str, number: int) -> Effects:
    sides = connection.execute(select(changesets.c.before, changesets.c.after).where(changesets.c.id == number)).one()
    before, after = ({node: State(**state) for node, state in side["nodes"].items()} for side in sides)
    revised = {node: state.version for node, state in before.items() if state.version != after[node].version}
    return Effects(
        names_before=_names(before, sides.before["folders"]),
        names_after=_names(after, sides.after["folders"]),
        revised=set(revised),
        replaced=list(versions.origins_of(connection, [old for old in revised.values() if old]).values()),
        undone=undo.recent(connection, namespace, 1, changesets.c.undone_by == number),
    )


def _names(states: dict[str, State], folders: list[str]) -> set[Uri]:
    of_facts = [place.uri for node, state in states.items() for place in state.places(node)]
    return set(map(Uri.stored, [*of_facts, *folders]))
