"""Whether a model's sentence says what the person said. It compares words, and asks no model."""

import re
from dataclasses import dataclass
from datetime import date
from itertools import permutations, product
from typing import NamedTuple

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.capture.extract.sentence_analysis import (
    is_chinese,
    is_negated,
    measures,
    only_topic,
    pattern,
    plain,
    share,
    specifics,
    topic,
    weight,
)
from hermes_memory_os.learning.figures import DOSE, Figures
from hermes_memory_os.learning.health import medicines_missing
from hermes_memory_os.learning.quotes import clauses
from hermes_memory_os.text import changes, segmenting
from hermes_memory_os.text.dates import MONTH_NAMES, WEEKDAYS
from hermes_memory_os.text.normalise import HAN, fold
from hermes_memory_os.text.stopwords import COMMON, STOPWORDS
from hermes_memory_os.text.terms import stem

_LEAST_SAID = 0.4  # of a sentence's words
_SAME_WORDS = 0.75
_WORDS_AROUND_A_FIGURE = 3  # that a sentence may add to say what it is: "kite runs locally on port 5199"
_SHORTENED_CHARS = 4  # "postgres" stands for PostgreSQL, but "po" does not

_COMMON_STEMS = frozenset(map(stem, COMMON))
_LATIN_WORD = lazy_regex(rf"[^\W\d_{HAN}]+")
_CAPITALISED = lazy_regex(r"(?<![A-Za-z])[A-ZÀ-ÞА-Я][^\W\d_]*(?: [A-ZÀ-ÞА-Я][^\W\d_]*)*")
_OPENING = lazy_regex(r"(?:^|[.!?] )\W*\w+", re.MULTILINE)
_ADDRESS = lazy_regex(r"[A-Za-z\d~.-]*[A-Za-z](?:[./@_]+[A-Za-z\d-]{2,})+")
_NO_NAME = lazy_regex(rf"users?|am|pm|(?:{'|'.join(WEEKDAYS)})s?|{MONTH_NAMES}")
# What somebody is allergic to is the one lower-case word that must never be wrong.
_ALLERGEN = pattern(
    r"(?:allergic|intolerant|allergy)~to~([a-z]+) | ([a-z]+)~(?:allergy|intolerance) | 对(\S{1,8}?)过敏"
)
_DESCRIBES_AN_ALLERGY = frozenset(["a", "an", "the", "severe", "serious", "mild", "bad", "food", "s", "possible"])

_TYPED_NEGATION = pattern(
    r"\b(?:(?:ca|wo|could|would|should|is|are|was|did|have|has)nt|stop|without|detests?|loathes?)\b"
)
_LIKING = pattern(r"\b(?:lov|lik|enjoy|ador)(?:e|es|s)?\b|(?<=n't~)stand\b|(?<=not~)stand\b|喜欢|喜爱|爱吃?|讨厌")
_FORMER_MEDICINE = pattern(
    r"\b(?:old|previous|other)~(?:pills?|tablets?|meds|medic\w+)|(?:原来|原先|以前|之前|旧)的?(?:那[个种])?.{0,2}药"
)
_BETWEEN_ITEMS = pattern(r"~(?:and|plus|while)~|[、和]|还有")
_NEW_AMOUNT = pattern(r"\b(?:up|down|to|was|were|not|but|from|it|that)\b|[到至成]|不是|原来|之前|以前")
# It denies only what follows, though no comma says so: "it is on 5199 not the default", "端口是5199不是默认的"
_CONTRAST = pattern(r"\b(?:not|never|no(?!~(?:longer|more))|without)\b|而不|而非|不是|不用|不在")
_AWAITS_ITS_PREDICATE = pattern(
    r"(?:\b(?:is|are|am|was|were|do|does|did|can|could|will|would|should|must|may|might|has|have|had)|'(?:s|re|m))"
    r"(?:~(?:\w+ly|just|still|also|now))?\s*$"
)
_CHINESE_PREDICATE = pattern(r"[是用在].")


