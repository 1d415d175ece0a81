"""Whether the days, times and numbers of a model's sentence were said. People and models spell them differently."""

import re
from datetime import date
from decimal import Decimal

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.capture.extract import relative_dates
from hermes_memory_os.capture.extract.sentence_analysis import Value, blanked, measures, pattern, plain, values
from hermes_memory_os.text.calendar import HOLIDAYS
from hermes_memory_os.text.dates import MONTH_NAMES, WEEKDAYS, Period, month_number, weekday_number
from hermes_memory_os.text.weekdays import weekdays_listed

DOSE = pattern(r"(?:\d*\.)?\d+~?(?:(?:mc?g|[µμ]g|ml|iu|units?)\b|毫克|微克|毫升|单位)")

_DIGITS = lazy_regex(r"\d+(?:[.,]\d+)*|(?<![\w.])\.\d+")
_MULTIPLE = pattern(r"(?<![\d.])(\d{1,9}(?:\.\d{1,3})?)(k\b|千(?![克米卡])|万|w\b)")
_TIMES = {"k": 1000, "千": 1000, "万": 10_000, "w": 10_000}
_WORDS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_IN_ENGLISH = {word: number for number, word in enumerate(f"{_WORDS} seventeen eighteen nineteen twenty".split())}
_IN_ENGLISH |= {"thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "seventy": 70, "eighty": 80, "ninety": 90}
_ROUGHLY = {"first": 1, "second": 2, "third": 3, "once": 1, "twice": 2, "a": 1, "both": 2, "half": 30, "noon": 12}
_ROUGHLY |= {"半": 30, "俩": 2, "仨": 3, "刻": 15}
_CHINESE_DIGITS = {digit: number for number, digit in enumerate("零一二三四五六七八九")} | {"两": 2, "〇": 0}
_CHINESE_UNITS = {"十": 10, "百": 100, "千": 1000, "万": 10_000}
_NUMERAL = lazy_regex("[零〇一二两三四五六七八九十百千万]+")
# A numeral that counts something: not the 三 of 三文鱼, nor 一, which is also "a".
_COUNTING = lazy_regex(
    rf"(?!一(?![十百千万])){_NUMERAL.pattern}(?=多?[个岁天周年月号日次片粒毫克斤公米元块只条辆台位口楼级班桌晚])"
)
_WEEKDAY = pattern(
    r"\b(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?s?\b | (?:周|星期|礼拜)[一二三四五六日天、和]+"
)
_DAY_OF_MONTH = pattern(r"(\d\d?)(?:st|nd|rd|th)\b | (\d\d?)(?=(?:[、到至和-]\d\d?)*[号日])")
_DURATION = pattern(r"(\d+|[a-z]+|[一二两三四五六七八九十]+)[~-]?个?(day|night|week|month|天|晚|周|星期|月)")
_DAYS_IN = {"day": 1, "night": 1, "天": 1, "晚": 1, "week": 7, "周": 7, "星期": 7, "month": 30, "月": 30}


class Figures:
    """Those of some words that were said on one day."""

    def __init__(self, said: str, today: date) -> None:
        self._said, self._today = plain(said).lower(), today
        self._periods = relative_dates.mentions(said, today)
        self._times = [value for value in values(said) if value.kind == "time"]
        self._numbers = _numbers_in(self._said)
        self.weekdays = weekdays_in(self._said)

    def first_unsaid(self, text: str) -> str:
        """The first figure of the text that these words do not give; "" if there is none."""
        rest, weekdays = plain(text).lower(), set(self.weekdays)
        for period in relative_dates.mentions(text, self._today):
            if not self._gives_period(period):
                return period.words
            rest = blanked(rest, period.start, period.end)
            weekdays.add(period.first.weekday())
        for time in (value for value in values(rest) if value.kind == "time"):
            if not self._gives_time(time):
                return rest[time.start : time.end]
            rest = blanked(rest, time.start, time.end)
        weekdays |= {period.first.weekday() for period in self._periods if period.first == period.last}
        if unsaid := weekdays_in(rest) - weekdays:
            return WEEKDAYS[min(unsaid)]
        years = {str(self._today.year), str(self._today.year + 1)}
        for words, number in _stated_numbers(_WEEKDAY.sub(" ", rest)):
            if number not in self._numbers and number not in years and not (number != words and words in self._said):
                return words
        for dose in DOSE.findall(rest):
            if _stated_numbers(dose)[0][1] not in _exact_amounts(self._said):
                return str(dose)
        theirs = measures(self._said)
        for amount, units in measures(text).items():
            if units and theirs.get(amount) and units.isdisjoint(theirs[amount]):
                return amount
        return ""

    def gives_day(self, day: date) -> bool:
        ahead = (day - self._today).days
        if ahead == 0 or any(self._is_in(day, period) for period in self._periods):
            return True
        if day.weekday() in self.weekdays and abs(ahead) <= 14:
            return True
        if self.gives_day_of_month(day.day) and (-31 <= ahead <= 62 or self._gives_month(day)):
            return True
        is_holiday = re.search(HOLIDAYS.get((day.month, day.day), "$^"), self._said)
        return bool(is_holiday and abs(ahead) <= 366) or self._ends_a_duration(ahead)

    @property
    def names_today(self) -> bool:
        is_named = any(period.first == period.last == self._today for period in self._periods)
        return is_named or self._today.weekday() in self.weekdays or self.gives_day_of_month(self._today.day)

    def gives_day_of_month(self, number: int) -> bool:
        marked = {int(ordinal or chinese) for ordinal, chinese in _DAY_OF_MONTH.findall(self._said)}
        in_numerals = {_value_of(found) for found in re.findall(f"({_NUMERAL.pattern})[号日]", self._said)}
        return number in marked | in_numerals or (number == 1 and "first" in self._said)

    def _is_in(self, day: date, period: Period) -> bool:
        if period.any_year and period.first == period.last:
            is_near = abs((day - self._today).days) <= 366
            return is_near and (day.month, day.day) == (period.first.month, period.first.day)
        # "In April" gives no day, but "next week" and "in three months" give one that is near enough.
        is_exact = period.distance or (period.last - period.first).days < 7
        return is_exact and period.first <= day <= period.last

    def _ends_a_duration(self, ahead: int) -> bool:
        """As "for three days" does, on the third day or the one after."""
        for count, unit in _DURATION.findall(self._said):
            for number in _numbers_in(count):
                if number.isdecimal() and abs(ahead - int(number) * _DAYS_IN[unit]) <= 1 + _DAYS_IN[unit] // 10:
                    return True
        return False

    def _gives_month(self, day: date) -> bool:
        named = {month_number(name) for name in re.findall(rf"\b(?:{MONTH_NAMES})\b", self._said)}
        named |= {month for period in self._periods for month in (period.first.month, period.last.month)}
        is_near = abs((day - self._today).days) <= 366 or str(day.year) in self._numbers
        return is_near and day.month in (*named, self._today.month)

    def _gives_period(self, period: Period) -> bool:
        if period.words in self._said:
            return True
        if (length := (period.last - period.first).days) < 7:
            return self.gives_day(period.first)
        if length < 31:
            # Without a year, a month is read as a past one, but it may as well be the coming one.
            return self._gives_month(period.first) or self._ends_a_duration((period.middle - self._today).days)
        return period.first.year - self._today.year in (0, 1) or any(
            one.first.year == period.first.year for one in self._periods
        )

    def _gives_time(self, time: Value) -> bool:
        if any(time.agrees_with(said) for said in self._times):
            return True
        hour, minute = map(int, time.meaning.split(":"))
        numbers = self._numbers | {_as_digits(part) for part in re.findall(r"\d+", self._said)}  # "7.30"
        is_hour_said = not numbers.isdisjoint({str(hour), str(hour + 12)})
        if minute:  # 三点二十, "half past four"
            return is_hour_said and str(minute) in numbers and all(one.meaning != time.meaning for one in self._times)
        return is_hour_said and not any(said.meaning.startswith(f"{hour}:") for said in self._times)  # "at 2"


def weekdays_in(shape: str) -> set[int]:
    """Monday is 0. A run such as 周二、四 names two."""
    names: list[str] = []
    for found in _WEEKDAY.findall(shape):
        names += [found.lower()] if found.isascii() else re.findall("[一二三四五六日天]", found)
    return set(map(weekday_number, names)).union(*(listed.days for listed in weekdays_listed(shape.lower())))


def _stated_numbers(shape: str) -> list[tuple[str, str]]:
    """Each as it is written, and as digits."""
    found = [(digits, _as_digits(digits)) for digits in _DIGITS.findall(shape)]
    found += [(word, str(_IN_ENGLISH[word])) for word in re.findall("[a-z]+", shape) if _IN_ENGLISH.get(word, 0) > 1]
    return found + [(numeral, str(_value_of(numeral))) for numeral in _COUNTING.findall(shape)]


def _exact_amounts(shape: str) -> set[str]:
    """What a dose may be. The 五 of 零点五 is none, and neither is the "a" of "a pill"."""
    decimal = re.compile(f"({_NUMERAL.pattern})点([零〇一二三四五六七八九]+)(?=毫|微)")
    shape = decimal.sub(
        lambda found: f" {_value_of(found[1])}.{''.join(str(_CHINESE_DIGITS[digit]) for digit in found[2])}", shape
    )
    amounts = {number for _, number in _stated_numbers(shape)} | _multiples(shape)
    amounts |= {str(_value_of(numeral)) for numeral in re.findall(f"({_NUMERAL.pattern})个?(?:毫|微|单位)", shape)}
    return amounts | ({"1"} if re.search(r"\bone\b", shape) else set())


def _multiples(shape: str) -> set[str]:
    return {str(int(Decimal(count) * _TIMES[unit.lower()])) for count, unit in _MULTIPLE.findall(shape)}


def _numbers_in(shape: str) -> set[str]:
    """Every reading: 2.5k is also 2500, and 一米三八 is also 1.38 and 138."""
    written = _DIGITS.findall(shape)
    numbers = {_as_digits(part) for digits in written for part in (digits, *re.split(r",(?!\d{3})", digits))}
    numbers |= _multiples(shape)
    words = re.findall("[a-z]+|[^a-z]", shape)
    numbers |= {str(spelled[word]) for spelled in (_IN_ENGLISH, _ROUGHLY) for word in words if word in spelled}
    numbers |= {str(_value_of(numeral)) for numeral in _NUMERAL.findall(shape)}
    for whole, part in re.findall(f"({_NUMERAL.pattern})[米块点]({_NUMERAL.pattern})", shape):
        numbers |= {_as_digits(f"{_value_of(whole)}{mark}{_value_of(part)}") for mark in ("", ".")}
    return numbers | {f"{whole}.{part}" for whole, part in re.findall(r"(\d+)[米块度](\d+)", shape)}


def _as_digits(written: str) -> str:
    return re.sub(r",(?=\d{3})|\.0+$", "", written).lstrip("0") or "0"


def _value_of(numeral: str) -> int:
    """三八 is 38, 一百零五 is 105, and 一万五 is 15,000."""
    if not any(character in _CHINESE_UNITS for character in numeral):
        return int("".join(str(_CHINESE_DIGITS[character]) for character in numeral[:18]))
    total, digit, last_unit = 0, 0, 1
    for character in numeral[:18]:
        if character == "万":
            total, digit, last_unit = (total + digit or 1) * 10_000, 0, 10_000
        elif character in _CHINESE_UNITS:
            last_unit = _CHINESE_UNITS[character]
            total, digit = total + (digit or 1) * last_unit, 0
        else:
            digit = _CHINESE_DIGITS[character]
            last_unit = last_unit if digit else 10
    return total + digit * (last_unit // 10)
