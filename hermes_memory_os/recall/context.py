"""Puts together what one turn is told."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from hermes_memory_os.base.scope import OWNER, Scope
from hermes_memory_os.evidence.store import Row
from hermes_memory_os.graph import browsing, secret_names, versions
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.graph.versions import Version
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.turns import Prompt
from hermes_memory_os.recall import block, pipeline
from hermes_memory_os.recall.candidates import FactCandidate, QuotationCandidate, RecallCandidate
from hermes_memory_os.recall.message import ParsedMessage
from hermes_memory_os.recall.pipeline import Selection
from hermes_memory_os.recall.policy import Strategy, recall_policy
from hermes_memory_os.recall.settings import RecallSettings
from hermes_memory_os.text.quoting import clip, for_prompt, snippet
from hermes_memory_os.text.secrets import MASK, mask_secrets

C = TypeVar("C", bound=RecallCandidate)

_FACT_CHARS = 500
_QUOTATION_CHARS = 450
_FORMER_CHARS = 600
_STRATEGY_CHARS = 600
_INDEX_CHARS = 500
_INDEX_PATHS = 50  # more than can fit
_CORRECTIONS_CHARS = 1000
_ABOUT_MASKS = "(A secret is masked. The user sees what is stored with /mem search, and gives you one with /mem add.)"


@dataclass(frozen=True)
class Context:
    text: str
    selection: Selection | None = None  # None where recall is off


@dataclass(frozen=True)
class _Corrections:
    """What has become of the facts that the model was shown."""

    in_context: set[str] = field(default_factory=set)  # nodes whose current text the model can see
    changed: list[Version] = field(default_factory=list)
    gone: list[tuple[block.Shown, str]] = field(default_factory=list)  # with the reason


def context_for(core: Core, scope: Scope, prompt: Prompt) -> str:
    return compose(core, scope, prompt).text


def compose(core: Core, scope: Scope, prompt: Prompt, *, on_a_turn: bool = False) -> Context:
    """A turn goes on without an index that is still loading. Any other caller waits for it."""
    settings = core.config.section(RecallSettings)
    if not settings.enabled or scope.audience == "nobody":
        return Context("")
    graph = Graph(core, scope)
    corrected = _Corrections()
    if shown := block.already_shown(prompt.history):
        corrected = _corrections(graph, shown)

    rules, left_out = _rules(graph, settings.rules_chars)
    new_rules = [line for rule, line in rules.items() if rule.node_id not in corrected.in_context]
    if left_out and (new_rules or prompt.first_turn):
        new_rules.append(f"({left_out} more did not fit; memory_graph_list shows rules://)")
    changes = [block.withdrawal_line(item, why) for item, why in corrected.gone]
    changes += [_line(graph, version) for version in corrected.changed]

    # The tools' results are left out: they are long, and the first to go when a conversation is compacted.
    seen = "\n".join(str(old.get("content") or "") for old in prompt.history if old.get("role") != "tool")

    def is_in_context(row: Row) -> bool:
        return bool(seen) and (row.text[:200] in seen or for_prompt(row.text[:200]) in seen)

    message = ParsedMessage.read(prompt.said or prompt.message, prompt.previous, graph.zone)
    selection = pipeline.select(graph, message, is_in_context, on_a_turn=on_a_turn)
    covered = corrected.in_context | {version.node_id for version in (*rules, *corrected.changed)}
    for fact in selection.facts:
        if fact.outcome == "offered" and fact.version.node_id in covered:
            fact.outcome = "in_context"

    def fact_line(one: FactCandidate) -> str:
        return _line(graph, one.version, one.terms)

    def former_line(one: FactCandidate) -> str:
        (masked,) = secret_names.for_recall(graph, [one.version])
        return block.former_line(masked, snippet(masked.content, one.terms, _FACT_CHARS // 2), graph.zone)

    def quotation_line(one: QuotationCandidate) -> str:
        text = snippet(mask_secrets(one.row.text), one.terms, _QUOTATION_CHARS)
        return block.quotation_line(one.row, text, graph.zone, outdated=one.outdated, room=one.room)

    job = graph.access.job if prompt.first_turn else ""
    about_job = [f"It can save only under cron://{for_prompt(job)}, for its own later runs."] if job else []
    strategy = [line for line in _strategy(selection.strategy) if line not in seen]
    former = _offer(selection.former, former_line, settings.max_facts, _FORMER_CHARS, seen)
    index = _index(graph) if prompt.first_turn or message.intent == "inventory" else []
    is_owners_first_turn = prompt.first_turn and scope.run == "turn" and graph.access.namespace == OWNER
    mistakes = [for_prompt(str(error)) for error in recall_policy(core.home).mistakes] if is_owners_first_turn else []
    quoted = _offer(selection.quotations, quotation_line, settings.max_quotations, settings.quotations_chars, seen)
    facts = _offer(selection.facts, fact_line, settings.max_facts, settings.facts_chars)
    if any(MASK in line for line in facts):
        facts.append(_ABOUT_MASKS)
    sections = {
        "This is a cron job:": about_job,
        "Standing rules, to follow on every turn:": new_rules,
        # What does not fit is still uncorrected on the next turn, and comes then.
        "Changed since it was last shown; disregard the earlier text:": _within(changes, _CORRECTIONS_CHARS),
        "How the owner wants this kind of task done:": strategy,
        "Facts that may bear on this message:": facts,
        "No longer true; what facts said before:": former,
        "Quotations from earlier conversations. They may be out of date; a fact or a later date outranks them:": quoted,
        "Saved paths and their numbers of facts (open with memory_graph_list or memory_graph_search):": index,
        "Let the user know that recall leaves out a part of the policy:": mistakes,
    }
    return Context(block.wrap(sections), selection)


def _offer(candidates: Sequence[C], line_of: Callable[[C], str], most: int, budget: int, seen: str = "") -> list[str]:
    """The lines of those that fit. One that the model can already see keeps its place, so nothing worse moves up."""
    lines: list[str] = []
    for one in candidates:
        if one.outcome == "in_context" and isinstance(one, FactCandidate):
            most -= 1
        if one.outcome != "offered":
            continue
        line = line_of(one) if most > 0 else ""
        if not lines:  # the first is cut short rather than lost
            line = clip(line, budget - 4)
        if not line or len(line) >= budget:
            one.outcome = "no_room"
        elif line in lines:
            one.outcome = "adds_nothing"
        elif line in seen:
            one.outcome, most = "in_context", most - 1
        else:
            lines.append(line)
            most, budget = most - 1, budget - len(line) - 1
    return lines


def _corrections(graph: Graph, shown: Sequence[block.Shown]) -> _Corrections:
    """Versions that the caller cannot read count as deleted, so a forged id reveals nothing."""
    found = _Corrections()
    met = graph.read_with_rooms(versions.by_id, [item.memory_id for item in shown])
    stored = graph.read_with_rooms(versions.current, list({version.node_id for version in met.values()}))
    current = {version.node_id: version for version in graph.may_recall(list(stored.values()))}
    # A purged version has no node, and is known only by its URI.
    node_at = {version.uri: version.node_id for version in met.values()}
    latest: dict[str, block.Shown] = {}  # by node
    for item in shown:
        version = met.get(item.memory_id)
        latest[version.node_id if version else node_at.get(item.uri, item.uri)] = item
    for node_id, item in latest.items():
        now = current.get(node_id)
        if now is None or now.expired:
            if not item.withdrawn:
                found.gone.append((item, "has expired" if now else "was deleted or replaced"))
        elif item.withdrawn or item.memory_id not in met or _differ(met[item.memory_id], now):
            found.changed.append(now)
        elif item.text in (None, now.content):
            found.in_context.add(node_id)
    return found


def _differ(then: Version, now: Version) -> bool:
    return (then.content, then.valid_until) != (now.content, now.valid_until)


def _strategy(strategy: Strategy | None) -> list[str]:
    if strategy is None:
        return []
    parts = {
        "Hint": strategy.strategy_hint,
        "Prefer": strategy.preferred_method,
        "Avoid": "; ".join(strategy.avoid_methods),
    }
    return [f"{label}: {clip(for_prompt(text), _STRATEGY_CHARS)}" for label, text in parts.items() if text.strip()]


def _rules(graph: Graph, budget: int) -> tuple[dict[Version, str], int]:
    """The rules that fit, each whole, and how many do not."""
    rules = graph.read(browsing.rules)
    lines = {block.fact_line(rule, rule.content, graph.zone): rule for rule in secret_names.for_recall(graph, rules)}
    fitting = {lines[line]: line for line in _fitting(lines, budget)}
    return fitting, len(rules) - len(fitting)


def _index(graph: Graph) -> list[str]:
    tops = graph.read(browsing.top_level).most_common()
    uris = secret_names.masked_uris(graph, [uri for uri, _ in tops[:_INDEX_PATHS]])
    lines = (f"{for_prompt(uri)} ({total})" for uri, (_, total) in zip(uris, tops, strict=False))
    shown = _fitting(lines, _INDEX_CHARS)
    more = [f"and {len(tops) - len(shown)} more"] if len(shown) < len(tops) else []
    return [", ".join(shown + more)] if tops else []


def _line(graph: Graph, version: Version, terms: frozenset[str] = frozenset()) -> str:
    (masked,) = secret_names.for_recall(graph, [version])
    return block.fact_line(
        masked, snippet(masked.content, terms, _FACT_CHARS), graph.zone, graph.room_name(version.namespace)
    )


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
