"""Create, update, alias, pin, add a keyword and delete, each inside a `Change`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from sqlalchemy import bindparam, select, union_all

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Words
from hermes_memory_os.base.scope import SHARED
from hermes_memory_os.graph import naming, tables, versions
from hermes_memory_os.graph.change import Change
from hermes_memory_os.graph.refusals import UriTaken, not_found
from hermes_memory_os.graph.tree import Place
from hermes_memory_os.graph.versions import Draft, Version
from hermes_memory_os.kernel.uri import SYSTEM, Uri

_PROBES = 16  # names that one query asks about
_EVER_USED = union_all(
    *(
        select(table.c.uri).where(
            table.c.namespace == bindparam("name"), table.c.uri.in_(bindparam("uris", expanding=True))
        )
        for table in (tables.paths, tables.versions)
    )
)


class Saved(NamedTuple):
    version: Version
    changed: bool


def create(change: Change, parent: Uri, title: str, draft: Draft, reason: str = "") -> Saved:
    saved = add(change, parent, title, draft)
    if saved.changed:
        change.record("create", saved.version.uri, reason)
    return saved


def add(change: Change, parent: Uri, title: str, draft: Draft) -> Saved:
    """`create` without its changeset, for a caller that records many at once."""
    if parent.child(title) == parent:
        parent, place = change.tree.locate(parent)
        parent = change.tree.original(place) if place else parent
        for twin in versions.with_text(change.connection, change.namespace, draft.content):
            if not twin.retired_at and Uri.stored(twin.uri).parent == parent and _repeats(draft, twin):
                return Saved(twin, changed=False)
        title = unused_name(change, parent, naming.name_for(draft.content, parent.segments))
    uri, place = change.tree.locate(_writable(parent.child(title)))
    if place and place.node_id:
        there = _current(change, place.node_id)
        if not _repeats(draft, there):
            raise UriTaken(uri)
        return Saved(there, changed=False)
    return Saved(_new_fact(change, uri, draft), changed=True)


def unused_name(change: Change, parent: Uri, wanted: str) -> str:
    """`wanted`, or `wanted-2` and so on. A deleted fact's name is not given out again, so that it can be restored."""
    parent = change.tree.locate(parent.child(wanted))[0].parent
    if not _taken(change, parent, wanted, [1])[0]:
        return wanted
    last = 1
    # In ever smaller strides, so that a few queries get past thousands of facts that begin alike.
    for stride in (_PROBES**3, _PROBES**2, _PROBES, 1):
        passed = _PROBES
        while passed == _PROBES:
            ahead = [last + stride * step for step in range(1, _PROBES + 1)]
            passed = [*_taken(change, parent, wanted, ahead), False].index(False)
            last += stride * passed
    return naming.numbered(wanted, last + 1)


def update(change: Change, uri: Uri, revise: Callable[[Version | None], Draft], reason: str = "") -> Saved:
    """`revise` gets the current version, or None for a folder, which then becomes a fact."""
    uri, place = _existing(change, uri)
    if place.node_id is None:
        version = _new_fact(change, uri, revise(None))
    else:
        previous = _current(change, place.node_id)
        if (draft := revise(previous)) == previous.draft:
            return Saved(previous, changed=False)
        change.touch([place.node_id])
        version = change.write(place.node_id, previous.uri, draft, previous)
    change.record("update", version.uri, reason)
    return Saved(version, changed=True)


def pin(change: Change, node_id: str, choice: str) -> Saved:
    """The new version keeps the old one's origin: to pin a text is neither to say it nor to choose its secrets."""
    fact = versions.current(change.connection, [change.namespace], [node_id]).get(node_id)
    if fact is None:
        raise not_found(node_id)
    if fact.pin == choice:
        return Saved(fact, changed=False)
    change.origin = versions.origins_of(change.connection, [fact.id])[fact.id]
    change.touch([node_id])
    version = change.write(node_id, fact.uri, replace(fact.draft, pin=choice), fact)
    change.record("pin" if choice == "in" else "unpin", fact.uri)
    return Saved(version, changed=True)


