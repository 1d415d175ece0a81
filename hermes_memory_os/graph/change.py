"""One transaction on a namespace's graph. Every edit goes through it, so that it can be recorded and undone."""

import uuid
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from hermes_memory_os.base.scope import Access
from hermes_memory_os.graph import kept_secrets
from hermes_memory_os.graph.tables import changesets, glossary, nodes, paths, versions
from hermes_memory_os.graph.tree import Place, Tree
from hermes_memory_os.graph.versions import Draft, Version, digest, origins_of
from hermes_memory_os.kernel.writes import Origin
from hermes_memory_os.search import feed
from hermes_memory_os.storage.counters import advance
from hermes_memory_os.storage.schema import batches, now

KIND = "fact"
FORMER = "former"  # what a node said before it was changed or deleted


@dataclass
class State:
    """A node as a changeset records it. A node that is deleted, or not yet made, has the empty state."""

    version: int | None = None  # the original's id, if the current version is a copy
    uri: str | None = None
    aliases: list[str] = field(default_factory=list)
    keywords: list[str] = field(default_factory=list)

    def places(self, node_id: str) -> set[Place]:
        original = {Place(self.uri, node_id)} if self.uri else set()
        return original | {Place(alias, node_id, is_alias=True) for alias in self.aliases}


def load_states(connection: Connection, node_ids: Collection[str]) -> dict[str, State]:
    states = {node_id: State() for node_id in node_ids}
    originals = select(nodes.c.id, func.coalesce(versions.c.copy_of, versions.c.id))
    originals = originals.join(versions, nodes.c.version_id == versions.c.id)
    for ids in batches(list(states)):
        for node_id, original in connection.execute(originals.where(nodes.c.id.in_(ids))):
            states[node_id].version = original
        for path in connection.execute(select(paths).where(paths.c.node_id.in_(ids)).order_by(paths.c.uri)):
            if path.is_alias:
                states[path.node_id].aliases.append(path.uri)
            else:
                states[path.node_id].uri = path.uri
        for row in connection.execute(select(glossary).where(glossary.c.node_id.in_(ids)).order_by(glossary.c.keyword)):
            states[row.node_id].keywords.append(row.keyword)
    return states


_RETIRE = (
    update(versions)
    .where(versions.c.id == select(nodes.c.version_id).where(nodes.c.id == bindparam("node")).scalar_subquery())
    .values(retired_at=bindparam("at"), replaced_by=bindparam("successor"))
)
_POINT = update(nodes).where(nodes.c.id == bindparam("node")).values(version_id=bindparam("successor"))
_ADD_VERSIONS = insert(versions).returning(versions.c.node_id, versions.c.id)


