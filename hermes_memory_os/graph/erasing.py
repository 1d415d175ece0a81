"""Takes a text out of the graph for good: versions, names, keywords, provenance and changesets. Nothing is recorded."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, delete, select, update

from hermes_memory_os.graph import renaming
from hermes_memory_os.graph.change import FORMER, KIND, Change, load_states
from hermes_memory_os.graph.tables import changesets, fact_sources, glossary, nodes, paths, versions
from hermes_memory_os.graph.tree import Place
from hermes_memory_os.kernel.uri import MADE_UP_NAME, Uri
from hermes_memory_os.kernel.writes import Origin
from hermes_memory_os.search import feed
from hermes_memory_os.storage import counters
from hermes_memory_os.storage.erasure import Erasure
from hermes_memory_os.storage.schema import batches

_WORDED_LABELS = ("project", "occasions", "keywords")


class Snapshot(NamedTuple):
    """All that one namespace's graph holds in words, to be searched outside any transaction."""

    position: counters.Position | None
    versions: Sequence[Row[Any]]
    places: list[Place]
    keywords: list[tuple[str, str]]  # node, keyword
    changesets: Sequence[Row[Any]]
    sources: Sequence[Row[Any]]


@dataclass
class Erasable:
    """A fact whose latest version or own name matches goes whole. Of any other, only the versions that match go."""

    facts: dict[str, tuple[str, str]] = field(default_factory=dict)  # by node: the URI and the latest text
    versions: dict[int, str] = field(default_factory=dict)  # all that go, each with its node
    came_from: set[Origin] = field(default_factory=set)  # of those
    origins: dict[int, dict[str, Any]] = field(default_factory=dict)  # of versions that stay, cleaned
    labels: dict[int, dict[str, str]] = field(default_factory=dict)  # likewise
    names: list[Place] = field(default_factory=list)  # aliases, and folders that are left empty
    spared: dict[str, str] = field(default_factory=dict)  # made-up names of facts that stay: the URI, and its next
    folders: list[str] = field(default_factory=list)  # whose name matches, and which stay for what is in them
    wording: list[str] = field(default_factory=list)  # of the versions, names and keywords that go from facts that stay
    keywords: list[tuple[str, str]] = field(default_factory=list)  # node, keyword
    changesets: dict[int, dict[str, Any] | None] = field(default_factory=dict)  # cleaned, or None for one that goes

    @property
    def renamed(self) -> dict[str, str]:
        return {old: new for old, new in self.spared.items() if new != old}

    @property
    def mentions(self) -> int:
        """How many versions, quotations, names and keywords go from facts that stay."""
        earlier = sum(node_id not in self.facts for node_id in self.versions.values())
        return earlier + len(self.origins) + len(self.labels) + len(self.names) + len(self.renamed) + len(self.keywords)


def snapshot(connection: Connection, namespace: str) -> Snapshot:
    texts = select(
        *(versions.c[name] for name in ("id", "node_id", "uri", "content", "disclosure", "origin", *_WORDED_LABELS))
    )
    places = select(paths.c.uri, paths.c.node_id, paths.c.is_alias).filter_by(namespace=namespace)
    keywords = select(glossary.c.node_id, glossary.c.keyword).filter_by(namespace=namespace)
    return Snapshot(
        counters.positions(connection, [namespace]).get(namespace),
        connection.execute(texts.filter_by(namespace=namespace).order_by(versions.c.id)).all(),
        list(map(Place._make, connection.execute(places))),
        [(node, word) for node, word in connection.execute(keywords)],
        connection.execute(select(changesets).filter_by(namespace=namespace)).all(),
        connection.execute(select(fact_sources).filter_by(namespace=namespace)).all(),
    )


