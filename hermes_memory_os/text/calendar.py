"""On which days the thing that a text tells of happens, as marks that an index can hold.

A mark is a day ("2026-12-30"), a weekday ("wed"), a weekday of each month ("mon 1", "fri last"), a day of each month
("day 15"), a day of each year ("01-09"), or "daily". Each function takes folded text.
"""

import re
from collections.abc import Collection
from datetime import date, timedelta

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.text import routines
from hermes_memory_os.text.dates import Period
from hermes_memory_os.text.named_days import ANY_HOLIDAY, DAY_OF_MONTH, HOLIDAYS, clause_around, loose_days, with_spans

__all__ = ["HOLIDAYS", "loose_days"]

DAILY = "daily"
_LONGEST_SPAN_DAYS = 62  # of a longer one only the ends are marked

# Most texts name no day, and every turn is indexed.
_HINT = lazy_regex(
    r"[周拜号]|星期|工作日|\d(?:\.\d|st|nd|rd|th)|\b(?:mon|tues?|weds?|thu|thurs?|fri|sat|sun)\b|days?\b|weekend|"
    + ANY_HOLIDAY.pattern,
    re.ASCII,
)
_MONTHLY = lazy_regex(r"\b(?:(?:every|each|a|the) month|monthly|rent)\b|每个?月", re.ASCII)
_YEARLY = lazy_regex(
    r"\b(?:birthday|bday|born|date of birth|anniversary|every year)\b|生日|出生|生于|纪念日|每年", re.ASCII
)
_LUNAR = ("农历", "阴历")
_AT_A_TIME = lazy_regex(r"\d(?::\d\d| ?[ap]m\b)|[\d一二两三四五六七八九十]点|tonight|今晚")
PAST = lazy_regex(
    r"\b(?:did|was|were|had|went|last(?! \w+day (?:of|in) )|ago|happened)\b"
    r"|(?<![晚早])上个?(?:周|星期|礼拜)|[做干聊说]了"
    # 周五买了两本书 is over, but 周五约了牙医 and 下周五买了票去上海 are to come.
    r"|(?<![下每])(?:周|星期|礼拜)[一二三四五六日天末][^,。]{0,12}(?<![约订定排报为除])了[^\s,。!?]",
    re.ASCII,
)
# The rest are asked of a day's own clause.
_DONE = lazy_regex(
    r"\b(?:saw|met|came|took|ate|drank|ran|swam|drove|flew|gave|bought|sold|paid|spent|spoke|wrote|sent|found|lost|won"
    r"|broke|fell|felt|slept|woke|began|rang|caught|taught|brought|threw|forgot|(?:i|we|s?he|they) left|got back"
    r"|didn'?t|wasn'?t|couldn'?t)\b"
    r"|(?:\A ?|\b(?:i|we|s?he|they|just|finally) )[a-z]{2,}[^e\W]ed\b"
    r"|\b[a-z]{2,}[^e\W]ed (?:the|an?|my|our|his|her|me|us)\b"
    r"|[去看做吃买见来回到考跑打]过(?![年节生])|刚[去从看做回]|[去来回]的\Z|[去看吃买见跑打][^了]{0,8}了\Z",
    re.ASCII,
)
_OUTCOME = lazy_regex(
    r"[^。!?\n]{0,20}?(?:(?<![拿取出看等问])结果[挺很还都不没正是说发显]|医生说|[玩吃聊考过]得[挺很真还不]|[累挤热冷]死了)"
)
_TO_COME = lazy_regex(
    r"\b(?:will|is|are|am|going to|gonna|due|coming|(?:re)?(?:book|schedul|arrang)ed|moved|pushed|postponed|changed"
    r"|planned|invited|promised|asked|agreed|decided|confirmed|reserved|cancell?ed|closed|supposed|expected"
    r"|reminded)\b|'(?:ll|m|re)\b|\b(?:for|to|until|till|by|before) \Z"
    r"|[要将得该就快不别约订定改请]|准备|打算|计划|可以|提醒|截止|之前|安排|面试|考试",
    re.ASCII,
)
_HABIT = lazy_regex(r"\b(?:usually|often|sometimes|like|love|enjoy)\b|一般|经常|通常|有时|偶尔|喜欢|平时", re.ASCII)
_BARE_WEEKDAY_ZH = lazy_regex("(?:周|星期|礼拜)[一二三]")


