"""On which days the thing that a text tells of happens, as marks that an index can hold.

A mark is a day ("2026-12-30"), a weekday ("wed"), a day of each month ("day 15"), a day of each year ("01-09"), or
"daily". Each function takes folded text.
"""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import date, timedelta

from hermes_memory_os.text.dates import WEEKDAYS, Period, number, weekday_number

DAILY = "daily"
HOLIDAYS = {
    (1, 1): r"new year'?s day|new year(?!'?s? eve)|元旦",
    (2, 14): "valentine|情人节",
    (5, 1): "五一|劳动节",
    (6, 1): "六一|儿童节",
    (10, 1): "国庆",
    (10, 31): "halloween|万圣节",
    (12, 24): "christmas eve|平安夜",
    (12, 25): "christmas(?! eve)|xmas|圣诞",
    (12, 31): r"new year'?s eve|跨年",
}

_SHORT_WEEKDAYS = tuple(name[:3] for name in WEEKDAYS)
_ANY_HOLIDAY = re.compile("|".join(HOLIDAYS.values()))
_WEEKDAY = re.compile(
    r"\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day(?P<plural>s)?|tues|thurs?|(?:mon|wed|fri)(?= and | at |/))\b"
    r"|(?:周|星期|礼拜)[一二三四五六日天](?![次周下共起])",
    re.ASCII,
)
# Not the 3号 of 3号线, nor "the 2nd floor".
_DAY_OF_MONTH = re.compile(
    r"\bthe (\d\d?)(?:st|nd|rd|th)\b(?! (?!at|to|in|and|for|so|but|or|of (?:the|each|every))[a-z])"
    r"|(?<![\d月尾户编型])(\d\d?)号(?![线楼房门床院码位店馆车厅桌柜机])",
    re.ASCII,
)
_WEEKLY = re.compile(
    r"\b(?:every|each|weekly|always|lessons?|class(?:es)?|practice|standup|in office)\b|每|课|[上下]班|放学|限行|练",
    re.ASCII,
)
_MONTHLY = re.compile(r"\b(?:(?:every|each|a|the) month|monthly|rent)\b|每个?月", re.ASCII)
_YEARLY = re.compile(r"\b(?:birthday|bday|anniversary|every year)\b|生日|纪念日|每年", re.ASCII)
_AT_A_TIME = re.compile(r"\d(?::\d\d| ?[ap]m\b)|[\d一二两三四五六七八九十]点|tonight|今晚")
PAST = re.compile(
    r"\b(?:did|was|were|had|went|last|ago|happened)\b|上个?(?:周|星期|礼拜)|[做干聊说]了"
    # 周五买了两本书 is over, but 周五约了牙医 and 下周五买了票去上海 are to come.
    r"|(?<![下每])(?:周|星期|礼拜)[一二三四五六日天][^,。]{0,12}(?<![约订定排报为除])了[^\s,。!?]",
    re.ASCII,
)


def marks_on(day: date) -> list[str]:
    return [day.isoformat(), _SHORT_WEEKDAYS[day.weekday()], f"day {day.day}", f"{day:%m-%d}"]


def days_between(first: date, last: date) -> list[date]:
    return [first + timedelta(offset) for offset in range((last - first).days + 1)]


def is_once(marks: Collection[str]) -> bool:
    """Or once a year, as a birthday is."""
    return any(mark[0].isdigit() for mark in marks)


def marks_of_repeat(repeats: str) -> list[str]:
    """From a fact's label, such as weekly:mon,thu."""
    how, _, when = repeats.partition(":")
    return {"daily": [DAILY], "weekly": when.split(","), "monthly": [f"day {when}"], "yearly": [when]}.get(how, [])


def marks_in(folded: str, said_on: date, dated: Collection[Period], *, is_routine: bool = False) -> set[str]:
    """Of what is still to come when it is said. `dated` are the text's `periods`."""
    marks = set()
    is_yearly = _YEARLY.search(folded)
    for period in dated:
        if is_yearly and period.first == period.last and not period.relative:
            marks.add(f"{period.first:%m-%d}")
        elif (period.last - period.first).days <= 1 and _is_ahead(period, folded, said_on):
            marks.update(day.isoformat() for day in days_between(period.first, period.last))
    if PAST.search(folded):
        return marks
    is_weekly, is_monthly = is_routine or _WEEKLY.search(folded), _MONTHLY.search(folded)
    for period in loose_days(folded, said_on, dated):
        is_weekday = _WEEKDAY.fullmatch(period.words)
        if is_weekday and (is_weekly or is_weekday["plural"]):
            marks.add(_SHORT_WEEKDAYS[period.first.weekday()])
        elif is_monthly and _DAY_OF_MONTH.fullmatch(period.words):
            marks.add(f"day {period.first.day}")
        elif _is_ahead(period, folded, said_on):
            marks.add(period.first.isoformat())
    return marks


def loose_days(folded: str, today: date, dated: Collection[Period]) -> Iterator[Period]:
    """The next such day for "on friday", "the 31st" and "at christmas", where those are no part of a `dated` one."""
    for day, found in _loose_days(folded, today):
        if not any(period.start < found.end() and found.start() < period.end for period in dated):
            yield Period(day, day, found[0], found.start(), relative=True)


def _loose_days(folded: str, today: date) -> Iterator[tuple[date, re.Match[str]]]:
    for found in _WEEKDAY.finditer(folded):
        yield today + timedelta((weekday_number(found[0]) - today.weekday()) % 7), found
    for found in _DAY_OF_MONTH.finditer(folded):
        wanted = number(found[1] or found[2])
        if day := next((day for day in days_between(today, today + timedelta(62)) if day.day == wanted), None):
            yield day, found
    for found in _ANY_HOLIDAY.finditer(folded):
        month, day_of_month = next(when for when, name in HOLIDAYS.items() if re.match(name, folded[found.start() :]))
        with suppress(ValueError):
            yield date(today.year + int((month, day_of_month) < (today.month, today.day)), month, day_of_month), found


def _is_ahead(period: Period, folded: str, said_on: date) -> bool:
    """People say "today" of anything, so that counts only with a time."""
    return period.last > said_on or (period.last == said_on and _AT_A_TIME.search(folded) is not None)
