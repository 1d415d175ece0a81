"""What one run reads: some new messages of one namespace, what led up to them, and the nearest saved facts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import chain, pairwise, takewhile, zip_longest

from sqlalchemy import Connection, select

from hermes_memory_os.capture.extract.commands_meant import words_to_forget
from hermes_memory_os.capture.extract.cues.forgetting import TAKES_IT_BACK
from hermes_memory_os.capture.extract.own_statements import own_statements
from hermes_memory_os.capture.extract.sentence_analysis import share, topic
from hermes_memory_os.capture.tables import marks
from hermes_memory_os.evidence import store
from hermes_memory_os.evidence.store import Row
from hermes_memory_os.evidence.tables import turns
from hermes_memory_os.graph import browsing, kept_secrets, searching, tables, versions
from hermes_memory_os.graph.versions import Version
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.ports import Route
from hermes_memory_os.learning.costs import tokens_in
from hermes_memory_os.learning.cursor import BATCH_TOKENS, MESSAGE_CHARS, REPLY_CHARS, Unread
from hermes_memory_os.learning.grounding import names_in
from hermes_memory_os.recall.intent import is_small_talk
from hermes_memory_os.storage import counters
from hermes_memory_os.storage.schema import batches
from hermes_memory_os.text.normalise import fold
from hermes_memory_os.text.quoting import clip
from hermes_memory_os.text.secrets import mask_secrets

MAX_MESSAGES = 30
FACTS_TOKENS = 700  # for the saved facts, beside as many as the messages take
FACT_CHARS = 400  # a longer fact is a document, which one sentence must not replace

_EARLIER_MESSAGES, _EARLIER_CHARS = 2, 300
_ROWS_AROUND = 400  # how far apart in the table two turns of a conversation are looked for
_HITS_A_MESSAGE = 5
_MOST_OF_THE_WORDS = 0.6
_LIKELY_TO_CHANGE = ("identity", "constraint", "routine", "plan")


@dataclass(frozen=True)
class Heard:
    """One message of a person's."""

    row: Row
    day: date  # on which it was said, in the profile's time zone
    words: str  # those that can teach something
    reply: str  # empty in a conversation with outside content
    has_outside: bool
    in_room: bool
    is_new: bool  # an earlier one is only there to explain the new ones


@dataclass(frozen=True)
class Reading:
    namespace: str
    epoch: str  # which changes when something is forgotten
    ids: list[int]  # the rows of the new messages
    route: Route | None
    messages: list[Heard]  # in the order in which they were said
    facts: dict[str, Version]  # by the label that the model knows each by
    rules: frozenset[str]  # the nodes of the standing rules
    members: dict[str, str]  # in a room, the name of each account that has spoken lately

    @property
    def new(self) -> list[Heard]:
        return [message for message in self.messages if message.is_new and message.words]

    @property
    def is_worth_a_call(self) -> bool:
        return any(not is_small_talk(fold(message.words)) for message in self.new)

    def before(self, message: Heard) -> list[Heard]:
        """In its conversation or, since a room's members each have their own, in its room."""
        earlier = self.messages[: self.messages.index(message)]
        return [one for one in earlier if one.row.session == message.row.session or message.in_room]


def read(core: Core, namespace: str, waiting: Sequence[Unread]) -> Reading:
    """Of the first of those turns, as many as one request holds."""
    route = _route_of(waiting[0], waiting)
    alike = list(takewhile(lambda one: _route_of(one, waiting) == route, waiting))

    def load(connection: Connection) -> tuple[str, list[tuple[int, Row]], set[str], set[int]]:
        epoch = counters.positions(connection, [namespace])[namespace].epoch
        sessions = {one.row.session for one in alike}
        rows = [row for session in sessions for row in _around(connection, namespace, session, alike)]
        marked = select(marks.c.conversation).where(marks.c.namespace == namespace, marks.c.conversation.in_(sessions))
        with_outside = {*connection.scalars(marked), *(row.session for _, row in rows if row.outside)}
        return epoch, rows, with_outside, _read_before(connection, [number for number, _ in rows])

    epoch, rows, with_outside, read_before = core.database.read(load, namespace)
    replies = _replies(rows)
    withdrawn = _asked_to_forget({**dict(rows), **{one.id: one.row for one in waiting}})

    def heard(number: int, row: Row, *, is_new: bool) -> Heard:
        has_outside = row.session in with_outside
        words = own_statements(mask_secrets(row.text))[: MESSAGE_CHARS if is_new else _EARLIER_CHARS]
        if number in withdrawn:
            words = ""
        # The reply to a story or a translation only repeats it.
        is_shown = words and not has_outside
        reply = clip(mask_secrets(replies.get(number, "")), REPLY_CHARS) if is_shown else ""
        day = row.said_at.astimezone(core.config.timezone).date()
        return Heard(row, day, words, reply, has_outside, namespace.startswith("room:"), is_new)

    new: dict[int, Heard] = {}
    tokens = 0
    for one in alike[:MAX_MESSAGES]:
        if tokens >= BATCH_TOKENS:
            break
        new[one.id] = heard(one.id, one.row, is_new=True)
        tokens += tokens_in(new[one.id].words + new[one.id].reply)
    # One that the pass has not read may have been said while it was off.
    earlier = [(number, row) for number, row in _leading_up(rows, new) if number in read_before]
    every = new | {number: heard(number, row, is_new=False) for number, row in earlier}
    messages = [every[number] for number in sorted(every, key=lambda number: (every[number].row.said_at, number))]
    facts, rules = _nearest_facts(core, namespace, list(new.values()), FACTS_TOKENS + tokens)
    labelled = {f"F{number}": fact for number, fact in enumerate(facts, 1)}
    return Reading(namespace, epoch, list(new), route, messages, labelled, rules, _members(core, namespace))