class Change:
    def __init__(self, connection: Connection, namespace: str, access: Access, origin: Origin | None = None) -> None:
        self.counter = advance(connection, namespace)
        self.connection = connection
        self.namespace = namespace
        self.author = access.author
        self.origin = origin or Origin()
        self.recorded: int | None = None  # the changeset, once there is one
        self._access = access
        self.tree = Tree(connection, namespace)
        self.time = now()
        self.said_at = self.time  # when the next text that is written was stated
        self._before: dict[str, State] = {}
        self._folders_made: set[str] = set()
        self._folders_gone: set[str] = set()

    def touch(self, node_ids: Collection[str]) -> dict[str, State]:
        """Call before editing nodes. Returns their states."""
        states = load_states(self.connection, node_ids)
        self._before = states | self._before
        return states

    def new_node(self) -> str:
        node_id = str(uuid.uuid4())
        row = {"id": node_id, "namespace": self.namespace, "created_at": self.time, "access_count": 0}
        self.connection.execute(insert(nodes), row)
        self._before[node_id] = State()
        return node_id

    def write(self, node_id: str, uri: str, draft: Draft, previous: Version | None = None) -> Version:
        """Give a node a new current version."""
        restated = previous if previous and previous.content == draft.content else None
        row: dict[str, Any] = {
            **asdict(draft),
            "uri": uri,
            "author": restated.author if restated else self.author,
            "stated_at": restated.stated_at if restated else self.said_at,
            "copy_of": None,
        }
        origin = self.origin
        if previous and not origin.allows_secrets and kept_secrets.carries_on(self.connection, previous, draft):
            origin = replace(origin, secrets_kept=True)
        version_id = self._succeed({node_id: row | {"origin": origin.stored()}})[node_id]
        return Version(
            version_id, self.namespace, node_id, created_at=self.time, retired_at=None, replaced_by=None, **row
        )

    def revive(self, earlier: Sequence[Version]) -> None:
        """Make a copy of each of these its node's current version. It keeps the original's provenance."""
        known = origins_of(self.connection, [old.id for old in earlier])
        self._succeed(
            {
                old.node_id: asdict(old.draft)
                | {"uri": old.uri, "author": old.author, "stated_at": old.stated_at, "copy_of": old.copy_of or old.id}
                | {"origin": known[old.id].stored()}
                for old in earlier
            }
        )

    def retire(self, node_ids: Collection[str]) -> None:
        self._point(dict.fromkeys(node_ids))

    def claim(self, places: Sequence[Place]) -> None:
        made, filled = self.tree.claim(places)
        self._note_folders(made, filled)

    def vacate(self, places: Collection[Place]) -> None:
        folders = {place.uri for place in places if not place.node_id}
        kept = self.tree.vacate([place.uri for place in places])
        self._note_folders(kept - folders, folders - kept)

    def set_keywords(self, keywords: Mapping[str, Sequence[str]]) -> None:
        for ids in batches(list(keywords)):
            self.connection.execute(delete(glossary).where(glossary.c.node_id.in_(ids)))
        rows = [{"node_id": node_id, "keyword": word} for node_id, words in keywords.items() for word in words]
        if rows:
            self.connection.execute(insert(glossary).values(namespace=self.namespace), rows)

    def record(self, action: str, uri: object, reason: str = "") -> int:
        """Write the changeset, tell the search index, and return the changeset's id."""
        self._access.check_write(str(uri))
        after = load_states(self.connection, self._before)
        present = {node_id: state.version is not None for node_id, state in after.items()}
        feed.mark(self.connection, self.namespace, KIND, self.counter, present)
        revised = {node: True for node, old in self._before.items() if old.version not in (None, after[node].version)}
        feed.mark(self.connection, self.namespace, FORMER, self.counter, revised)
        row = {
            "namespace": self.namespace,
            "author": self.author,
            "created_at": self.time,
            "action": action,
            "uri": str(uri),
            "reason": reason,
            "before": _side(self._before, self._folders_gone),
            "after": _side(after, self._folders_made),
        }
        self.recorded = int(self.connection.execute(insert(changesets).returning(changesets.c.id), row).scalar_one())
        return self.recorded

    def _succeed(self, rows: Mapping[str, Mapping[str, Any]]) -> dict[str, int]:
        if not rows:
            return {}
        common = {"namespace": self.namespace, "created_at": self.time}
        values = [{**common, **row, "node_id": node, "digest": digest(row["content"])} for node, row in rows.items()]
        successors = {row.node_id: row.id for row in self.connection.execute(_ADD_VERSIONS, values)}
        self._point(successors)
        return successors

    def _point(self, successors: Mapping[str, int | None]) -> None:
        if successors:
            rows = [{"node": node_id, "successor": successor} for node_id, successor in successors.items()]
            self.connection.execute(_RETIRE, [{**row, "at": self.time} for row in rows])
            self.connection.execute(_POINT, rows)

    def _note_folders(self, made: set[str], gone: set[str]) -> None:
        """A folder that this change both makes and removes is in neither list."""
        self._folders_made, self._folders_gone = (
            (self._folders_made - gone) | (made - self._folders_gone),
            (self._folders_gone - made) | (gone - self._folders_made),
        )


def _side(states: Mapping[str, State], folders: set[str]) -> dict[str, Any]:
    """One side of a changeset, with the folders that exist only on that side."""
    return {"nodes": {node_id: asdict(state) for node_id, state in states.items()}, "folders": sorted(folders)}
