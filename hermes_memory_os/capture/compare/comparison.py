"""Compares two statements by their words, their values and their order."""

import re
from collections.abc import Iterator, Sequence

from hermes_memory_os.capture.extract import sentence_analysis, small_words
from hermes_memory_os.capture.extract.extractor import Candidate
from hermes_memory_os.capture.extract.sentence_analysis import Value, in_one_order, pattern, plain, topic, values

_SELF = pattern(r"\b(?:i|me|user)\b(?!'s)|(?:我|用户)(?!的)")


def about(text: str, speaker: str) -> list[str]:
    """Its topic without the speaker's name, which a model writes where the person would say "I"."""
    name = topic(speaker)
    return [unit for unit in topic(text) if unit not in name]


def repeated(text: str, saved: str, speaker: str) -> str:
    """The stretch of `saved` that has just the words and values of `text`, if any."""

    def sense(statement: str) -> tuple[list[str], list[str], bool]:
        return about(statement, speaker), _meanings(statement), sentence_analysis.is_negated(statement)

    stretches = (saved, *sentence_analysis.sentences(saved), *plain(saved).split(","))
    alike = (part for part in stretches if sense(text) == sense(part) and not beyond(values(text), values(part)))
    return next(alike, "")


def turns_round(candidate: Candidate, saved: str) -> bool:
    """Whether a small word, a sign or the order makes it say something else.

    A word that is only added, or a sign that is only left out, counts in a correction alone.
    """
    said, corrects = candidate.text, candidate.kind == "correction"
    if corrects and (small_words.adds_one(saved, said) or sentence_analysis.measures_differ(saved, said)):
        return True
    has_another_small_word = small_words.swapped(saved, said) != saved
    return has_another_small_word or sentence_analysis.measures_differ(said, saved) or is_reordered(said, saved)


def is_reordered(said: str, saved: str) -> bool:
    """As "Ann owes Bob" is "Bob owes Ann", "8 pills at 2" is "2 pills at 8", and 老王给我 is 我给老王."""
    ours, theirs = (_SELF.search(plain(text)) for text in (said, saved))
    has_moved_self = ours and theirs and topic(said[: ours.start()]) != topic(saved[: theirs.start()])
    if has_moved_self and topic(said) == topic(saved):
        return True
    return not in_one_order(topic(said), topic(saved)) or not in_one_order(_meanings(said), _meanings(saved))


def _meanings(text: str) -> list[str]:
    """Of its values, kind by kind: a day may stand before or after its hour."""
    return list(dict.fromkeys(value.meaning for value in sorted(values(text), key=lambda value: value.kind)))


def beyond(ours: Sequence[Value], theirs: Sequence[Value]) -> list[Value]:
    """Those of ours that say what none of theirs does. "8pm" says more than "8:00", and other than "8am"."""
    return [value for value in ours if not any(value.senses <= other.senses for other in theirs)]


def find(value: str, text: str) -> re.Match[str] | None:
    return next(places(value, text), None)


def places(value: str, text: str) -> Iterator[re.Match[str]]:
    """Not inside a word, nor inside a longer value: "18" is not in "-18", nor "5" in "5.5"."""
    if not (wanted := plain(bare(value))):
        return
    numbers = [one for one in values(text) if one.kind in ("number", "grade")]
    for found in re.finditer(rf"(?ai)(?<!\w(?=\w)){re.escape(wanted)}(?!(?<=\w)\w)", plain(text)):
        if not any(one.start <= found.start() and found.end() <= one.end and len(wanted) < one.size for one in numbers):
            yield found


def bare(value: str) -> str:
    return re.sub(r"(?i)^(?:(?:on|at|in) )?(?:(?:an?|the) )?|的$", "", value.strip()).strip()
