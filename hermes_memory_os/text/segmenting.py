"""Cuts Chinese into the words of jieba's dictionary, exactly as jieba's search mode does without its guesses.

jieba itself takes a second and 70 MB before its first cut, which every new process would pay on its first turn. Here
the words that start with a pair of characters are read when that pair is met, and only the latest are kept.
"""

import math
import re
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np

_LOG_TOTAL = math.log(60_101_967)  # the sum of the dictionary's counts
_WORDS_KEPT = 4096
_COUNT_OF_ONE_CHARACTER = re.compile(r"\n. (\d+)")
_SECOND_CHARACTER = re.compile(r"\n.(\S)")
_COMMON = 150_000  # a word with this count is in every other text
_RARE_AND_EVERYDAY_THINGS, _RARE_AND_EVERYDAY_OTHERS = (
    (3000, 20_000),
    (500, 4000),
)  # counts at which a word is worth 1 and 0.5


class _Dictionary:
    """jieba's file, whose lines are "word count tag"."""

    def __init__(self) -> None:
        spec = find_spec("jieba")
        if spec is None or spec.origin is None:
            raise ModuleNotFoundError("jieba")
        self._lines = Path(spec.origin).with_name("dict.txt").read_bytes()
        data = np.frombuffer(self._lines, np.uint8)
        starts = np.append(0, np.flatnonzero(data[:-4] == ord("\n")) + 1)
        # A line's first three bytes are its first Chinese character.
        heads = data[starts].astype(np.int32) << 16 | data[starts + 1].astype(np.int32) << 8 | data[starts + 2]
        changes = np.append(0, np.flatnonzero(np.diff(heads)) + 1)
        self._heads = heads[changes]
        self._bounds = np.append(starts[changes], len(data))
        self._stretches_of = cache(self._find_stretches)

    def lines_of(self, character: str) -> bytes:
        """Those that start with it, each after a line break."""
        return b"\n" + b"".join(self._lines[start:end] for start, end in self._stretches_of(character))

    def entries(self, start: str) -> Iterator[list[str]]:
        """The word, count and tag of each line that starts so."""
        lines, wanted = self.lines_of(start[0]), f"\n{start}".encode(errors="replace")
        end = 0
        while (found := lines.find(wanted, end)) >= 0:
            end = lines.index(b"\n", found + 1)
            yield lines[found:end].decode().split()

    def _find_stretches(self, character: str) -> list[tuple[int, int]]:
        runs = np.flatnonzero(self._heads == int.from_bytes(character.encode()[:3]))
        return [(int(self._bounds[run]), int(self._bounds[run + 1])) for run in runs]


_dictionary = cache(_Dictionary)


@cache
def _first_character(character: str) -> tuple[float | None, str]:
    """Its log probability as a word by itself, and the characters that follow it in longer words."""
    lines = _dictionary().lines_of(character).decode()
    counts = _COUNT_OF_ONE_CHARACTER.findall(lines)
    return _log_probability(counts[-1]) if counts else None, "".join(set(_SECOND_CHARACTER.findall(lines)))


@lru_cache(maxsize=_WORDS_KEPT)
def _words_starting_with(pair: str) -> tuple[dict[str, float], int]:
    """Each with its log probability, and the length of the longest."""
    words = {word: _log_probability(count) for word, count, _ in _dictionary().entries(pair)}
    return words, max(map(len, words))


@cache
def _log_probability(count: str) -> float:
    return math.log(int(count)) - _LOG_TOTAL


def _odds_of(text: str) -> float | None:
    alone, followers = _first_character(text[:1])
    if len(text) < 2:
        return alone
    return _words_starting_with(text[:2])[0].get(text) if text[1] in followers else None


def _count_of(text: str) -> float:
    return math.exp((_odds_of(text) or -_LOG_TOTAL) + _LOG_TOTAL)


def is_word(text: str) -> bool:
    return _odds_of(text) is not None


def is_name(text: str) -> bool:
    """Of a person."""
    return _part_of_speech(text).startswith("nr")


def is_place(text: str) -> bool:
    return _part_of_speech(text) == "ns"


def is_verb_or_particle(character: str) -> bool:
    return len(character) == 1 and _part_of_speech(character).startswith(tuple("vpcdury"))


@lru_cache(maxsize=_WORDS_KEPT)
def _part_of_speech(text: str) -> str:
    """jieba's tag, or "" for what is no word."""
    return next(_dictionary().entries(f"{text} "))[2] if is_word(text) else ""


@cache
def weight_alone(character: str) -> float:
    """How much a word of one character says of a topic, up to 1: much for 猫 (cat), and little for 去 (go)."""
    rarity = min(max(math.log(_COMMON / _count_of(character)) / math.log(10), 0.1), 1.0)
    return rarity if _part_of_speech(character) in ("n", "ng", "zg") else 0.6 * rarity


@lru_cache(maxsize=_WORDS_KEPT)
def weight_of_word(word: str) -> float:
    """The same for a longer word: 1 for 头孢 (a medicine), less for 医生 (doctor), and little for 认为 (think)."""
    is_a_thing = len(word) > 1 and _part_of_speech(word).startswith(("n", "j", "vn", "s"))
    rare, everyday = _RARE_AND_EVERYDAY_THINGS if is_a_thing else _RARE_AND_EVERYDAY_OTHERS
    return min(max(1 - 0.5 * math.log(_count_of(word) / rare) / math.log(everyday / rare), 0.4), 1.0)


def word_ends(run: str) -> Iterator[int]:
    """Where each of the likeliest words of a run of Chinese characters ends."""
    size = len(run)
    best, ends = [0.0] * (size + 1), list(range(1, size + 2))
    for start in range(size - 1, -1, -1):
        alone, followers = _first_character(run[start])
        top = None if alone is None else alone + best[start + 1]
        if start + 1 < size and run[start + 1] in followers:
            words, longest = _words_starting_with(run[start : start + 2])
            for end in range(start + 2, min(start + longest, size) + 1):
                if (chance := words.get(run[start:end])) is not None and (top is None or chance + best[end] >= top):
                    top, ends[start] = chance + best[end], end
        best[start] = best[start + 1] - _LOG_TOTAL if top is None else top
    start = 0
    while start < size:
        yield (start := ends[start])


def cut(run: str) -> Iterator[str]:
    """The likeliest words of a run of Chinese characters, each long one after the shorter words inside it."""
    start = 0
    for end in word_ends(run):
        word, start = run[start:end], end
        for length in (2, 3):
            if len(word) > length:
                parts = (word[at : at + length] for at in range(len(word) - length + 1))
                yield from filter(is_word, parts)
        yield word
