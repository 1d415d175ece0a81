from functools import partial

from hermes_memory_os.core import Core
from hermes_memory_os.extension import ChatCommand, Check, Result, Tool
from hermes_memory_os.graph import health, tables
from hermes_memory_os.graph.dates import day
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.graph.merging import settle_names
from hermes_memory_os.graph.tools import reading, tending, writing
from hermes_memory_os.graph.tools.base import GraphTool
from hermes_memory_os.hookspecs import hookimpl
from hermes_memory_os.language import Language
from hermes_memory_os.scope import Scope
from hermes_memory_os.storage.claims import Claim
from hermes_memory_os.text.quoting import for_chat, snippet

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
    tending.Recall,
    tending.Orphans,
    tending.Random,
    tending.Diagnostics,
    tending.Purge,
)


@hookimpl
def tools() -> list[Tool]:
    return [Tool("memory_graph", arguments, _run) for arguments in _TOOLS]


@hookimpl
def chat_commands() -> list[ChatCommand]:
    return [ChatCommand("search", "<words>", ("find saved facts", "查找已保存的事实"), _search)]


@hookimpl
def health_checks(core: Core) -> list[Check]:
    return [
        Check("store", partial(health.check_store, core)),
        Check("search", partial(health.check_search, core)),
        Check("isolation", partial(health.check_isolation, core)),
    ]


@hookimpl
def claims() -> list[Claim]:
    graph = [tables.nodes, tables.versions, tables.paths, tables.glossary, tables.changesets]
    return [Claim(tables=graph, before_merge=settle_names)]


def _run(core: Core, scope: Scope, arguments: GraphTool) -> Result:
    return arguments.run(Graph(core, scope))


def _search(core: Core, scope: Scope, text: str, language: Language) -> str:
    if not text:
        return language.pick("Say what to look for: /mem search piano", "请说明要找什么：/mem search 练琴")
    graph = Graph(core, scope)
    lines = [
        f"{for_chat(hit.version.uri)} ({day(hit.version.stated_at, graph.zone)}"
        f"{language.pick(', expired', '，已过期') if hit.version.expired else ''})\n"
        + for_chat(snippet(hit.version.content, hit.terms, 200))
        for hit in graph.search(text, 8)
    ]
    return "\n\n".join(lines) or language.pick("No saved fact matches.", "没有找到相关的事实。")
