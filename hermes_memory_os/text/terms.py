"""Turns text into search terms: stems for spaced scripts, dictionary words and single characters for Chinese."""

import re
import threading
import zlib
from itertools import groupby
from typing import NamedTuple

import Stemmer

from hermes_memory_os.text import segmenting
from hermes_memory_os.text.normalise import HAN, fold
from hermes_memory_os.text.stopwords import STOPWORDS

# Stored beside each record's terms. Raise it with any change to what `terms` returns, and records are analysed anew.
ANALYSER = 3

_HAN = re.compile(f"[{HAN}]")
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\uac00-\ud7af"  # Thai, kana, Hangul
_PICTURES = "\u2600-\u27bf\U0001f300-\U0001faff"
_TOKEN = re.compile(
    f"(?P<han>[{HAN}]+)|(?P<unspaced>[{UNSPACED}]+)|(?P<picture>[{_PICTURES}])"
    f"|(?P<word>[^\\W_{HAN}{UNSPACED}]+(?:(?<=[a-z])(?:\\+\\+|#)(?![a-z0-9]))?)"
)

# English forms that no stemmer joins. People ask "when did she buy it?" about "I bought it".
# Forms that are more often another word (left, rose, bit, ground) are not here.
_IRREGULAR = """
become became, begin began begun, bend bent, bite bitten, bleed bled, blow blew blown, break broke broken, breed bred,
bring brought, build built, burn burnt, buy bought, catch caught, choose chose chosen, come came, deal dealt, dig dug,
draw drew drawn, dream dreamt, drink drank drunk, drive drove driven, eat ate eaten, fall fell fallen, feed fed,
feel felt, fight fought, find found, flee fled, fly flew flown, forbid forbade forbidden, forget forgot forgotten,
forgive forgave forgiven, freeze froze frozen, get got gotten, give gave given, go went gone goes, grow grew grown,
hang hung, hear heard, hide hid hidden, hold held, keep kept, know knew known, lay laid, lead led, learn learnt,
lend lent, lose lost, make made, mean meant, meet met, overcome overcame, pay paid, rebuild rebuilt, ride rode ridden,
ring rang rung, run ran, say said, see saw seen, seek sought, sell sold, send sent, shake shook shaken, shoot shot,
show shown, sing sang sung, sink sank sunk, sit sat, sleep slept, speak spoke spoken, spend spent, stand stood,
steal stole stolen, stick stuck, strike struck, sweep swept, swim swam swum, take took taken, teach taught,
tear tore torn, tell told, think thought, throw threw thrown, undergo underwent undergone, understand understood,
wake woke woken, wear wore worn, win won, withdraw withdrew withdrawn, write wrote written,
child children, foot feet, goose geese, grandchild grandchildren, knife knives, man men, mouse mice, shelf shelves,
tooth teeth, wife wives, wolf wolves, woman women,
favorite favourite, color colour, neighbor neighbour, center centre, theater theatre, gray grey
"""
_BASE_FORM = {form: group.split()[0] for group in _IRREGULAR.split(",") for form in group.split()[1:]}

_stemmers = threading.local()  # a Stemmer must stay on one thread


class Analysis(NamedTuple):
    words: list[str]  # folded but not stemmed, without stop words
    characters: list[str]  # every Chinese one that is no stop word
    alone: list[str]  # those of them that are part of no longer word

    @property
    def terms(self) -> list[str]:
        # Characters find a name that is cut one way in the record and another way in the query.
        return [stem(word) for word in self.words if not is_han_character(word)] + self.characters


def analyse(folded: str) -> Analysis:
    found: list[str] = []
    characters: list[str] = []
    alone: list[str] = []
    for token in _TOKEN.finditer(folded):
        run = token[0]
        if token.lastgroup == "han":
            characters += [character for character in run if character not in STOPWORDS]
            # A guess at an unknown word would depend on its neighbours, and a record and a query would often
            # disagree. So the characters left between the dictionary's words are taken in pairs.
            for loose, group in groupby(_cut(run), lambda piece: len(piece) == 1 and piece not in STOPWORDS):
                alike = list(group)
                if loose:
                    found += _pairs("".join(alike))
                    alone += alike
                else:
                    found += alike
        elif token.lastgroup == "unspaced":
            found += _pairs(run)
        else:
            found.append(run)
    return Analysis([word for word in found if word not in STOPWORDS], characters, alone)


def words(text: str) -> list[str]:
    """The words of a text, folded but not stemmed, without stop words."""
    return analyse(fold(text)).words


def stem(word: str) -> str:
    if not word.isascii():
        return word
    if not hasattr(_stemmers, "english"):
        _stemmers.english = Stemmer.Stemmer("english")
    return str(_stemmers.english.stemWord(_BASE_FORM.get(word, word)))


def terms(text: str) -> list[str]:
    """What a text is indexed and searched by, with repeats."""
    return analyse(fold(text)).terms


def pieces(folded: str) -> list[str]:
    """Stems and single characters, stop words too, so that a text has the pieces of any phrase within it."""
    tokens = _TOKEN.finditer(folded)
    return [piece for token in tokens for piece in ([stem(token[0])] if token.lastgroup == "word" else token[0])]


def is_han_character(word: str) -> bool:
    return len(word) == 1 and _HAN.match(word) is not None


def is_guess(word: str) -> bool:
    """A pair of Chinese characters that the dictionary does not know. It may be a name, or no word at all."""
    return len(word) == 2 and is_han_character(word[0]) and not segmenting.is_word(word)


def term_id(term: str) -> int:
    """Terms are stored as hashes, so that no vocabulary keeps an erased word."""
    return zlib.crc32(term.encode())


def _cut(run: str) -> list[str]:
    """Stop words that the dictionary lacks (哪天, 来着) are rejoined, or their halves would pass for words."""
    found: list[str] = []
    for piece in segmenting.cut(run):
        if found and len(piece) == 1 and found[-1] + piece in STOPWORDS:
            found[-1] += piece
        else:
            found.append(piece)
    return found


def _pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(max(len(run) - 1, 1))]
