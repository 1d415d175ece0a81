"""The numbers in a text and what they count, however they are spelled: 1,500, 1.5 thousand, eighteen, 十八, 1.5万."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from hermes_memory_os.text.normalise import in_form, simplify

_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_VALUES = {
    **{word: value for value, word in enumerate([*_SMALL.split(), "seventeen", "eighteen", "nineteen"])},
    **{
        f"{word}ty": 10 * tens
        for tens, word in enumerate(("twen", "thir", "for", "fif", "six", "seven", "eigh", "nine"), 2)
    },
}
_DIGITS_ZH = {**{digit: value for value, digit in enumerate("零一二三四五六七八九")}, "〇": 0, "两": 2}
_SCALES = {
    **{"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12},
    **{"十": 10, "百": 100, "千": 10**3, "万": 10**4, "亿": 10**8},
}
# The spellings of the units that a claim is most likely to get wrong. The first is the unit's name.
_UNITS = {
    spelling: spellings[0]
    for spellings in map(
        str.split,
        (
            *("years year 年", "months month 个月", "weeks week 周 星期 个星期", "days day 天"),
            *("hours hour 小时 个小时", "minutes minute 分钟", "seconds second 秒", "% percent"),
            *("km kilometres kilometers 公里 千米", "metres meters 米", "miles mile 英里"),
            *("kg kilograms 公斤 千克", "grams 克", "mg 毫克", "mb", "gb", "tb"),
            *("yuan 元", "dollars dollar usd 美元", "euros euro eur 欧元", "gbp 英镑"),
        ),
    )
    for spelling in spellings
}
# Only what converts exactly: a month is no number of days.
_IN_SMALLEST_UNIT = {
    **{"years": (12, "months"), "km": (1000, "metres"), "kg": (10**6, "mg"), "grams": (1000, "mg")},
    **{"weeks": (604_800, "seconds"), "days": (86_400, "seconds"), "hours": (3600, "seconds")},
    "minutes": (60, "seconds"),
}
_CURRENCIES = {"$": "dollars", "€": "euros", "£": "gbp"}
_CALENDAR_YEAR = re.compile(r"[12]\d{3}|[一二][零〇一二三四五六七八九]{3}")
_WORD = "|".join(sorted(_VALUES, key=len, reverse=True))
_SCALE = "hundred|thousand|[mb]illion|trillion"
_UNIT = "|".join(sorted(_UNITS, key=len, reverse=True))
_QUANTITY = re.compile(
    r"(?P<percent>百分之)?(?:(?P<currency>[$€£]) ?)?(?:"
    rf"(?P<digits>(?:(?<![\w)%-])-)?(?:\d{{1,3}}(?:,\d{{3}})+(?!\d)|\d+)(?:\.\d+)?)"
    rf"(?P<scales>(?: ?(?:{_SCALE}|[百万亿]|千(?![米克])))*)"
    rf"|(?<![a-z])(?P<english>(?:{_WORD})(?:(?:[ -]|(?<=hundred) and )(?:{_WORD}|{_SCALE}))*)(?![a-z])"
    r"|(?P<chinese>[零〇一二两三四五六七八九十](?:[零〇一二两三四五六七八九十百万亿]|千(?![米克]))*)"
    r")(?P<half>个半| and a half)?"
    rf"(?:[ -]?(?P<unit>{_UNIT})(?![a-z])(?P<and_half>(?<=[年天])半(?![年导数]))?"
    r"|(?P<counter>[个位名人次倍种家届岁月日号项条座]))?"
)


@dataclass(frozen=True)
class Quantity:
    written: str
    value: Decimal
    unit: str  # "" for any that is not listed above
    doubtful: bool  # may be no number at all, as in "one of them" and 统一

    @property
    def amount(self) -> tuple[Decimal, str]:
        """Alike for 1.5 years and 18 months."""
        factor, unit = _IN_SMALLEST_UNIT.get(self.unit, (1, self.unit))
        return self.value * factor, unit


def quantities(text: str) -> Iterator[Quantity]:
    for found in _QUANTITY.finditer(simplify(in_form("NFKC", text)).lower().replace("−", "-")):
        unit = "%" if found["percent"] else _CURRENCIES.get(found["currency"]) or _UNITS.get(found["unit"], "")
        half = Decimal("0.5") if found["half"] or found["and_half"] else 0
        if found["unit"] == "年" and _CALENDAR_YEAR.fullmatch(found[0][:-1].strip()):
            unit = ""  # a date, not a length of time
        if found["digits"]:
            value = Decimal(found["digits"].replace(",", ""))
            for scale in re.findall(rf"{_SCALE}|\S", found["scales"]):
                value *= _SCALES[scale]
            yield Quantity(found[0], value + half, unit, doubtful=False)
        else:
            value = _spelled(re.findall(r"[a-z]+|[^ -]", found["english"] or found["chinese"])) + half
            in_a_word = len(found["chinese"] or "") in (1, 2) and not (found["counter"] or half)
            yield Quantity(found[0], value, unit, doubtful=not unit and (value == 1 or in_a_word))


def _spelled(parts: list[str]) -> Decimal:
    if all(part in _DIGITS_ZH for part in parts):  # digit by digit, as years are
        return Decimal("".join(str(_DIGITS_ZH[part]) for part in parts))
    total = section = pending = 0
    for part in parts:
        scale = _SCALES.get(part)
        if scale is None:
            pending += _VALUES.get(part, 0) + _DIGITS_ZH.get(part, 0)
        elif part in ("hundred", "十", "百", "千"):
            section, pending = section + (pending or 1) * scale, 0
        else:
            group, section, pending = section + pending, 0, 0
            total = total + group * scale if total > scale else (total + group) * scale
    return Decimal(total + section + pending)


def unbacked(claim: str, evidence: str) -> list[str]:
    """The claim's quantities that the evidence does not have. "18 years" is not backed by "18 months"."""
    offered = list(quantities(evidence))

    def is_backed(claimed: Quantity) -> bool:
        if any(other.amount == claimed.amount for other in offered):
            return True
        units_of_same_value = {other.unit for other in offered if other.value == claimed.value}
        if not claimed.unit:
            return bool(units_of_same_value)
        return "" in units_of_same_value and all(other.unit != claimed.unit for other in offered)

    return [claimed.written for claimed in quantities(claim) if not claimed.doubtful and not is_backed(claimed)]
