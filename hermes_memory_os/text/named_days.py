"""The days to come that a folded text names loosely ("on friday", "the 31st", 3.18) or as a span ("13-17 march")."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from datetime import date, timedelta

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.text.dates import MONTH_NAMES, Period
from hermes_memory_os.text.weekdays import THROUGH, Weekdays, weekdays_listed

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
ANY_HOLIDAY = lazy_regex("|".join(HOLIDAYS.values()))
# Not the 3号 of 3号线, nor "the 2nd floor".
DAY_OF_MONTH = lazy_regex(
    r"\bthe (\d\d?)(?:st|nd|rd|th)\b(?! (?!at|to|in|and|for|so|but|or|until|till|of (?:the|each|every))[a-z])"
    r"|(?<![\d.月尾户编型])(\d\d?)号(?![线楼房门床院码位店馆车厅桌柜机])",
    re.ASCII,
)

# What follows a holiday that is meant as a day, and is no part of a name such as "christmas party" or 元旦汇演.
_AFTER_A_HOLIDAY = lazy_regex(
    r"(?:'?s)?(?: day)?(?:\W*\Z|[,.;!?\n]| (?:and|or|in|at|with|to|until|so|but|then|i|we)\b)"
    r"|节?(?:[,。;!到至去回要在我想打就也再放和]|[那当]天|期间|假期)"
)
# 3.18 is a day only in a clause about something that happens, and not as a version, a price or a measure.
_DOTTED = lazy_regex(
    r"(?<![\w.$¥€£第])(?<![a-z] )(?P<month>1[0-2]|0?[1-9])\.(?P<day>\d\d?)(?![\w.%]| [a-z])"
    r"(?! ?(?:[元块万亿折倍米斤克吨升度分秒岁版寸个天年章节星的]|公[里斤]|小时|[美欧]元|毫|厘))(?P<sure>[日号])?",
    re.ASCII,
)
_EVENT = lazy_regex(
    r"[去到回来飞见交约考]|[上中下]午|[早晚]上|那天|体检|复[查诊]|手术|[开聚年]会|会议|出[差发]|面试|答辩|入职|报[到名]|截止"
    r"|开学|[放请休]假|搬家|婚|生日|纪念日|聚餐|吃饭|比赛|演出|看[病牙房]|旅[游行]|安排|有空"
)
_FIGURES = lazy_regex(
    r"版本|[升降]级|[升降涨跌]到|更新|安装|报错|兼容|支持"
    r"|特性|回[退滚]|价|花了|[利汇]率|[评得]分|绩点|身高|指[标数]|血糖|[a-z] ?\d+\.\d"
)
_HALF_A_YEAR = timedelta(days=183)
_CLAUSE_END = lazy_regex(r"[,;。!?\n]|\. ")
_CLAUSE_CHARS = 120

_BETWEEN_ENDS = lazy_regex(rf"{THROUGH}(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(?:the )?")
_BESIDE = lazy_regex(r"[ ,()]*(?:the )?")
_FIRST_NUMBER = lazy_regex(
    rf"(?<![\w:./#-])(?<!room )(?<!week )(?<!\bat )(?:the )?(\d\d?)(?:st|nd|rd|th|日)?{THROUGH}(?:the )?\Z", re.ASCII
)
_LAST_NUMBER = lazy_regex(
    rf"{THROUGH}(?:the )?(\d\d?)(?:st|nd|rd|th|[日号])?(?![\w点月楼个人]|[:.]\d| [ap]m\b| (?:of )?(?:{MONTH_NAMES})\b)",
    re.ASCII,
)
_ENDS_IN_ITS_DAY = lazy_regex(r"(?:\d|\d(?:st|nd|rd|th)|[日号])\Z")
_DAYS_AFTER_MONTH = lazy_regex(rf"(\d\d?){THROUGH}(\d\d?)[日号]")  # 3月13-17日
_MOVED = lazy_regex(r"\b(?:mov|chang|reschedul|push|postpon|switch|shift|delay)(?:e|ed|es|ing)?\b.*\bfrom (?:the )?\Z")


def loose_days(folded: str, today: date, dated: Collection[Period]) -> Iterator[Period]:
    """The next such day for "on friday", "the 31st" and "at christmas", where those are no part of a `dated` one."""
    numbered = [one for one in (*_days_of_month(folded, today), *_dotted(folded, today)) if not _overlaps(one, dated)]
    lists = list(weekdays_listed(folded))
    for listed in lists:
        yield from _days_of_list(listed, folded, today, [*dated, *numbered])
    yield from numbered
    others: list[Period | Weekdays] = [*dated, *numbered, *lists]
    for holiday in _holidays(folded, today):
        if not others or (not _overlaps(holiday, others) and _AFTER_A_HOLIDAY.match(folded, holiday.end)):
            yield holiday


def with_spans(folded: str, today: date, named: Iterable[Period]) -> list[Period]:
    """In the order of the text, with both ends of a span made one period."""
    joined: list[Period] = []
    for period in sorted(named, key=lambda one: (one.start, one.first)):
        if joined and _BETWEEN_ENDS.fullmatch(folded, joined[-1].end, max(period.start, joined[-1].end)):
            first = joined.pop()
            joined += _span(folded, first, period) if _is_one_day(first) and _is_one_day(period) else [first, period]
        elif joined and period.start < joined[-1].end and DAY_OF_MONTH.fullmatch(period.words):
            continue  # the span has taken it in
        else:
            joined += _with_bare_number(folded, period, today, joined[-1].end if joined else 0)
    return joined


def clause_around(folded: str, start: int, end: int) -> tuple[str, str]:
    """What its clause has before these words, and after them."""
    before, after = folded[max(start - _CLAUSE_CHARS, 0) : start], folded[end : end + _CLAUSE_CHARS]
    return _CLAUSE_END.split(before)[-1], _CLAUSE_END.split(after)[0]


def _days_of_list(listed: Weekdays, folded: str, today: date, dated: Collection[Period]) -> Iterator[Period]:
    if listed.plural and len(listed.days) > 1:
        return  # "on weekdays" names no particular day
    days = listed.days[-1:] if listed.is_range and _is_moved(folded, listed.start) else listed.days
    overlapping = [one for one in dated if _overlaps(one, [listed])]
    is_dated = overlapping or any(_is_one_day(one) and _is_beside(folded, listed, one) for one in dated)
    if is_dated and (len(listed.days) == 1 or listed.is_weekend):
        return  # "friday 2 april" is not this Friday
    if listed.is_weekend:
        saturday = today + timedelta(5 - today.weekday())
        yield Period(max(saturday, today), saturday + timedelta(1), listed.words, listed.start, relative=True)
        return
    first = today + timedelta((days[0] - today.weekday()) % 7)
    if overlapping:  # 下周一到周三, "monday to wednesday next week"
        first = overlapping[0].first - timedelta((overlapping[0].first.weekday() - days[0]) % 7)
    for weekday in days:
        day = first + timedelta((weekday - days[0]) % 7)
        yield Period(day, day, listed.words, listed.start, relative=True)


def _days_of_month(folded: str, today: date) -> Iterator[Period]:
    for found in DAY_OF_MONTH.finditer(folded):
        if day := _next_numbered(int(found[1] or found[2]), today):
            yield Period(day, day, found[0], found.start(), relative=True)


def _dotted(folded: str, today: date) -> Iterator[Period]:
    for found in _DOTTED.finditer(folded):
        clause = " ".join(clause_around(folded, *found.span()))
        if found["sure"] or (_EVENT.search(clause) and not _FIGURES.search(folded)):
            with suppress(ValueError):
                day = _next_in_year(int(found["month"]), int(found["day"]), today)
                if day - today <= _HALF_A_YEAR:
                    yield Period(day, day, found[0], found.start(), any_year=True)


def _holidays(folded: str, today: date) -> Iterator[Period]:
    for found in ANY_HOLIDAY.finditer(folded):
        when = next(when for when, name in HOLIDAYS.items() if re.match(name, folded[found.start() :]))
        with suppress(ValueError):
            day = _next_in_year(*when, today)
            yield Period(day, day, found[0], found.start(), relative=True)


def _with_bare_number(folded: str, period: Period, today: date, taken: int) -> list[Period]:
    """Where one end of a span is a number alone: "13-17 march", "march 13-17", 3月13日到17日."""
    with suppress(ValueError):  # the month has no such day
        if period.words.endswith("月") and (both := _DAYS_AFTER_MONTH.match(folded, period.end)):
            month = period.first
            if period.any_year and today - month > _HALF_A_YEAR:  # a month by itself is read as the latest one
                month = month.replace(year=month.year + 1)
            first = month.replace(day=int(both[1]))
            words = folded[period.start : both.end()]
            return [period._replace(first=first, last=max(month.replace(day=int(both[2])), first), words=words)]
        if not _is_one_day(period):
            return [period]
        before = _FIRST_NUMBER.search(folded, max(taken, period.start - 24), max(period.start, taken))
        if before and period.words.removeprefix("the ")[0].isdigit() and int(before[1]) < period.first.day:
            day = period.first.replace(day=int(before[1]))
            return _span(folded, Period(day, day, before[0], before.start()), period)
        after = _LAST_NUMBER.match(folded, period.end)
        last = _next_numbered(int(after[1]), period.first) if after and _ENDS_IN_ITS_DAY.search(period.words) else None
        if after and last and (last.month == period.first.month or after[0][-1] in "日号"):
            return _span(folded, period, period._replace(first=last, last=last, words=after[0], start=period.end))
    return [period]


def _span(folded: str, first: Period, last: Period) -> list[Period]:
    if _is_moved(folded, first.start):
        return [last]
    end: date | None = last.last
    if last.last < first.first and DAY_OF_MONTH.fullmatch(last.words):
        end = _next_numbered(last.last.day, first.first)
    if not end or end < first.first:
        return [first, last]
    return [first._replace(last=end, words=folded[first.start : last.end])]


def _is_moved(folded: str, start: int) -> bool:
    """What is "moved from monday to thursday" happens on the Thursday alone."""
    return _MOVED.search(clause_around(folded, start, start)[0]) is not None


def _is_one_day(period: Period) -> bool:
    return period.first == period.last


def _is_beside(folded: str, listed: Weekdays, period: Period) -> bool:
    if period.start >= listed.end:
        return _BESIDE.fullmatch(folded, listed.end, period.start) is not None
    return period.first.weekday() in listed.days and _BESIDE.fullmatch(folded, period.end, listed.start) is not None


def _overlaps(one: Period, others: Iterable[Period | Weekdays]) -> bool:
    return any(other.start < one.end and one.start < other.end for other in others)


def _next_numbered(day_of_month: int, since: date) -> date | None:
    days = (since + timedelta(ahead) for ahead in range(63))
    return next((day for day in days if day.day == day_of_month), None)


def _next_in_year(month: int, day: int, since: date) -> date:
    return date(since.year + int((month, day) < (since.month, since.day)), month, day)