def marks_on(day: date) -> list[str]:
    return [day.isoformat(), *routines.marks_on(day), f"day {day.day}", f"{day:%m-%d}"]


def days_between(first: date, last: date) -> list[date]:
    return [first + timedelta(offset) for offset in range((last - first).days + 1)]


def is_once(marks: Collection[str]) -> bool:
    """Or once a year, as a birthday is."""
    return any(mark[0].isdigit() for mark in marks)


def marks_of_repeat(repeats: str) -> list[str]:
    """From a fact's label, such as weekly:mon,thu."""
    how, _, when = repeats.partition(":")
    return {"daily": [DAILY], "weekly": when.split(","), "monthly": [f"day {when}"], "yearly": [when]}.get(how, [])


def days_named(folded: str, today: date, dated: Collection[Period]) -> list[Period]:
    """The `dated` ones and the loose ones, with each span as one period."""
    return with_spans(folded, today, [*dated, *loose_days(folded, today, dated)])


def marks_in(folded: str, said_on: date, dated: Collection[Period], *, is_routine: bool = False) -> set[str]:
    """Of what is still to come when it is said. `dated` are the text's `periods`."""
    has_loose_days = _HINT.search(folded) is not None
    if not dated and not has_loose_days:
        return set()
    marks: set[str] = set()
    named = list(dated)
    if has_loose_days and not PAST.search(folded):
        marks, taken = routines.read(folded, said_on, dated, is_routine=is_routine)
        named += [one for one in loose_days(folded, said_on, dated) if not _is_no_plan(one, folded, said_on)]
        named = [one for one in named if not any(one.start < other.end and other.start < one.end for other in taken)]
    for period in with_spans(folded, said_on, named):
        if not folded.endswith(_LUNAR, 0, period.start):
            marks.update(_marks_of(period, folded, said_on, is_span=period not in named))
    return marks


def _marks_of(period: Period, folded: str, said_on: date, *, is_span: bool) -> list[str]:
    length = (period.last - period.first).days + 1
    if length == 1 and not period.relative and _YEARLY.search(folded):
        return [f"{period.first:%m-%d}"]
    if DAY_OF_MONTH.match(period.words) and _MONTHLY.search(folded):
        return [f"day {day.day}" for day in days_between(period.first, period.last)]
    if (length > 2 and not is_span) or not _is_ahead(period, folded, said_on):
        return []
    days = days_between(period.first, period.last) if length <= _LONGEST_SPAN_DAYS else [period.first, period.last]
    return [day.isoformat() for day in days if day >= said_on]


def _is_no_plan(loose: Period, folded: str, said_on: date) -> bool:
    """A bare "on monday" can be the one just gone, and 周末 can be any weekend."""
    before, after = clause_around(folded, loose.start, loose.end)
    if loose.words in ("weekend", "周末") and _HABIT.search(before + after):
        return True
    if _OUTCOME.match(folded, loose.end) and not _TO_COME.search(before + after[:2]):
        return True
    if _TO_COME.search(before) or _TO_COME.search(after):
        return False
    # Early in a week, Chinese says 下周一 for the next Monday, and 周一 for the one that has gone.
    has_gone = _BARE_WEEKDAY_ZH.fullmatch(loose.words) and loose.first.weekday() < said_on.weekday() <= 3
    return bool(has_gone or _DONE.search(before) or _DONE.search(after))


def _is_ahead(period: Period, folded: str, said_on: date) -> bool:
    """People say "today" of anything, so that counts only with a time."""
    return period.last > said_on or (period.last == said_on and _AT_A_TIME.search(folded) is not None)
