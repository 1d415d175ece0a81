"""A fact may say several things: "Leo is 6 and Mia is 6". A correction must change only the one that it speaks of."""

from collections.abc import Collection
from typing import NamedTuple

from hermes_memory_os.capture.extract import small_words
from hermes_memory_os.capture.extract.cues import about_people, saving
from hermes_memory_os.capture.extract.sentence_analysis import pattern, plain, topic, values

SELF = "I"  # no word of a topic has a capital
_JOINT = pattern(
    r"""(?P<lists>,?~(?:and|or|plus|as~well~as|&)~ | [、和与跟及或] | 还有)
    | (?:,(?!\d{3})|[;。!\n]|\.~)~*|~(?:but|while)~"""
)
_OWN_VERB = pattern(r"\b(?:is|are|am|was|were|has|have|i|we|he|she|they|(?:live|work|like|take|play)s?|goes)\b")


class FactPart(NamedTuple):
    start: int
    end: int
    text: str
    listed: bool  # joined to the part before it by "and" or the like, so that the two may share words


def words_of(text: str) -> list[str]:
    """Its topic, and the speaker, who may be all that a part holds: 我和豆豆."""
    return [SELF, *topic(text)] if about_people.FIRST_PERSON.search(plain(text)) else topic(text)


def of(text: str) -> list[FactPart]:
    """A stretch without a word of its own, such as "on Thursday", stays with its neighbour."""
    found, start, listed = [], 0, False
    joints = list(_JOINT.finditer(plain(text)))
    for joint, end in zip(joints, [*(joint.start() for joint in joints[1:]), len(text)], strict=False):
        own = text[start : joint.start()]
        if words_of(own) and topic(text[joint.end() : end]):
            found.append(FactPart(start, joint.start(), own, listed))
            start, listed = joint.end(), joint["lists"] is not None
    return [*found, FactPart(start, len(text), text[start:], listed)]


def holding(parts: list[FactPart], words: Collection[str]) -> list[FactPart]:
    """A later part may leave out words of the first, as "and swimming on Thursday" leaves out who swims."""
    wanted, first = set(words), set(words_of(parts[0].text))
    whole = [part for part in parts if wanted <= set(topic(part.text))]
    return whole or [part for part in parts if wanted - first <= set(topic(small_words.without(part.text))) <= wanted]


def is_shared(parts: list[FactPart], part: FactPart, changed_at: int, named: Collection[str]) -> bool:
    """Whether what is changed there also holds for a neighbour, as the hour does in "insulin and iron at 8am".

    `named` are the correction's words. One that singles out no item is about the whole list.
    """
    place = parts.index(part)
    value = next((value for value in values(part.text) if value.start <= changed_at < value.end), None)

    def has_its_own(other: FactPart) -> bool:
        return value is not None and value.kind in {theirs.kind for theirs in values(other.text)}

    if part.listed and (lead := topic(part.text[:changed_at])) and lead[0] in named:
        before = parts[place - 1]
        are_clauses = _OWN_VERB.search(part.text[:changed_at]) and saving.ENGLISH_VERB.search(plain(before.text))
        if not has_its_own(before) and not are_clauses:
            return True
    # "At 8am I take insulin and iron"
    after = parts[place + 1] if place + 1 < len(parts) else None
    if not (after and after.listed and value and value.kind != "number") or has_its_own(after):
        return False
    trail = topic(part.text[value.end :])
    return bool(trail) and trail[-1] in named
