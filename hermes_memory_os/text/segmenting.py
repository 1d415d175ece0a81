"""Cuts Chinese into the words of jieba's dictionary, exactly as jieba's search mode does without its guesses.

jieba itself takes a second and 70 MB before its first cut, which every new process would pay on its first turn. Here
the words that start with a character are read when that character is first met.
"""

import math
import threading
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np

_LOG_TOTAL = math.log(60_101_967)  # the sum of the dictionary's counts
_COMMON = 150_000  # a word with this count is in every other text
_RARE_AND_EVERYDAY_THINGS, _RARE_AND_EVERYDAY_OTHERS = (
    (3000, 20_000),
    (500, 4000),
)  # counts at which a word is worth 1 and 0.5


class _Dictionary:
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
        self._read: set[str] = set()
        self._reading = threading.Lock()
        # Each word's log probability. The start of a word that is not a word itself has None.
        self.odds: dict[str, float | None] = {}
        self.nouns: set[str] = set()  # of one character
        self.verbs_and_particles: set[str] = set()  # likewise
        self.names: set[str] = set()  # of people
        self.places: set[str] = set()
        self.things: set[str] = set()  # the nouns of several characters

    def covering(self, text: str) -> dict[str, float | None]:
        if not self._read.issuperset(text):
            with self._reading:
                for character in set(text) - self._read:
                    self._add_words(character)
                    self._read.add(character)
        return self.odds

    def _add_words(self, character: str) -> None:
        for run in np.flatnonzero(self._heads == int.from_bytes(character.encode()[:3])):
            for line in self._lines[self._bounds[run] : self._bounds[run + 1]].decode().splitlines():
                word, count, part_of_speech = line.split(" ")
                if len(word) == 1 and part_of_speech in ("n", "ng", "zg"):
                    self.nouns.add(word)
                elif len(word) == 1 and part_of_speech[0] in "vpcdury":
                    self.verbs_and_particles.add(word)
                elif part_of_speech.startswith("nr"):
                    self.names.add(word)
                elif part_of_speech == "ns":
                    self.places.add(word)
                if len(word) > 1 and part_of_speech.startswith(("n", "j", "vn", "s")):
                    self.things.add(word)
                self.odds[word] = math.log(int(count)) - _LOG_TOTAL
                for end in range(1, len(word)):
                    self.odds.setdefault(word[:end], None)


_dictionary = cache(_Dictionary)


def is_word(text: str) -> bool:
    return _dictionary().covering(text[:1]).get(text) is not None


def is_name(text: str) -> bool:
    return is_word(text) and text in _dictionary().names


def is_place(text: str) -> bool:
    return is_word(text) and text in _dictionary().places


def is_verb_or_particle(character: str) -> bool:
    return is_word(character) and character in _dictionary().verbs_and_particles


@cache
def weight_alone(character: str) -> float:
    """How much a word of one character says of a topic, up to 1: much for 猫 (cat), and little for 去 (go)."""
    dictionary = _dictionary()
    count = math.exp((dictionary.covering(character).get(character) or -_LOG_TOTAL) + _LOG_TOTAL)
    rarity = min(max(math.log(_COMMON / count) / math.log(10), 0.1), 1.0)
    return rarity if character in dictionary.nouns else 0.6 * rarity


@cache
def weight_of_word(word: str) -> float:
    """The same for a longer word: 1 for 头孢 (a medicine), less for 医生 (doctor), and little for 认为 (think)."""
    dictionary = _dictionary()
    count = math.exp((dictionary.covering(word[0]).get(word) or -_LOG_TOTAL) + _LOG_TOTAL)
    rare, everyday = _RARE_AND_EVERYDAY_THINGS if word in dictionary.things else _RARE_AND_EVERYDAY_OTHERS
    return min(max(1 - 0.5 * math.log(count / rare) / math.log(everyday / rare), 0.4), 1.0)


def word_ends(run: str) -> Iterator[int]:
    """Where each of the likeliest words of a run of Chinese characters ends."""
    odds = _dictionary().covering(run)
    size = len(run)
    best, ends = [0.0] * (size + 1), list(range(1, size + 2))
    for start in range(size - 1, -1, -1):
        top, end = None, start + 1
        while end <= size and (piece := run[start:end]) in odds:
            if (chance := odds[piece]) is not None and (top is None or chance + best[end] >= top):
                top, ends[start] = chance + best[end], end
            end += 1
        best[start] = best[start + 1] - _LOG_TOTAL if top is None else top
    start = 0
    while start < size:
        yield (start := ends[start])


def cut(run: str) -> Iterator[str]:
    """The likeliest words of a run of Chinese characters, each long one after the shorter words inside it."""
    odds, start = _dictionary().odds, 0
    for end in word_ends(run):
        word, start = run[start:end], end
        for length in (2, 3):
            if len(word) > length:
                parts = (word[at : at + length] for at in range(len(word) - length + 1))
                yield from (part for part in parts if odds.get(part) is not None)
        yield word
