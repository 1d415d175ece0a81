"""From a message to the facts and quotations that bear on it, within a deadline."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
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
from hermes_memory_os.recall import agenda, exchanges, facts, later, quotations, superseded, triggers, whole_topics
from hermes_memory_os.recall.agenda import Days
from hermes_memory_os.recall.candidates import FactCandidate, QuotationCandidate, RecallCandidate, Told
from hermes_memory_os.recall.message import ParsedMessage
from hermes_memory_os.recall.policy import Strategy, recall_policy
from hermes_memory_os.recall.profile import PersonalProfile
from hermes_memory_os.recall.settings import RecallSettings
from hermes_memory_os.search.feed import Collection
from hermes_memory_os.search.query import Query
from hermes_memory_os.search.scoring import Found
from hermes_memory_os.semantic import searching as semantic

T = TypeVar("T")
C = TypeVar("C", bound=RecallCandidate)

# For the work that can start only once a model or a server has answered, or has not.
_LAST_SECONDS = 0.1
_POLL_SECONDS = 0.02
_MAX_QUOTATIONS_BY_LEADS = 2
_MOST_CHECKED = 40


@dataclass
class Selection:
    message: ParsedMessage
    facts: list[FactCandidate] = field(default_factory=list)
    former: list[FactCandidate] = field(default_factory=list)
    quotations: list[QuotationCandidate] = field(default_factory=list)
    strategy: Strategy | None = None
    topic: list[FactCandidate] = field(default_factory=list)  # all on the subject that the message asks about
    profile: PersonalProfile | None = None
    days: Days | None = None
    agenda: list[Told] = field(default_factory=list)
    later: list[Told] = field(default_factory=list)  # what was said after those, on their subjects
    late: list[str] = field(default_factory=list)  # the parts that failed, or did not answer in time

    @property
    def is_anything_offered(self) -> bool:
        profile = self.profile.facts if self.profile else []
        return bool(_offered([*self.facts, *self.quotations, *self.topic, *self.agenda, *profile]))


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
        namespaces = [*self._graph.access.readable, *(stay.namespace for stay in self._graph.stays)]
        while result is None and not self._graph.core.indexes.is_busy(searched, namespaces):
            result = pending.by(Deadline(_POLL_SECONDS))
        return result


def select(
    graph: Graph,
    message: ParsedMessage,
    is_in_context: Callable[[Row], bool],
    *,
    profile: PersonalProfile | None,
    first_turn: bool,
    on_a_turn: bool,
) -> Selection:
    settings, selection = graph.core.config.section(RecallSettings), Selection(message, profile=profile)
    steps = _Steps(graph, settings.wait_seconds, on_a_turn=on_a_turn)
    # Hermes' background review needs no quotations: it is given the conversation that it reviews.
    may_quote = bool(settings.max_quotations) and graph.scope.run != "review"
    policy = recall_policy(graph.core.home)
    if not message.small_talk or policy.disclosures(message.folded) or policy.strategy(message.folded):
        _search(graph, selection, is_in_context, steps, may_quote=may_quote, on_a_turn=on_a_turn)
        selection.topic = steps.start(partial(whole_topics.facts_asked_for, graph, message), FACTS)() or []
    may_quote = may_quote and "evidence" not in selection.late

    today = datetime.now(graph.zone).date()
    if settings.agenda_chars and graph.scope.run not in ("review", "subagent"):
        selection.days = agenda.asked_about(message.folded, today) or (agenda.coming(today) if first_turn else None)
    if selection.days:
        entries = partial(agenda.entries, graph, selection.days, may_quote=may_quote)
        selection.agenda = steps.start(entries, FACTS, TURNS)() or []
        # What the message's own words found as well must not be the part that does not fit.
        scores = {one.version.node_id: one.score for one in _offered(selection.facts)}
        selection.agenda.sort(
            key=lambda one: -scores.get(one.version.node_id, 0) if isinstance(one, FactCandidate) else 0
        )

    if selection.is_anything_offered or message.intent == "history":
        checked = steps.start(partial(_check, graph, selection, settings, may_quote=may_quote), FORMER_FACTS)()
        # If this step is late no quotation is offered, since an unchecked one might repeat a fact that has changed.
        unchecked: list[Told] = [one for one in selection.agenda if isinstance(one, FactCandidate)]
        return checked or replace(selection, quotations=[], agenda=unchecked, former=[], later=[])
    return selection


def _search(
    graph: Graph,
    selection: Selection,
    is_in_context: Callable[[Row], bool],
    steps: _Steps,
    *,
    may_quote: bool,
    on_a_turn: bool,
) -> None:
    """The facts and the quotations that share words or meaning with the message, or that it triggers."""
    core, message = graph.core, selection.message
    settings, policy = core.config.section(RecallSettings), recall_policy(core.home)
    selection.strategy = policy.strategy(message.folded)
    leads = triggers.leads(policy, message)

    model = semantic.usable_model(core)
    due = Deadline(settings.wait_seconds)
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
    by_leads = list(triggers.follow(unanswered, partial(quotations.search, graph)))
    for hit, lead in [(hit, lead) for hit, lead in by_leads if not is_in_context(hit.row)][:_MAX_QUOTATIONS_BY_LEADS]:
        if not any(one.key == hit.key and one.outcome == "offered" for one in selection.quotations):
            others = [one for one in selection.quotations if one.key != hit.key]
            led_to = replace(quotations.candidate(graph, hit), score=0, route=lead.route, trigger=lead.trigger)
            selection.quotations = [*others, led_to]


def _first(steps: list[Callable[[], T | None]]) -> T | None:
    return next((result for step in steps if (result := step()) is not None), None)


def _check(graph: Graph, selection: Selection, settings: RecallSettings, *, may_quote: bool) -> Selection:
    """Sets what is to be told against what has changed since, and gives each quotation its exchange."""
    message = selection.message
    about_the_past = message.intent == "history"
    expired = [one for one in selection.facts if one.outcome == "expired"]
    ended = [one.version for one in expired]
    on_the_agenda = [one for one in selection.agenda if isinstance(one, QuotationCandidate)]
    # Twice as many as there is room for, since some will be held back.
    quoted = _offered(selection.quotations)[: 2 * settings.max_quotations]
    for one in _offered(selection.quotations)[len(quoted) :]:
        one.outcome = "no_room"
    if quoted or on_the_agenda:
        superseded.mark_outdated(graph, quoted + on_the_agenda, ended, about_the_past=about_the_past)
    first, spare = _offered(quoted)[: settings.max_quotations], _offered(quoted)[settings.max_quotations :]
    if first:
        exchanges.complete(graph, first, about_the_past=about_the_past)
    if spare and len(_offered(first)) < len(first):
        exchanges.complete(graph, spare, about_the_past=about_the_past)
    else:
        for one in spare:
            one.outcome = "no_room"
    if about_the_past:
        still_fitting = [replace(one, outcome="offered") for one in expired if one.relevance >= 1]
        selection.former = superseded.earlier_facts(graph, message) + still_fitting

    told: list[Told] = [*_offered(selection.facts)[: settings.max_facts], *_offered(quoted)[: settings.max_quotations]]
    groups = [
        told,
        _offered([*selection.topic, *(selection.profile.facts if selection.profile else ()), *selection.agenda]),
    ]
    selection.later = [
        one for group in groups for one in later.later_than(graph, group[:_MOST_CHECKED], may_quote=may_quote)
    ]
    if said_later := [one for one in selection.later if isinstance(one, QuotationCandidate)]:
        superseded.mark_outdated(graph, said_later, ended, about_the_past=False)
        for one in filter(later.was_weighed, _offered(said_later)):
            one.outcome = "adds_nothing"
    return selection


def _offered(candidates: Sequence[C]) -> list[C]:
    return [one for one in candidates if one.outcome == "offered"]
