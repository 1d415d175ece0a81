"""Health constraints, where a lost or invented word can do harm."""

import re
from typing import Literal

from hermes_memory_os.capture.extract.sentence_analysis import is_chinese, is_negated, pattern, plain, share, topic
from hermes_memory_os.graph.versions import Draft
from hermes_memory_os.learning.figures import DOSE
from hermes_memory_os.text import changes
from hermes_memory_os.text.normalise import HAN, fold
from hermes_memory_os.text.stopwords import COMMON, STOPWORDS

_MOST_OF_A_NAME = 0.75
_NEARLY_ALL = 0.9
_ALLERGY = pattern(r"allerg|anaphyla|过敏")
_LASTING = pattern(
    r"allerg|intoleran|anaphyla|diabet|epilep|asthma|c(?:o)?eliac|hypertensi|过敏|不耐受|糖尿病|哮喘|癫痫|高血压|心脏病"
)
_STATES_A_CONDITION = pattern(
    r"\b(?:allergic|intolerant|diabetic|epileptic|asthmatic|pregnant)\b|\bhas~(?:diabetes|epilepsy|asthma)|对.+过敏|怀孕"
)
_DRUG = pattern(
    r"""\b(?:[a-z]{2,}(?:pril|sartan|statin|olol|formin|cillin|mycin|azepam|zolam|dipine|prazole|oxetine|traline|farin
    |xaban|profen|thyroxine|glutide|cycline|floxacin|isone)(?<!april)|insulin|aspirin|paracetamol)\b"""
)
_TAKES = r"\b(?:takes?|taking|injects?|prescribed|(?:switched|changed)~(?:from~\w+~)?to)~"
_TAKES_ZH = "服用|口服|注射|改[吃用服]|换成了?|吃"
_TAKEN = (
    pattern(rf"(?:{_TAKES}(?!{DOSE.pattern})|{DOSE.pattern}~(?:of~)?)(?P<name>[a-z]{{4,}})"),
    pattern(rf"\b(?P<name>[a-z]{{4,}})~{DOSE.pattern}"),
    pattern(
        rf"""(?<![不能别少忌没爱])(?:{_TAKES_ZH})[了的]?(?:[\d一两半]+[片粒颗次])?~?(?:{DOSE.pattern})?~?的?
        (?P<name>(?:(?![的了和或时后前每来治药片饭素一两半])[{HAN}]){{2,4}})"""
    ),
    pattern(rf"{DOSE.pattern}~?的?(?P<name>(?:(?![的了和或时后前每来治药片加减改换一两半])[{HAN}]){{2,4}})"),
)
_NAMES_NO_MEDICINE = pattern(
    r"""(?:tak|inject|prescri|medic|tablet|pill|capsule|dos[ea]|supplement|daily|nightly|twice|once|every|morning|evening
    |night|week|before|after|instead|since|start|until|three|four|half|extra|regular|current)\w* | \w+(?:ed|ly)"""
)
_IS_TAKEN = pattern(rf"{_TAKES}|\b(?:is|now)~on\b|\buses\b|{_TAKES_ZH}|{DOSE.pattern}")
_SWITCH = pattern(
    r"""\b(?:switch|swap|replac)\w* | \b(?:chang|mov)\w+~(?:\w+~){0,4}(?:to|from)\b | \binstead\b | \b(?:off|stopped)\b
    | 换 | 改[吃用服成为] | 停[了掉用]"""
)
_IS_OVER = pattern(r"\b(?:no~longer|any~?more|stopped|quit|outgr[eo]w|recovered|cured)|不再|停[了药用]|好了|痊愈")


def is_health_constraint(fact: Draft) -> bool:
    """Also under another kind. But a plan to see the allergist is none."""
    shape = plain(fact.content)
    if fact.kind in ("project", "lesson"):
        return False
    if fact.kind == "constraint" or _STATES_A_CONDITION.search(shape):
        return True
    return fact.kind != "plan" and any(sign.search(shape) for sign in (_LASTING, DOSE, _DRUG))


def is_lasting(text: str) -> bool:
    """An allergy or a chronic illness, which has no last day."""
    return _LASTING.search(plain(text)) is not None and not DOSE.search(plain(text))


def medicines_in(text: str) -> set[str]:
    """By their endings, or since they are taken or have a dose."""
    shape = fold(text)
    names = {found["name"] for place in _TAKEN for found in place.finditer(shape)} | set(_DRUG.findall(shape))
    return {name for name in names - STOPWORDS - COMMON if topic(name) and not _NAMES_NO_MEDICINE.fullmatch(name)}


def medicines_missing(text: str, other: str) -> set[str]:
    """Those of `text` that `other` does not name."""
    return {name for name in medicines_in(text) if not _is_named(name, other)}


def on_replacing(old: str, new: Draft, said: str) -> Literal["replace", "review", "keep_both"]:
    """Only more detail, another dose, another diet or a switch of medicines takes a constraint's place unasked."""
    text = new.content
    keeps_its_sense = is_negated(text) == is_negated(old) and not _IS_OVER.search(plain(text))
    if share(topic(old), topic(text)) >= _NEARLY_ALL and keeps_its_sense:
        return "replace" if is_health_constraint(new) else "review"
    says_it_is_over = is_negated(said) or _IS_OVER.search(plain(said))
    if not (says_it_is_over or changes.tells_of_a_change(fold(said)) or _SWITCH.search(plain(said))):
        return "keep_both"
    if _is_new_treatment(old, text, said) or "diet" in changes.subjects_of(fold(old)) & changes.subjects_of(fold(text)):
        loses_a_condition = _ALLERGY.search(plain(old)) or not _conditions(old) <= _conditions(text) | _treated(old)
        is_safe = is_health_constraint(new) and not loses_a_condition and not _IS_OVER.search(plain(text))
        return "replace" if is_safe else "review"
    return "review" if says_it_is_over or _conditions(old) & _conditions(text) else "keep_both"


def _conditions(text: str) -> set[str]:
    return set(_LASTING.findall(fold(text)))


def _treated(text: str) -> set[str]:
    """The conditions that are only named as what a medicine is for."""
    return set() if re.search(r"\b(?:has|is \w+ic)\b|有|患", fold(text)) else _conditions(text)


def _is_new_treatment(old: str, new: str, said: str) -> bool:
    medicines = medicines_in(old)
    if not (medicines or DOSE.search(plain(old))) or not _IS_TAKEN.search(plain(new)):
        return False
    if dropped := medicines_missing(old, new):
        # Of several medicines, only one that is spoken of can have been switched.
        is_clear_which = len(medicines) == 1 or all(_is_named(name, said) for name in dropped)
        return is_clear_which and bool(_SWITCH.search(plain(said)))
    return bool(DOSE.search(plain(new)) or not DOSE.search(plain(old)) or medicines_missing(new, old))


def _is_named(medicine: str, text: str) -> bool:
    return share(topic(medicine), topic(text)) >= _MOST_OF_A_NAME or (
        not is_chinese(medicine) and medicine in fold(text)
    )
