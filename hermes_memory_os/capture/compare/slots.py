"""What a person or a thing has one of at a time, such as a home, and whether a statement gives it a new value.

The verb alone cannot tell: people also move to Postgres, work at night and 叫外卖. So both values have to be of the
sort that the slot holds. Where that is not certain, the person is asked.
"""

import re
from collections.abc import Callable
from typing import Literal, NamedTuple

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.capture.compare import comparison
from hermes_memory_os.capture.extract.cues import about_people, corrections
from hermes_memory_os.capture.extract.sentence_analysis import is_chinese, pattern, plain, values
from hermes_memory_os.text import segmenting
from hermes_memory_os.text.places import is_city_or_country

_Said = re.Match[str]  # of a slot's pattern, with the groups `who` and `value`
_Sort = Literal["where", "figure", "name", "a name", "words"]

_HOME = pattern(
    r"""(?P<who>.*?)(?:(?P<lives>住在|定居[在到]?|\b(?:lives?|living|based)~in\b)|住|(?P<house>搬家(?:[到去]|了,.*住在?))
    |(?P<moved>搬[到去]|\b(?:moved|relocated)~to(?=~(?:the~)?(?-i:[A-Z]))))(?P<value>.*)"""
)
_EMPLOYER = pattern(
    r"(?P<who>.*?)(?:(?<!现)在(?=[^,]{1,15}(?:工作|上班|任职))|(?P<hired>跳槽[到去]?)|\bwork(?:s|ing)?~(?:at|for)\b)(?P<value>.*)"
)
_CALLED = pattern(
    r"(?P<who>.*?)(?:(?P<name>(?:名字|改名|名)叫|名字是|\bname~is\b|\bis~(?:called|named)\b)|叫)(?P<value>.*)"
)
_ATTRIBUTE = pattern(
    r"""(?P<who>.+?)(?:(?P<changed>(?:改|换|变)[成为]|\b(?:has~)?(?:changed|switched)~to\b)
    |(?P<moved>(?:改|换|变)到|\b(?:has~)?moved~to\b)|(?P<at>(?:放|停)?(?<!现)在)|是|为|\b(?:is|are)\b)(?P<value>.*)"""
)

# These stand around a value, and are no part of it.
_BEFORE_A_VALUE = pattern(r"^(?:~|了|now\b)+")
_AFTER_A_VALUE = pattern(
    r"""(?:[~,.!。了啦啊]|工作|上班|任职|定居|\b(?:now|these~days|recently|today|yesterday|for~good|(?:last|this)~\w+
    |(?:a~few|\w+)~\w+~ago|(?:(?:in|on|since)~)?\d{4}(?:-\d\d){1,2}|(?:in|on|since)~(?:\d{4}|\w+(?:day|uary|ber))
    |(?:in|since)~(?:march|april|may|june|july|august)))$"""
)
_PROPER_NAME = lazy_regex(r"[A-ZÀ-Þ]\S*(?: (?:(?:of|de|da|upon|&) )?[A-ZÀ-Þ]\S*){0,3}")
_ARTICLE = pattern(r"^(?:an?|the)~")
_WE = pattern(r"(?:now~)?(?:we|our)\b")
_THE_NEW_ONE = pattern(r"\bnew\b|新|现在的")
_SINGLE = pattern(rf"(?:{about_people.SINGLE_ZH}|最[喜爱].*|\b(?:{about_people.SINGLE_EN}))(?:现在|已经|~)*$")
_WHERE = pattern(r"(?:in|at|on|under|behind|inside|near|by|next~to)\b")
_DWELLING = pattern(r"..(?:小区|公寓|花园|家园|新村|苑|[市区县镇村省])$|新家|新房")
_PART_OF_AN_ADDRESS = pattern(r"[市区县镇村省州]")
_NO_HOME = pattern(r"酒店|宾馆|医院|公司|办公室|机房|工位|朋友家")
_NO_EMPLOYER = pattern(r"^(?:家|外|用|做|找|忙|线上|远程|网上)|(?:..里|[上下馆厅室楼])$|咖啡|[早晚夜]|周末|努力|认真")


class _Slot(NamedTuple):
    pattern: re.Pattern[str]
    words: str  # by which a search finds it
    is_replaced: Callable[[_Said, _Said], bool]


def other_words(text: str) -> str:
    """What else to search by: "I moved to Leeds" has no word in common with "I live in York"."""
    return " ".join(slot.words for slot in _SLOTS if slot.pattern.match(plain(text)))


