"""Decides how a candidate stands to the facts that are already saved."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from hermes_memory_os.capture import cues, wording
from hermes_memory_os.capture.extraction import Candidate
from hermes_memory_os.capture.wording import pattern, plain, share, topic, values

_SAME_TOPIC = 0.75
_CLAUSES = pattern(r"[,;。\n]~*\S|\.~+\S|\band\b")
_SAYS_NOTHING = pattern(
    r"^(?:it|that|this|they|he|she)\b|应该|时间|改|换|\b(?:time|day|date|should|new)\b|^(?:on|at|in)~"
)
# Of each of these a person has one at a time. Allergies, likes and children are not among them.
_SLOTS = {
    "住 搬 定居 live based moved": pattern(
        r"""(?P<who>.*?)(?:住在?|搬家?[到去]|搬家了,(?=.*住)|定居|\b(?:lives?|living|based)~in\b|\b(?:moved
        |relocated)~to~(?-i:[A-Z]))"""
    ),
    "工作 上班 任职 跳槽 work": pattern(
        r"(?P<who>.*?)(?:在[^,]{1,15}(?:工作|上班|任职)|跳槽|\bwork(?:s|ing)?~(?:at|for)\b)"
    ),
    "名字 叫 name called": pattern(r"(?P<who>.*?)(?:(?:名字|改名|名)?叫|名字是|\bname~is\b|\bis~(?:called|named)\b)"),
}
_ATTRIBUTE = pattern(
    r"(?P<who>.+?)(?:(?:改|换|变)[到成为]|是|为|(?:放|停)?(?<!现)在|\b(?:is|are|(?:has~)?(?:changed|switched|moved)~to)\b)"
)
_NAME = pattern(r"(?:~(?-i:[A-Z])[\w.]*){1,3}")
_SINGLE = pattern(rf"(?:{cues.SINGLE_ZH}|最[喜爱].*|\b(?:{cues.SINGLE_EN}))(?:现在|已经|~)*$")


class Known(NamedTuple):
    uri: str
    text: str


@dataclass(frozen=True)
class Settlement:
    outcome: Literal["new", "duplicate", "supersede", "doubt"]
    fact: Known | None = None
    text: str = ""  # what the fact would say afterwards


class _Clash(NamedTuple):
    fact: Known
    text: str
    sure: bool


def settle(candidate: Candidate, known: Sequence[Known], *, speaker: str = "", context: str = "") -> Settlement:
    """Only a correction that clearly fits one fact replaces it. `context` is what the previous turn was about."""
    for fact in known:
        if _repeats(candidate.text, fact.text, speaker):
            return Settlement("duplicate", fact)
    corrects = candidate.kind == "correction"
    if not corrects and cues.ALSO.search(plain(candidate.text)):
        return Settlement("new")
    for find in (_named_value, _other_value, _opposite, _same_slot):
        if clashes := [clash for fact in known if (clash := find(candidate, fact, speaker, context))]:
            best = max(clashes, key=lambda clash: clash.sure)
            sure = corrects and sum(clash.sure for clash in clashes) == 1
            if best.text == best.fact.text:
                return Settlement("duplicate", best.fact)
            return Settlement("supersede" if sure else "doubt", best.fact, best.text)
    return Settlement("new")


def other_words(text: str) -> str:
    """What else to search by: "I moved to Leeds" has no word in common with "I live in York"."""
    return " ".join(words for words, slot in _SLOTS.items() if slot.match(plain(text)))


def _repeats(text: str, saved: str, speaker: str) -> bool:
    def sense(statement: str) -> tuple[list[str], set[str], bool]:
        return _about(statement, speaker), {value.meaning for value in values(statement)}, wording.is_negated(statement)

    return any(sense(text) == sense(part) for part in (saved, *wording.sentences(saved), *plain(saved).split(",")))


def _about(text: str, speaker: str) -> list[str]:
    """A model writes the person's name where they would say "I"."""
    name = topic(speaker)
    return [unit for unit in topic(text) if unit not in name]


def _subject(candidate: Candidate, speaker: str) -> list[str]:
    """What a correction is about, without the words that make it one."""
    text = candidate.text.replace(candidate.new, " ") if candidate.new else candidate.text
    return _about(_SAYS_NOTHING.sub(" ", cues.CHANGED.sub(" ", plain(text))), speaker)


def _fits(candidate: Candidate, fact: Known, speaker: str, context: str) -> bool | None:
    """True if both are about one thing, False if they may be, and None if they are not."""
    ours, theirs = _subject(candidate, speaker), _about(fact.text, speaker)
    if not ours:
        if share(theirs, topic(context)) >= 0.6:
            return True
        # A name tells which fact may be meant. A day or a number is in too many.
        return False if topic(candidate.old) and cues.CHANGED.search(plain(candidate.text)) else None
    if share(ours, theirs) < (0.5 if candidate.old else _SAME_TOPIC) or wording.weight(ours) < 1:
        return None
    same_people = set(cues.KIN.findall(plain(candidate.text).lower())) == set(
        cues.KIN.findall(plain(fact.text).lower())
    )
    return share(ours, theirs) == 1 and (same_people or not cues.FIRST_PERSON.search(plain(candidate.text)))


