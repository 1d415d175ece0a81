"""The days that a text speaks of, in English or Chinese: "on 7 May 2023", "in June", "last week", "上周五"."""

import re
from calendar import monthrange
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_COUNTS = {"a": 1, "an": 1, "couple of": 2, "few": 3, "两": 2, "几": 3} | {
    word: number
    for words in ("one two three four five six seven eight nine ten", "一 二 三 四 五 六 七 八 九 十 十一 十二")
    for number, word in enumerate(words.split(), 1)
}
_DAYS_IN = {"day": 1, "天": 1, "week": 7, "周": 7, "星期": 7, "礼拜": 7, "month": 30, "月": 30, "year": 365, "年": 365}
_NAMED_DAYS = {
    **dict.fromkeys(("today", "tonight", "this morning", "今天", "今晚", "今早"), 0),
    **dict.fromkeys(("yesterday", "last night", "昨天", "昨晚"), -1),
    **{"day before yesterday": -2, "前天": -2, "tomorrow": 1, "明天": 1, "后天": 2},
}
_STEPS = {"last": -1, "past": -1, "this": 0, "next": 1, "上": -1, "去": -1, "这": 0, "本": 0, "今": 0, "下": 1, "明": 1}

_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>(?:19|20)\d\d)(?!\d)"
_COUNT = "(?P<count>\\d{1,3}|" + "|".join(sorted(_COUNTS, key=len, reverse=True)) + ")"
# The first pattern to match a stretch of the text has it.
_PATTERNS = [
    re.compile(pattern, re.ASCII)
    for pattern in (
        rf"(?<!\d){_YEAR}[-/](?P<month>\d\d?)(?:[-/](?P<day>\d\d?))?(?!\d)",
        rf"(?:{_YEAR}年)?(?<!\d)(?P<month>\d\d?|十[一二]?|[一二三四五六七八九])月(?:(?P<day>\d\d?)[日号])?",
        rf"\b{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?",
        rf"\b{_MONTH} {_DAY}(?:,? ?{_YEAR})?",
        rf"\b{_MONTH},? (?:of )?{_YEAR}",
        rf"\b(?:in|during|of|since|last|early|late|mid)[ -]{_MONTH}",
        rf"\b(?:in|during|of|since|spring|summer|fall|autumn|winter) {_YEAR}",
        rf"(?<!\d){_YEAR}年",
        rf"\b{_COUNT} (?P<unit>day|week|month|year)s? ago\b",
        rf"{_COUNT}个?(?P<unit>天|周|星期|礼拜|月|年)[以之]?前",
        r"\b(?P<step>last|past|this|next) (?:(?P<unit>weekend|week|month|year)"
        r"|(?P<weekday>mon|tue|wed|thu|fri|sat|sun)(?:s|nes|rs|ur)?(?:day)?)\b",
        r"(?P<step>[上这本下])个?(?:(?:周|星期|礼拜)(?P<weekday>[一二三四五六日天])|(?P<unit>周末|周|星期|礼拜|月))",
        r"(?P<step>[去今明])(?P<unit>年)",
        "(?P<named>" + "|".join(rf"\b{name}\b" if name.isascii() else name for name in _NAMED_DAYS) + ")",
    )
]
# Most texts name no day, and this says so at a tenth of the cost.
_HINT = re.compile(rf"[\d月年天周期拜晚早]|\b(?:{'|'.join(_MONTHS)}|ago|last|past|this|next|to[dnm]|yester)", re.ASCII)


class Period(NamedTuple):
    first: date
    last: date
    words: str  # as the text has them
    any_year: bool = False  # no year was given, and these days are the latest such


def periods(folded: str, today: date) -> list[Period]:
    """Words such as "yesterday" count from `today`. Numbers that could be read two ways (01/02/2024) give none."""
    return list(_find(folded, today)) if _HINT.search(folded) else []


def _find(text: str, today: date) -> Iterator[Period]:
    taken: set[int] = set()
    for pattern in _PATTERNS:
        for found in pattern.finditer(text):
            if taken.isdisjoint(places := range(*found.span())):
                taken.update(places)
                parts = {name: value for name, value in found.groupdict().items() if value}
                with suppress(ValueError, OverflowError):  # the 31st of June
                    if "month" in parts or "year" in parts:
                        yield Period(*_absolute(parts, today), found[0], "year" not in parts)
                    else:
                        yield Period(*_relative(parts, today), found[0])


def _absolute(parts: dict[str, str], today: date) -> tuple[date, date]:
    if not (name := parts.get("month")):
        return date(int(parts["year"]), 1, 1), date(int(parts["year"]), 12, 31)
    month = int(name) if name.isdecimal() else _COUNTS.get(name) or _MONTHS.index(name[:3]) + 1
    year = int(parts.get("year") or today.year - (month > today.month))
    return (date(year, month, int(parts["day"])),) * 2 if "day" in parts else _month(year, month)


def _relative(parts: dict[str, str], today: date) -> tuple[date, date]:
    def days(first: int, last: int) -> tuple[date, date]:
        return today + timedelta(first), today + timedelta(last)

    if named := parts.get("named"):
        return days(_NAMED_DAYS[named], _NAMED_DAYS[named])
    if count := parts.get("count"):
        unit = _DAYS_IN[parts["unit"]]
        back, doubt = unit * (_COUNTS.get(count) or int(count)), unit // 2 + (count in ("few", "几")) * unit
        return days(-back - doubt, -back + doubt)
    step = _STEPS[parts["step"]]
    monday = 7 * step - today.weekday()
    if name := parts.get("weekday"):
        if not name.isascii():
            return days(*[monday + min("一二三四五六日天".index(name), 6)] * 2)
        ahead = (_WEEKDAYS.index(name) - today.weekday()) % 7
        return days(*[ahead - 7 if step < 0 else ahead or 7 * step] * 2)
    if parts["unit"] in ("weekend", "周末"):
        return days(monday + 5, monday + 6)
    if _DAYS_IN[parts["unit"]] == 7:
        return days(monday, monday + 6)
    if _DAYS_IN[parts["unit"]] == 30:
        year, month = divmod(12 * today.year + today.month - 1 + step, 12)
        return _month(year, month + 1)
    return date(today.year + step, 1, 1), date(today.year + step, 12, 31)


def _month(year: int, month: int) -> tuple[date, date]:
    return date(year, month, 1), date(year, month, monthrange(year, month)[1])
