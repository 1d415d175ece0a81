"""Names that are spelt like stop words: Will, IT, The Who. They keep their capitals, and so remain terms."""

import re
from collections.abc import Iterator, Sequence

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.text.normalise import HAN, fold
from hermes_memory_os.text.stopwords import STOPWORDS

_GIVEN_NAMES = ("will", "don")
# With capitals, these are stressed or part of a title, and name nothing.
_NEVER_ALONE = {"the", "and", "not", "no", "all", "any", "you", "but", "so", "too", "do", "is", "are", "of", "for"}
_LONGEST_ACRONYM = 3
_FEW_WORDS = 3

_LETTER = "0-9A-Za-z_\u00c0-\u024f\u0300-\u036f"
_CAPITALISED = f"[A-Z][{_LETTER}]*+(?!['’](?:t|ll|re|ve|m)\\b)"
_RUN = lazy_regex(
    f"(?<![{_LETTER}])(?:{_CAPITALISED}(?: {_CAPITALISED})*|will(?=['’]s\\b)|don(?=['’]s\\b))(?![{_LETTER}])"
)
_WORD = lazy_regex(r"\S+")
_INSIDE_A_SENTENCE = lazy_regex(f"(?:[a-z0-9] |[{HAN}] ?|\\b(?:Mr|Ms|Mrs|Dr)\\. )\\Z")
_QUOTED = lazy_regex("[\"“‘'《「][\"”’'》」]")
_AFTER_A_NUMBER = lazy_regex(r"\d ?\Z")
_OPENS_A_CLAUSE = r"(?:[Ii]|you|he|she|it|we|they|the|this|that|there|these|those|my|your|his|her|our|their|its|an?)\b"
# "Will" is the subject, as in "Will likes jazz" and "Will and Ana came", but not in "Will do" or "Will prices rise?"
_AFTER_A_SUBJECT = lazy_regex(
    r"['’]s\b|[,:;.!?)]| *(?:$|[(&-]|[^\x00-\x7f])| (?:and|or|is|was|has|had|does|did|can|could|would|should|will)\b",
    re.MULTILINE,
)
_LIKE_A_VERB = lazy_regex(
    f" (?!{_OPENS_A_CLAUSE})(?:[a-z]+(?:[^isu\\W]s|[^e\\W]ed|n['’]t)|said|won|went|got|took|made|came|left|met"
    r"|told|gave|bought|broke|lost|ran|sold|sent|wrote"
    r"|(?:never|always|often|only|also|just|still|now|usually) [a-z]+(?:s|ed))\b"
    r"(?! (?:be|do|have|get|need)\b)"
)
_RUNS_ON = lazy_regex(f"['’]s\\b| {_OPENS_A_CLAUSE}")  # "so I asked Can you come", with a full stop left out
_A_QUESTION = lazy_regex(r"[^.!?。\n]{0,200}[?？]")


def fold_but_names(text: str) -> str:
    """As `fold`, but for the names that would turn into stop words."""
    folded, position = [], 0
    for run in _RUN.finditer(text):
        for word in _names_in(run):
            name = word[0].title() if word[0].lower() in _GIVEN_NAMES else word[0]
            folded += [fold(text[position : word.start()]), name]
            position = word.end()
    return "".join([*folded, fold(text[position:])])


def searched_for(words: Sequence[str]) -> list[str]:
    """The stop words that may be names in a search of a few words, however it is typed: "the who", "will birthday"."""
    if len(words) > _FEW_WORDS:
        return []
    stop_words = [word for word in words if word in STOPWORDS and word.isascii()]
    if len(stop_words) == len(words):
        return [word for word in stop_words if _can_be_a_name(word)]
    return stop_words if len(stop_words) == 1 and stop_words[0] in _GIVEN_NAMES else []


def _can_be_a_name(folded: str) -> bool:
    return folded in STOPWORDS and len(folded) > 1 and folded not in _NEVER_ALONE


def _names_in(run: re.Match[str]) -> Iterator[re.Match[str]]:
    """Of some capitalised words in a row."""
    if STOPWORDS.isdisjoint(run[0].lower().split()):
        return
    words = list(_WORD.finditer(run.string, run.start(), run.end()))
    in_capitals = [word[0] for word in words if word[0].isupper() and len(word[0]) > 1]
    is_shouted = len(in_capitals) > 1 and any(
        len(word) > _LONGEST_ACRONYM or word.lower() in _NEVER_ALONE for word in in_capitals
    )
    if not is_shouted:
        yield from (
            word for place, word in enumerate(words) if _can_be_a_name(word[0].lower()) and _is_name(words, place)
        )


def _is_name(run: Sequence[re.Match[str]], place: int) -> bool:
    word, text = run[place], run[place].string
    before = text[max(word.start() - len("Mrs. "), 0) : word.start()]
    following = run[place + 1][0] if place + 1 < len(run) else ""
    is_given_name = word[0].lower() in _GIVEN_NAMES
    if word[0].isupper() and not is_given_name:
        return len(word[0]) <= _LONGEST_ACRONYM and not (word[0] == "AM" and _AFTER_A_NUMBER.search(before))
    opens_a_sentence = place == 0 and not _INSIDE_A_SENTENCE.search(before)
    if not is_given_name:
        if opens_a_sentence:
            return _QUOTED.fullmatch(before[-1:] + text[word.end() : word.end() + 1]) is not None  # the film "Her"
        if place == 0 and _RUNS_ON.match(text, word.end()):
            return before.endswith("the ")
        # It ends a name of one or two words: "Mr He", "The Who". In a longer row, it is a word of a heading.
        return following in ("", "I") and place < _FEW_WORDS
    if not opens_a_sentence:
        return following == "I" or following.lower() not in STOPWORDS
    if word[0].lower() != "will" or _AFTER_A_SUBJECT.match(text, word.end()):
        return True
    if _A_QUESTION.match(text, word.end()):
        return False
    return following.lower() not in STOPWORDS if following else _LIKE_A_VERB.match(text, word.end()) is not None
