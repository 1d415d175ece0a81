"""Whether a text that has only a person's words also says what they said with them.

"User is afraid of flying" has no word that "my aunt is afraid of flying" lacks.
"""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.capture.extract import sentence_analysis, small_words
from hermes_memory_os.capture.extract.cues import about_people, corrections, saving
from hermes_memory_os.capture.extract.sentence_analysis import pattern, plain, topic, values
from hermes_memory_os.text.normalise import HAN

_WORD = lazy_regex(rf"([{HAN}])\1?|[^\W_{HAN}]+")  # 妈妈 is 妈
_CLAUSE_END = pattern(r"[,;:。!?\n]|\.(?:~|$)|~(?:and|but|because|so)~|但是?|因为|所以|而且")
_SELF = pattern(r"~*(?:\b(?:i|we|me|us|my|our|(?:the~)?user)\b|我|咱|用户|本人)")
_NO_SUBJECT = pattern(r"(?:is|has|was|(?:live|work|like|take|prefer)s)\b")  # as a model writes of the person
_LEAD_IN = pattern(r"\b(?:save|store|record|add|note)~that~")
_RELATION = rf"""{about_people.KIN.pattern}|朋友|同事|同学|邻居|阿姨|[叔舅姑婶伯侄甥孙]
    |\b(?:aunt|uncle|cousin|niece|nephew|friend|colleague|neighbou?r)s?\b"""
_RELATIVE = pattern(_RELATION)
_SOMEONE = pattern(rf"{_RELATION}|(?<!其)[他她]|\b(?:he|she|they|his|her|their|who)\b")
_ONLY_SELF = pattern(r"\b(?:i|we)\b|我(?![的家])")
# "My daughter Mia swims" says that Mia swims.
_BEFORE_A_NAME = pattern(rf"(?:{_RELATION})(?:~(?=(?-i:[A-Z]))|(?=[小阿]|(?P<doubled>[^\x00-\x7f])(?P=doubled)))")
# What is left out must not be whom the rest is about: "my sister's tutor", 我妈的护工, or a name.
_OWNED_OR_NAMED = pattern(r"^(?:'s~\w|的.)|(?-i:\b[A-Z][a-z])")
# Words that a restatement may add or drop.
_FRAME = frozenset(topic("name named called very severely 名叫"))
_MAX_STARTS = 40


class _Word(NamedTuple):
    sense: str
    start: int
    end: int


def added_words(text: str, *sources: str) -> list[str]:
    heard = {*_FRAME, *topic(" ".join(sources))}
    return [word for word in topic(text) if word not in heard]


def says_the_same(text: str, statement: str) -> bool:
    """Of the same person, with the words in the same order and each value where it belongs."""
    said = plain(statement)
    for cue in (saving.REQUEST, _LEAD_IN, about_people.ASIDE, corrections.CORRECTING):
        said = cue.sub(lambda found: "," * len(found[0]), said)
    theirs = _words(said)
    senses = {word.sense for word in theirs}
    ours = [word.sense for word in _words(plain(text)) if word.sense in senses]
    if _SELF.search(plain(text), 1) and not (_SELF.match(plain(text)) or _SELF.search(said)):
        return False  # "Bob likes the user", from "Bob likes Ann"
    starts = _starts(said, about_self=bool(_SELF.match(plain(text)) or _NO_SUBJECT.match(text)))
    places = [word.start for word in theirs]
    follows = any(_follows(ours, theirs[bisect_left(places, start) :], said) for start in islice(starts, _MAX_STARTS))
    return follows and not sentence_analysis.measures_differ(text, statement) and _details_agree(text, statement)


def edits_the_same(text: str, statement: str, known: str) -> bool:
    """As `says_the_same`, for an edit of `known`, whose words and order need not be said again."""
    people, others = (set(topic(" ".join(_RELATIVE.findall(plain(part))))) for part in (text, statement))
    if not _details_agree(text, statement) or not others <= people:
        return False
    ours, said, saved = (set().union(*sentence_analysis.measures(one).values()) for one in (text, statement, known))
    has_another_unit = sentence_analysis.measures_differ(text, statement) if said else not ours <= saved
    if has_another_unit:
        return False
    return any(sentence_analysis.in_one_order(topic(text), topic(source)) for source in (known, statement))


def _details_agree(text: str, statement: str) -> bool:
    if small_words.swapped(text, statement) != text:
        return False
    said = [(set(topic(clause)), sentence_analysis.specifics(clause)) for clause in _CLAUSE_END.split(plain(statement))]
    for clause in _CLAUSE_END.split(plain(text)):
        own = set(topic(clause))
        best = max(len(own & words) for words, _ in said)
        for value in sentence_analysis.specifics(clause):
            holders = [words for words, specifics in said if value in specifics]
            if holders and all(words and len(own & words) < best for words in holders) and own - set().union(*holders):
                return False
    return True


def _words(shape: str) -> list[_Word]:
    """With the numbers, but without days and times, which may stand anywhere in a clause."""
    found = [_Word(value.meaning, value.start, value.end) for value in values(shape) if value.kind == "number"]
    for word in _WORD.finditer(sentence_analysis.only_topic(shape)):
        found += [_Word(sense, *word.span()) for sense in topic(word[0]) if sense not in _FRAME]
    return sorted(found, key=lambda word: word.start)


def _starts(said: str, *, about_self: bool) -> Iterator[int]:
    """Where a restatement may begin. A clause without a subject has that of the one before it."""
    is_of_another, has_had_self, start = False, False, 0
    for end in [*(found.end() for found in _CLAUSE_END.finditer(said)), len(said)]:
        clause = said[start:end]
        words = _words(clause)
        opening = clause[: words[0].start] if words else clause
        has_self = _SELF.search(opening) is not None
        if not _SOMEONE.search(opening) and (has_self or not (about_self and is_of_another)):
            yield start
        if words and (has_self or not is_of_another):
            is_of_self = _ONLY_SELF.search(opening) or (has_had_self and not has_self)
            is_of_another = not is_of_self or _SOMEONE.search(clause) is not None
            has_had_self = not is_of_another
        start = end
    if not about_self:
        yield from (found.end() for found in _BEFORE_A_NAME.finditer(said))


def _follows(ours: list[str], theirs: list[_Word], said: str) -> bool:
    """Whether `theirs` begins with the first of `ours` and has the others in order, passing over no person."""
    if not ours or not theirs or theirs[0].sense != ours[0]:
        return not ours
    rest, end = iter(theirs[1:]), theirs[0].end
    for sense in ours[1:]:
        word = next((word for word in rest if word.sense == sense), None)
        if word is None:
            return False
        between = said[end : word.start]
        skips_an_owner = topic(between) and _OWNED_OR_NAMED.search(sentence_analysis.only_topic(between))
        if _SOMEONE.search(between) or skips_an_owner:
            return False
        end = word.end
    return True
