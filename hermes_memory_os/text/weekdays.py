"""The days of the week that a folded text lists: "on fri", "monday to thursday", "on weekdays", 每周一三五."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.text.dates import weekday_number

THROUGH = r"(?: ?[-–—~到至] ?|(?: (?:to|till?|until|through|thru) ))"
WEEKEND, WORKING_DAYS = (5, 6), (0, 1, 2, 3, 4)

_NAME = r"\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun)days?|mon|tues?|weds?|thu(?:rs?)?|fri|sat|sun)\b"
_WEEK = "(?:周|星期|礼拜)"
# A numeral that counts something is no day: 每周三次, 每周一三点, 这周一共.
_COUNTED = "[个次回遍]|小时|天(?!气)"
_NAME_ZH = rf"{_WEEK}(?:一(?![共直定]|下(?![午班课雨])|起(?!床))|[二三四五六日天])(?!{_COUNTED})"
_NUMERAL = rf"(?:[二三四五六](?!{_COUNTED}|[点十百千万年月号楼节人位岁块分公川环])|(?<=[六、到至和])日(?![本语程期料]))"
_LIST = lazy_regex(
    rf"{_NAME}(?:(?:{THROUGH}|,? (?:and|&|or) |, | ?/ ?| ){_NAME})*"
    rf"|(?<![一两]){_NAME_ZH}(?:(?:{THROUGH}|[、和跟及与/])?(?:{_NAME_ZH}|{_NUMERAL}))*"
    r"|(?P<weekend>\bweekends\b|(?:(?<=the )|(?<=every )|(?<=each ))weekend\b|周末(?!愉快|快乐|好[!。啊呀]|好\Z))"
    r"|(?P<working>\b(?:week|work ?|working )days\b|(?:(?<=every )|(?<=each ))(?:week|work ?|working )day\b|工作日)",
    re.ASCII,
)
_PART = lazy_regex(rf"(?P<through>{THROUGH})|{_NAME}|[一二三四五六日天]", re.ASCII)
_SO_MANY = lazy_regex(r"(?:[\d一二两三四五六七八九十几]个?|(?:\d|two|three|five|ten|few|many) )\Z")
# These are other words too, so by themselves they count only where a day would stand.
_DOUBTFUL = ("mon", "wed", "sat", "sun")
_LEADS_TO_A_DAY = lazy_regex(r"\b(?:on|every|each|by|till?|until|free|busy|except|but|about|due) \Z")
_FOLLOWS_A_DAY = lazy_regex(
    r"\W*\Z|[,.;!?\n]| (?:at|and|or|in|for|with|so|but|to|from|then|i|we|\d+|morning|afternoon|evening|night)\b"
)
_TIME_OF_DAY = lazy_regex(r" (?:morning|afternoon|evening|night|at \d|\d\d?(?::\d\d| ?[ap]m))")
_MAKES_ANOTHER_WORD = lazy_regex(r"\b(?:i|we|s?he|they|the|just|was|were|my) \Z")
_NEARBY_CHARS = 12


class Weekdays(NamedTuple):
    days: tuple[int, ...]  # in the order of the text, with those that a range takes in. Monday is 0.
    words: str
    start: int
    plural: bool  # "on tuesdays", 工作日
    is_range: bool

    @property
    def end(self) -> int:
        return self.start + len(self.words)

    @property
    def is_weekend(self) -> bool:
        return self.words in ("weekend", "周末")


def weekdays_listed(folded: str) -> Iterator[Weekdays]:
    for found in _LIST.finditer(folded):
        words, start = found[0], found.start()
        before = folded[max(start - _NEARBY_CHARS, 0) : start]
        if found["weekend"]:
            yield Weekdays(WEEKEND, words, start, plural=words == "weekends", is_range=False)
        elif found["working"]:
            if not _SO_MANY.search(before):
                yield Weekdays(WORKING_DAYS, words, start, plural=True, is_range=False)
        elif words not in _DOUBTFUL or _stands_as_a_day(before, folded[found.end() :]):
            yield _read(words, start)


def _stands_as_a_day(before: str, after: str) -> bool:
    if _TIME_OF_DAY.match(after):
        return not _MAKES_ANOTHER_WORD.search(before)
    return bool(_LEADS_TO_A_DAY.search(before) and _FOLLOWS_A_DAY.match(after))


def _read(words: str, start: int) -> Weekdays:
    days: list[int] = []
    in_range = is_range = False
    for part in _PART.finditer(words):
        if part["through"]:
            in_range = is_range = True
            continue
        day = weekday_number(part[0])
        while in_range and (days[-1] + 1) % 7 != day:
            days.append((days[-1] + 1) % 7)
        days.append(day)
        in_range = False
    return Weekdays(tuple(dict.fromkeys(days)), words, start, "days" in words, is_range)
