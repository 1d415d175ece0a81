"""From a message to the facts and quotations that bear on it, within a deadline."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import TypeVar

from hermes_memory_os.base.deadlines import Deadline, Pending
from hermes_memory_os.evidence import searching as evidence
from hermes_memory_os.evidence.hindsight import source as hindsight
from hermes_memory_os.evidence.hindsight.client import is_on
from hermes_memory_os.evidence.searching import TURNS
from hermes_memory_os.evidence.store import Row
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.graph.searching import FACTS, FORMER_FACTS
from hermes_memory_os.recall import facts, quotations, superseded, triggers
from hermes_memory_os.recall.candidates import FactCandidate, QuotationCandidate
from hermes_memory_os.recall.message import ParsedMessage
from hermes_memory_os.recall.policy import Strategy, recall_policy
from hermes_memory_os.recall.settings import RecallSettings
from hermes_memory_os.search.feed import Collection
from hermes_memory_os.search.query import Query
from hermes_memory_os.search.scoring import Found
from hermes_memory_os.semantic import searching as semantic

T = TypeVar("T")

# For the work that can start only once a model or a server has answered, or has not.
_LAST_SECONDS = 0.1
_POLL_SECONDS = 0.02
_MAX_QUOTATIONS_BY_LEADS = 2


@dataclass
class Selection:
    message: ParsedMessage
    facts: list[FactCandidate] = field(default_factory=list)
    former: list[FactCandidate] = field(default_factory=list)
    quotations: list[QuotationCandidate] = field(default_factory=list)
    strategy: Strategy | None = None
    late: list[str] = field(default_factory=list)  # the parts that failed, or did not answer in time


class _Steps:
    """Runs the steps of a recall. Outside a turn, each runs when its result is first wanted.

    On a turn each has a thread, and the turn goes on without one that is past the deadline while a large index loads.
    A step that is merely slow is waited for, or a slow machine would get no recall on any first turn.
    """

    def __init__(self, graph: Graph, seconds: float, *, on_a_turn: bool) -> None:
        self._graph = graph
        self._deadline = Deadline(seconds + _LAST_SECONDS) if on_a_turn else None

    def start(self, work: Callable[[], T], *searched: Collection) -> Callable[[], T | None]:
        if self._deadline is None:
            return cache(work)
        return partial(self._wait, Pending("recall", work), searched)

    def _wait(self, pending: Pending[T], searched: Sequence[Collection]) -> T | None:
        result = pending.by(self._deadline)
        while result is None and not self._graph.core.indexes.is_busy(searched, self._graph.access.readable):
            result = pending.by(Deadline(_POLL_SECONDS))
        return result


def select(graph: Graph, message: ParsedMessage, is_in_context: Callable[[Row], bool], *, on_a_turn: bool) -> Selection:
    selection = Selection(message)
    if message.small_talk:
        return selection
    core = graph.core
    settings, policy = core.config.section(RecallSettings), recall_policy(core.home)
    selection.strategy = policy.strategy(message.folded)
    leads = triggers.leads(policy, message)
    # Hermes' background review needs no quotations: it is given the conversation that it reviews.
    may_quote = bool(settings.max_quotations) and graph.scope.run != "review"

    model = semantic.usable_model(core)
    steps, due = _Steps(graph, settings.wait_seconds, on_a_turn=on_a_turn), Deadline(settings.wait_seconds)
    embedding = model.start(message.in_full, due) if model else None
    asking = hindsight.start(core, graph.access.readable, message.in_full, due) if may_quote else None
    by_cues = steps.start(partial(triggers.match_cues, graph, message), FACTS)

    def cues_met() -> triggers.CuesMet:
        return by_cues() or triggers.CuesMet()

    def widened(query: Query) -> Query:
        for said, other in cues_met().aliases:
            query = query.standing_in(said, other)
        return query

    def find_facts(query: Query) -> list[FactCandidate]:
        return facts.gather(graph, message, widened(query), cues_met(), leads, settings.max_facts)

    def find_turns(query: Query) -> tuple[list[evidence.TurnHit], Found]:
        limit = max(quotations.CANDIDATES, 2 * settings.max_quotations)
        return quotations.search(graph, widened(query), limit) if may_quote else ([], Found([], 0, {}))

    # By words first, so that indexes load while the model works, and there is a result if it never answers.
    facts_by = [steps.start(partial(find_facts, message.query), FACTS)]
    if on_a_turn:
        facts_by[0]()  # wait for the facts now, since a thread that loads much evidence would slow them down
    turns_by = [steps.start(partial(find_turns, message.query), FACTS, TURNS)]
    if meaning := embedding.by(due) if embedding else None:
        query = replace(message.query, meaning=meaning)
        facts_by.insert(0, steps.start(partial(find_facts, query), FACTS))
        turns_by.insert(0, steps.start(partial(find_turns, query), FACTS, TURNS))
    found_facts, found_turns = _first(facts_by), _first(turns_by)
    selection.facts = found_facts or []
    hits, found = found_turns or ([], Found([], 0, {}))
    hits = [hit for hit in evidence.with_hindsight(core, hits, asking, due) if not hit.row.outside]
    missing = {
        "embeddings": model and not meaning,
        "hindsight": may_quote and is_on(core) and (asking is None or asking.by(due) is None),
        "facts": found_facts is None,
        "evidence": found_turns is None,
    }
    selection.late = [name for name, is_missing in missing.items() if is_missing]

    selection.quotations = quotations.judged(graph, message, hits, found, is_in_context)
    if message.intent != "history":
        quotations.yield_to_facts(selection.quotations, selection.facts, settings.max_facts)
    followed = {one.trigger for one in selection.facts}
    unanswered = [lead for lead in leads if lead.trigger not in followed] if may_quote and found_turns else []
    if unanswered or message.intent == "history" or any(one.outcome == "offered" for one in selection.quotations):
        finish = partial(_finish, graph, selection, unanswered, is_in_context)
        # If this step is late no quotation is offered, since an unchecked one might repeat a fact that has changed.
        selection.quotations, selection.former = steps.start(finish, FORMER_FACTS)() or ([], [])
    return selection


def _first(steps: list[Callable[[], T | None]]) -> T | None:
    return next((result for step in steps if (result := step()) is not None), None)


def _finish(
    graph: Graph, selection: Selection, leads: list[triggers.Lead], is_in_context: Callable[[Row], bool]
) -> tuple[list[QuotationCandidate], list[FactCandidate]]:
    """Evidence for the leads that no fact answers, and the comparison with what facts used to say."""
    message = selection.message
    about_the_past = message.intent == "history"
    candidates = {one.key: one for one in selection.quotations}
    by_leads = list(triggers.follow(leads, partial(quotations.search, graph)))
    for hit, lead in [(hit, lead) for hit, lead in by_leads if not is_in_context(hit.row)][:_MAX_QUOTATIONS_BY_LEADS]:
        if hit.key not in candidates or candidates[hit.key].outcome != "offered":
            candidates[hit.key] = QuotationCandidate(
                key=hit.key, row=hit.row, match=hit.match, route=lead.route, trigger=lead.trigger
            )
            candidates[hit.key].room = graph.room_name(hit.namespace)
    expired = [one for one in selection.facts if one.outcome == "expired"]
    offered = [one for one in candidates.values() if one.outcome == "offered"]
    superseded.mark_outdated(graph, offered, [one.version for one in expired], about_the_past=about_the_past)
    if not about_the_past:
        return list(candidates.values()), []
    ended = [replace(one, outcome="offered") for one in expired if one.relevance >= 1]
    return list(candidates.values()), superseded.earlier_facts(graph, message) + ended
