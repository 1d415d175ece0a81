from functools import partial

from hermes_memory_os.base.scope import Scope
from hermes_memory_os.graph import health, tables
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.graph.merging import settle_names
from hermes_memory_os.graph.secret_names import shown_names
from hermes_memory_os.graph.tools import maintenance, reading, writing
from hermes_memory_os.graph.tools.base import GraphTool
from hermes_memory_os.hookspecs import hookimpl
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.health import Check
from hermes_memory_os.kernel.tools import Result, Tool
from hermes_memory_os.storage.claims import Claim

_TOOLS: tuple[type[GraphTool], ...] = (
    reading.Read,
    writing.Create,
    writing.Update,
    writing.Delete,
    reading.List,
    reading.Search,
    writing.Alias,
    writing.GlossaryAdd,
    reading.GlossaryScan,
    maintenance.Recall,
    maintenance.Orphans,
    maintenance.Random,
    maintenance.Diagnostics,
    maintenance.Purge,
)


@hookimpl
def tools() -> list[Tool]:
    return [Tool("memory_graph", arguments, _run) for arguments in _TOOLS]


@hookimpl
def health_checks(core: Core) -> list[Check]:
    return [
        Check("store", partial(health.check_store, core)),
        Check("search", partial(health.check_search, core)),
        Check("namespaces", partial(health.check_isolation, core)),
    ]


@hookimpl
def claims() -> list[Claim]:
    graph = [tables.nodes, tables.versions, tables.paths, tables.glossary, tables.changesets, tables.fact_sources]
    return [Claim(tables=graph, before_merge=settle_names)]


def _run(core: Core, scope: Scope, arguments: GraphTool) -> Result:
    graph = Graph(core, scope)
    return shown_names(graph, arguments.run(graph))
