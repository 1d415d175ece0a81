"""Other ways to write the same name or number, beyond case, width and accent."""

import re
import unicodedata

from hermes_memory_os.base.lazy_regex import lazy_regex

# Letters that Unicode does not take apart into a plain letter and an accent.
PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ŧ": "t", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
)
_AS_TWO_LETTERS = {"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe", "đ": "dj"}
_WRITTEN_OUT = str.maketrans(_AS_TWO_LETTERS | {one.upper(): two.title() for one, two in _AS_TWO_LETTERS.items()})
_MAY_BE_WRITTEN_OUT = lazy_regex(f"(?i)[{''.join(_AS_TWO_LETTERS)}\u0308\u030a]")

_PHONE = lazy_regex(r"\(?[+0][\d\s().\u2010-\u2015-]{9,24}")
# No country's code is the start of another's, so the first digits tell its length.
_INTERNATIONAL = lazy_regex(r"(?:\+|00)([17]|2[07]|3[0-469]|4[013-9]|5[1-8]|6[0-6]|8[1246]|9[0-58]|\d{3})0?(\d{8,})")
_NATIONAL = lazy_regex(r"0([1-9]\d{8,})")


def with_umlauts_written_out(text: str) -> list[str]:
    """Müller, and also Mueller."""
    if text.isascii() or not _MAY_BE_WRITTEN_OUT.search(text):
        return [text]
    composed = re.sub("[A-Za-z][\u0308\u030a]", lambda pair: unicodedata.normalize("NFC", pair[0]), text)
    return list(dict.fromkeys([text, composed.translate(_WRITTEN_OUT)]))


def as_dialled_elsewhere(text: str) -> list[str]:
    """If it is a phone number with a country's code or a leading 0, its digits with the other or with neither."""
    if not _PHONE.fullmatch(text):
        return []
    dialled = re.sub(r"[^+\d]", "", text)
    if found := _INTERNATIONAL.fullmatch(dialled):
        country, number = found.groups()
        return [number, f"0{number}", f"{country}{number}", f"00{country}{number}"]
    return [found[1]] if (found := _NATIONAL.fullmatch(dialled)) else []
