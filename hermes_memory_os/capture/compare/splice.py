"""Puts a correction's new value into a saved fact, and sees whether the result still reads right."""

import re
from collections import Counter

from hermes_memory_os.capture.compare import comparison
from hermes_memory_os.capture.extract import sentence_analysis
from hermes_memory_os.capture.extract.extractor import Candidate
from hermes_memory_os.capture.extract.sentence_analysis import PART_OF_DAY, Value, blanked, pieces, plain, topic, values


def spliced(lead: str, new: str, rest: str) -> str:
    """The new value may bring words that already stand beside the old one: "9am PST" for the EST of "9am EST"."""
    ours, before, after = (pieces(text) for text in (new, lead, rest))

    def overlap(left: list[str], right: list[str]) -> int:
        sizes = range(min(len(left), len(right), len(ours) - 1), 0, -1)
        return next((size for size in sizes if "".join(left[-size:]).lower() == "".join(right[:size]).lower()), 0)

    ours = ours[overlap(before, ours) :]
    return lead + "".join(ours[: len(ours) - overlap(ours, after)]) + rest


def with_part_of_day(old: str, candidate: Candidate, new: Value) -> str:
    """From 下午三点, "改到四点" is still in the afternoon."""
    text = candidate.text[new.start : new.end]
    if new.kind != "time" or new.detail:
        return text
    if part := PART_OF_DAY.match(plain(old)):
        return old[: part.end()] + text
    half = re.search(r"(?i) ?[ap]\.?m\.?$", old)
    return text + half[0] if half and text.isascii() else text


def hidden(text: str, old: str) -> str:
    """With its values and `old` blanked out. For the parts of a fact that give context, but must not be edited."""
    spans = [(value.start, value.end) for value in values(text)] + [one.span() for one in comparison.places(old, text)]
    for start, end in spans:
        text = blanked(text, start, end, "□")
    return text


def is_garbled(edited: str, saved: str, candidate: Candidate) -> bool:
    """Whether the edit may have hit the wrong one of two, says a thing twice, or has kept the old unit."""
    if edited in (saved, candidate.text):
        return False
    stutters = bool(_counted(edited) - (_counted(candidate.text) | _counted(saved)))
    is_one_of_two = len(list(comparison.places(candidate.old, saved))) > 1
    kinds = [value.kind for value in values(candidate.text)]
    is_mixed_up = len(set(kinds)) < len(kinds) and comparison.is_reordered(candidate.text, edited)
    return stutters or is_mixed_up or is_one_of_two or sentence_analysis.measures_differ(candidate.text, edited)


def _counted(text: str) -> Counter[str]:
    words = (word for piece in pieces(sentence_analysis.only_topic(plain(text))) for word in topic(piece))
    return Counter([*words, *(value.meaning for value in values(text))])
