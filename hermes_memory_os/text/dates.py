"""The days that a text speaks of, in English or Chinese: "on 7 May 2023", "in June", "last week", "上周五".

Search and capture both read dates here. Weeks start on Monday, and "next Friday" is that of next week.
"""

import re
from calendar import monthrange
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from hermes_memory_os.base.lazy_regex import lazy_regex

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_NUMBER_WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_COUNTS = {"a": 1, "an": 1, "a couple of": 2, "couple of": 2, "a few": 3, "few": 3, "几": 3}
_COUNTS |= {word: count for count, word in enumerate(_NUMBER_WORDS, 1)}
_DAYS_IN = {"day": 1, "天": 1, "week": 7, "周": 7, "星期": 7, "礼拜": 7, "month": 30, "月": 30, "year": 365, "年": 365}
_NAMED_DAYS = {
    **dict.fromkeys(("today", "tonight", "this morning", "this afternoon", "this evening", "今"), 0),
    **dict.fromkeys(("yesterday", "last night", "昨"), -1),
    **dict.fromkeys(("tmrw", "tmr", "tomoz", "tomorow", "tommorow", "tommorrow"), 1),
    **{"day before yesterday": -2, "tomorrow": 1, "day after tomorrow": 2},
    **{"大前": -3, "前": -2, "明": 1, "后": 2, "大后": 3},
}
_STEPS = {"last": -1, "past": -1, "this": 0, "this coming": 0, "next": 1, "after next": 2}
_STEPS |= {"上上": -2, "上": -1, "这": 0, "本": 0, "下": 1, "下下": 2, "去": -1, "今": 0, "明": 1}

