"""The agenda: what happens on the coming days, from facts and from what was only said."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.capture.extract import sentence_analysis
from hermes_memory_os.capture.extract.own_statements import own_statements
from hermes_memory_os.graph import searching, sources
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.recall import intent, quotations
from hermes_memory_os.recall.candidates import FactCandidate, QuotationCandidate, Told
from hermes_memory_os.search.documents import HAPPENS
from hermes_memory_os.search.query import Query
from hermes_memory_os.search.scoring import Match
from hermes_memory_os.text import calendar
from hermes_memory_os.text.dates import Period, periods
from hermes_memory_os.text.normalise import fold

COMING_DAYS = 14
_LONGEST_DAYS = 92
_FACTS, _TURNS = 80, 40
_ROUTINE_SAID_WITHIN = timedelta(days=120)  # or it may have ended without a word
_SAME_WORDS = 0.6
_EACH_DAY_LATER = 0.85
_COMING = lazy_regex(
    r"\b(?:coming up|upcoming|what's next|my (?:schedule|agenda|calendar))\b"
    r"|接下来|近期|(?:最近|我的).{0,4}(?:安排|日程)"
)
_BIRTHDAYS = lazy_regex(r"birthday|anniversar|生日|纪念日")
_CLAUSE_END = lazy_regex(r"[,;。!\n]|\. |(?<=\?)")


@dataclass(frozen=True)
class Days:
    first: date
    last: date
    asked: bool = False  # the message names them


def coming(today: date) -> Days:
    return Days(today, today + timedelta(COMING_DAYS - 1))


def asked_about(folded: str, today: date) -> Days | None:
    """The days to come that a message names, such as "tomorrow", 这周 or "tuesday evening"."""
    if calendar.PAST.search(folded):
        return None
    dated = periods(folded, today)
    named = [_ahead(period, today) for period in calendar.days_named(folded, today, dated)]
    named = [period for period in named if period.last >= today and (period.last - period.first).days < _LONGEST_DAYS]
    if not intent.speaks_of_plans(folded):  # whoever only mentions a month does not want all of it
        named = [period for period in named if (period.last - period.first).days < 7]
    if named:
        first = max(min(period.first for period in named), today)
        return Days(first, min(max(period.last for period in named), first + timedelta(_LONGEST_DAYS)), asked=True)
    if _COMING.search(folded):
        return Days(today, today + timedelta(60 if _BIRTHDAYS.search(folded) else COMING_DAYS - 1), asked=True)
    return None


def entries(graph: Graph, days: Days, *, may_quote: bool = True) -> list[Told]:
    """What happens once comes first, and then routines, each by its first day."""
    by_mark: dict[str, list[date]] = {}
    for day in calendar.days_between(days.first, days.last):
        for mark in calendar.marks_on(day):
            by_mark.setdefault(mark, []).append(day)
    if days.asked and days.first == days.last:
        by_mark[calendar.DAILY] = [days.first]
    # Where more happens than a search returns, the nearest days come first.
    nearness = {HAPPENS + mark: _EACH_DAY_LATER ** (on[0] - days.first).days for mark, on in by_mark.items()}
    query = Query.of_days(by_mark).weighed(nearness, 1)

    def placed(one: Told, marks: set[str]) -> Told:
        one.route, one.trigger = "agenda", "once" if calendar.is_once(marks) else "repeats"
        one.days = sorted({day for mark in marks for day in by_mark[mark]})
        return one

    hits, _ = searching.search(graph.core, graph.access.readable, query, _FACTS, stays=graph.stays)
    facts = [hit for hit in hits if not hit.version.expired and not hit.version.uri.startswith(("rules://", "cron://"))]
    found = [placed(FactCandidate(version=hit.version), _marks_held(hit.match)) for hit in facts]
    turns = quotations.search(graph, query, _TURNS)[0] if may_quote else []
    learned = graph.read_with_rooms(sources.facts_from, {turn.row.turn_id for turn in turns}) if turns else {}
    for turn in turns:
        one = quotations.candidate(graph, turn)
        taught = {fact.node_id for fact, _ in learned.get((one.row.session, one.row.turn_id), []) if fact}
        its_facts = [hit for hit in facts if hit.version.node_id in taught or _includes(one, hit.version.content)]
        said_on = one.row.said_at.astimezone(graph.zone).date()
        marks = _marks_held(turn.match) & _marks_stated(one.row.text[:2000], said_on)
        marks -= {mark for hit in its_facts for mark in _marks_held(hit.match)}
        is_current = calendar.is_once(marks) or days.first - one.row.said_at.date() < _ROUTINE_SAID_WITHIN
        if marks and is_current and not any(_repeats(one, hit.version.content) for hit in facts):
            found.append(placed(one, marks))
    for entry in found:
        if isinstance(entry, FactCandidate) and (end := entry.version.valid_until):
            entry.days = [day for day in entry.days if day <= end.astimezone(graph.zone).date()]
    return sorted((one for one in found if one.days), key=lambda one: (one.trigger != "once", one.days[0]))


def _ahead(period: Period, today: date) -> Period:
    """A month without a year is read as the latest one, but plans are made for the next."""
    if period.any_year and period.last < today and period.first != period.last:
        return period._replace(
            first=period.first.replace(year=period.first.year + 1), last=period.last + timedelta(365)
        )
    return period


def _marks_held(match: Match | None) -> set[str]:
    return {term.removeprefix(HAPPENS) for term in match.held} if match else set()


@lru_cache(maxsize=2 * _TURNS)
def _marks_stated(text: str, said_on: date) -> frozenset[str]:
    """Not those of a question, a story or a text that was handed over."""
    clauses = _CLAUSE_END.split(fold(own_statements(text)))
    stated = ", ".join(clause for clause in clauses if not sentence_analysis.is_question(clause.strip()))
    return frozenset(calendar.marks_in(stated, said_on, periods(stated, said_on)))


def _includes(one: QuotationCandidate, fact: str) -> bool:
    """The fact was saved from a part of it. Another part may tell of other days."""
    return fold(fact) in fold(one.row.text[:2000])


def _repeats(one: QuotationCandidate, fact: str) -> bool:
    said, saved = sentence_analysis.topic(one.row.text[:600]), sentence_analysis.topic(fact[:600])
    return sentence_analysis.share(said, saved) >= _SAME_WORDS
