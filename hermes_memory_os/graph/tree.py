"""The names in one namespace. Every name's parent exists, and no alias has children."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, and_, bindparam, delete, func, insert, select

from hermes_memory_os.graph.refusals import UriTaken
from hermes_memory_os.graph.tables import paths
from hermes_memory_os.kernel.uri import Uri
from hermes_memory_os.storage.schema import batches


class Place(NamedTuple):
    uri: str
    node_id: str | None = None  # None for a folder
    is_alias: bool = False


_PLACES = select(paths.c.uri, paths.c.node_id, paths.c.is_alias)
_AT = _PLACES.where(paths.c.namespace == bindparam("name"), paths.c.uri.in_(bindparam("uris", expanding=True)))


def below(column: ColumnElement[Any], uri: Uri) -> ColumnElement[bool]:
    """A range, since LIKE ignores case on SQLite. "0" is the character after "/"."""
    prefix = str(uri).removesuffix("/")
    return and_(column > prefix + "/", column < prefix + "0")


@dataclass(frozen=True)
class Tree:
    connection: Connection
    namespace: str

    def places(self, uris: Collection[str]) -> dict[str, Place]:
        found = (self.connection.execute(_AT, {"name": self.namespace, "uris": some}) for some in batches(list(uris)))
        return {row.uri: Place(*row) for rows in found for row in rows}

    def locate(self, uri: Uri) -> tuple[Uri, Place | None]:
        """What is at the URI, and its spelling with any alias among its parents replaced by the original."""
        found = self.places([str(name) for name in (*uri.ancestors, uri)])
        for ancestor in uri.ancestors:
            if (place := found.get(str(ancestor))) and place.is_alias:
                return self.locate(self.original(place).child("/".join(uri.segments[len(ancestor.segments) :])))
        return uri, found.get(str(uri))

    def original(self, place: Place) -> Uri:
        return Uri.stored(self.names(place.node_id)[0] if place.node_id and place.is_alias else place.uri)

    def names(self, node_id: str) -> list[str]:
        """The original, then the aliases."""
        query = select(paths.c.uri).where(paths.c.node_id == node_id).order_by(paths.c.is_alias, paths.c.uri)
        return list(self.connection.scalars(query))

    def subtree(self, uri: Uri) -> list[Place]:
        """Everything below the URI, without the URI itself."""
        query = _PLACES.where(paths.c.namespace == self.namespace, below(paths.c.uri, uri))
        return [Place(*row) for row in self.connection.execute(query)]

    def count_children(self, uri: Uri) -> int:
        query = select(func.count()).where(paths.c.namespace == self.namespace, paths.c.parent == str(uri))
        return self.connection.scalar(query) or 0

    def claim(self, wanted: Sequence[Place]) -> tuple[set[str], set[str]]:
        """Put these in place with their parents. Returns the folders made, and the folders that a fact took over."""
        parents = {str(parent): Place(str(parent)) for place in wanted for parent in Uri.stored(place.uri).ancestors}
        planned = parents | {place.uri: place for place in wanted}
        existing = self.places(planned)
        for uri, there in existing.items():
            if there.is_alias or (planned[uri].node_id and there.node_id) or planned[uri].is_alias:
                raise UriTaken(uri)
        filled = {uri for uri in existing if planned[uri].node_id}
        new = [place for uri, place in planned.items() if uri in filled or uri not in existing]
        self._delete(filled)
        self._insert(new)
        return {place.uri for place in new if not place.node_id}, filled

    def vacate(self, uris: Collection[str]) -> set[str]:
        """Remove these names. One that still has other children stays as a folder; returns those."""
        self._delete(uris)
        in_use: set[str] = set()
        for some in batches(list(uris)):
            query = select(paths.c.parent).where(paths.c.namespace == self.namespace, paths.c.parent.in_(some))
            in_use.update(self.connection.scalars(query.distinct()))
        kept = (in_use | {str(parent) for uri in in_use for parent in Uri.stored(uri).ancestors}) & set(uris)
        self._insert([Place(uri) for uri in kept])
        return kept

    def _delete(self, uris: Collection[str]) -> None:
        for some in batches(list(uris)):
            self.connection.execute(delete(paths).where(paths.c.namespace == self.namespace, paths.c.uri.in_(some)))

    def _insert(self, places: Sequence[Place]) -> None:
        if places:
            rows = [{"parent": str(Uri.stored(place.uri).parent), **place._asdict()} for place in places]
            self.connection.execute(insert(paths).values(namespace=self.namespace), rows)
