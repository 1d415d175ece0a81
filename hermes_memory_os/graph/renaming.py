"""Keeps a fact from being erased only for the name that was made up for it. This is the one time that a URI changes."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any

from sqlalchemy import Row, update

from hermes_memory_os.graph import naming
from hermes_memory_os.graph.change import Change
from hermes_memory_os.graph.tables import paths, versions
from hermes_memory_os.graph.tree import Place
from hermes_memory_os.kernel.uri import Uri
from hermes_memory_os.kernel.writes import Origin
from hermes_memory_os.storage.erasure import Erasure


def spared(
    matching: Sequence[Row[Any]], all_versions: Sequence[Row[Any]], places: Sequence[Place], erasure: Erasure
) -> dict[str, str]:
    """Of the versions whose name matches, the URIs that are no reason to erase, each with the URI that it is to have.

    That is the same one if only its running number matches, and a new one if the name came from an earlier text.
    """
    histories: defaultdict[str, list[Row[Any]]] = defaultdict(list)
    for row in matching:
        histories[row.uri].append(row)
    taken = {*(row.uri for row in all_versions), *(place.uri for place in places)}
    parents = {uri.rpartition("/")[0] for uri in taken}
    found = {}
    for old, history in histories.items():
        uri, latest = Uri.stored(old), history[-1]
        if erasure.matches([latest.content, latest.disclosure]) or not _is_made_up(uri.name, history):
            continue
        if erasure.matches(uri.name.removeprefix(naming.without_number(uri.name))):
            if not erasure.matches(naming.without_number(uri.name)):
                found[old] = old
        elif old not in parents and _is_outdated(uri.name, history, erasure):
            found[old] = _new_uri(uri.parent, latest.content, taken, erasure)
            taken.add(found[old])
    return found


def rename(change: Change, new_uris: Mapping[str, str]) -> None:
    for old, new in new_uris.items():
        for table in (paths, versions):
            change.connection.execute(update(table).filter_by(namespace=change.namespace, uri=old).values(uri=new))


def _is_made_up(name: str, history: Sequence[Row[Any]]) -> bool:
    """By rule, or by the model of the background pass. Any other is a title that somebody chose."""
    if len({row.node_id for row in history}) > 1:
        return False
    is_learned = Origin.load(history[0].origin).via == "learned"
    return is_learned or any(naming.is_made_from(name, row.content) for row in history)


def _is_outdated(name: str, history: Sequence[Row[Any]], erasure: Erasure) -> bool:
    was_said_earlier = any(erasure.matches(row.content) for row in history[:-1])
    return was_said_earlier and not naming.is_made_from(name, history[-1].content)


def _new_uri(parent: Uri, text: str, taken: set[str], erasure: Erasure) -> str:
    name = naming.name_for(text, parent.segments)
    wanted = Uri(parent.domain, (*parent.segments, naming.FALLBACK if erasure.matches(name) else name))
    return next(uri for number in count(1) if (uri := naming.numbered(str(wanted), number)) not in taken)
