"""Turns text into search terms: stems for spaced scripts, jieba's words and single characters for Chinese."""

import re
import threading
import warnings
import zlib
from itertools import groupby
from typing import Any

import Stemmer

from hermes_memory_os.text.normalise import HAN, fold
from hermes_memory_os.text.stopwords import STOPWORDS

# Stored beside each record's terms. Raise it with any change to what `terms` returns, and records are analysed anew.
ANALYSER = 1

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\uac00-\ud7af"  # Thai, kana, Hangul
_PICTURES = "\u2600-\u27bf\U0001f300-\U0001faff"
_TOKEN = re.compile(
    f"(?P<han>[{HAN}]+)|(?P<unspaced>[{_UNSPACED}]+)|(?P<picture>[{_PICTURES}])"
    f"|(?P<word>[^\\W_{HAN}{_UNSPACED}]+(?:(?<=[a-z])(?:\\+\\+|#)(?![a-z0-9]))?)"
)

_stemmers = threading.local()  # a Stemmer must stay on one thread
_loading = threading.Lock()
_segmenter: Any = None


def words(text: str) -> list[str]:
    """The words of a text, folded but not stemmed, without stop words."""
    found: list[str] = []
    for token in _TOKEN.finditer(fold(text)):
        run = token[0]
        if token.lastgroup == "han":
            found += _chinese_words(run)
        elif token.lastgroup == "unspaced":
            found += _pairs(run)
        else:
            found.append(run)
    return [word for word in found if word not in STOPWORDS]


def stem(word: str) -> str:
    if not word.isascii():
        return word
    if not hasattr(_stemmers, "english"):
        _stemmers.english = Stemmer.Stemmer("english")
    return str(_stemmers.english.stemWord(word))


def terms(text: str) -> list[str]:
    """What a text is indexed and searched by, with repeats."""
    # Characters find a name that jieba cut one way in the record and another way in the query.
    characters = [
        character
        for token in _TOKEN.finditer(fold(text))
        if token.lastgroup == "han"
        for character in token[0]
        if character not in STOPWORDS
    ]
    return [stem(word) for word in words(text) if not is_han_character(word)] + characters


def is_han_character(word: str) -> bool:
    return len(word) == 1 and re.match(f"[{HAN}]", word) is not None


def is_guess(word: str) -> bool:
    """A pair of Chinese characters that the dictionary does not know. It may be a name, or no word at all."""
    return len(word) == 2 and is_han_character(word[0]) and not _jieba().FREQ.get(word)


def term_id(term: str) -> int:
    """Terms are stored as hashes, so that no vocabulary keeps an erased word."""
    return zlib.crc32(term.encode())


def _chinese_words(run: str) -> list[str]:
    """The dictionary's words, and each pair of the characters left between them.

    jieba's own guess at an unknown word depends on its neighbours, so a record and a query would often disagree.
    """
    found: list[str] = []
    pieces = _jieba().cut_for_search(run, HMM=False)
    for loose, group in groupby(pieces, lambda piece: len(piece) == 1 and piece not in STOPWORDS):
        alike = list(group)
        found += _pairs("".join(alike)) if loose else alike
    return found


def _pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(max(len(run) - 1, 1))]


def _jieba() -> Any:
    global _segmenter
    with _loading:
        if _segmenter is None:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # jieba's source trips deprecation and syntax warnings
                import jieba
            segmenter = jieba.Tokenizer()
            # `initialize` would log, and trust a cache in the shared temp folder that loads no faster than this.
            segmenter.FREQ, segmenter.total = segmenter.gen_pfdict(segmenter.get_dict_file())
            segmenter.initialized = True
            _segmenter = segmenter
    return _segmenter
