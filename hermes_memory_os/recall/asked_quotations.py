"""The quotations for a search by a person or the model. An outdated one is marked, and not held back."""

from dataclasses import replace

from hermes_memory_os.evidence import searching
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.kernel.turns import Quotation
from hermes_memory_os.recall import quotations, superseded


def find(graph: Graph, text: str, limit: int, *, with_outside: bool) -> list[Quotation]:
    hits = searching.find_hits(graph.core, graph.scope, text, limit, with_outside=with_outside, stays=graph.stays)
    found = [quotations.candidate(graph, hit) for hit in hits]
    superseded.mark_changed(graph, found)
    return [
        replace(hit.quotation, room=one.room, since_changed=one.outdated) for hit, one in zip(hits, found, strict=True)
    ]