@dataclass(frozen=True)
class Basis:
    """What a sentence may rest on."""

    said: str  # the message that it quotes, with a reply if that solved a problem or was accepted
    today: date
    replaced: str = ""  # the text of the fact whose place it takes
    labels: tuple[str, ...] = ()  # the names of the speaker and the project
    earlier: str = ""  # which says who "she" is: the messages before, and the subjects of saved facts
    saved: str = ""  # the facts that were shown, which may have a name in full
    is_of_health: bool = False  # so that what is taken is a medicine


class _Item(NamedTuple):
    """A part of a sentence with one number: "500 mg of metformin"."""

    number: str
    units: set[str]
    words: set[str]
    is_a_change: bool  # "it went up to 2350" is about the item before


def flaw_in(text: str, basis: Basis) -> str:
    """Why the sentence cannot be saved, as the shadow log has it; "" if it can."""
    for label in basis.labels:
        text = re.sub(rf"(?<![A-Za-z]){re.escape(label)}(?![a-z])", " ", text, flags=re.IGNORECASE)
    if Figures(f"{basis.said}\n{basis.replaced}", basis.today).first_unsaid(text) or _has_anothers_number(
        text, basis.said
    ):
        return "number_not_said"
    known = "\n".join([basis.said, basis.replaced, basis.earlier, *basis.labels])
    if _has_unsaid_name(text, known, basis) or _has_unsaid_allergen(text, known):
        return "name_not_said"
    if basis.is_of_health and _has_unsaid_medicine(text, known, basis):
        return "name_not_said"
    if not _is_mostly_said(text, known, basis):
        return "not_said"
    return "opposite" if _says_the_opposite(text, basis) else ""


def telling_words(text: str) -> list[str]:
    """Without those of any sentence, such as "use" and "need"."""
    return [word for word in topic(text) if word not in _COMMON_STEMS]


def rests_on_what_is_cut(text: str, said: str, left: str) -> bool:
    """Whether most of its words were said, but are not in `left`. Of two halves, the last one decides."""
    words, cut = telling_words(text), list(set(topic(said)) - set(topic(left)))
    return share(words, cut) > 1 / 2 or (share(words, cut) == 1 / 2 and words[-1] in cut)


def names_in(text: str) -> list[str]:
    """Of people, places and things. A capital that only begins a sentence makes none."""
    latin = (
        _LATIN_WORD.findall(plain(text)) if is_chinese(text) else _CAPITALISED.findall(_OPENING.sub("", plain(text)))
    )
    return [name for name in latin if telling_words(name)] + _chinese_names(text)


def _is_mostly_said(text: str, known: str, basis: Basis) -> bool:
    words = telling_words(text) or topic(text)
    if specifics(text) & specifics(basis.said) and weight(words) <= _WORDS_AROUND_A_FIGURE:
        return True
    rests_on_the_message = set(topic(f"{text} {basis.replaced}")) & set(topic(basis.said)) or specifics(
        text
    ) & specifics(basis.said)
    return bool(rests_on_the_message) and share(words, topic(known)) >= _LEAST_SAID


def _has_anothers_number(text: str, said: str) -> bool:
    """As "Anna is 4" has, after "Anna is 7 and Ben is 4"."""
    items = [item for item in _items_with_a_number(said) if not item.is_a_change]
    for ours, (source, rival) in product(_items_with_a_number(text), permutations(items, 2)):
        if ours.number != source.number or source.number == rival.number or source.units != rival.units:
            continue
        of_source, of_rival = source.words - rival.words, rival.words - source.words
        is_said_so = any(item.number == ours.number and of_rival & ours.words <= item.words for item in items)
        if of_source and share(list(of_source), list(ours.words)) < _LEAST_SAID and not is_said_so:
            return True
    return False


def _items_with_a_number(text: str) -> list[_Item]:
    found = []
    for part in (part for clause in clauses(text) for part in _BETWEEN_ITEMS.split(clause[0])):
        amounts = measures(part)
        with_units = {number: units for number, units in amounts.items() if units} or amounts
        if len(with_units) == 1:
            ((number, units),) = with_units.items()
            is_a_change = bool(_NEW_AMOUNT.search(part)) or changes.tells_of_a_change(fold(DOSE.sub(" ", part)))
            found.append(_Item(number, units, set(telling_words(part)), is_a_change))
    return found


