"""Puts together what one turn is told."""

from collections.abc import Iterable, Sequence

from hermes_memory_os.core import Core
from hermes_memory_os.graph import browsing, searching
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.graph.searching import Hit
from hermes_memory_os.graph.versions import Version
from hermes_memory_os.recall import block, corrections, relevance
from hermes_memory_os.recall.settings import RecallSettings
from hermes_memory_os.scope import Scope
from hermes_memory_os.search.query import Query
from hermes_memory_os.text.quoting import clip, for_prompt, snippet
from hermes_memory_os.turns import Prompt

_CANDIDATES = 8
# A fact that scores far below the best one is noise, even on a turn that deserves recall.
_SHARE_OF_BEST = 0.4
_FACT_CHARS = 500
_INDEX_CHARS = 500
_CORRECTIONS_CHARS = 1000


def context_for(core: Core, scope: Scope, prompt: Prompt) -> str:
    settings = core.config.section(RecallSettings)
    if not settings.enabled or scope.audience == "nobody":
        return ""
    graph = Graph(core, scope)
    standing = corrections.Standing()
    if told := block.already_told(prompt.history):
        standing = graph.read(lambda connection, namespaces: corrections.compare(connection, namespaces, told))

    rules, left_out = _rules(graph, settings.rules_chars)
    new_rules = [line for rule, line in rules.items() if rule.node_id not in standing.in_context]
    if left_out and (new_rules or prompt.first_turn):
        new_rules.append(f"({left_out} more did not fit; memory_graph_list shows rules://)")

    changes = [block.withdrawal_line(item, why) for item, why in standing.gone]
    changes += [_line(graph, version) for version in standing.changed]
    covered = standing.in_context | {version.node_id for version in (*rules, *standing.changed)}
    hits = _relevant(graph, prompt.said or prompt.message, settings.max_facts)
    facts = [_line(graph, hit.version, hit.terms) for hit in hits if hit.version.node_id not in covered]
    job = graph.access.job if prompt.first_turn else ""
    return block.wrap(
        {
            "This is a cron job:": [f"It can save only under cron://{for_prompt(job)}, for its own later runs."]
            * bool(job),
            "Standing rules, to follow on every turn:": new_rules,
            # What does not fit is still uncorrected on the next turn, and comes then.
            "Changed since it was last shown; disregard the earlier text:": _within(changes, _CORRECTIONS_CHARS),
            "Facts that may bear on this message:": _within(facts, settings.facts_chars),
            "Saved paths and their numbers of facts (open with memory_graph_list or memory_graph_search):": (
                _index(graph) if prompt.first_turn else []
            ),
        }
    )


def _relevant(graph: Graph, message: str, limit: int) -> list[Hit]:
    if not (topic := relevance.topic_words(message)):
        return []
    hits, ranking = searching.search(graph.core, graph.access.readable, Query.parse(message), max(limit, _CANDIDATES))
    hits = [hit for hit in hits if not hit.version.expired and hit.terms & topic]
    if not relevance.is_relevant(topic, ranking, (hit.terms for hit in hits[:_CANDIDATES])):
        return []
    return [hit for hit in hits[:limit] if hit.score >= _SHARE_OF_BEST * hits[0].score]


def _rules(graph: Graph, budget: int) -> tuple[dict[Version, str], int]:
    """The rules that fit, each whole, and how many do not."""
    rules = graph.read(browsing.rules)
    lines = {block.fact_line(rule, rule.content, graph.zone): rule for rule in rules}
    fitting = {lines[line]: line for line in _fitting(lines, budget)}
    return fitting, len(rules) - len(fitting)


def _index(graph: Graph) -> list[str]:
    tops = [f"{for_prompt(uri)} ({total})" for uri, total in graph.read(browsing.top_level).most_common()]
    shown = _fitting(tops, _INDEX_CHARS)
    more = [f"and {len(tops) - len(shown)} more"] if len(shown) < len(tops) else []
    return [", ".join(shown + more)] if tops else []


def _line(graph: Graph, version: Version, terms: frozenset[str] = frozenset()) -> str:
    return block.fact_line(version, snippet(version.content, terms, _FACT_CHARS), graph.zone)


def _within(lines: Sequence[str], budget: int) -> list[str]:
    """`_fitting`, but the first line is cut short rather than lost."""
    return _fitting([clip(line, budget - 4) for line in lines[:1]] + list(lines[1:]), budget)


def _fitting(lines: Iterable[str], budget: int) -> list[str]:
    kept = []
    for line in lines:
        if len(line) < budget:
            kept.append(line)
            budget -= len(line) + 1
    return kept
