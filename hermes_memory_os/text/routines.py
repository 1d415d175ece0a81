"""What repeats by the days of the week, as marks (see `text.calendar`). A rule that marks cannot hold gives none."""

import re
from calendar import monthrange
from collections.abc import Collection, Iterator
from datetime import date, timedelta

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.text.dates import MONTH_NAMES, WEEKDAYS, Period, month_number, periods
from hermes_memory_os.text.named_days import clause_around
from hermes_memory_os.text.weekdays import Weekdays, weekdays_listed

_SHORT_WEEKDAYS = tuple(name[:3] for name in WEEKDAYS)
_WEEKLY = lazy_regex(
    r"\b(?:every|each|weekly|always|lessons?|class(?:es)?|practice|standup|in office)\b|每|课|[上下]班|放学|限行|练",
    re.ASCII,
)
_EVERY = lazy_regex(r"(?:\b(?:every|each) |每[个逢]?)\Z")
_EVERY_DAY = lazy_regex(r"\b(?:every ?(?:day|morning|evening|night)|each day|daily)\b|每[天日晚]|天天", re.ASCII)
_EXCEPT = lazy_regex(r"(?:\b(?:except|excluding|apart from|other than|but not|(?<=day )but)(?: on| for)? |除了?)\Z")
_EXCEPT_AFTER = lazy_regex("除外|[以之]外")
_UNEVEN = lazy_regex(
    r"\b(?:every (?:other|second|third|2nd|3rd|(?:two|three|four|few|\d) weeks)|alternat(?:e|ing)|fortnight(?:ly)?"
    r"|bi-?weekly|some \w+days)\b|隔一?个?(?:周|星期|礼拜)|每隔|[单双]周|大小周"
    r"|每[两二三四\d]个?(?:周|星期|礼拜)",
    re.ASCII,
)
_BY_THE_MONTH = lazy_regex(r"\b(?:(?:a|per|each|every) month|monthly)\b|每个?月", re.ASCII)  # "one Sunday a month"
_PLACES = {"first": "1", "second": "2", "third": "3", "fourth": "4", "last": "last", "最后一": "last"}
_PLACES |= {"1st": "1", "2nd": "2", "3rd": "3", "4th": "4", "第一": "1", "第二": "2", "第三": "3", "第四": "4"}
_PLACE = lazy_regex("|".join(_PLACES))
_PLACES_BEFORE = lazy_regex(rf"(?:(?:{_PLACE.pattern})(?: and |, | |个?[和、]|个))+\Z")
_OF_EACH_MONTH = lazy_regex(r"\b(?:of|in) (?:every|each|the) month\b|\b(?:every month|monthly)\b|每个?月")
_OF_SOMETHING = lazy_regex(r" (?:of|in|after) ")
_GIVEN_UP = lazy_regex(
    r"(?<!am )(?<!'m )(?<!get )(?<!got )(?<!ing )\bused to\b|\b(?:no longer|any ?more|stopped|quit|gave up)\b"
    r"|(?<![点号日])以前|从前|曾经|原[来先]|不再",
    re.ASCII,
)
_NOW = lazy_regex(r"\bnow\b|现在|改")
_ENDS = lazy_regex(
    r"(?:\b(?:until|till?|through|up to|ends?(?: on)?|ending) (?:the )?(?:end of )?"
    r"|直到|截[至止]到?|(?<![改推挪延调迟])到)\Z"
)
_ENDS_WITH_A_MONTH = lazy_regex(rf"\b(?:until|till?|(?P<whole>through|end of)) (?P<month>{MONTH_NAMES})\b(?! \d\d?\b)")
_BEGINS = lazy_regex(r"(?:\b(?:from|starting|starts?|beginning)(?: on| from)? |从)\Z")
_BEGINS_AFTER = lazy_regex("起|开始")
_YEAR = timedelta(days=365)
_JUST_OVER = timedelta(days=45)


def marks_on(day: date) -> list[str]:
    name, is_last = _SHORT_WEEKDAYS[day.weekday()], day.day + 7 > monthrange(day.year, day.month)[1]
    return [name, f"{name} {(day.day + 6) // 7}", *([f"{name} last"] if is_last else [])]