def find(
    graph: Snapshot, erasure: Erasure, chosen: Collection[str] = (), known: Collection[int] | None = None
) -> Erasable:
    """`chosen` are nodes that go whatever they say. With `known`, a fact that has any other version is left alone."""
    changed = set() if known is None else {row.node_id for row in graph.versions if row.id not in known}
    found, rows = Erasable(), [row for row in graph.versions if row.node_id not in changed]
    named = [row for row in rows if row.node_id not in chosen and erasure.matches(own_name(row.uri))]
    found.spared = renaming.spared(named, graph.versions, graph.places, erasure)
    matching = {row.id for row in rows if erasure.matches([row.content, row.disclosure, _learned_from(row)])}
    matching |= {row.id for row in named if row.uri not in found.spared}
    for node_id, row in {row.node_id: row for row in rows}.items():
        if row.id in matching or node_id in chosen:
            found.facts[node_id] = row.uri, row.content
    for row in rows:
        if row.id in matching or row.node_id in found.facts:
            found.versions[row.id] = row.node_id
            found.came_from.add(Origin.load(row.origin))
            if row.node_id not in found.facts:
                found.wording.append(f"{row.uri} {row.content}")
        else:
            _clean(row, erasure, found)
    said_again = (source for source in graph.sources if source.node_id in found.facts)
    found.came_from |= {Origin(conversation=source.session, turn=source.turn_id) for source in said_again}
    _find_names(graph, erasure, found)
    found.keywords = [
        (node, word) for node, word in graph.keywords if node not in found.facts and erasure.matches(word)
    ]
    found.wording += [*(place.uri for place in found.names), *(word for _, word in found.keywords)]
    found.wording += found.renamed
    found.changesets = _cleaned_changesets(graph, erasure, found)
    return found


def _learned_from(version: Row[Any]) -> str:
    """A learned fact is a model's rewording of its quotation, and goes with it."""
    origin = version.origin or {}
    return str(origin.get("quote", "")) if origin.get("via") == "learned" else ""


def _clean(version: Row[Any], erasure: Erasure, found: Erasable) -> None:
    """Of a version that stays, the provenance and the labels may still hold the text."""
    if version.origin and (cleaned := without(erasure, version.origin)) != version.origin:
        found.origins[version.id] = cleaned
    for name in _WORDED_LABELS:
        if (label := getattr(version, name)) and erasure.matches(label):
            kept = (line for line in label.splitlines() if not erasure.matches(line))
            found.labels.setdefault(version.id, {})[name] = "\n".join(kept)


def _find_names(graph: Snapshot, erasure: Erasure, found: Erasable) -> None:
    matching = [
        place for place in graph.places if place.uri not in found.spared and erasure.matches(own_name(place.uri))
    ]
    aliases = {place for place in matching if place.is_alias and place.node_id not in found.facts}
    going = {*aliases, *(place for place in matching if not place.node_id)}
    staying = (place for place in graph.places if place.node_id not in found.facts and place not in going)
    in_use = {str(folder) for place in staying for folder in Uri.stored(place.uri).ancestors} if matching else set()
    found.folders = [place.uri for place in matching if place.uri in in_use]
    # `places` holds neither domains nor the folders of deleted facts, so the versions' URIs are searched too.
    listed = set(found.folders)
    for uri in dict.fromkeys(row.uri for row in graph.versions if row.node_id not in found.facts):
        if erasure.matches(_folders_of(uri)) and listed.isdisjoint(map(str, Uri.stored(uri).ancestors)):
            found.folders.append(uri)
    found.names = [place for place in matching if place in aliases or (place in going and place.uri not in in_use)]


def without(erasure: Erasure, origin: dict[str, Any]) -> dict[str, Any]:
    """A stored `Origin` that quotes neither the text nor a turn that goes, and names no source by the text."""
    cleaned = dict(origin)
    if origin.get("turn") in erasure.turns or erasure.matches(origin.get("quote")):
        cleaned.pop("quote", None)
    if erasure.matches(origin.get("project")):
        del cleaned["project"]
    if "outside" in origin:
        cleaned["outside"] = ["?" if erasure.matches(source) else source for source in origin["outside"]]
    return cleaned


