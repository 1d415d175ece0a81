"""Replaces "tomorrow" and its kind by dates, since a fact is read on other days than it was said."""

import re
from collections.abc import Callable
from datetime import date, timedelta
from typing import NamedTuple

from hermes_memory_os.capture.wording import WEEKDAYS, number, pattern, plain

_COUNT = r"\d{1,3}|[一二两三四五六七八九十]{1,3}"
_WORDS = ("a", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_DAYS = {"大前天": -3, "前天": -2, "昨": -1, "今": 0, "明": 1, "后天": 2, "大后天": 3}
_DAYS |= {"day before yesterday": -2, "yesterday": -1, "today": 0, "tomorrow": 1, "day after tomorrow": 2}
_STEPS = {"上上": -2, "上": -1, "这": 0, "本": 0, "下": 1, "下下": 2, "last": -1, "this": 0, "next": 1}
_YEARS = {"去": -1, "今": 0, "明": 1}


class Resolved(NamedTuple):
    text: str
    days: list[date]


def resolve(text: str, today: date) -> Resolved:
    """`today` is the speaker's. A weekday alone stays, since it may mean every week. Weeks start on Monday."""
    days: list[date] = []
    for cue, read in _READERS:
        for found in reversed(list(cue.finditer(plain(text)))):
            try:
                day, words = read(found, today)
            except ValueError:  # such as the 31st of a short month
                continue
            before, after = text[: found.start()], text[found.end() :]
            stamp = f"{day.isoformat() if day else ''}{words}"
            text = before + " " * before[-1:].isalnum() + stamp + " " * (after[:1].isalnum() and not words) + after
            days += [day] if day else []
    return Resolved(text, sorted(days))


Reading = tuple[date | None, str]  # the day, and words that follow it or stand for a month or a year


def _chinese_day(found: re.Match[str], today: date) -> Reading:
    part = {"早": " 早上", "晚": " 晚上"}.get(found["part"] or "", "")
    return today + timedelta(_DAYS[found["far"] or found["near"]]), part


def _english_day(found: re.Match[str], today: date) -> Reading:
    name = " ".join(found["day"].lower().split())
    return (today, " in the evening") if name == "tonight" else (today + timedelta(_DAYS[name]), "")


def _weekday(found: re.Match[str], today: date) -> Reading:
    name, step = found["day"].lower(), found["step"].lower()
    weekday = WEEKDAYS.index(name) if name.isascii() else min("一二三四五六日天".index(name), 6)
    if step == "last":
        return today - timedelta((today.weekday() - weekday) % 7 or 7), ""
    if step == "this":
        return today + timedelta((weekday - today.weekday()) % 7), ""
    return today + timedelta(weekday - today.weekday() + 7 * _STEPS[step]), ""


def _distance(found: re.Match[str], today: date) -> Reading:
    count = found["count"].lower().replace("one", "a")
    days = (_WORDS.index(count) + 1 if count in _WORDS else number(count)) * (
        1 if found["unit"].lower() in ("天", "day") else 7
    )
    return today + timedelta(-days if found["way"].lower() in ("前", "ago") else days), ""


def _month(found: re.Match[str], today: date) -> Reading:
    year, month = divmod(today.year * 12 + today.month - 1 + _STEPS[found["step"].lower()], 12)
    if day := found.groupdict().get("day"):
        return date(year, month + 1, number(day)), ""
    return None, f"in {year}-{month + 1:02}" if found[0].isascii() else f"{year}年{month + 1}月"


def _year(found: re.Match[str], today: date) -> Reading:
    step = found["step"].lower()
    return None, f"in {today.year + _STEPS[step]}" if step.isascii() else f"{today.year + _YEARS[step]}年"


_READERS: list[tuple[re.Pattern[str], Callable[[re.Match[str], date], Reading]]] = [
    (
        # Not the 后天 of 以后天天, nor the 明天 of 小明天天.
        pattern(
            r"""(?<![以之然最目提午饭课])(?P<far>大?[前后]天)(?![天性])
            | (?<![如至证聪小])(?P<near>[昨今明])(?:天|日|儿个?|(?P<part>[早晚])上?)"""
        ),
        _chinese_day,
    ),
    (
        pattern(
            r"\b(?:the~(?=day))?(?P<day>day~after~tomorrow|day~before~yesterday|tomorrow|yesterday|today|tonight)\b"
        ),
        _english_day,
    ),
    (
        pattern(r"(?<![一以晚早线马])(?P<step>上上|下下|[上下这本])个?(?:周|星期|礼拜)(?P<day>[一二三四五六日天])"),
        _weekday,
    ),
    (pattern(rf"(?<!the~)\b(?P<step>last|this|next)~(?:coming~)?(?P<day>{'|'.join(WEEKDAYS)})\b"), _weekday),
    (pattern(rf"(?<![\d周期])(?P<count>{_COUNT})个?(?P<unit>天|周|星期|礼拜)[以之]?(?P<way>[前后])"), _distance),
    (pattern(rf"\b(?P<way>in)~(?P<count>\d{{1,3}}|one|{'|'.join(_WORDS)})~(?P<unit>day|week)s?\b"), _distance),
    (pattern(rf"\b(?P<count>\d{{1,3}}|one|{'|'.join(_WORDS)})~(?P<unit>day|week)s?~(?P<way>ago)\b"), _distance),
    (pattern(rf"(?<![一以晚早])(?P<step>[上下这本])个?月(?:(?P<day>{_COUNT})[日号])?(?!亮|饼|子)"), _month),
    (pattern(r"(?<!the~)\b(?P<step>last|next)~month\b(?!')"), _month),
    (pattern(r"(?<![以之过如])(?P<step>[去今明])年(?!.{1,3}岁)"), _year),
    (pattern(r"(?<!the~)\b(?P<step>last|next)~year\b(?!')"), _year),
]
