"""Names for facts that were given no title.

A URI stays while its text changes, so a name says what the fact is about and leaves out the value: it is made of the
words up to the verb.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.text import segmenting
from hermes_memory_os.text.dates import WEEKDAYS
from hermes_memory_os.text.normalise import HAN, fold, in_form, simplify
from hermes_memory_os.text.secrets import MASK, find_secrets, secrets_in
from hermes_memory_os.text.stopwords import STOPWORDS

FALLBACK = "note"

_OPENING_CHARS = 120
_MAX_WORDS = 3
_MAX_CHARS = 32
_MAX_CHINESE_CHARS = 8

# A word that says which side of its subject a fact is about, after the name for that side.
_SIDES = """
home: live lives lived living reside resides; work: work works worked working; birth: born;
allergy: allergic intolerant; diet: eat eats vegan vegetarian pescatarian; drinks: drink drinks; car: drive drives;
preference: like likes love loves prefer prefers enjoy enjoys hate hates dislike dislikes; name: called named;
languages: speak speaks; studies: study studies; 住址: 住 住在 家住 居住 定居 搬 搬家; 工作: 工作 上班 任职;
过敏: 过敏; 偏好: 喜欢 讨厌 偏好 爱 爱吃 爱喝 最爱; 饮食: 吃 喝 不吃 吃素; 名字: 叫 名叫 姓; 老家: 老家;
回答: 回答 回复
"""
_SIDE_OF = {
    word: side.strip()
    for side, _, words in (group.partition(":") for group in _SIDES.split(";"))
    for word in words.split()
}
# What follows one of these is the value.
_LINKS = """
i'm we're is are am was were be been will isn't aren't go goes went use uses used take takes play plays cost costs
run runs want wants need needs move moves moved changed start starts end ends come comes get gets got keep
keeps listens expires became wear wears own owns drove flies says said means
是 为 在 用 对 开 从 到 去 于 给 比 就是 不是 都是 还是 改为 改成 改到 换成 搬到 位于 放在 使用 采用 来自 等于 属于
需要 要
"""
_LINK_WORDS = frozenset(_LINKS.split())
# These name the side though they come after a link: "is allergic", 在华为上班.
_AFTER_A_LINK = frozenset(
    {"allergic", "intolerant", "vegan", "vegetarian", "born", "called", "named", "过敏", "上班", "工作", "回答", "回复"}
)
_FILLERS = """
i've user user's always never usually often really still now currently don't doesn't can't cannot must every next last
today tomorrow yesterday tonight remember
用户 我家 以后 今后 现在 目前 一直 平时 通常 一般 非常 特别 比较 永远 不要 不能 一律 每次 别 记住
"""
_SKIPPED = frozenset(_FILLERS.split())
_NUMBERS_AND_DAYS = lazy_regex(
    rf"""(?:{"|".join(WEEKDAYS)})s?|january|february|march|april|june|july|august|september|october|november|december
    |zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|(?:twen|thir|for|fif|six|seven|eigh
    |nine)ty(?:-\w+)?|hundred|thousand|.*[\d@/\\_.].*""",
    re.VERBOSE,
)
_NUMERALS = "[\\d零〇一二两三四五六七八九十百千万半几]+"
_CHINESE_TIME = lazy_regex(
    rf"""(?:每个?|[上下这本]个?)?(?:周|星期|礼拜)[一二三四五六日天末]|每个?[天周月年晚]|[上下这本]个?[周月]|[今明后昨前去][天年晚早]
    |[上中下]午|[早晚]上|凌晨|傍晚|{_NUMERALS}(?:[月日号]|年(?!级)|点(?:半|钟|\d+分?)?)""",
    re.VERBOSE,
)
_CHINESE_AMOUNT = lazy_regex(rf"{_NUMERALS}(?:[个只条元块岁楼层度次片]|年级|$)")
_NOT_THE_FACT = lazy_regex(r"^\[[^\]\n]*\] |\([^)\n]*\)|（[^）\n]*）")  # who said it in a room, and remarks
_CLAUSE_END = lazy_regex(r"""[,;!?，。；！？\n]|\.(?:\s|$)""")
_VALUE_AHEAD = lazy_regex(r"""[:=："“「《`]""")
_TOKEN = lazy_regex(rf"(?P<chinese>[{HAN}]+)|[^\W{HAN}]+(?:['.@/\\-][^\W{HAN}]+)*")
_HAN = lazy_regex(f"[{HAN}]")
_RUNNING_NUMBER = lazy_regex(r"-[1-9]\d*$")


def name_for(text: str, folders: Sequence[str] = ()) -> str:
    """`folders` are those that the fact goes into, which can show a word to be a secret."""
    if find_secrets(text, names=folders):
        # One may also stand earlier, where nothing marks it.
        (_, start, _), *_ = find_secrets(text, secrets_in(text, names=folders), folders)
        text = text[:start]
    return name_for_masked(text)


