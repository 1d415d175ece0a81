"""Turns text into search terms: stems for spaced scripts, dictionary words and single characters for Chinese."""

import zlib
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.text import korean, languages, segmenting
from hermes_memory_os.text.normalise import HAN, fold
from hermes_memory_os.text.stopwords import STOPWORDS

# Stored beside each record's terms. Raise it with any change to what `terms` returns, and records are analysed anew.
ANALYSER = 4

_WORDS_KEPT = 20_000
_HAN = lazy_regex(f"[{HAN}]")
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\uac00-\ud7af"  # Thai, kana, Hangul
_PICTURES = "\u2600-\u27bf\U0001f300-\U0001faff"
_LETTER = f"[^\\W_{HAN}{UNSPACED}]"
# Python counts no mark as a letter, but these are parts of a word: the vowel signs of the Indic scripts, and the points
# of Hebrew and Arabic. A joiner counts only after an Indic letter.
_MARK = (
    "[\u0900-\u0963\u0970-\u0df3\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u064b-\u065f\u0670]"
    "|(?<=[\u0900-\u0df3])[\u200c\u200d](?=[\u0900-\u0df3])"
)
_TOKEN = lazy_regex(
    f"(?P<han>[{HAN}]+)|(?P<korean>[{korean.SYLLABLES}]+)|(?P<unspaced>[\u0e00-\u0e7f\u3040-\u30ff]+)"
    f"|(?P<picture>[{_PICTURES}])"
    f"|(?P<word>{_LETTER}+(?:(?:{_MARK}){_LETTER}*)*(?:(?<=[a-z])(?:\\+\\+|#)(?![a-z0-9]))?)"
)
_ASCII_WORD = lazy_regex(r"[A-Za-z0-9]+(?:(?<=[a-z])(?:\+\+|#)(?![a-z0-9]))?")  # all of `_TOKEN` that ASCII can match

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


class Analysis(NamedTuple):
    words: list[str]  # folded but not stemmed, without stop words
    characters: list[str]  # every Chinese one that is no stop word
    alone: list[str]  # those of them that are part of no longer word
    spaced: list[str]  # the words of scripts that have spaces, as written, stop words too

    @property
    def terms(self) -> list[str]:
        # Characters find a name that is cut one way in the record and another way in the query.
        return [stem(word) for word in self.words if len(word) > 1 or not _HAN.match(word)] + self.characters


def analyse(folded: str, *, as_record: bool = False) -> Analysis:
    """A record keeps the stop words of other languages in Latin letters, since a query may not show them to be such."""
    if as_record and folded.isascii():
        written = _ASCII_WORD.findall(folded)
        return Analysis([word for word in written if word not in STOPWORDS], [], [], written)
    found: list[str] = []
    spaced: list[str] = []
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
        elif token.lastgroup == "korean":
            spaced.append(run)
            follows_a_word = folded[token.start() - 1 : token.start()].isalnum()  # as the 를 of "NAS를" does
            if not (follows_a_word and korean.is_particle(run)):
                found += korean.parts(run)
        else:
            spaced.append(run)
            if run.isascii() or not languages.is_stop_word_by_script(run):
                found.append(run)
    foreign = () if as_record else languages.stop_words_among(spaced)
    kept = [word for word in found if word not in STOPWORDS and word not in foreign]
    return Analysis(kept, characters, alone, spaced)


def words(text: str) -> list[str]:
    """The words of a text, folded but not stemmed, without stop words."""
    return analyse(fold(text), as_record=True).words


@lru_cache(maxsize=_WORDS_KEPT)
def stem(word: str) -> str:
    if word.isascii():
        return languages.stem_in("english", _BASE_FORM.get(word, word))
    return korean.stem(word) if korean.is_korean(word) else languages.stem_by_script(word)


def terms(text: str) -> list[str]:
    """What a text is indexed and searched by, with repeats."""
    return analyse(fold(text), as_record=True).terms


def further_terms(analysis: Analysis) -> list[str]:
    """What else a record is found by. `other_forms` gives a query the same."""
    shown = languages.shown_by(analysis.spaced)
    stems = [languages.marked_stem(one, word) for one in shown for word in analysis.words if languages.is_latin(word)]
    pairs = [korean.last_pair(word) for word in analysis.spaced if not word.isascii() and korean.is_korean(word)]
    return stems + [pair for pair in pairs if pair]


def other_forms(analysis: Analysis) -> dict[str, list[str]]:
    """For a query's terms, the `further_terms` that a record may have in their place."""
    possible = languages.possible_in(analysis.spaced)
    forms: dict[str, list[str]] = {}
    for word in dict.fromkeys(analysis.words):
        if possible and languages.is_latin(word):
            forms[stem(word)] = [languages.marked_stem(language, word) for language in possible]
        elif korean.is_korean(word) and stem(word) != word:
            forms[stem(word)] = [word]
    return forms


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
