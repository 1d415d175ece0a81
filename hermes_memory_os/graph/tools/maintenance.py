"""The tools for reviewing and tidying the graph."""

import random
from collections.abc import Sequence

from pydantic import Field
from sqlalchemy import Connection

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.graph import upkeep, versions
from hermes_memory_os.graph.browsing import Entry
from hermes_memory_os.graph.change import State, load_states
from hermes_memory_os.graph.dates import stamp
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.graph.tools.base import GraphTool, Limit, Offset, WritingTool, domain_filter, node_uuid, shown
from hermes_memory_os.graph.tree import Tree
from hermes_memory_os.graph.upkeep import Usage
from hermes_memory_os.graph.uses import Uses
from hermes_memory_os.graph.versions import Version
from hermes_memory_os.kernel.tools import Result
from hermes_memory_os.kernel.uri import DEFAULT_DOMAIN, Uri
from hermes_memory_os.kernel.writes import Write
from hermes_memory_os.storage.schema import now
from hermes_memory_os.text.quoting import clip

_PAGE = 50


class Recall(GraphTool):
    """List important facts long unused. To answer a question, search instead."""

    name = "memory_graph_recall"

    limit: Limit = 5

    def run(self, graph: Graph) -> Result:
        chosen = sorted(_in_force(graph, ""), key=lambda use: (-use.weight, -use.idle_days))[: self.limit]
        node_ids = [use.node_id for use in chosen]
        texts = graph.read(versions.current, node_ids)
        graph.core.service(Uses).note(node_ids, at_once=True)
        recalled = [
            {
                "node_uuid": use.node_id,
                "name": Uri.stored(use.uri).name,
                "uri": use.uri,
                "content_snippet": clip(shown(texts[use.node_id], graph).content, 150),
                "priority": use.priority,
                "stale_days": int(use.idle_days),
                "weight": use.weight,
            }
            for use in chosen
            if use.node_id in texts
        ]
        return {"count": len(recalled), "recalled": recalled}


class Random(GraphTool):
    """Pick a random fact, favouring important and unused ones."""

    name = "memory_graph_random"

    domain: str = ""

    def run(self, graph: Graph) -> Result:
        uses = _in_force(graph, domain_filter(self.domain))
        if not uses:
            raise MemoryOSError(
                "empty",
                "There are no facts to pick from. Save one with memory_graph_create.",
                "没有可供挑选的事实。请先用 memory_graph_create 保存一条。",
            )
        use = random.choices(uses, [max(use.idle_days, 0.5) * 2**use.priority for use in uses])[0]
        accessed = stamp(use.accessed_at, graph.zone)
        return {"node_uuid": use.node_id, "uri": use.uri, "priority": use.priority, "last_accessed_at": accessed}


class Diagnostics(GraphTool):
    """Report stale, crowded and deleted facts."""

    name = "memory_graph_diagnostics"

    domain: str = DEFAULT_DOMAIN

    def run(self, graph: Graph) -> Result:
        domain = Uri.parse("", self.domain).domain
        uses = graph.read(lambda connection, _: upkeep.usage(connection, graph.writable, domain))
        stale = sorted((use for use in uses if use.idle_days > use.stale_after_days), key=lambda use: -use.weight)

        def structure(connection: Connection, _: Sequence[str]) -> tuple[list[Result], list[Result]]:
            crowded, orphaned = [], []
            for namespace in graph.writable:
                parents = dict(upkeep.crowded(connection, namespace, domain))
                facts = {uri: place.node_id for uri, place in Tree(connection, namespace).places(parents).items()}
                for uri, total in parents.items():
                    identity = facts.get(uri) or node_uuid(Entry(namespace, Uri.stored(uri), None))
                    crowded.append({"uuid": identity, "uri": uri, "child_count": total})
                orphaned += [{"uuid": node, "uri": uri} for node, uri in upkeep.deleted(connection, namespace, domain)]
            return crowded, orphaned

        crowded, orphaned = graph.read(structure)
        return {
            "stale_nodes": [_stale(use, graph) for use in stale[:_PAGE]],
            "crowded_nodes": crowded[:_PAGE],
            "orphaned_nodes": orphaned[:_PAGE],
            "totals": {"stale": len(stale), "crowded": len(crowded), "orphaned": len(orphaned)},
        }


class Orphans(GraphTool):
    """List replaced and deleted versions, with ids for purge."""

    name = "memory_graph_orphans"

    offset: Offset = 0

    def run(self, graph: Graph) -> Result:
        def look(connection: Connection, _: Sequence[str]) -> tuple[list[Version], int, dict[Version, State]]:
            page, total = upkeep.retired(connection, graph.writable, _PAGE, self.offset)
            later = versions.by_id(connection, graph.writable, [old.replaced_by for old in page if old.replaced_by])
            states = load_states(connection, {version.node_id for version in later.values()})
            return page, total, {version: states[version.node_id] for version in later.values()}

        page, total, successors = graph.read(look)
        targets = {
            version.id: {
                "id": version.id,
                "paths": sorted(place.uri for place in state.places(version.node_id)),
                "content_snippet": clip(shown(version, graph).content, 200),
            }
            for version, state in successors.items()
        }
        orphans = [
            {
                "id": old.id,
                "uri": old.uri,
                "content_snippet": clip(shown(old, graph).content, 200),
                "created_at": stamp(old.created_at, graph.zone),
                "deprecated": True,
                "migrated_to": old.replaced_by,
                "category": "deprecated" if old.replaced_by else "orphaned",
                "migration_target": targets.get(old.replaced_by or 0),
            }
            for old in page
        ]
        return {"count": len(orphans), "total": total, "orphans": orphans}


class Purge(WritingTool):
    """Erase one replaced or deleted version for good."""

    name = "memory_graph_purge"

    memory_id: int = Field(ge=0, lt=2**63)

    def write(self, graph: Graph) -> Write:
        found = graph.read(lambda connection, _: versions.by_id(connection, graph.writable, [self.memory_id]))
        if not found:
            raise upkeep.unknown_version(self.memory_id)
        old = found[self.memory_id]
        return Write("purge", old.uri, memory_id=old.id, shared=old.shared)

    def perform(self, graph: Graph, write: Write) -> Result:
        successor, node_gone = graph.change(lambda change: upkeep.purge(change, self.memory_id), shared=write.shared)
        return {"deleted_memory_id": self.memory_id, "chain_repaired_to": successor, "node_gc": node_gone}


def _in_force(graph: Graph, domain: str) -> list[Usage]:
    uses = graph.read(upkeep.usage, domain)
    moment = now()
    return [use for use in uses if use.valid_until is None or use.valid_until >= moment]


def _stale(use: Usage, graph: Graph) -> Result:
    return {
        "uuid": use.node_id,
        "uri": use.uri,
        "created_at": stamp(use.created_at, graph.zone),
        "last_accessed_at": stamp(use.accessed_at, graph.zone),
        "stale_days": int(use.idle_days),
        "threshold_days": use.stale_after_days,
        "priority": use.priority,
        "memory_id": use.memory_id,
    }