def read(
    folded: str, said_on: date, dated: Collection[Period], *, is_routine: bool = False
) -> tuple[set[str], list[Period | Weekdays]]:
    """The marks, and the words that belong to a routine and so name no single day."""
    marks: set[str] = set()
    taken: list[Period | Weekdays] = []
    for listed in weekdays_listed(folded):
        before, after = clause_around(folded, listed.start, listed.end)
        places = _places_in_month(before, after)
        names = {_SHORT_WEEKDAYS[day] for day in listed.days}
        is_dated = any(one.start < listed.end and listed.start < one.end for one in dated)
        if _is_given_up(before, after):
            taken.append(listed)
            continue
        if _is_excepted(before, after):
            marks = (marks or set(_SHORT_WEEKDAYS if _EVERY_DAY.search(folded) else ())) - names
        elif places:
            if _OF_EACH_MONTH.search(before + after):
                marks |= {f"{name} {place}" for name in names for place in places}
        elif is_dated or not (listed.plural or is_routine or _repeats(listed, before, after, folded)):
            continue
        elif not _UNEVEN.search(folded) and not _BY_THE_MONTH.search(before + after):
            marks |= names
        taken.append(listed)
    if not marks:
        return marks, taken
    begins, ends = _beginning(folded, dated), _end(folded, said_on, dated)
    if begins or ends:
        first = max(begins.first, said_on) if begins else said_on
        days = _days_within(first, min(ends.last, first + _YEAR) if ends else first + _YEAR)
        marks = {day.isoformat() for day in days if not marks.isdisjoint(marks_on(day))}
    return marks, [*taken, *filter(None, (begins, ends))]


def is_narrowed(folded: str, said_on: date) -> bool:
    """Whether a routine leaves out some of the days or weeks that "daily" or "weekly" would give it."""
    if _UNEVEN.search(folded):
        return True
    clauses = [clause_around(folded, listed.start, listed.end) for listed in weekdays_listed(folded)]
    if any(_is_excepted(*clause) or _is_given_up(*clause) or _places_in_month(*clause) for clause in clauses):
        return True
    return bool(clauses) and _end(folded, said_on, periods(folded, said_on)) is not None


def _repeats(listed: Weekdays, before: str, after: str, folded: str) -> bool:
    if _EVERY.search(before) or _UNEVEN.search(before + listed.words + after) or _BY_THE_MONTH.search(before):
        return True
    return not listed.is_weekend and _WEEKLY.search(folded) is not None


def _is_excepted(before: str, after: str) -> bool:
    return bool(_EXCEPT.search(before) or _EXCEPT_AFTER.match(after))


def _is_given_up(before: str, after: str) -> bool:
    """Not the Saturdays of "I used to play on Sundays but now on Saturdays"."""
    since_now = _NOW.split(before)[-1]
    return _GIVEN_UP.search(since_now) is not None or re.search(r"\bany ?more\b", _NOW.split(after)[0]) is not None


def _places_in_month(before: str, after: str) -> list[str]:
    """From "the first and third Monday of the month" or 每月最后一个周五."""
    found = _PLACES_BEFORE.search(before)
    if not found or not (
        found[0].endswith("个") or _OF_SOMETHING.match(after) or _OF_EACH_MONTH.search(before + after)
    ):
        return []
    return [_PLACES[place] for place in _PLACE.findall(found[0])]


def _beginning(folded: str, dated: Collection[Period]) -> Period | None:
    for period in dated:
        before, after = clause_around(folded, period.start, period.end)
        is_whole_month = period.any_year and period.first != period.last  # whose year is a guess
        if not is_whole_month and (_BEGINS.search(before) or _BEGINS_AFTER.match(after)):
            return period
    return None


def _end(folded: str, said_on: date, dated: Collection[Period]) -> Period | None:
    end = next((one for one in dated if _ENDS.search(clause_around(folded, one.start, one.end)[0])), None)
    if not end and (found := _ENDS_WITH_A_MONTH.search(folded)):
        month = month_number(found["month"])
        last = date(said_on.year, month, monthrange(said_on.year, month)[1] if found["whole"] else 1)
        end = Period(last, last, found[0], found.start(), any_year=True)
    if end and end.any_year and said_on - end.last > _JUST_OVER:  # "until 20 December", said in March
        return end._replace(last=end.last + _YEAR)
    return end


def _days_within(first: date, last: date) -> Iterator[date]:
    return (first + timedelta(offset) for offset in range((last - first).days + 1))
