"""Puts together what one turn is told."""

from dataclasses import dataclass
from functools import cache

from hermes_memory_os.base.scope import OWNER, Scope
from hermes_memory_os.graph import browsing, secret_names
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.graph.versions import Version
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.turns import Prompt
from hermes_memory_os.recall import block, pipeline, profile
from hermes_memory_os.recall.candidates import FactCandidate
from hermes_memory_os.recall.corrections import Corrections, corrections_to
from hermes_memory_os.recall.message import ParsedMessage
from hermes_memory_os.recall.pipeline import Selection
from hermes_memory_os.recall.policy import Strategy, recall_policy
from hermes_memory_os.recall.profile import PersonalProfile
from hermes_memory_os.recall.sections import Sections, fact_line, fitting, within
from hermes_memory_os.recall.settings import RecallSettings
from hermes_memory_os.text.quoting import clip, for_prompt
from hermes_memory_os.text.secrets import MASK

_FORMER_CHARS = 600
_STRATEGY_CHARS = 600
_INDEX_CHARS = 500
_INDEX_PATHS = 50  # more than can fit
_CORRECTIONS_CHARS = 1000
_TOPIC_CHARS = 2000
_LATER_CHARS = 2000
_PLAINLY_RELEVANT = 1.5
_MANY = 1000
_ABOUT_MASKS = "(A secret is masked. The user sees what is stored with /mem search, and gives you one with /mem add.)"


@dataclass(frozen=True)
class Context:
    text: str
    selection: Selection | None = None  # None where recall is off


def context_for(core: Core, scope: Scope, prompt: Prompt) -> str:
    return compose(core, scope, prompt).text


def profile_of(graph: Graph) -> PersonalProfile:
    budget = graph.core.config.section(RecallSettings).profile_chars
    return profile.assemble(graph, budget, cache(lambda fact: len(fact_line(graph, fact, with_uri=False)) + 1))


def compose(core: Core, scope: Scope, prompt: Prompt, *, on_a_turn: bool = False) -> Context:
    """A turn goes on without an index that is still loading. Any other caller waits for it."""
    settings = core.config.section(RecallSettings)
    if not settings.enabled or scope.audience == "nobody":
        return Context("")
    graph = Graph(core, scope)
    shown = block.already_shown(prompt.history)
    corrected = corrections_to(graph, shown) if shown else Corrections()

    rules, left_out = _rules(graph, settings.rules_chars)
    new_rules = [line for rule, line in rules.items() if rule.node_id not in corrected.in_context]
    if left_out and (new_rules or prompt.first_turn):
        new_rules.append(f"({left_out} more did not fit; memory_graph_list shows rules://)")
    changes = [block.withdrawal_line(item, why) for item, why in corrected.gone]
    changes += [fact_line(graph, version) for version in corrected.changed]
    covered = corrected.in_context | {version.node_id for version in (*rules, *corrected.changed)}
    sections = Sections(graph, prompt.history, prompt.system, covered)

    message = ParsedMessage.read(prompt.said or prompt.message, prompt.previous, graph.zone, prompt.project)
    # A conversation that lacks the profile is new, or has lost it in a compaction, or began before there was any.
    lacks_profile = prompt.first_turn or (bool(prompt.history) and not block.has_profile(prompt.history))
    wants_profile = (lacks_profile and scope.run not in ("subagent", "review")) or message.intent == "inventory"
    selection = pipeline.select(
        graph,
        message,
        sections.is_in_context,
        profile=profile_of(graph) if wants_profile and settings.profile_chars else None,
        first_turn=prompt.first_turn,
        on_a_turn=on_a_turn,
    )
    recalled = _recalled(sections, selection, settings)

    job = graph.access.job if prompt.first_turn else ""
    about_job = [f"It can save only under cron://{for_prompt(job)}, for its own later runs."] if job else []
    has_a_profile = selection.profile is not None and bool(selection.profile.facts)
    lists_paths = (prompt.first_turn and not has_a_profile) or message.intent == "inventory"
    is_owners_first_turn = prompt.first_turn and scope.run == "turn" and graph.access.namespace == OWNER
    mistakes = [for_prompt(str(error)) for error in recall_policy(core.home).mistakes] if is_owners_first_turn else []
    parts = {
        "This is a cron job:": about_job,
        "Standing rules, to follow on every turn:": new_rules,
        # What does not fit is still uncorrected on the next turn, and comes then.
        "Changed since it was last shown; disregard the earlier text:": within(changes, _CORRECTIONS_CHARS),
        "How the owner wants this kind of task done:": [
            line for line in _strategy(selection.strategy) if line not in sections.seen
        ],
        **recalled,
        "Saved paths and their numbers of facts (open with memory_graph_list or memory_graph_search):": (
            _index(graph) if lists_paths else []
        ),
        "Let the user know that recall leaves out a part of the policy:": mistakes,
    }
    return Context(block.wrap(parts), selection)