def replaces(said: str, saved: str, speaker: str, *, is_labelled: bool) -> bool | None:
    """True if `said` certainly takes the place of `saved`, False if it may, and None if not. Both are `plain`."""
    for slot in _SLOTS:
        new, old = slot.pattern.match(said), slot.pattern.match(saved)
        if new and old and comparison.about(new["who"], speaker) == comparison.about(old["who"], speaker):
            # The model that labelled the fact reads this message too, and knows more of what a move means.
            is_left_to_the_model = is_labelled and slot.pattern is _HOME and (new["moved"] or "").endswith("to")
            return not is_left_to_the_model and slot.is_replaced(new, old)
    new, old = _ATTRIBUTE.match(said), _ATTRIBUTE.match(saved)
    if not new or not old:
        return None
    who = comparison.about(re.sub(r"(?i)\bnew\b|新", " ", new["who"]), speaker)
    if not who or who != comparison.about(old["who"], speaker):
        return None
    is_single, has_changed = bool(_SINGLE.search(new["who"])), bool(corrections.CHANGED.search(said))
    # A person is many things at once, but "my manager is" followed by a name says who it is.
    is_person = about_people.FACT.search(said) or about_people.KIN.search(new["who"])
    if is_person and not (is_single or has_changed or _PROPER_NAME.fullmatch(new["value"].strip())):
        return None
    return _is_new_single(new, old) if is_single else has_changed and _is_new_attribute(new, old)


def _value(said: _Said) -> str:
    value = _BEFORE_A_VALUE.sub("", said["value"][:200])
    while found := _AFTER_A_VALUE.search(value):
        value = value[: found.start()]
    return value


def _is_new_home(new: _Said, old: _Said) -> bool:
    if new["moved"] and _WE.match(new.string) and not _WE.match(old.string):
        return False  # "we" may be a company
    here, there = _value(new), _value(old)
    # A saved "lives in" is taken at its word, so that a village can be left too.
    is_named = not _NO_HOME.search(there) if is_chinese(there) else _PROPER_NAME.fullmatch(there)
    was_a_home = _is_a_place(there) or old["house"] or (old["lives"] and is_named)
    return bool(was_a_home and (new["house"] or _is_a_place(here)))


def _is_a_place(value: str) -> bool:
    """All of it: "Sintra, Portugal" and 深圳南山 are places, but "Berlin time" and 上海机房 are not."""
    town, _, region = value.rpartition(", ")
    is_listed = is_city_or_country(region) or is_city_or_country(f"{region} city")
    if is_listed and (not town or _PROPER_NAME.fullmatch(town)):
        return True
    if not is_chinese(value) or _NO_HOME.search(value):
        return False
    return bool(_DWELLING.search(value)) or all(
        _PART_OF_AN_ADDRESS.fullmatch(word) or (word[1:] and (segmenting.is_place(word) or is_city_or_country(word)))
        for word in _words(value)
    )


def _is_new_employer(new: _Said, old: _Said) -> bool:
    return _names_an_employer(new) and _names_an_employer(old)


def _names_an_employer(said: _Said) -> bool:
    value = _value(said)
    if said["hired"]:
        return True
    if is_chinese(value):
        return not _NO_EMPLOYER.search(value) and not is_city_or_country(value)
    return bool(_PROPER_NAME.fullmatch(_ARTICLE.sub("", value)))


def _is_new_name(new: _Said, old: _Said) -> bool:
    return _gives_a_name(new) and _gives_a_name(old)


def _gives_a_name(said: _Said) -> bool:
    if said["name"]:
        return _is_a_name(_value(said)) or len(_value(said).split()) == 1
    return _is_a_name(_value(said)) and not segmenting.is_verb_or_particle(said["value"][:1])


def _is_new_single(new: _Said, old: _Said) -> bool:
    """A phone number that "is now private" is still the same number."""
    here, there = _sort(new), _sort(old)
    return here == there or ("where" not in (here, there) and (here, there) != ("words", "figure"))


def _is_new_attribute(new: _Said, old: _Said) -> bool:
    """A car that is "now at the garage", or "clean now", is still a Honda."""
    here, there = _sort(new), _sort(old)
    if _THE_NEW_ONE.search(new["who"]):
        return (here == "where") == (there == "where")
    if about_people.KIN.search(new["who"]):
        return here == there == "name" and not new["moved"] and "switched" not in new.string
    if there == "where":
        was_a_place = _is_a_place(_WHERE.sub("", _value(old), count=1).strip())
        has_moved = here == "where" or bool(new["moved"])
        return has_moved and (not was_a_place or _is_a_place(_WHERE.sub("", _value(new), count=1).strip()))
    if new["changed"] and here != "where":
        return is_chinese(new.string) or here == there
    return here == there != "words"


def _sort(said: _Said) -> _Sort:
    value = _value(said)
    if said["at"] or _WHERE.match(value):
        return "where"
    if "@" in value or values(said["value"]):
        return "figure"
    if _is_a_name(_ARTICLE.sub("", value)):
        return "a name" if _ARTICLE.match(value) else "name"
    return "words"


def _is_a_name(value: str) -> bool:
    if not is_chinese(value):
        return bool(_PROPER_NAME.fullmatch(value))
    return len(value) <= 4 and all(len(word) == 1 or segmenting.is_name(word) for word in _words(value))


def _words(chinese: str) -> list[str]:
    ends = list(segmenting.word_ends(chinese))
    return [chinese[start:end] for start, end in zip([0, *ends], ends, strict=False)]


# Allergies, likes and children are not among them.
_SLOTS = (
    _Slot(_HOME, "住 搬 定居 live based moved", _is_new_home),
    _Slot(_EMPLOYER, "工作 上班 任职 跳槽 work", _is_new_employer),
    _Slot(_CALLED, "名字 叫 name called", _is_new_name),
)