def _named_value(candidate: Candidate, fact: Known, speaker: str, context: str) -> _Clash | None:
    """As in "Friday, not Thursday". The rest of the fact stays as it is."""
    old, new = (re.sub(r"(?i)^(?:on|at|in|an?|the) |的$", "", part.strip()) for part in (candidate.old, candidate.new))
    if not old or (fits := _fits(candidate, fact, speaker, context)) is None:
        return None
    if found := re.search(rf"(?ai)(?<!\w(?=\w)){re.escape(plain(old))}(?!(?<=\w)\w)", plain(fact.text)):
        return _Clash(fact, fact.text[: found.start()] + new + fact.text[found.end() :], fits)
    return None


def _other_value(candidate: Candidate, fact: Known, speaker: str, context: str) -> _Clash | None:
    """The same matter with another day, time or number."""
    ours, theirs = values(candidate.text), values(fact.text)
    if not ours or (fits := _fits(candidate, fact, speaker, context)) is None:
        return None
    if candidate.kind != "correction":
        alike = share(_about(fact.text, speaker), _about(candidate.text, speaker)) >= _SAME_TOPIC
        differs = {value.meaning for value in ours} != {value.meaning for value in theirs}
        comparable = {value.kind for value in ours} & {value.kind for value in theirs}
        return _Clash(fact, candidate.text, sure=False) if alike and differs and comparable else None
    if wording.is_negated(candidate.text) != wording.is_negated(fact.text):
        return None
    named = {value.meaning for value in values(candidate.old)}
    if named and not named & {value.meaning for value in theirs}:
        fits = False
    fresh = [value for value in ours if value.meaning not in {other.meaning for other in theirs}]
    stale = [value for value in theirs if value.meaning not in {other.meaning for other in ours}]
    pairs = [(old, new) for new in fresh for old in stale if old.kind == new.kind]
    if not pairs or not len(pairs) == len(fresh) == len({old for old, _ in pairs}):
        return _Clash(fact, candidate.text, sure=False) if fresh and stale else None
    text = fact.text
    for old, new in sorted(pairs, key=lambda pair: -pair[0].start):
        text = text[: old.start] + _with_part_of_day(fact.text[old.start : old.end], candidate, new) + text[old.end :]
    return _Clash(fact, text, fits)


def _with_part_of_day(old: str, candidate: Candidate, new: wording.Value) -> str:
    """From 下午三点, "改到四点" is still in the afternoon."""
    text = candidate.text[new.start : new.end]
    kept = re.match("凌晨|早上|上午|下午|晚上", old)
    return kept[0] + text if kept and not re.match("凌晨|早上|上午|中午|下午|晚上", text) else text


def _opposite(candidate: Candidate, fact: Known, speaker: str, _context: str) -> _Clash | None:
    if wording.is_negated(candidate.text) == wording.is_negated(fact.text):
        return None
    ours, theirs = (_about(cues.STANCE.sub(" ", plain(text)), speaker) for text in (candidate.text, fact.text))
    if share(ours, theirs) < _SAME_TOPIC or share(theirs, ours) < 0.3:
        return None
    whole = share(theirs, ours) == share(ours, theirs) == 1 and not _CLAUSES.search(plain(fact.text))
    return _Clash(fact, candidate.text, whole)


def _same_slot(candidate: Candidate, fact: Known, speaker: str, _context: str) -> _Clash | None:
    ours, theirs = plain(candidate.text), plain(fact.text)
    # Replacing the whole text must not lose what else it says, and "not in Paris" does not say where.
    whole = not _CLAUSES.search(theirs) and not wording.is_negated(ours)
    for slot in _SLOTS.values():
        here, there = slot.match(ours), slot.match(theirs)
        if here and there and _about(here["who"], speaker) == _about(there["who"], speaker):
            return _Clash(fact, candidate.text, whole)
    here, there = _ATTRIBUTE.match(ours), _ATTRIBUTE.match(theirs)
    if not here or not there:
        return None
    who = _about(re.sub(r"(?i)\bnew\b|新", " ", here["who"]), speaker)
    if not who or who != _about(there["who"], speaker):
        return None
    single = _SINGLE.search(here["who"]) is not None
    # A person is many things at once, but "my manager is" followed by a name says who it is.
    is_person = cues.FACT.search(ours) or cues.KIN.search(here["who"])
    if is_person and not (single or cues.CHANGED.search(ours) or _NAME.fullmatch(ours[here.end() :])):
        return None
    return _Clash(fact, candidate.text, whole and (single or cues.CHANGED.search(ours) is not None))
