"""The read-only views under ``system://``."""

import json
from collections.abc import Callable, Sequence

from sqlalchemy import Connection

from hermes_memory_os.base.release import VERSION
from hermes_memory_os.graph import browsing, glossary, upkeep
from hermes_memory_os.graph.browsing import Entry
from hermes_memory_os.graph.dates import day
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.graph.secret_names import shown_names
from hermes_memory_os.graph.tools.base import MAX_PAGE, domain_filter, shown
from hermes_memory_os.graph.tools.maintenance import Diagnostics, Random
from hermes_memory_os.graph.tree import Tree
from hermes_memory_os.graph.versions import Version
from hermes_memory_os.kernel.tools import Result
from hermes_memory_os.kernel.uri import DEFAULT_DOMAIN, Uri
from hermes_memory_os.text.quoting import clip, one_line

_HELP = (
    "Views: system://boot, system://recent[/N], system://tree, system://index/<domain>, system://glossary, "
    "system://stats, system://diagnostic/<domain>, system://random/<domain>, system://version"
)


def render(graph: Graph, uri: Uri) -> Result:
    name, argument = (*uri.segments, "", "")[:2]
    view = _VIEWS.get(name)
    return {"uri": str(uri), "content": view(graph, argument) if view else _HELP, "name": name if view else "help"}


def _boot(graph: Graph, _: str) -> str:
    """What to know at the start of a conversation."""
    sections = {
        "Standing rules": graph.read(browsing.rules)[:50],
        "Important": graph.read(browsing.latest, 20, 1),
        "Recent": graph.read(browsing.latest, 10),
    }
    listed: set[Version] = set()
    parts = []
    for title, facts in sections.items():
        if fresh := [fact for fact in facts if fact not in listed]:
            parts.append(f"{title}:\n{_lines(graph, sorted(fresh, key=lambda fact: -fact.priority))}")
            listed.update(fresh)
    return "\n\n".join(parts) or "Memory is empty."


def _recent(graph: Graph, argument: str) -> str:
    limit = min(max(int(argument), 1), 100) if argument.isdecimal() else 10
    return _lines(graph, graph.read(browsing.latest, limit))


def _index(graph: Graph, domain: str) -> str:
    top = Uri(domain_filter(domain)) if domain else None
    entries = graph.read(browsing.descendants, top, MAX_PAGE + 1)
    rows = [{"uri": str(uri), "rest": f": {_snippet(graph, fact)}" if fact else "/"} for _, uri, fact in entries]
    return _page(graph, "- {uri}{rest}", rows)


def _tree(graph: Graph, _: str) -> str:
    def look(connection: Connection, namespaces: Sequence[str]) -> list[tuple[Entry, int]]:
        domains = browsing.domains(connection, namespaces)
        tops = [top for name in domains for top in browsing.children(connection, namespaces, Uri(name), MAX_PAGE)[0]]
        return [(top, Tree(connection, top.namespace).count_children(top.uri)) for top in tops[:MAX_PAGE]]

    rows = [
        {"name": top.uri.name, "uri": str(top.uri), "snippet": _snippet(graph, top.version), "children_count": total}
        for top, total in graph.read(look)
    ]
    return _json(graph, rows)


def _glossary(graph: Graph, _: str) -> str:
    return _page(graph, "- {keyword} -> {uri}", [entry._asdict() for entry in graph.read(glossary.keywords)])


def _lines(graph: Graph, facts: Sequence[Version]) -> str:
    rows = [
        {"uri": fact.uri, "day": day(fact.stated_at, graph.zone), "text": _snippet(graph, fact, 200)} for fact in facts
    ]
    return _page(graph, "- {uri} [{day}] {text}", rows)


def _page(graph: Graph, line: str, rows: list[dict[str, str]]) -> str:
    more = ["(There is more. Use memory_graph_list or memory_graph_search.)"] if len(rows) > MAX_PAGE else []
    return "\n".join([*map(line.format_map, shown_names(graph, rows[:MAX_PAGE])), *more]) or "(none)"


def _snippet(graph: Graph, fact: Version | None, chars: int = 80) -> str:
    return clip(one_line(shown(fact, graph).content), chars) if fact else ""


def _json(graph: Graph, value: object) -> str:
    return json.dumps(shown_names(graph, value), ensure_ascii=False)


_VIEWS: dict[str, Callable[[Graph, str], str]] = {
    "boot": _boot,
    "recent": _recent,
    "index": _index,
    "tree": _tree,
    "glossary": _glossary,
    "stats": lambda graph, _: _json(graph, graph.read(upkeep.counts)),
    "diagnostic": lambda graph, domain: _json(graph, Diagnostics(domain=domain or DEFAULT_DOMAIN).run(graph)),
    "random": lambda graph, domain: _json(graph, Random(domain=domain).run(graph)),
    "version": lambda graph, _: f"hermes-memory-os {VERSION}",
}