def name_for_masked(text: str) -> str:
    """For a text whose secrets are masked already. Looking for them is most of what `name_for` costs."""
    return _name(text.partition(MASK)[0])


def numbered(name: str, number: int) -> str:
    return name if number == 1 else f"{name}-{number}"


def without_number(name: str) -> str:
    return _RUNNING_NUMBER.sub("", name)


def is_made_from(name: str, text: str) -> bool:
    """Whether a fact with this text and no title could have got this name."""
    return without_number(name) == _name(text)


def only_repeats(name: str, text: str) -> bool:
    """Whether the name says nothing that the text does not."""
    words = {token[0] for token in _TOKEN.finditer(fold(text))}
    return words.issuperset(fold(name).split("-")) or is_made_from(name, text)


def _name(text: str) -> str:
    opening = _NOT_THE_FACT.sub(" ", in_form("NFC", text[:_OPENING_CHARS])).replace("’", "'")
    if len(opening.split()) == 1 and not _HAN.search(opening):
        return FALLBACK  # a lone word is all value
    first, second, *_ = [*_CLAUSE_END.split(opening), ""]
    words = _words(_VALUE_AHEAD.split(first)[0])
    if all(word in STOPWORDS or word in _SKIPPED for _, word in words):  # as in "From now on, answer briefly"
        words = _words(_VALUE_AHEAD.split(second)[0])
    return _joined(_subject(words))


def _words(clause: str) -> list[tuple[str, str]]:
    """Each as it is written, and in lower case and simplified characters."""
    simple = simplify(clause)
    simple = _CHINESE_TIME.sub(lambda time: " " * len(time[0]), simple if len(simple) == len(clause) else clause)
    return [(clause[start:end], simple[start:end].lower()) for start, end in _spans(simple)]


def _spans(clause: str) -> Iterator[tuple[int, int]]:
    for token in _TOKEN.finditer(clause):
        ends = segmenting.word_ends(token[0]) if token["chinese"] else [len(token[0])]
        yield from pairwise(token.start() + end for end in (0, *ends))


def _subject(words: list[tuple[str, str]]) -> list[str]:
    """The words before the value, and the side of them that the fact is about."""
    found: list[str] = []
    for place, (written, word) in enumerate(words):
        if word in _SIDE_OF and not _describes_a_noun(words, place):
            return [*found[: _MAX_WORDS - 1], _SIDE_OF[word]]
        is_value = _is_value(written, word, found)
        # What somebody has is what the fact is about, and so is what follows "On Mondays".
        if word in ("has", "have", "有") or (is_value and not found):
            continue
        if is_value or word in _LINK_WORDS:
            sides = [_SIDE_OF[later] for _, later in words[place + 1 : place + 6] if later in _AFTER_A_LINK]
            return [*found[: _MAX_WORDS - 1], sides[0]] if sides else found
        if word not in STOPWORDS and word not in _SKIPPED:
            found.append(written.removesuffix("'s").replace("'", ""))
        elif found and word.isascii() and word not in _SKIPPED and word not in ("a", "an", "of", "and", "the"):
            break
    return found


def _describes_a_noun(words: list[tuple[str, str]], place: int) -> bool:
    """As in "my work laptop", 喜欢的颜色 and 工作邮箱是."""
    before, after = words[place - 1][1] if place else "", [word for _, word in words[place + 1 : place + 3]]
    is_owned = before in ("my", "our", "the", "his", "her", "their", "a", "an", "的") or before.endswith("'s")
    return is_owned or after[:1] == ["的"] or "是" in after[1:]


def _is_value(written: str, word: str, before: list[str]) -> bool:
    """A number, a day or an address, or a proper name that follows ordinary words."""
    if _NUMBERS_AND_DAYS.fullmatch(word) or _CHINESE_AMOUNT.match(word):
        return True
    return bool(before) and written.istitle() and before[-1].islower()


def _joined(words: list[str]) -> str:
    name, spaced = "", 0
    for word in words:
        is_chinese = bool(_HAN.match(word))
        longer = name + ("" if not name or (is_chinese and _HAN.match(name[-1])) else "-") + word.lower()
        spaced += not is_chinese
        if spaced > _MAX_WORDS or len(longer) > _MAX_CHARS or len(_HAN.findall(longer)) > _MAX_CHINESE_CHARS:
            break
        if _announces_a_secret(longer):
            break
        name = longer
    return name if len(name) > 1 or not name.isascii() else FALLBACK


@lru_cache(maxsize=4096)
def _announces_a_secret(name: str) -> bool:
    """Below a name such as 门锁密码, a text without spaces is masked whole, though it may only say where to look."""
    return bool(find_secrets("sunshine7", names=[name]))
