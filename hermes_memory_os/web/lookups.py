"""Finds the facts that an address or a form names. They name a fact by its node, since two can have one URI."""

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.graph import catalog, versions
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.graph.versions import Version


def no_such_fact() -> MemoryOSError:
    return MemoryOSError(
        "not_found",
        "That fact is not here any more. Nothing was changed.",
        "这条事实已经不在了。未做任何更改。",
    )


def current_facts(graph: Graph, node_ids: list[str]) -> list[Version]:
    """Without those that are gone, or that the visitor may not read."""
    if not node_ids:
        raise MemoryOSError("bad_argument", "Select at least one fact first.", "请先选择至少一条事实。")
    found = graph.read(versions.current, node_ids)
    if not found:
        raise no_such_fact()
    return [found[node_id] for node_id in node_ids if node_id in found]


def changeable_facts(graph: Graph, node_ids: list[str]) -> list[Version]:
    facts = current_facts(graph, node_ids)
    if any(fact.namespace not in graph.writable for fact in facts):
        raise MemoryOSError(
            "forbidden",
            "Only the owner can change a shared fact. Nothing was changed.",
            "只有所有者可以更改共享的事实。未做任何更改。",
        )
    return facts


def texts_shown(graph: Graph, fact: Version, version_ids: list[int]) -> list[str]:
    """What the fact said on the page that sent these versions. A pin makes a new version, but leaves the text."""
    if fact.id in version_ids:
        return [fact.content]
    return [old.content for old in graph.read(catalog.of_node, fact.node_id) if old.id in version_ids]


def changed_meanwhile() -> MemoryOSError:
    return MemoryOSError(
        "stale",
        "A fact has changed since you opened this page, so nothing was done. Check it, and try again.",
        "有事实在你打开此页之后已有更改，因此未做任何更改。请核对后重试。",
    )
