"""Finds phrases as whole words, in any case, width, accent, punctuation or Chinese script.

A text is reduced to its letters and digits and searched for all phrases in one pass, so the time does not grow with
their number. Only where the letters agree is it asked whether they also make the same words.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache, cached_property

import ahocorasick

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.text import namesakes
from hermes_memory_os.text.normalise import HAN, fold_letters, simplify
from hermes_memory_os.text.respellings import PLAIN_LETTERS, as_dialled_elsewhere, with_umlauts_written_out
from hermes_memory_os.text.stopwords import STOPWORDS
from hermes_memory_os.text.terms import UNSPACED, stem

# The kinds of character. Each one of a script without spaces stands alone, and so does an emoji or a currency sign.
_LETTER, _DIGIT, _ALONE, _GAP = "a", "0", "x", " "
_STANDS_ALONE = lazy_regex(f"[{HAN}{UNSPACED}%]")
_CHINESE = lazy_regex(f"[{HAN}]+")
_VARIATION_SELECTOR = lazy_regex("[\ufe00-\ufe0f]")
_SECOND_WORD_OF_CAMEL_CASE = lazy_regex("(?<=[a-z]{2})(?=[A-Z][a-z])")
_LANGUAGE_WITH_SIGNS = lazy_regex(r"\b([cf])(\+\+|#)", re.ASCII)

_JOINER = lazy_regex("[-\u2010\u2011._*]")
_APOSTROPHES = ("'", "’")
_INVISIBLE = lazy_regex("[\u00ad\u200b-\u200f\u2060\ufeff]+")
_DIGIT_GROUPING = lazy_regex("[-\u2010-\u2015\u2212\u00ad\u200b-\u200f\\s()_]{1,3}|,")
_SENTENCE_END = lazy_regex(r"[.!?;]\s|。")
_CLAUSE_END = lazy_regex("[,.!?;:。、]")
_TITLE = lazy_regex(r"\b(?:\w{1,2}|mrs|prof|ave|apt)$")
_COUNTRY_CODE = lazy_regex(r"(?:\+|\b00)\d{1,3}$")
_ADDRESS = lazy_regex(r"(?:[\w.+-]+@)?(?:[\w-]+\.)+[a-z]{2,}", re.ASCII)  # of a mailbox or a site
_LEADING_SIGN = lazy_regex("[.#@](?=[a-z])")  # as in .NET, #general and @bob
_PHONE_DIGITS = 7
# Fewer Chinese characters than this, or fewer words, also come together by chance.
_TOO_LONG_FOR_CHANCE = 4
_NEARBY = 40  # characters on each side that can bear on where a word ends


@cache
def _kind(character: str) -> str:
    category = unicodedata.category(character)
    if _STANDS_ALONE.match(character) or category in ("So", "Sc"):
        return _ALONE
    if _VARIATION_SELECTOR.match(character):
        return _GAP
    return {"L": _LETTER, "M": _LETTER, "N": _DIGIT}.get(category[0], _GAP)


class _WithoutGaps(dict[int, int | None]):
    """A table for `str.translate`, filled as characters are met."""

    def __missing__(self, code: int) -> int | None:
        self[code] = None if _kind(chr(code)) == _GAP else code
        return self[code]


_WITHOUT_GAPS = _WithoutGaps()


class _Spelling:
    """A text as its letters, which here include digits, and the gaps between them."""

    def __init__(self, written: str, *, chinese: bool = True) -> None:
        folded = written.lower() if written.isascii() else fold_letters(written).translate(PLAIN_LETTERS)
        if "#" in folded or "++" in folded:
            folded = _LANGUAGE_WITH_SIGNS.sub(lambda name: name[1] + ("sharp" if name[2] == "#" else "plus"), folded)
        self.written = written
        self.folded = simplify(folded) if chinese else folded
        self.letters = self.folded.translate(_WITHOUT_GAPS)

    @cached_property
    def _places(self) -> list[int]:
        return [place for place, character in enumerate(self.folded) if _kind(character) != _GAP]

    @cached_property
    def capitalised(self) -> set[str]:
        return namesakes.capitalised_in(self.written)

    def kind(self, letter: int) -> str:
        return _kind(self.letters[letter]) if 0 <= letter < len(self.letters) else _GAP

    def gap_before(self, letter: int) -> str:
        """A space at either end of the text."""
        if not 0 < letter < len(self.letters):
            return " "
        return self.folded[self._places[letter - 1] + 1 : self._places[letter]]

    def before(self, letter: int) -> str:
        return self.folded[max(self._places[letter] - _NEARBY, 0) : self._places[letter]]

    def is_joined(self, letter: int, *gaps: str) -> bool:
        """Whether one of these gaps is all that parts a letter or digit from the one before it."""
        return {self.kind(letter - 1), self.kind(letter)} <= {_LETTER, _DIGIT} and self.gap_before(letter) in gaps

    def is_edge(self, letter: int) -> bool:
        """Whether a word can end before this letter."""
        kinds = {self.kind(letter - 1), self.kind(letter)}
        if self.gap_before(letter) or _ALONE in kinds:
            return True
        # "locker2468" is a word and a number. What changes between them more often is a code, such as a hash.
        return len(kinds) == 2 and self._is_of_one_kind(letter, 1) and self._is_of_one_kind(letter - 1, -1)

    def _is_of_one_kind(self, start: int, step: int) -> bool:
        """From a letter to the next gap in one direction."""
        for letter in range(start + step, start + step * _NEARBY, step):
            if self.gap_before(max(letter, letter - step)) or self.kind(letter) == _ALONE:
                break
            if self.kind(letter) != self.kind(start):
                return False
        return True

    def is_inside_number(self, letter: int) -> bool:
        """At a decimal point, or at the comma of thousands."""
        if not self.kind(letter - 1) == self.kind(letter) == _DIGIT:
            return False
        rest = self.folded[self._places[letter] : self._places[letter] + 4]
        gap = self.gap_before(letter)
        return gap == "." or (gap == "," and re.match(r"\d{3}(?!\d)", rest) is not None)


class _Phrase(_Spelling):
    def __init__(self, given: str, respelt: str) -> None:
        super().__init__(_SECOND_WORD_OF_CAMEL_CASE.sub(" ", respelt))
        self.written = given

    @cached_property
    def is_short(self) -> bool:
        letters = range(len(self.letters))
        return sum(map(self.is_edge, letters)) < _TOO_LONG_FOR_CHANCE

    @cached_property
    def plural(self) -> str:
        """Of its last word, if that is in lower case. A name has none, so that "Luca" is not found in "Lucas"."""
        word = self.written.split()[-1]
        return f"{word}s" if word.isalpha() and word.islower() and stem(f"{word}s") == stem(word) else ""


class Phrases:
    """With `whole` off, a phrase also counts as the start of a longer word, and where it may mean something else."""

    def __init__(self, phrases: Iterable[str], *, whole: bool = True) -> None:
        by_letters: dict[str, list[_Phrase]] = {}
        for given in dict.fromkeys(phrases):
            for respelt in (*with_umlauts_written_out(given), *as_dialled_elsewhere(given)):
                if (phrase := _Phrase(given, respelt)).letters:
                    by_letters.setdefault(phrase.letters, []).append(phrase)
        self._whole = whole
        self._chinese = any(map(_CHINESE.search, by_letters))
        self._automaton = ahocorasick.Automaton()
        for letters, alike in by_letters.items():
            self._automaton.add_word(letters, alike)
        self._automaton.make_automaton()

    def found_in(self, written: str) -> Iterator[str]:
        """Each phrase as it was given, at least once for each place where the text holds it."""
        if not len(self._automaton):
            return
        for respelt in with_umlauts_written_out(written):
            text = _Spelling(respelt, chinese=self._chinese)
            for last, alike in self._automaton.iter(text.letters):
                start = last + 1 - len(alike[0].letters)
                yield from (phrase.written for phrase in alike if self._stands_at(phrase, text, start))

    def _stands_at(self, phrase: _Phrase, text: _Spelling, start: int) -> bool:
        if not _starts_a_word(phrase, text, start) or not _has_same_words(phrase, text, start):
            return False
        return not self._whole or (_ends_a_word(phrase, text, start) and not _is_doubtful(phrase, text, start))


def is_distinct(phrase: str) -> bool:
    """Whether it can mean something: two letters or digits, or one Chinese character, but not "is" or 的."""
    letters = _Spelling(phrase).letters
    if len(letters) > 2:
        return True
    is_everyday = letters in STOPWORDS and not namesakes.is_also_an_everyday_word(phrase)
    return (len(letters) == 2 or bool(_CHINESE.fullmatch(letters))) and not is_everyday


def _starts_a_word(phrase: _Phrase, text: _Spelling, start: int) -> bool:
    if len(phrase.letters) < _PHONE_DIGITS:
        is_ending = len(phrase.letters) <= 2 and text.is_joined(start, *_APOSTROPHES)  # "Ed" in "cc'ed"
        return text.is_edge(start) and not text.is_inside_number(start) and not is_ending
    return text.is_edge(start) or (phrase.letters.isdigit() and bool(_COUNTRY_CODE.search(text.before(start))))


def _ends_a_word(phrase: _Phrase, text: _Spelling, start: int) -> bool:
    end = start + len(phrase.letters)
    following = text.letters[end : end + 1]
    if not text.is_edge(end):
        return following == "s" and text.is_edge(end + 1) and bool(phrase.plural) and phrase.plural in text.written
    if following == "t" and text.gap_before(end) in _APOSTROPHES and text.is_edge(end + 1):  # "Don" in "don't"
        return False
    return len(phrase.letters) >= _PHONE_DIGITS or not text.is_inside_number(end)


def _has_same_words(phrase: _Phrase, text: _Spelling, start: int) -> bool:
    """Compares the gaps. "Isa" has the letters of "is a", and 2.50 those of 250."""
    added, dropped = [], []  # gaps between digits that only the text has, and only the phrase
    for letter in range(1, len(phrase.letters)):
        wanted, found = phrase.gap_before(letter), text.gap_before(start + letter)
        if wanted == found:
            continue
        kinds = {phrase.kind(letter - 1), phrase.kind(letter)}
        if kinds == {_DIGIT}:
            if not wanted:
                added.append(found)
            elif not found:
                dropped.append(wanted)
        elif kinds == {_LETTER} and not wanted:
            if not _is_inside_word(text, start + letter, start, start + len(phrase.letters)):
                return False
        elif phrase.is_short:
            ending = _CLAUSE_END if kinds == {_ALONE} else _SENTENCE_END
            is_abbreviated = _LETTER in kinds and _TITLE.search(text.before(start + letter).removesuffix(found))
            if ending.search(found) and not ending.search(wanted) and not is_abbreviated:
                return False
    return _is_same_number(added, dropped, sum(map(str.isdigit, phrase.letters)))


def _is_inside_word(text: _Spelling, letter: int, start: int, end: int) -> bool:
    """Whether the gap before a letter leaves the letters from `start` to `end` one word."""
    gap = text.gap_before(letter)
    if _INVISIBLE.fullmatch(gap):
        return True
    if end - start <= 2:  # "Ed" is not in "vitamins E, D"
        return False
    if gap in _APOSTROPHES:  # "O'Brien", but not "I'll" or "we'll"
        return text.letters[letter:end] not in ("ll", "re", "ve", "d", "m", "s", "t")
    if _JOINER.fullmatch(gap):  # "wi-fi", but not "is-a" of "this-is-a-test"
        return not any(_JOINER.fullmatch(text.gap_before(edge)) for edge in (start, end))
    # Spelt out letter by letter, which "Amy" is not in "7 a.m. y'know".
    return bool(text.gap_before(start)) and all(text.gap_before(inner) == gap for inner in range(start + 1, end))


def _is_same_number(added: list[str], dropped: list[str], digits: int) -> bool:
    if added and dropped:  # a phone number can be grouped anew, but not a date or an IP address
        return digits > len("20261230") and all(map(_DIGIT_GROUPING.fullmatch, added + dropped))
    return all(_DIGIT_GROUPING.fullmatch(gap) or (gap == "." and digits >= _PHONE_DIGITS) for gap in added + dropped)


def _is_doubtful(phrase: _Phrase, text: _Spelling, start: int) -> bool:
    """Whether the same words may mean something else here."""
    if namesakes.is_also_an_everyday_word(phrase.written):
        return phrase.letters not in text.capitalised
    if sign := _LEADING_SIGN.match(phrase.folded):
        return not text.before(start).endswith(sign[0]) or text.is_joined(start, sign[0])
    if _ADDRESS.fullmatch(phrase.folded):
        # A site's subdomains and mailboxes are its own, but jim.bob@ is not bob@, and .com.au is not .com.
        joiners = ("", "-", "_", ".", "+") if "@" in phrase.folded else ("", "-")
        return text.is_joined(start, *joiners) or text.is_joined(start + len(phrase.letters), "", "-", ".")
    return phrase.is_short and bool(_CHINESE.fullmatch(phrase.letters)) and _splits_chinese(phrase, text, start)


def _splits_chinese(phrase: _Phrase, text: _Spelling, start: int) -> bool:
    end = start + len(phrase.letters)
    first, last = start, end
    while start - first < _NEARBY and not text.gap_before(first) and _CHINESE.match(text.letters[first - 1]):
        first -= 1
    while last - end < _NEARBY and not text.gap_before(last) and _CHINESE.match(text.letters[last]):
        last += 1
    return namesakes.belongs_to_its_neighbours(text.letters[first:start], phrase.letters, text.letters[end:last])
