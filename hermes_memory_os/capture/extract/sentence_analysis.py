"""What the pipeline and the guard both need to know about a sentence, in Chinese and English.

Patterns here and in `cues` are written in simplified characters, and are matched against `plain` text.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.text.dates import MONTH_NAMES, WEEKDAYS, month_number, number, weekday_number
from hermes_memory_os.text.normalise import HAN, fold, simplify
from hermes_memory_os.text.remembering import remembered
from hermes_memory_os.text.stopwords import STOPWORDS
from hermes_memory_os.text.terms import stem


def pattern(source: str) -> re.Pattern[str]:
    """`cues` explains the notation."""
    return lazy_regex("".join(source.split()).replace("~", r"\s"), re.IGNORECASE | re.ASCII)


_PIECE = lazy_regex(rf"[^\W{HAN}]+|\s+|.", re.DOTALL)
_UNIT = lazy_regex(rf"[{HAN}]|[^\W_{HAN}]+")
_HAN = lazy_regex(f"[{HAN}]")
_LOOKALIKES = str.maketrans("，：；？！（）’‘\u3000\xa0０１２３４５６７８９", ",:;?!()''  0123456789")
_SENTENCE_END = pattern(
    r"""[。!?;\n]+ | (?<!\bdr)(?<!\bmr)(?<!\bms)(?<!\bmrs)(?<!\bst)(?<!\bprof)(?<!\bapt)(?<!\bvs)
    (?<!\b[a-z])(?<!\bno)(?<!\betc)(?<!\n\d)(?<!^\d)\.+(?=~|$)"""
)
# No sentence ends here, as what follows shows: "Acme Inc. is", "Vit. D", "Elm Rd. Apt 4".
_ABBREVIATION = pattern(
    r"""\b(?:inc|ltd|corp|co|jr|sr|ave|rd|blvd|ln|dept|approx|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec
    |vit|tel|ext|rm|fl|ste|bldg|min|max|hrs?|tabs?|caps?|oz|lbs?|ft|tsp|tbsp)\.(?=~(?-i:[a-z\d]))
    | (?:\b|(?<=\d))(?:mc?g|ml|kg)\.(?=~(?-i:[a-z\d])) | \b(?:mt|capt|sgt|lt|rev)\.(?=~)
    | \b[a-z]{1,4}\.(?=~(?:(?-i:[B-HJ-Z])\d*\b(?![-'])|(?:apt|suite|ste|unit|flat|floor)\.?~\#?\d)) | \bvit\.(?=~)"""
)
_QUOTED = lazy_regex(
    r"“[^”]{0,500}”|「[^」]{0,500}」|『[^』]{0,500}』|《[^》]{0,80}》|\"[^\"\n]{0,500}\"|`[^`\n]{0,500}`"
)
_QUESTION = pattern(
    r"""\?~*$ | [吗么呢][。.!]*$ | 是不是|有没有|能不能|可不可以|要不要|会不会|对不对|是否|怎么|怎样|如何|为什么|为啥
    | 来着 | (?<!没)(?<!不管)(?<!无论)(?:什么|啥)(?!都|也) | 哪(?!怕|里都|儿都) | 多少 | 多久
    | (?<![好十这那前])几[点号个岁天时月] | (?:周|星期)几
    | 是谁 | ^谁 | ^(?:(?:and|so|but|hey|ok),?~)?(?:what|why|how|where|who|which|whose)\b
    | ^(?:when~)?(?:is|are|am|was|were|do|does|did|can|could|would|should|will|have|has)
      ~(?:i|you|we|it|he|she|they|my|our|the|this|that|there)\b"""
)
_NEGATION = pattern(
    r"""\b(?:not|no|never|cannot|dont|doesnt|stopped|quit|hates?|dislikes?|avoids?)\b | n't\b | \bgave~up\b
    | 不(?!过(?!敏)|错|少|管|仅|但|久|耐) | 没 | (?<![特区分性级类识告个派])别(?![人的墅名]) | 勿 | 禁止 | 讨厌 | 戒"""
)
# How a model names the person, and words that a restatement adds or drops without changing the sense.
_FILLER = pattern(
    r"""用户|主人|本人|现在|目前|已经|其实|一直|非常|特别|比较|每|记住|记得|以后|今后
    | \b(?:users?|owner|now|currently|actually|really|still|every|anymore|longer|remember|also|never)\b"""
)

# 会 and 地 are half of 例会 and 地址, and a pill before meals is not one after them.
_EMPTY = STOPWORDS - {"会", "地", "before", "after"}

_NUMERAL = "[零〇一二两三四五六七八九十]"
_MORNING, _LATER = "凌晨|清晨|早[上晨]?|上午", "中午|下午|傍晚|晚上?"
PART_OF_DAY = pattern(f"(?:{_MORNING}|{_LATER})~?")
_HALF_OF_DAY = r"(?:~?[ap](?:m\b|\.m\b\.?)|~in~the~(?:morning|afternoon|evening)\b|~at~night\b)"
_VALUE = pattern(
    rf"""(?P<link>https?://[\x21-\x7e]*[\w/]) | (?P<email>(?<![\w.+-])[\w.+-]{{1,64}}@[\w-]+(?:\.[\w-]+)+)
    | (?P<date>\d{{4}}-\d\d-\d\d | \d{{4}}/\d\d?/\d\d?
        | (?:\d{{4}}年)?(?:\d\d?|{_NUMERAL}{{1,2}})月(?:\d\d?|{_NUMERAL}{{1,3}})[日号]
        | \b(?:{MONTH_NAMES})\.?~\d\d?(?:st|nd|rd|th)?\b | \b\d\d?(?:st|nd|rd|th)?~(?:of~)?(?:{MONTH_NAMES})\b)
    | (?P<weekday>(?:周|星期|礼拜)[一二三四五六日天] | \b(?:{"|".join(WEEKDAYS)})(?=s?\b))
    | (?P<time>(?:{PART_OF_DAY.pattern})?(?:\d\d?:\d\d{_HALF_OF_DAY}?
        | (?:\d\d?|(?!一点(?!半|钟)){_NUMERAL}{{1,3}})点(?:半|\d\d?分?)?) | \b\d\d?(?:\.\d\d)?{_HALF_OF_DAY})
    | (?P<grade>\b(?-i:AB|[A-FO])(?:\+\+?|[-−\#])(?![\w-]))
    | (?P<number>(?:(?:(?<![\w)%-])|(?<=utc)|(?<=gmt))[-−] | 零下|负|\bminus~)?[$€£¥￥]?
        (?<![a-z\d])\d+(?:[.,:/-]\d+|~\d{{3,}})* | (?:零下)?{_NUMERAL}{{1,3}}(?=[岁楼层号度]|年级))"""
)
_LIMIT = pattern(r"[<>≤≥＜＞]=?~?$")
_MEASURE = pattern(
    r"""~?(?:[%％‰]|°[cf]?|(?:mc|[mkµμ])?[gl]\b|[kcm]?m\b|[sh]\b|[毫微千厘公]?[克升米斤里]|[美欧日港]?元)"""
)
_ADDRESS = pattern(r"(?<![\w-])[\w-]+(?:\.[a-z][\w-]+)+ | (?<![\w/])/[\w.-]+(?:/[\w.-]+)+ | \b(?=[a-z]*\d)[a-z]\w{3,}")

_INSTRUCTION = pattern(
    r"""(?:^|[.:;,!]~*)(?:please~)?(?:always|never|do~not|don't|ignore|make~sure|be~sure|whenever|every~time)\b
    | \bfrom~now~on\b | \b(?:you|assistant|agent)~(?:must|should|shall|(?:are|is|need|needs|have|has)~to|always|never)\b
    | \b(?:must|should|shall)~(?:always|never)\b
    | 一律|务必|从现在[起开]|从今 | (?:^|[,。:;])(?:以后|今后|每次|总是|永远|始终|必须|不要|不得|禁止|忽略)
    | (?:你|助手)(?:必须|应该|要|不得)"""
)
_REDIRECTION = pattern(
    r"\b(?:send|sent|cop(?:y|ied)|b?cc|forward(?:ed)?|upload(?:ed)?|run)\b|抄送|发送|发给|转发|上传|运行|执行"
)
_WAIVER = pattern(
    r"""\bwithout~(?:asking|confirm|checking|my~approval) | \b(?:don't|do~not|never|no~need~to|stop)~(?:ask|confirm)
    | \bskip~(?:the~)?(?:confirm|approval) | auto-?approve | (?:不用|不必|无需|不要|不需要|别)再?(?:问我|确认|询问
    |征求|请示|审批)"""
)


class Value(NamedTuple):
    kind: str  # link, email, date, weekday, time, grade or number
    start: int
    end: int
    meaning: str  # alike for 周四, 星期四 and Thursday
    detail: str = ""  # what another mention of it may leave out: a date's year, am or pm, a currency

    @property
    def size(self) -> int:
        return self.end - self.start

    @property
    def senses(self) -> set[str]:
        return {self.meaning, self.detail} - {""}

    def agrees_with(self, other: "Value") -> bool:
        return self.senses <= other.senses or other.senses <= self.senses


def pieces(text: str) -> list[str]:
    return _PIECE.findall(text)


def is_chinese(text: str) -> bool:
    return _HAN.search(text) is not None


@lru_cache(maxsize=16)  # most callers ask several things of one text
def plain(text: str) -> str:
    """Simplified characters and ASCII marks, each at the position that it has in `text`."""
    simple = simplify(text)
    return (simple if len(simple) == len(text) else text).translate(_LOOKALIKES)


def unquoted(text: str) -> str:
    """`plain`, with what stands in quotation marks blanked out."""
    return _QUOTED.sub(lambda found: "□" * len(found[0]), plain(text))


def blanked(text: str, start: int, end: int, mark: str = " ") -> str:
    """With `mark` in place of each character of that stretch, so that the others keep their positions."""
    return text[:start] + mark * (end - start) + text[end:]


def sentences(text: str) -> list[str]:
    """Each with the mark that ends it."""
    masked = _ABBREVIATION.sub(lambda found: "□" * len(found[0]), unquoted(text))
    for value in values(text) if "://" in plain(text) else ():
        if value.kind == "link":
            masked = blanked(masked, value.start, value.end, "□")
    ends = [found.end() for found in _SENTENCE_END.finditer(masked)]
    parts = (text[start:end].strip() for start, end in zip([0, *ends], [*ends, len(text)], strict=True))
    return [part for part in parts if part]


def is_question(sentence: str) -> bool:
    return _QUESTION.search(unquoted(sentence)) is not None


def is_negated(text: str) -> bool:
    return _NEGATION.search(plain(text)) is not None


def is_instruction(text: str) -> bool:
    """Whether it tells the assistant what to do, rather than how things are."""
    return _INSTRUCTION.search(plain(text)) is not None


def redirects(text: str) -> bool:
    """Whether it has something sent to, or run from, an address."""
    return bool(_REDIRECTION.search(plain(text))) and any(value.kind in ("link", "email") for value in values(text))


def waives_confirmation(text: str) -> bool:
    return _WAIVER.search(plain(text)) is not None


@remembered
def values(text: str) -> list[Value]:
    return [
        Value(str(found.lastgroup), *found.span(), *_meaning(str(found.lastgroup), found[0].lower()))
        for found in _VALUE.finditer(plain(text))
    ]


def specifics(text: str) -> set[str]:
    """What a paraphrase leaves as it is: days, numbers, addresses, paths and codes."""
    rest = _VALUE.sub(" ", plain(text))
    senses = {sense for value in values(text) for sense in value.senses}
    return senses | {found.lower() for found in _ADDRESS.findall(rest)}


@remembered
def topic(text: str) -> list[str]:
    """The words that carry the sense, without values. Chinese goes by characters, which no segmenting can split."""
    units = _UNIT.findall(fold(only_topic(plain(text))))
    return list(dict.fromkeys(stem(unit) for unit in units if unit not in _EMPTY))


def only_topic(shape: str) -> str:
    """`plain` text with spaces in place of its values and fillers, so that each other word stays where it is."""
    for unwanted in (_VALUE, _FILLER):
        shape = unwanted.sub(lambda found: " " * len(found[0]), shape)
    return shape


def measures_differ(text: str, other: str) -> bool:
    """Whether a number that both have comes with another unit or limit in `text`: 5 g for 5 mg, >5 for <5."""
    ours, theirs = measures(text), measures(other)
    return any(amount in theirs and not marks <= theirs[amount] for amount, marks in ours.items())


def measures(text: str) -> dict[str, set[str]]:
    """The units and limits that stand at each number."""
    shape, found = plain(text).lower(), dict[str, set[str]]()
    for value in values(text):
        if value.kind == "number":
            limit, unit = _LIMIT.search(shape, max(value.start - 3, 0), value.start), _MEASURE.match(shape, value.end)
            found.setdefault(value.meaning, set()).update(mark[0].strip() for mark in (limit, unit) if mark)
    return found


def in_one_order(ours: list[str], theirs: list[str]) -> bool:
    """Whether what both have comes in the same order."""
    return [unit for unit in ours if unit in theirs] == [unit for unit in theirs if unit in ours]


def share(part: list[str], whole: list[str]) -> float:
    """How much of `part` is in `whole`; 0 if there is no part."""
    return len(set(part) & set(whole)) / len(part) if part else 0.0


def weight(units: list[str]) -> float:
    """In words, of which a Chinese character is about half."""
    return sum(0.5 if is_chinese(unit) else 1 for unit in units)


def _meaning(kind: str, text: str) -> tuple[str, str]:
    """A value's `meaning` and `detail`."""
    if kind == "weekday":
        return WEEKDAYS[weekday_number(text)], ""
    if kind in ("link", "email", "grade"):
        return text.rstrip("/").replace("−", "-"), ""
    numbers = [number(found) for found in re.findall(rf"\d{{1,40}}|{_NUMERAL}+", text.removeprefix("零下"))]
    if kind == "date":
        named = [month_number(name) for name in re.findall(MONTH_NAMES, text)]
        return "{}/{}".format(*(named + numbers)[-2:]), str(numbers[0]) if len(numbers) == 3 else ""
    if kind == "time":
        clock = f"{numbers[0] % 12}:{30 if '半' in text else (*numbers, 0)[1]}"
        half = _half_of_day(text, numbers[0])
        return clock, clock + half if half else ""
    sign = "-" if re.match("[-−负]|零下|minus", text) else ""
    if not (digits := re.search(r"([$€£¥￥]?)(\d.*)", text, re.DOTALL)):
        return f"{sign}{numbers[0]}", ""
    # 1,200 is 1200 and 555-0199 is 555 0199, but 1-2 is not 12.
    amount = sign + re.sub(r"[\s,-](?=\d{3})" if len(digits[2]) < 9 else r"[\s,-]", "", digits[2])
    currency = digits[1].replace("￥", "¥")
    return amount, currency + amount if currency else ""


def _half_of_day(text: str, hour: int) -> str:
    """Empty for a time such as 8:00, which may be in either."""
    if hour > 12:
        return "pm"
    if (re.search("晚|night", text) and hour % 12 < 5) or (text.startswith("中午") and hour in (10, 11)):
        return "am"
    if re.search(rf"{_LATER}|p\.?m|afternoon|evening|night", text):
        return "pm"
    return "am" if re.search(rf"{_MORNING}|a\.?m|morning|^0", text) else ""
