"""A message as recall reads it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta, tzinfo

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.capture.extract.sentence_analysis import is_question
from hermes_memory_os.recall import intent
from hermes_memory_os.recall.intent import Intent
from hermes_memory_os.recall.relevance import Topic
from hermes_memory_os.search.documents import SUBJECT
from hermes_memory_os.search.query import Concept, Query
from hermes_memory_os.search.ranking import MAX_QUERY_CHARS
from hermes_memory_os.text import calendar, changes
from hermes_memory_os.text.dates import Period
from hermes_memory_os.text.names import fold_but_names
from hermes_memory_os.text.normalise import fold

_BORROWED = 0.6  # the weight of the earlier messages' words beside the message's own
_BORROWED_CHARS = 300
_QUESTION = lazy_regex(r"[^?.!。\n]+\?")
_FEW_QUESTIONS_CHARS = 100
_FEW_WORDS = 7


@dataclass(frozen=True)
class ParsedMessage:
    text: str
    folded: str
    intent: Intent
    small_talk: bool
    borrowed: str  # the earlier messages that a follow-up such as "and on Friday?" needs; otherwise empty
    query: Query
    topics: Sequence[Topic]  # one for each question if it has several, one for all, and last one with `borrowed` too
    project: str = ""  # that it is sent in

    @classmethod
    def read(cls, whole: str, previous: Sequence[str], zone: tzinfo | None, project: str = "") -> "ParsedMessage":
        """`previous` is what the person said before, latest first."""
        # A long message is often pasted matter, with the request at either end.
        half = MAX_QUERY_CHARS // 2 - 1
        text = whole if len(whole) <= MAX_QUERY_CHARS else f"{whole[:half]}\n{whole[-half:]}"
        folded, with_names = fold(text), fold_but_names(text)
        small_talk = intent.is_small_talk(with_names)
        borrowed = _borrow(previous) if not small_talk and intent.is_follow_up(with_names) else ""
        wanted = intent.intent_of(folded)
        if borrowed and wanted == "fact":
            wanted = intent.intent_of(fold(borrowed))
        subject, earlier = intent.subject_of(with_names), intent.subject_of(fold_but_names(borrowed))
        query = Query.of_folded(subject, zone)
        if wanted != "history" and intent.asks_what_was_done(folded):
            wanted = "history"
        if wanted == "history":
            query = replace(query, periods=(*query.periods, *_past_weekdays(subject, query, zone)))
        undated = subject
        for period in query.periods:
            undated = undated.replace(period.words, " ")
        if query.periods and intent.asks_what_is_on(undated):
            own = Topic.of(" ".join(period.words for period in query.periods), query, dates_suffice=True)
        else:
            own = Topic.of(subject, query, dates_suffice=wanted == "history")
        questions = _QUESTION.findall(subject) if len(subject) <= _FEW_QUESTIONS_CHARS else []
        topics = [*map(Topic.of, questions), own] if len(questions) > 1 else [own]
        for term in sorted(SUBJECT + name for name in changes.subjects_asked_about(folded)):
            topics.insert(0, Topic({term: 1.0}))
            query = replace(query, concepts={**query.concepts, term: Concept(term, 1.0)})
        if borrowed:
            topics.append(own.plus(Topic.of(earlier), _BORROWED))
            query = query.plus(earlier, _BORROWED)
        return cls(text, folded, wanted, small_talk, borrowed, query, topics, project)

    @property
    def is_long(self) -> bool:
        """It says so much that a fact can hold only a small part of it."""
        return len(self.topics[-1].words) > _FEW_WORDS

    @property
    def is_general(self) -> bool:
        """A short request that anyone might send, such as "how does a bloom filter work"."""
        return not self.is_long and not self.borrowed and self.intent != "history" and intent.is_impersonal(self.folded)

    @property
    def is_a_short_question(self) -> bool:
        """About the person's own affairs, as far as the wording shows."""
        return not self.is_long and not self.is_general and is_question(self.folded)

    @property
    def in_full(self) -> str:
        """For a model or a server, which can read it as it was written."""
        return f"{self.borrowed}\n{self.text}".strip()


def _past_weekdays(folded: str, query: Query, zone: tzinfo | None) -> list[Period]:
    """In a question about the past, "on sunday" is the one that has just gone."""
    a_week_ago = datetime.now(zone).date() - timedelta(days=7)
    return [one for one in calendar.loose_days(folded, a_week_ago, query.periods) if (one.first - a_week_ago).days < 7]


def _borrow(previous: Sequence[str]) -> str:
    """Back to the last message that stood on its own."""
    taken = []
    for said in previous:
        if not intent.is_small_talk(folded := fold_but_names(said[:_BORROWED_CHARS])):
            taken.append(said[:_BORROWED_CHARS])
            if not intent.is_follow_up(folded):
                break
    return "\n".join(reversed(taken))