def _has_unsaid_name(text: str, known: str, basis: Basis) -> bool:
    heard = {stem(word) for word in _LATIN_WORD.findall(fold(known))}

    def is_heard(word: str) -> bool:
        if word in STOPWORDS or word in COMMON or _NO_NAME.fullmatch(word) or stem(word) in heard:
            return True
        longer = (one for one in heard if len(one) >= _SHORTENED_CHARS)
        return len(word) >= _SHORTENED_CHARS and any(one.startswith(word) or word.startswith(one) for one in longer)

    shape = plain(text)
    if any(
        address.lower() not in plain(known).lower()
        for address in _ADDRESS.findall(shape)
        if "." in address.strip(".") or "@" in address
    ):
        return True
    for name in _LATIN_WORD.findall(only_topic(shape)) if is_chinese(text) else _CAPITALISED.findall(shape):
        parts = [is_heard(word) for word in _LATIN_WORD.findall(fold(name))]
        is_completed = any(parts) and name in basis.saved  # "halcyon" for Halcyon Labs
        if not all(parts) and not is_completed:
            return True
    return any(not set(name) <= set(fold(known)) for name in _chinese_names(text))


def _chinese_names(text: str) -> list[str]:
    words = (word for run in re.findall(f"[{HAN}]+", fold(text)) for word in segmenting.cut(run) if len(word) > 1)
    return [word for word in words if segmenting.is_name(word) or segmenting.is_place(word)]


def _has_unsaid_allergen(text: str, known: str) -> bool:
    allergens = {"".join(groups) for groups in _ALLERGEN.findall(fold(text))} - _DESCRIBES_AN_ALLERGY
    return any(share(topic(allergen), topic(known)) < _SAME_WORDS for allergen in allergens if topic(allergen))


def _has_unsaid_medicine(text: str, known: str, basis: Basis) -> bool:
    """A saved fact may say what "my pills" are, but not where the message names only another medicine."""
    names_another = medicines_missing(basis.said, text) and not _FORMER_MEDICINE.search(plain(basis.said))
    return bool(medicines_missing(text, known if names_another else f"{known}\n{basis.saved}"))


def _denies(clause: str) -> bool:
    return is_negated(clause.replace("to avoid", "")) or _TYPED_NEGATION.search(clause) is not None


def _readings(clause: str) -> list[str]:
    """The whole clause and, where it ends in a contrast, what it asserts before that."""
    contrast = _CONTRAST.search(clause)
    if not contrast:
        return [clause]
    asserted = clause[: contrast.start()]
    if contrast[0].isascii():
        is_complete = not _AWAITS_ITS_PREDICATE.search(asserted)
    else:
        is_complete = contrast[0].startswith("而") or _CHINESE_PREDICATE.search(asserted) is not None
    return [clause, asserted] if is_complete else [clause]


def _says_the_opposite(text: str, basis: Basis) -> bool:
    """One of its clauses has the words of one that was said, and only one of the two is negated."""
    names = set(topic(basis.earlier)) - set(topic(basis.said))

    def words_of(clause: str) -> list[str]:
        words = topic(_LIKING.sub(" ", clause))
        return [*specifics(clause), *(word for word in words if word not in names and not _denies(word))]

    def shares(pair: tuple[str, str]) -> list[float]:
        """How much of each one's words the other has, the lesser first."""
        ours, theirs = map(words_of, pair)
        return sorted([share(ours, theirs), share(theirs, ours)])

    said = [found[0] for found in clauses(basis.said)]
    for clause in (found[0] for found in clauses(text)):
        nearest = (max(product(_readings(clause), _readings(other)), key=shares) for other in said)
        alike = [pair for pair in nearest if min(shares(pair)) >= _SAME_WORDS]
        if alike and weight(words_of(clause)) >= 1 and all(_denies(ours) != _denies(theirs) for ours, theirs in alike):
            return True
    return False