def alias(change: Change, uri: Uri, name: Uri) -> tuple[str, Uri]:
    """Returns the node's id and the alias as it is stored."""
    node_id = _fact_at(change, uri)
    name, place = change.tree.locate(_writable(name))
    if place is None or place.node_id != node_id:
        change.touch([node_id])
        change.claim([Place(str(name), node_id, is_alias=True)])
        change.record("alias", name)
    return node_id, name


def add_keyword(change: Change, uri: Uri, keyword: str) -> tuple[str, bool]:
    """Returns the node's id and whether the keyword is new to it."""
    node_id = _fact_at(change, uri)
    state = change.touch([node_id])[node_id]
    if keyword in state.keywords:
        return node_id, False
    change.set_keywords({node_id: [*state.keywords, keyword]})
    change.record("glossary_add", state.uri)
    return node_id, True


def delete(change: Change, uri: Uri, reason: str = "") -> int:
    """Remove a name and all below it, and return how many facts went. A fact goes with its original name only."""
    uri, top = _existing(change, uri)
    places = {top, *change.tree.subtree(uri)}
    states = change.touch({place.node_id for place in places if place.node_id})
    doomed = {place.node_id for place in places if place.node_id and not place.is_alias}
    change.vacate(places.union(*(states[node_id].places(node_id) for node_id in doomed)))
    change.set_keywords(dict.fromkeys(doomed, ()))
    change.retire(doomed)
    change.record("delete", uri, reason)
    return len(doomed)


def delete_alone(change: Change, uri: Uri, reason: str = "") -> None:
    """Unlike `delete`, this leaves the facts that are filed below it."""
    node_id = _fact_at(change, uri)
    state = change.touch([node_id])[node_id]
    change.vacate(state.places(node_id))
    change.set_keywords({node_id: ()})
    change.retire([node_id])
    change.record("delete", state.uri, reason)


def _repeats(draft: Draft, fact: Version) -> bool:
    """The same text, with the same options or none."""
    unlabelled = Draft(fact.content, fact.priority, fact.disclosure, fact.valid_until)
    return draft in (fact.draft, unlabelled, Draft(fact.content))


def _new_fact(change: Change, uri: Uri, draft: Draft) -> Version:
    node_id = change.new_node()
    change.claim([Place(str(uri), node_id)])
    if not draft.project and change.namespace != SHARED:
        draft = replace(draft, project=change.origin.project)
    return change.write(node_id, str(uri), draft)


def _taken(change: Change, parent: Uri, wanted: str, numbers: Sequence[int]) -> list[bool]:
    """Whether the name with each of the numbers is in use, or ever was."""
    first = str(parent.child(wanted))
    uris = [naming.numbered(first, number) for number in numbers]
    used = set(change.connection.scalars(_EVER_USED, {"name": change.namespace, "uris": uris}))
    return [uri in used for uri in uris]


def _writable(uri: Uri) -> Uri:
    if uri.domain == SYSTEM:
        raise MemoryOSError(
            "bad_uri",
            "system:// holds read-only views; nothing was changed. Use another domain, such as core://.",
            "system:// 是只读视图，未做任何更改。请使用其他域，如 core://。",
        )
    if not uri.segments:
        raise MemoryOSError(
            "bad_uri",
            f"{uri} is a whole domain; nothing was changed. Name a path in it, such as {uri}family.",
            f"{uri} 是整个域，未做任何更改。请指定其中的路径，如 {uri}family。",
        )
    return uri


def _existing(change: Change, uri: Uri) -> tuple[Uri, Place]:
    uri, place = change.tree.locate(_writable(uri))
    if place is None:
        raise not_found(uri)
    return uri, place


def _fact_at(change: Change, uri: Uri) -> str:
    if node_id := _existing(change, uri)[1].node_id:
        return node_id
    raise MemoryOSError(
        "not_a_fact",
        f"{uri} is a folder with no text; nothing was changed. Name a fact below it, or give it text with "
        "memory_graph_update first.",
        f"{uri} 只是一个没有内容的目录，未做任何更改。请指定它下面的一条事实。",
        for_person=Words(
            "That is a folder. Choose a fact in it. Nothing was changed.",
            "这是一个目录，请选择其中的一条事实。未做任何更改。",
        ),
    )


def _current(change: Change, node_id: str) -> Version:
    return versions.current(change.connection, [change.namespace], [node_id])[node_id]