MONTH_NAMES = (
    "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    "|nov(?:ember)?|dec(?:ember)?"
)
_MONTH = rf"(?P<month>{MONTH_NAMES})\b\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>(?:19|20)\d\d)(?!\d)"
_WEEKDAY = r"(?P<weekday>mon|tue|wed|thu|fri|sat|sun)(?:s|nes|rs|ur)?(?:day)?"
_COUNT = r"(?P<count>\d{1,3}|" + "|".join(sorted(filter(str.isascii, _COUNTS), key=len, reverse=True)) + ")"
_NUMERALS = "[一二两三四五六七八九十]{1,3}"
_DAY_ZH = rf"(?P<day>\d\d?|{_NUMERALS})[日号]"
_MONTH_ZH = r"(?P<month>\d\d?|十[一二]?|[一二三四五六七八九])月"
_STEP_ZH = "(?<![一以晚早线马])(?P<step>上上|下下|[上这本下])个?"  # not the 上周五 of 晚上周五
_YEAR_STEP_ZH = "(?<![以之过如])(?P<step>[去今明])(?P<unit>年)"
_NAMES = "|".join(name for name in _NAMED_DAYS if name.isascii())
# Where two patterns match the same words, the earlier one counts.
_PATTERNS = [
    lazy_regex(pattern, re.ASCII)
    for pattern in (
        rf"(?<!\d){_YEAR}[-/](?P<month>\d\d?)(?:[-/](?P<day>\d\d?))?(?!\d)",
        rf"{_YEAR_STEP_ZH}{_MONTH_ZH}(?:{_DAY_ZH})?",
        rf"(?:{_YEAR}年)?(?<!\d){_MONTH_ZH}(?:{_DAY_ZH})?",
        rf"\b{_MONTH}(?: {_DAY})?,? (?P<step>last|this|next) (?P<unit>year)\b",
        rf"\b{_DAY} (?:of )?{_MONTH},? (?P<step>last|this|next) (?P<unit>year)\b",
        rf"\b{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?",
        rf"\b{_MONTH} {_DAY}(?:,? ?{_YEAR})?",
        rf"\b{_MONTH},? (?:of )?{_YEAR}",
        rf"\b(?:in|during|of|since|last|early|late|mid)[ -]{_MONTH}",
        rf"\b(?:in|during|of|since|spring|summer|fall|autumn|winter) {_YEAR}",
        rf"(?<!\d){_YEAR}年",
        rf"\b{_COUNT} (?P<unit>day|week|month|year)s? (?P<way>ago|from now|from today)\b",
        rf"\b(?P<way>in) {_COUNT} (?P<unit>day|week|month|year)s?\b(?! (?:from|after|before) )",
        rf"(?<![\d周期])(?P<count>\d{{1,3}}|几|{_NUMERALS})个?(?P<unit>天|周|星期|礼拜|月|年)[以之]?(?P<way>[前后])",
        rf"\b{_WEEKDAY},? (?:of )?(?P<step>last|this|next) (?P<unit>week)\b",
        rf"\b(?P<step>last|this|next) (?P<unit>week),? (?:on )?{_WEEKDAY}\b",
        rf"\b(?:the )?(?:(?P<unit>weekend|week|month|year)|{_WEEKDAY}) (?P<step>after next)\b",
        rf"\b(?P<step>last|past|this coming|this|next) (?:(?P<unit>weekend|week|month|year)|{_WEEKDAY})\b",
        rf"{_STEP_ZH}(?P<unit>周|星期|礼拜)(?:的?(?:周|星期|礼拜))?(?P<weekday>[一二三四五六日天])",
        rf"{_STEP_ZH}(?P<unit>月){_DAY_ZH}",
        rf"{_STEP_ZH}(?P<unit>周末|周|星期|礼拜|月)(?![亮饼子])",
        _YEAR_STEP_ZH,
        rf"\b(?:the (?=day))?(?P<named>{_NAMES})\b",
        # Not the 后天 of 以后天天, nor the 明天 of 小明天天.
        r"(?<![以之然最目提午饭课])(?P<named>大?[前后])天(?![天性])",
        r"(?<![如至证聪小])(?P<named>[昨今明])(?:天|日|儿个?|[早晚]上?)",
    )
]
# These count from the day that they stand beside: "a week from tomorrow", 下周五的前一天.
_OFFSET_BEFORE = lazy_regex(
    rf"\b(?:{_COUNT}|the) (?P<unit>day|week|fortnight)s? (?P<way>from|after|before) \Z", re.ASCII
)
_OFFSET_AFTER = lazy_regex(r"的?(?P<way>[前后])一(?P<unit>天)")
_OFFSET_CHARS = 40
# Most texts name no day. This rules them out at a tenth of the cost of trying every pattern.
_HINT = lazy_regex(
    rf"[\d月年天周期拜昨今明]|\b(?:{'|'.join(_MONTHS)}"
    r"|ago|last|past|this|next|to[dnm]|tmr|yester|days?\b|week|month|year)",
    re.ASCII,
)


class Period(NamedTuple):
    first: date
    last: date
    words: str  # as the text has them
    start: int  # of the words
    any_year: bool = False  # no year was given: this is the nearest such day, or the latest such month
    relative: bool = False  # it counts from the day on which it was said
    distance: bool = False  # by a number of days or the like, which for weeks and longer is only rough

    @property
    def end(self) -> int:
        return self.start + len(self.words)

    @property
    def middle(self) -> date:
        return self.first + (self.last - self.first) / 2


def periods(folded: str, today: date) -> list[Period]:
    """Words such as "yesterday" count from `today`. Numbers that could be read two ways (01/02/2024) give none."""
    return [_with_offset(period, folded) for period in _find(folded, today)] if _HINT.search(folded) else []


def number(text: str) -> int:
    """From digits, or Chinese numerals below a hundred."""
    if text.isdecimal():
        return int(text)
    digits = {digit: place for place, digit in enumerate("零一二三四五六七八九")} | {"两": 2, "〇": 0}
    tens, ten, ones = text.rpartition("十")
    return digits.get(ones[-1:], 0) + (10 * digits.get(tens, 1) if ten else 0)


def month_number(name: str) -> int:
    """From "may", "5" or 五."""
    return _MONTHS.index(name[:3]) + 1 if name[:3] in _MONTHS else number(name)


