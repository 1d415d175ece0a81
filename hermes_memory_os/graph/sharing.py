"""The write that copies a fact into shared memory."""

from dataclasses import replace

from hermes_memory_os.graph import naming, shared_copies, versions
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.graph.versions import Version
from hermes_memory_os.kernel.uri import MADE_UP_NAME, Uri
from hermes_memory_os.kernel.writes import Write

_LABELS = ("kind", "day", "repeats", "occasions", "keywords")  # a project and a pin are the person's own


def write_for(graph: Graph, uri: Uri, fact: Version) -> Write:
    """It replaces only what the same person shared of the same fact. Two people's facts can have one name."""
    history = graph.read(lambda connection, _: versions.ever_at(connection, fact.namespace, Uri.stored(fact.uri)))
    texts = [old.content for old in history if old.node_id == fact.node_id]
    is_title = not MADE_UP_NAME.fullmatch(uri.name) and not any(naming.is_made_from(uri.name, text) for text in texts)
    there = entry.version if (entry := graph.find(uri, shared=True)) else None
    own = [fact] if fact.shared else []
    if known := shared_copies.of(graph).get(fact.node_id):
        own.append(known.copy)
    if there and is_title and not _is_learned(graph, history[-1]) and there.author == graph.access.author:
        own.append(there)
    if own:
        write = Write("update", own[0].uri, fact.content)
    else:
        write = Write("create", str(uri.parent), fact.content, title=uri.name if is_title and not there else "")
    return replace(
        write,
        priority=fact.priority,
        disclosure=fact.disclosure,
        valid_until=fact.valid_until.isoformat() if fact.valid_until else "",
        labels={label: getattr(fact, label) for label in _LABELS},
    )


def _is_learned(graph: Graph, first: Version) -> bool:
    """Then a model chose its name, and may choose the same for another fact."""
    return graph.read(lambda connection, _: versions.origins_of(connection, [first.id]))[first.id].via == "learned"