def erase(change: Change, found: Erasable) -> None:
    """`found` must be of the graph as it is now."""
    connection, namespace = change.connection, change.namespace
    states = load_states(connection, found.facts)
    places = {*found.names, *(place for node_id, state in states.items() for place in state.places(node_id))}
    change.vacate(places)
    _drop_empty_folders(change, {parent for place in places for parent in Uri.stored(place.uri).ancestors})
    change.set_keywords(dict.fromkeys(found.facts, ()))
    for node_id, word in found.keywords:
        connection.execute(delete(glossary).where(glossary.c.node_id == node_id, glossary.c.keyword == word))
    moved = change.tree.places(found.renamed).values()
    renaming.rename(change, found.renamed)
    for version_id, origin in found.origins.items():
        connection.execute(update(versions).where(versions.c.id == version_id).values(origin=origin))
    for version_id, labels in found.labels.items():
        connection.execute(update(versions).where(versions.c.id == version_id).values(labels))
    for ids in batches(list(found.versions)):
        connection.execute(delete(versions).where(versions.c.id.in_(ids)))
        ours = versions.c.namespace == namespace
        connection.execute(update(versions).where(ours, versions.c.replaced_by.in_(ids)).values(replaced_by=None))
    for node_ids in batches(list(found.facts)):
        connection.execute(delete(nodes).where(nodes.c.id.in_(node_ids)))
        connection.execute(delete(fact_sources).where(fact_sources.c.node_id.in_(node_ids)))
    for ids in batches([number for number, cleaned in found.changesets.items() if cleaned is None]):
        connection.execute(delete(changesets).where(changesets.c.id.in_(ids)))
    for number, cleaned in found.changesets.items():
        if cleaned is not None:
            connection.execute(update(changesets).where(changesets.c.id == number).values(cleaned))

    renamed = {place.node_id for place in (*found.names, *moved) if place.node_id}
    renamed |= {node for node, _ in found.keywords}
    gone = dict.fromkeys(found.facts, False)
    feed.mark(connection, namespace, KIND, change.counter, dict.fromkeys(renamed, True) | gone)
    feed.mark(connection, namespace, FORMER, change.counter, dict.fromkeys(found.versions.values(), True) | gone)


def own_name(uri: str) -> str:
    """The last segment. Empty for one such as note-3, or erasing "note" would take facts that do not say it."""
    name = uri.partition("://")[2].rpartition("/")[2]
    return "" if MADE_UP_NAME.fullmatch(name) else name


def _folders_of(uri: str) -> list[str]:
    domain, _, path = uri.partition("://")
    folders = [name for name in path.split("/")[:-1] if not MADE_UP_NAME.fullmatch(name)]
    return folders if domain in ("core", "rules", "cron") else [domain, *folders]


def _drop_empty_folders(change: Change, parents: Collection[Uri]) -> None:
    """A folder's name can tell what was in it."""
    for parent in sorted(parents, key=lambda uri: -len(uri.segments)):
        place = change.tree.places([str(parent)]).get(str(parent))
        if place and not place.node_id and not change.tree.count_children(parent):
            change.vacate([place])


def _cleaned_changesets(graph: Snapshot, erasure: Erasure, found: Erasable) -> dict[int, dict[str, Any] | None]:
    """One that is about other facts too, such as an import, stays and can still be undone for those."""
    staying = {*found.folders, *found.spared}

    def goes(uri: str) -> bool:
        return uri not in staying and erasure.matches(own_name(uri))

    def side(stored: dict[str, Any]) -> dict[str, Any]:
        kept = {
            node_id: state
            | {"uri": found.spared.get(state["uri"], state["uri"])}
            | {"aliases": [name for name in state["aliases"] if not goes(name)]}
            | {"keywords": [word for word in state["keywords"] if not erasure.matches(word)]}
            for node_id, state in stored["nodes"].items()
            if node_id not in found.facts
        }
        return {"nodes": kept, "folders": [name for name in stored["folders"] if not goes(name)]}

    uris = {uri for uri, _ in found.facts.values()}
    cleaned: dict[int, dict[str, Any] | None] = {}
    for row in graph.changesets:
        before, after = side(row.before), side(row.after)
        reason = "" if erasure.matches(row.reason) else row.reason
        uri = found.spared.get(row.uri, row.uri)
        emptied = (before, after) != (row.before, row.after) and before["nodes"] == after["nodes"]
        if emptied or goes(row.uri) or (row.uri in uris and not before["nodes"]):
            cleaned[row.id] = None
        elif (before, after, reason, uri) != (row.before, row.after, row.reason, row.uri):
            cleaned[row.id] = {"before": before, "after": after, "reason": reason, "uri": uri}
    return cleaned
