"""Decides for one namespace what of an import is new, and where it goes. It only reads."""

import uuid
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain, count

from sqlalchemy import Connection, select

from hermes_memory_os.graph import naming
from hermes_memory_os.graph.tables import changesets, nodes, paths, versions
from hermes_memory_os.graph.tree import Place
from hermes_memory_os.kernel.uri import Uri
from hermes_memory_os.storage.receipts import Receipts
from hermes_memory_os.storage.schema import batches
from hermes_memory_os.transfer.batch import SourceFact

_IDS = uuid.UUID("5f0c1c0e-6f0b-4a53-9a55-6d656d6f7279")  # stored ids depend on it
_UUID_VERSION = slice(14, 15)


@dataclass
class Placed:
    fact: SourceFact
    node_id: str
    uri: Uri
    aliases: list[Uri] = field(default_factory=list)


@dataclass
class ImportPlan:
    new: list[Placed] = field(default_factory=list)
    updated: list[Placed] = field(default_factory=list)  # changed at the source, and not here, since the last import
    known: list[SourceFact] = field(default_factory=list)
    forgotten: int = 0
    elsewhere: Counter[str] = field(default_factory=Counter)  # the known ones that another namespace holds
    renamed: list[tuple[Uri, Uri]] = field(default_factory=list)


class Names:
    """A namespace's tree in memory, since a query for each of many thousand names would take minutes."""

    def __init__(self, connection: Connection, namespace: str) -> None:
        rows = connection.execute(select(paths).where(paths.c.namespace == namespace)).all()
        self._places = {row.uri: Place(row.uri, row.node_id, row.is_alias) for row in rows}
        self._originals = {row.node_id: Uri.stored(row.uri) for row in rows if row.node_id and not row.is_alias}
        self._numbers = Counter[Uri]()  # the last that each made-up name was given
        self._ever = set(connection.scalars(select(versions.c.uri).where(versions.c.namespace == namespace)))

    def real(self, uri: Uri) -> Uri:
        """With any alias among its parents replaced by the original."""
        for parent in uri.ancestors:
            if (place := self._places.get(str(parent))) and place.is_alias and place.node_id:
                original = self._originals[place.node_id]
                return self.real(Uri(original.domain, original.segments + uri.segments[len(parent.segments) :]))
        return uri

    def take(self, wanted: Uri, node_id: str, *, is_alias: bool = False) -> Uri:
        """The name, or the first free one like it. A fact may take a folder's, and an alias may not."""
        wanted = self.real(wanted)
        for uri in chain([wanted], (Uri.stored(f"{wanted}-{number}") for number in count(2))):
            if (there := self._places.get(str(uri))) is None or not (there.node_id or is_alias):
                break
        for parent in uri.ancestors:
            self._places.setdefault(str(parent), Place(str(parent)))
        self._places[str(uri)] = Place(str(uri), node_id, is_alias)
        self._originals.setdefault(node_id, uri)
        return uri

    def unused_for(self, fact: SourceFact) -> Uri:
        parent, text = fact.uri, fact.draft.content
        name = naming.name_for(text, parent.segments) if fact.keeps_secrets else naming.name_for_masked(text)
        wanted = self.real(Uri(parent.domain, (*parent.segments, name)))
        while True:
            self._numbers[wanted] += 1
            uri = Uri.stored(naming.numbered(str(wanted), self._numbers[wanted]))
            if str(uri) not in self._places and str(uri) not in self._ever:
                return uri


class Texts:
    """What a namespace says, and what it said before a correction: an import must not put that back beside it."""

    def __init__(self, connection: Connection, namespace: str) -> None:
        self.uris: defaultdict[str, list[str]] = defaultdict(list)
        self.ever: set[str] = set()  # also of facts that were deleted or undone, which erases nothing
        self.of_node: defaultdict[str, set[str]] = defaultdict(set)
        self.imported: dict[str, str] = {}  # the URI of each node whose current version an import wrote
        self._without_key: set[str] = set()  # the URIs of nodes with a random id, and not one from `SourceFact.key`
        for row in connection.execute(select(versions).where(versions.c.namespace == namespace)):
            if row.node_id[_UUID_VERSION] == "4":
                self._without_key.add(row.uri)
            self.ever.add(row.content)
            self.of_node[row.node_id].add(row.content)
            if not row.retired_at or row.replaced_by:
                self.uris[row.content].append(row.uri)
            if not row.retired_at and (row.origin or {}).get("via") == "import":
                self.imported[row.node_id] = row.uri

    def hold(self, fact: SourceFact) -> bool:
        uris = self.uris.get(fact.draft.content, [])
        if fact.was_unnamed and self._without_key.intersection(uris):
            return True
        return bool(uris) if fact.unnamed else any(_is_like(uri, fact.uri) for uri in uris)


