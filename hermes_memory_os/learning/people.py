"""Whom a fact is about, and whether the words were about them."""

import re

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.capture.extract.cues import about_people
from hermes_memory_os.capture.extract.sentence_analysis import pattern, plain, unquoted
from hermes_memory_os.capture.rulings import SIGNED
from hermes_memory_os.graph.versions import Version
from hermes_memory_os.learning.grounding import names_in, rests_on_what_is_cut
from hermes_memory_os.learning.prompts import speaker_of
from hermes_memory_os.learning.quotes import clauses, clauses_at
from hermes_memory_os.learning.reading import Heard, Reading

_RELATION = pattern(
    rf"""{about_people.KIN.pattern} | 同事|朋友|同学|室友|邻居|闺蜜
    | \b(?:friend|colleague|co-?worker|neighbou?r|(?:room|flat|house)mate|cousin|aunt|uncle|niece|nephew|dog|cat)s?\b"""
)
_NOBODYS_NAME = pattern(r"^(?:(?:the~)?user\b|用户)")
_OWNED = r"(?:'s (?:\w+ )??|的|家)?"
# Somebody else is the subject, up to the next mention of the speaker: "my sister is…", "我同事对…"
_SAID_OF_ANOTHER = pattern(
    rf"""(?:^\W*|(?<!\bme)(?<!\bi)~(?:and|while|that)~)(?:(?:and|so|but|also|btw)~)?
    (?:(?:my|our)~(?:\w+~)?|我们?[的家]?|(?=[^\x00-\x7f]))(?:{_RELATION.pattern})(?!~and~(?:i|me)\b|[和跟]我)
    (?!~(?:just~)?(?:prescribed|diagnosed|recommend|suggest|approved|confirmed|ordered|raised|upped|lowered|increased
        |changed|switched)|[给让叫帮])
    (?:(?!\b(?:i|me|we|us)\b|我).)*"""
)
_LIKEWISE = pattern(r"\b(?:so~(?:am|do|have)~i|me~too|i~(?:am|do)~too|same~(?:here|for~me)|like~me)\b|我也|我一样")
_SPEAKS_OF_THEMSELVES = pattern(r"\b(?:i|i'?m|i'?ve|my|me)\b|^\W*am\b|我(?!们)")
_SPEAKS_OF_OTHERS = pattern(r"\b(?:s?he|they|his|her|you|your)\b|[他她你]")
# Not the I of "I-95" and "type I", nor the ME of "Portland, ME"
_FIRST_PERSON = lazy_regex(r"(?<!自)我(?!们)|\b(?:[Mm]y|me|mine)\b|\b[Ii]\b(?![-/&]|\.\w)")
_NUMBERED = lazy_regex(
    r"(?:\b(?i:type|phase|class|grade|stage|part|level|tier)|(?<=\w )[A-Z][a-z]+) I\b(?!')|I ?[型期级]"
)
_NAME_AND_VERB = lazy_regex(r"([A-Z][a-z]+) (\w+)")


def is_in_first_person(text: str) -> bool:
    return _FIRST_PERSON.search(_NUMBERED.sub("", unquoted(text))) is not None


def is_about_the_wrong_person(reading: Reading, text: str, quote: re.Match[str], message: Heard) -> bool:
    if message.in_room and _NOBODYS_NAME.match(text) and not re.search("user|用户", message.words, re.IGNORECASE):
        return True
    return _takes_anothers_for_their_own(text, message) or (
        message.in_room and _gives_their_own_to_another(reading, text, quote, message)
    )


def have_other_subjects(old: str, new: str, message: Heard) -> bool:
    """As "User lives in Leeds" and "User's sister lives in Porto" have."""
    before, after = (_relation_in(text, speaker_of(message)) for text in (old, new))
    if before is not None and after is not None:
        if before and after:  # a girlfriend may have become a wife
            return before != after and not set(names_in(old)) & set(names_in(new)) and before not in plain(new)
        return bool(before or after) and not all(_RELATION.search(plain(text)) for text in (old, new))
    first, second = _NAME_AND_VERB.match(old), _NAME_AND_VERB.match(new)
    if not (first and second) or first[2] != second[2] or (before is None and _NOBODYS_NAME.match(new)):
        return False
    return after is None and first[1] not in f"{new} {message.words}" and second[1] not in old


def is_another_speakers_own(reading: Reading, fact: Version, message: Heard) -> bool:
    """In a room, what somebody said of themselves is theirs to change."""
    if not message.in_room or fact.author == message.row.author:
        return False
    name = reading.members.get(fact.author, "")
    return bool(SIGNED.match(fact.content) or (name and fact.content.startswith(name)))


def _relation_in(text: str, speaker: str) -> str | None:
    """What its subject is to the speaker: "" if they are it themselves, and None if it does not say."""
    subject = rf"(?:(?:the )?user\b|用户|{re.escape(speaker)}(?![a-z]))(?:{_OWNED}({_RELATION.pattern}))?"
    found = re.match(subject, plain(text), re.IGNORECASE | re.ASCII)
    return (found[1] or "").lower() if found else None


def _takes_anothers_for_their_own(text: str, message: Heard) -> bool:
    speaker = speaker_of(message)
    if _relation_in(text, speaker) != "" or _RELATION.search(plain(text)) or _LIKEWISE.search(plain(message.words)):
        return False
    own = " ".join(_SAID_OF_ANOTHER.sub(" ", clause[0]) for clause in clauses(message.words))
    return rests_on_what_is_cut(text.replace(speaker, " "), message.words, own)


def _gives_their_own_to_another(reading: Reading, text: str, quote: re.Match[str], message: Heard) -> bool:
    """Somebody's "I" has become another member of the room."""
    speaker, said = speaker_of(message), " ".join(clauses_at(quote, message.words))
    others = {*reading.members.values(), *map(speaker_of, reading.messages)} - {speaker}
    named = [name for name in others if text.startswith(name) and name.lower() not in said.lower()]
    if not named or speaker in text:
        return False
    if _SPEAKS_OF_OTHERS.search(said) and not _SPEAKS_OF_THEMSELVES.search(quote[0]):
        return False
    return _SPEAKS_OF_THEMSELVES.search(said) is not None