def weekday_number(name: str) -> int:
    """From "thu", "thursday" or 周四. Monday is 0."""
    if name.isascii():
        return [weekday[:3] for weekday in WEEKDAYS].index(name[:3])
    return min("一二三四五六日天".index(name[-1]), 6)


def _find(text: str, today: date) -> Iterator[Period]:
    taken: set[int] = set()
    for pattern in _PATTERNS:
        for found in pattern.finditer(text):
            if taken.isdisjoint(places := range(*found.span())):
                taken.update(places)
                parts = {name: value for name, value in found.groupdict().items() if value}
                on_the_calendar = "month" in parts or "year" in parts
                first_and_last = _on_the_calendar if on_the_calendar else _from_today
                with suppress(ValueError, OverflowError):  # the 31st of June
                    yield Period(
                        *first_and_last(parts, today),
                        found[0],
                        found.start(),
                        any_year=on_the_calendar and not parts.keys() & {"year", "step"},
                        relative=not on_the_calendar or "step" in parts,
                        distance="count" in parts,
                    )


def _with_offset(period: Period, text: str) -> Period:
    before = _OFFSET_BEFORE.search(text, max(period.start - _OFFSET_CHARS, 0), period.start)
    found = before or _OFFSET_AFTER.match(text, period.end)
    if not found or period.first != period.last:
        return period
    count = found.groupdict().get("count") or "1"
    days = (_COUNTS.get(count) or number(count)) * (_DAYS_IN | {"fortnight": 14})[found["unit"]]
    start, end = min(found.start(), period.start), max(found.end(), period.end)
    with suppress(OverflowError):
        day = period.first + timedelta(-days if found["way"] in ("before", "前") else days)
        return period._replace(first=day, last=day, words=text[start:end], start=start)
    return period


def _on_the_calendar(parts: dict[str, str], today: date) -> tuple[date, date]:
    if not (name := parts.get("month")):
        return date(int(parts["year"]), 1, 1), date(int(parts["year"]), 12, 31)
    month = month_number(name)
    if "step" in parts:
        year = today.year + _STEPS[parts["step"]]
    elif "year" in parts:
        year = int(parts["year"])
    elif "day" in parts:
        year = today.year + round((today.month - month) / 12)
    else:
        year = today.year - 1 if month > today.month else today.year
    return _day_or_month(year, month, parts.get("day"))


def _from_today(parts: dict[str, str], today: date) -> tuple[date, date]:
    def days(first: int, last: int) -> tuple[date, date]:
        return today + timedelta(first), today + timedelta(last)

    if named := parts.get("named"):
        return days(_NAMED_DAYS[named], _NAMED_DAYS[named])
    if count := parts.get("count"):
        unit, way = _DAYS_IN[parts["unit"]], -1 if parts["way"] in ("ago", "前") else 1
        middle = way * unit * (_COUNTS.get(count) or number(count))
        doubt = unit // 2
        if count.endswith(("few", "几")):
            doubt += unit
        return days(middle - doubt, middle + doubt)
    step = _STEPS[parts["step"]]
    monday = 7 * step - today.weekday()
    if name := parts.get("weekday"):
        weekday = weekday_number(name)
        if "unit" in parts or step > 0:
            return days(monday + weekday, monday + weekday)
        # "This Monday" is the one to come and "last Monday" the one just gone, in whichever week.
        ahead = (weekday - today.weekday()) % 7 + 7 * step
        return days(ahead, ahead)
    if parts["unit"] in ("weekend", "周末"):
        return days(monday + 5, monday + 6)
    if _DAYS_IN[parts["unit"]] == 7:
        return days(monday, monday + 6)
    if _DAYS_IN[parts["unit"]] == 30:
        year, month = divmod(12 * today.year + today.month - 1 + step, 12)
        return _day_or_month(year, month + 1, parts.get("day"))
    return date(today.year + step, 1, 1), date(today.year + step, 12, 31)


def _day_or_month(year: int, month: int, day: str | None) -> tuple[date, date]:
    if day:
        return date(year, month, number(day)), date(year, month, number(day))
    return date(year, month, 1), date(year, month, monthrange(year, month)[1])