def plan(
    connection: Connection, namespace: str, facts: Sequence[SourceFact], undone: set[str], receipts: Receipts
) -> ImportPlan:
    names, texts, made = Names(connection, namespace), Texts(connection, namespace), ImportPlan()
    ids = {fact: node_id_of(fact, undone) for fact in facts}
    current: dict[str, int | None] = {}
    for some in batches(list(ids.values())):
        found = connection.execute(select(nodes).where(nodes.c.id.in_(some))).all()
        current |= {row.id: row.version_id for row in found}
        made.elsewhere.update(row.namespace for row in found if row.namespace != namespace and row.version_id)
    for fact, node_id in ids.items():
        said, text = texts.of_node.get(node_id), fact.draft.content
        # An import that did not mask may have brought it in with its secret.
        is_here_unmasked = fact.unmasked and (fact.unmasked in texts.uris or fact.unmasked in (said or ()))
        text_erased = any(one and one not in texts.ever and receipts.has("text", one) for one in (text, fact.unmasked))
        # A note that was edited since has another text, and most likely still holds the forgotten words.
        node_erased = node_id not in current and receipts.has("node", node_id)
        if is_here_unmasked:
            made.known.append(fact)
        elif text_erased or node_erased:
            made.forgotten += 1
        elif node_id in current and (not said or text in said or fact.retired or not current[node_id]):
            made.known.append(fact)
        elif node_id in texts.imported:
            made.updated.append(Placed(fact, node_id, Uri.stored(texts.imported[node_id])))
        elif texts.hold(fact):
            made.known.append(fact)
        else:
            # If it has changed both here and at the source, both stay.
            node_id = str(uuid.uuid4()) if node_id in current else node_id
            made.new.append(Placed(fact, node_id, fact.uri))
            texts.uris[text].append(str(fact.uri))
            current[node_id] = None
            if fact.key:
                receipts.add("node", node_id)
    written = {placed.fact.draft.content for placed in (*made.new, *made.updated)}
    for text in written | texts.ever.intersection(fact.draft.content for fact in made.known):
        receipts.add("text", text)
    _name(made, names)
    return made


def _name(made: ImportPlan, names: Names) -> None:
    """Aliases come last, since one may have no children and so must give way."""
    living = [placed for placed in made.new if not placed.fact.retired]
    for placed in sorted(living, key=lambda placed: placed.fact.unnamed):
        fact = placed.fact
        placed.uri = names.take(names.unused_for(fact) if fact.unnamed else fact.uri, placed.node_id)
        if not fact.unnamed and placed.uri != fact.uri:
            made.renamed.append((fact.uri, placed.uri))
    wanted = [
        (alias, placed) for placed in living for alias in dict.fromkeys(placed.fact.aliases) if alias != placed.uri
    ]
    for alias, placed in sorted(wanted, key=lambda pair: -len(pair[0].segments)):
        placed.aliases.append(names.take(alias, placed.node_id, is_alias=True))
        if placed.aliases[-1] != alias:
            made.renamed.append((alias, placed.aliases[-1]))


def _is_like(uri: str, wanted: Uri) -> bool:
    stem, _, number = uri.rpartition("-")
    return uri == str(wanted) or (stem == str(wanted) and number.isdecimal())


def node_id_of(fact: SourceFact, undone: set[str]) -> str:
    """A fact that was deleted after its import stays deleted. One whose whole import was undone comes in anew."""
    if not fact.key:
        return str(uuid.uuid4())
    node_id = str(uuid.uuid5(_IDS, fact.key.encode(errors="backslashreplace").decode()))
    while node_id in undone:
        node_id = str(uuid.uuid5(_IDS, node_id))
    return node_id


def undone_nodes(connection: Connection) -> set[str]:
    """Of every namespace, since an import is also undone in order to repeat it for somebody else."""
    imports = select(changesets.c.before, changesets.c.after).where(
        changesets.c.action == "import", changesets.c.undone_by.is_not(None)
    )
    return {
        node_id
        for before, after in connection.execute(imports)
        for node_id, state in before["nodes"].items()
        if state["version"] is None and after["nodes"][node_id]["version"] is not None
    }