def _asked_to_forget(rows: dict[int, Row]) -> set[int]:
    """The messages that a later "forget what I told you about…" names. "Forget that" means the one before it."""
    said = sorted((number, row) for number, row in rows.items() if row.role == "person")
    found: set[int] = set()
    for place, (_, request) in enumerate(said):
        words = "" if TAKES_IT_BACK.search(fold(request.text[:200])) else words_to_forget(request.text)
        if words is None:
            continue
        earlier = [(number, row) for number, row in said[:place] if row.author == request.author]
        if words:
            found.update(
                number for number, row in earlier if share(topic(words), topic(row.text)) >= _MOST_OF_THE_WORDS
            )
        else:
            found.update([number for number, row in earlier if row.session == request.session][-1:])
    return found


def _members(core: Core, namespace: str) -> dict[str, str]:
    if not namespace.startswith("room:"):
        return {}
    rows = core.database.read(lambda connection: store.latest(connection, namespace, _ROWS_AROUND), namespace)
    return {row.author: row.speaker for row in reversed(rows) if row.speaker}


def _route_of(turn: Unread, others: Sequence[Unread]) -> Route | None:
    """One that no model answered, since it was interrupted, goes with the rest of its conversation."""
    return next((one.route for one in (turn, *others) if one.row.session == turn.row.session and one.route), None)


def _around(connection: Connection, namespace: str, session: str, new: Sequence[Unread]) -> list[tuple[int, Row]]:
    ids = [one.id for one in new if one.row.session == session]
    near = turns.c.id.between(min(ids) - _ROWS_AROUND, max(ids) + _ROWS_AROUND)
    query = select(turns.c.id, turns.c.namespace, *(turns.c[name] for name in Row._fields))
    # By id alone, or the database may walk the whole namespace.
    rows = connection.execute(query.where(near, turns.c.session == session).order_by(turns.c.id))
    return [(number, Row(*row)) for number, holder, *row in rows if holder == namespace]


def _read_before(connection: Connection, ids: Sequence[int]) -> set[int]:
    learned = select(turns.c.id).where(turns.c.learned)
    return {number for some in batches(ids) for number in connection.scalars(learned.where(turns.c.id.in_(some)))}


def _replies(rows: Sequence[tuple[int, Row]]) -> dict[int, str]:
    """By the row of the message that each answers."""
    return {
        number: following.text
        for (number, row), (_, following) in pairwise(rows)
        if (row.role, following.role) == ("person", "assistant") and row.session == following.session
    }


def _leading_up(rows: Sequence[tuple[int, Row]], new: dict[int, Heard]) -> Iterator[tuple[int, Row]]:
    for session in {message.row.session for message in new.values()}:
        first = min(number for number, message in new.items() if message.row.session == session)
        said = [(number, row) for number, row in rows if (row.session, row.role) == (session, "person")]
        yield from [(number, row) for number, row in said if number < first][-_EARLIER_MESSAGES:]


def _nearest_facts(
    core: Core, namespace: str, messages: Sequence[Heard], budget: int
) -> tuple[list[Version], frozenset[str]]:
    """Each message's best hits, and then what a change in other words is most often about."""
    # Its names are also searched alone, or the many other words of a long message would outweigh them.
    queries = [words for one in messages for words in (one.words, " ".join(names_in(one.words))) if words]
    hits = [searching.find(core, [namespace], words, _HITS_A_MESSAGE) for words in dict.fromkeys(queries)]
    by_rank = (hit.version for same_rank in zip_longest(*hits) for hit in same_rank if hit)
    column, projects = tables.versions.c, {one.row.project for one in messages if one.row.project}

    def load(connection: Connection) -> tuple[list[Version], list[Version]]:
        is_likely = column.kind.in_(_LIKELY_TO_CHANGE) | column.project.in_(projects)
        query = versions.CURRENT.where(column.namespace == namespace)
        query = query.order_by(is_likely.desc(), (column.kind == "identity").desc(), column.id.desc())
        return versions.fetch(connection, query.limit(budget // 10)), browsing.rules(connection, [namespace])

    others, rules = core.database.read(load, namespace)
    nearest = []
    for fact in dict.fromkeys(chain(by_rank, others)):
        # One with a secret is left out, since its masked text must never take its place.
        if fact.expired or len(fact.content) > FACT_CHARS or kept_secrets.secrets_of(fact.uri, fact.draft):
            continue
        budget -= tokens_in(fact.content) + 5
        if budget < 0:
            break
        nearest.append(fact)
    return sorted(nearest, key=lambda fact: fact.uri), frozenset(rule.node_id for rule in rules)
