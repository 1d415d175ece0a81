"""Stems and stop words of languages other than English and Chinese.

Where a script has one main language, a word's first letter decides, so it is treated alike in any text. Latin letters
decide nothing. Such a word always gets its English stem, and its stems in other languages are further terms, each
marked with its language. A record has them for the language that its stop words show. A query may be too short to show
one, so it asks for them all, which finds nothing in English records.
"""

import threading
from collections import Counter
from collections.abc import Collection
from functools import cache, lru_cache

import Stemmer
from stop_words import get_stop_words

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.text.normalise import fold
from hermes_memory_os.text.stopwords import STOPWORDS

_SCRIPT = lazy_regex(
    "(?P<greek>[\u0370-\u03ff])|(?P<russian>[\u0400-\u04ff])|(?P<armenian>[\u0530-\u058f])"
    "|(?P<arabic>[\u0620-\u06ff])|(?P<hindi>[\u0900-\u097f])|(?P<tamil>[\u0b80-\u0bff])|(?P<korean>[\uac00-\ud7a3])"
)
_WITH_A_STEMMER = ("greek", "russian", "armenian", "arabic", "hindi", "tamil")
_WITH_STOP_WORDS = ("russian", "arabic", "hindi", "korean")  # the library's Greek ones are Ancient Greek
_IN_LATIN_LETTERS = (
    *("catalan", "danish", "dutch", "finnish", "french", "german", "hungarian", "indonesian", "italian", "norwegian"),
    *("portuguese", "romanian", "spanish", "swedish", "turkish"),
)

# The library also lists words that a memory can be about, such as "work", "home" and numbers. Most are long.
_LONGEST_STOP_WORD = 6
_OF_SUBSTANCE = """
время год года году день жизнь имя лет люди мира занят занята زيارة سنة صباح عام مايو مساء يوم घर साबुत
기타 년 등 시간 아이 월 일 팔 cuenta estado fuerza lugar tiempo valor dos droite nom parole piece sujet valeur
cara horas nome povo tempo gente lavoro
один два две три четыре пять шесть семь восемь девять десять первый второй третий пятый шестой ثلاثة اربعة عشرة
"""
# These are on its lists too, but are no sign of another language.
_ENGLISH_TOO = """
allen amp asia asian bar ben bin cam car care cat chose cite debut dell dice die dies dig dock dog door ellen era exact
fan fare fine font force fur god ham hat hay hit manga meme met mia min mint mod mode mon multi nah nas pour sale sara
sea sedan sense sex sin sit solo son soy tan todo ton total uber van war
"""
_ALSO_ENGLISH = frozenset(_ENGLISH_TOO.split())
# A text with one of these is English, and the lists need not be read.
_PLAINLY_ENGLISH = frozenset(("the", "and", "what", "when", "where", "how", "you", "my", "with", "this", "that"))
_ENOUGH_TO_BE_SURE = 2  # stop words of one language, and not of English
_FEW_WORDS = 12

_stemmers = threading.local()  # a Stemmer must stay on one thread


def stem_in(language: str, word: str) -> str:
    if not hasattr(_stemmers, language):
        setattr(_stemmers, language, Stemmer.Stemmer(language))
    return str(getattr(_stemmers, language).stemWord(word)) or word


def stem_by_script(word: str) -> str:
    language = _language_of(word)
    return stem_in(language, word) if language in _WITH_A_STEMMER else word


def is_stop_word_by_script(word: str) -> bool:
    language = _language_of(word)
    return language in _WITH_STOP_WORDS and word in _stop_words(language)


def shown_by(words: Collection[str]) -> list[str]:
    """The languages in Latin letters that a text's words, stop words included, fit better than they fit English."""
    if not _may_be_foreign(words):
        return []
    distinct, languages_of = set(words), _languages_by_stop_word()
    counts = Counter(language for word in distinct & languages_of.keys() for language in languages_of[word])
    most = max(counts.values(), default=0)
    english = distinct & STOPWORDS
    best = (language for language, count in counts.items() if count == most)
    return sorted(language for language in best if len(english - _stop_words(language)) < most)


def possible_in(words: Collection[str]) -> list[str]:
    """The languages in Latin letters that a query may be written in."""
    if len(words) > _FEW_WORDS or not _may_be_foreign(words):
        return shown_by(words)
    only_english = STOPWORDS.intersection(words)
    return [language for language in _IN_LATIN_LETTERS if only_english <= _stop_words(language)] or shown_by(words)


def stop_words_among(words: Collection[str]) -> set[str]:
    """Those of a language in Latin letters, if the text is surely in it. "Son" and "car" are English words too."""
    lists = [_stop_words(language).intersection(words) for language in shown_by(words)]
    return {word for listed in lists if len(listed - _english()) >= _ENOUGH_TO_BE_SURE for word in listed}


@lru_cache(maxsize=4096)
def marked_stem(language: str, word: str) -> str:
    return f"{language}:{stem_in(language, word)}"


def is_latin(word: str) -> bool:
    return word[0] < "\u0250" and word.isalpha() and word.islower()


def _may_be_foreign(words: Collection[str]) -> bool:
    return _PLAINLY_ENGLISH.isdisjoint(words) and any(map(is_latin, words))


def _language_of(word: str) -> str:
    script = _SCRIPT.match(word)
    return str(script.lastgroup) if script else ""


@cache
def _stop_words(language: str) -> frozenset[str]:
    short = (word for word in get_stop_words(language, cache=False) if len(word) <= _LONGEST_STOP_WORD)
    return frozenset(fold("\n".join(short)).split("\n")).difference(_OF_SUBSTANCE.split())


@cache
def _english() -> frozenset[str]:
    """Far more words than our own stop words."""
    return STOPWORDS.union(get_stop_words("english", cache=False), _ALSO_ENGLISH)


@cache
def _languages_by_stop_word() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for language in _IN_LATIN_LETTERS:
        for word in _stop_words(language).difference(STOPWORDS, _ALSO_ENGLISH):
            found.setdefault(word, []).append(language)
    return found