def _recalled(sections: Sections, selection: Selection, settings: RecallSettings) -> dict[str, list[str]]:
    """By heading. A record that would fit under several goes under the first that is filled here."""
    line, days = sections.line, selection.days
    asked_days = selection.agenda if days and days.asked else []
    plainly_relevant = [
        one for one in selection.facts if one.outcome == "offered" and one.relevance >= _PLAINLY_RELEVANT
    ]
    sections.add_quotes([*plainly_relevant, *(one for one in asked_days if isinstance(one, FactCandidate))])

    agenda = sections.offer(asked_days, line, _MANY, 2 * settings.agenda_chars)
    facts = sections.offer(selection.facts, line, settings.max_facts, settings.facts_chars)
    own = sections.offer(selection.profile.facts, line, _MANY, 2 * settings.profile_chars) if selection.profile else []
    topic = sections.offer(selection.topic, line, _MANY, _TOPIC_CHARS)
    if not asked_days:
        agenda = sections.offer(selection.agenda, line, _MANY, settings.agenda_chars)
    former = sections.offer(selection.former, sections.former_line, settings.max_facts, _FORMER_CHARS)
    quoted = sections.offer(selection.quotations, line, settings.max_quotations, settings.quotations_chars)
    later = sections.offer(selection.later, line, _MANY, _LATER_CHARS)

    if selection.profile and (missing := selection.profile.constraints_left_out):
        own.append(f"({missing} more constraints are saved. Search memory before advice on health, food or safety.)")
    for lines, candidates in ((agenda, selection.agenda), (topic, selection.topic)):
        if lines and (missing := sum(one.outcome == "no_room" for one in candidates)):
            lines.append(f"(and at least {missing} more)")
    for lines in (own, facts, topic):
        if any(MASK in one for one in lines):
            lines.append(_ABOUT_MASKS)
    return {
        block.PROFILE: own,
        f"Agenda, {days.first} to {days.last}:" if days else "": agenda,
        "Facts that may bear on this message:": facts,
        "More on the subject that is asked about:": topic,
        "No longer true; what facts said before:": former,
        "Quotations from earlier conversations. A fact or a later date outranks them:": quoted,
        "Said later on the same subjects, and may overrule them:": later,
    }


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
    kept = {lines[line]: line for line in fitting(lines, budget)}
    return kept, len(rules) - len(kept)


def _index(graph: Graph) -> list[str]:
    tops = graph.read(browsing.top_level).most_common()
    uris = secret_names.masked_uris(graph, [uri for uri, _ in tops[:_INDEX_PATHS]])
    lines = (f"{for_prompt(uri)} ({total})" for uri, (_, total) in zip(uris, tops, strict=False))
    shown = fitting(lines, _INDEX_CHARS)
    more = [f"and {len(tops) - len(shown)} more"] if len(shown) < len(tops) else []
    return [", ".join(shown + more)] if tops else []
