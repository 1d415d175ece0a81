"""How much a word looks like a password, whatever stands around it."""

import re
from collections.abc import Iterator

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.text.secrets import shapes, values

# Points for how a word looks. The fewer it has, the more its surroundings must add to reach SURE.
SURE, _LIKELY, _POSSIBLE, _UNLIKELY, _BARELY = 5, 4, 3, 2, 1
MIN_CHARS, _MAX_CHARS = 6, 200
_DIGIT = "(?:zero|oh|one|two|three|four|five|six|seven|eight|nine)"
_SPELLED_NUMBER = rf"""\d{{3,4}}(?:\ \d{{3,4}}){{1,3}}(?![\w-]) | \d(?:\ \d){{3,7}}(?!\w)
    | {_DIGIT}(?:[ -]{_DIGIT}){{3,7}}\b
    | [零〇幺一二三四五六七八九]{{4,}} | [468四六八][个個][\d零一二三四五六七八九](?![\d十百千万月])"""
_NUMBER = lazy_regex(rf"\d{{3,8}}\#? | \d{{2,6}}(?:-\d{{2,6}}){{1,7}} | {_SPELLED_NUMBER}", re.VERBOSE)
# URLs, paths and code are matched so that they can be passed over whole.
_WORD = lazy_regex(
    rf"""\w{{2,10}}://[!-~]+ | (?<![!-'*-~])[~.]{{0,2}}/[\w.-][!-~]* | \$[{{(][!-~]*
    | (?<![\w./-])[\w.-]{{0,60}}(?:/[\w.-]+){{2,}} | [A-Za-z_][\w.]{{0,60}}[(\[][\w"'][!-~]*
    | (?P<word> {_SPELLED_NUMBER} | \d\d?[:/]\d\d[\w/]* | [!#-%+\-.0-9?-Z^_a-z~]
        (?:[!#-%*+\-.0-9?-Z^_a-z~]|(?<!&)&(?!&|\w{{1,40}}=))* )""",
    re.ASCII | re.VERBOSE,
)
_HAS_A_MEANING = lazy_regex(
    r"""(?:[\w.+-]+@)?[\w-]+(?:\.[\w-]+)*\.(?-i:[a-z]{2,5})\d?(?:\#.*)? | [\w-]+@\d+(?:\.\d+)+  # addresses and files
    | [\w-]*\d\.\d[\w.+-]* | v\d+ | \d+[:/]\d\d[\w/]* | \d{4}-\d\d(?:-\d\d\w*)?              # versions, times and dates
    | -.* | [@\#$%][a-z_]\w* | \#\d+ | id_\w+                                              # flags, handles and tags
    | \d+(?:-\d+)?-?(?:st|nd|rd|th|[ap]m|[kmgt](?:b|hz|bps)|fa|x|s|ms|h|d|step|factor|(?:day|week|month|year|time)s?)
    | (?:windows|win|office|outlook|microsoft|iphone|ipad|ios|macos|android|pixel|galaxy|mate|yubikey
        |ubuntu|debian|centos|python|gpt|auth|fido|log|covid|route|level|room|step|tier
        |http|pkcs|socks|ipv|(?:scram-|hmac-)?sha|md|u?int)
        -?(?!123)(?:\d{1,3}|20\d\d)[a-z]{0,3} | 1password\d*""",
    re.IGNORECASE | re.VERBOSE,
)
_DIGIT_OR_INNER_SYMBOL = lazy_regex(r"\d|\w[!@#$%^&*]+\w")
# As in Order#4471, Sheet1!B2, Lunch@1pm, 2*Flour and an escaped URL.
_ORDINARY_SYMBOL = lazy_regex(r"#\d+[A-Za-z]?$|!\$?[A-Z]+\$?\d+$|@\d+[ap]m|%[0-9A-F]{2}|\d\*|@[A-Z]+$|^\w{1,2}[&!]")
# Words and then a number, or with figures for letters: Sunflower_73, Lisbon.Honeymoon09, N0rahSleeps.
_AS_PEOPLE_CHOOSE = lazy_regex(
    r"""(?: [A-Za-z][a-z]{2,}+ (?:[._+-]?[A-Z][a-z]*+){0,3}+ (?:_[a-z]++)?
        (?:[._-]?\d{2,8}+ (?:[A-Z]?[a-z]*+) | [24][a-z]{2,}+ | (?<=[a-z]{10})\d)
    | (?=.*[A-Z]) (?=.*[a-z]{3}) [A-Za-z_+-]++ [0134]{1,2} [a-z][A-Za-z] [\w+-]*+ | [A-Za-z][a-z]{1,2}_?\d{6,8} )""",
    re.VERBOSE,
)
_CHINESE = lazy_regex("[一-鿿，。]")
_PASSPHRASE = lazy_regex(r"[A-Za-z][a-z]{2,}(?:-[A-Za-z][a-z]{2,}){3,}")


def between(text: str, start: int, end: int) -> Iterator[tuple[str, int, int]]:
    """The words that start in that range, without the punctuation after them, and their places."""
    for found in _WORD.finditer(text, start, end + _MAX_CHARS):
        if found.start() >= end:
            return
        # In a Chinese sentence, a dot is no full stop if the sentence goes straight on.
        keeps_dot = _CHINESE.match(text, found.end()) and found[0].count(".") == 1
        if word := (found["word"] or "").rstrip("?-" if keeps_dot else ".?-").removesuffix("**"):
            yield word, found.start(), found.start() + len(word)


def is_number(word: str) -> bool:
    """As long as a PIN or a code, in figures or spelled out."""
    return _NUMBER.fullmatch(word) is not None and not has_a_meaning(word)


def has_a_meaning(word: str) -> bool:
    """It is an address, a version, a date, a flag, an amount or a product."""
    return len(word) <= _MAX_CHARS and _HAS_A_MEANING.fullmatch(word) is not None


def looks_made_up(word: str) -> bool:
    """Letters with digits or symbols, in no form that has a meaning."""
    core = word.rstrip("!")
    if len(word) < MIN_CHARS or not core.isascii() or not _DIGIT_OR_INNER_SYMBOL.search(core):
        return False
    return any(map(str.isalpha, core)) and values.fits("password", core) and not has_a_meaning(core)


def is_unmistakable(word: str) -> bool:
    """It has what sites demand of a password: a symbol, and a digit or letters of both cases."""
    has_variety = any(map(str.isdigit, word)) or not (word.islower() or word.isupper() or word.istitle())
    return len(word) >= 7 and has_variety and not set("!@#$%^&*").isdisjoint(word) and looks_made_up(word)


def points(word: str) -> int:
    """From 0 for a word of the language to SURE for one that can hardly be anything but a password."""
    if not MIN_CHARS <= len(word) <= _MAX_CHARS or (word.isalpha() and word[1:].islower()):
        return 0
    core = word.rstrip("!.")
    has_both_cases = len(core) >= 8 and not (core.islower() or core.isupper())
    is_random = has_both_cases and core.isalnum() and core.isascii() and shapes.is_random([core])
    if not looks_made_up(word):
        if is_random and not has_a_meaning(word):
            return _LIKELY if word.endswith("!") else _POSSIBLE
        return _UNLIKELY if _PASSPHRASE.fullmatch(word) else 0
    if not word[0].isalnum():  # It may be a colour, a decorator or a pattern.
        return _UNLIKELY
    is_chosen = len(core) >= 8 and _AS_PEOPLE_CHOOSE.fullmatch(core.rstrip("@#$*"))
    if is_unmistakable(word):
        has_everything = has_both_cases and any(map(str.isdigit, core)) and is_unmistakable(core)
        is_sure = has_everything or ((is_chosen or is_random) and len(word) >= 10)
        if is_sure and not _ORDINARY_SYMBOL.search(core):
            return SURE
        return _LIKELY if has_both_cases or is_chosen else _POSSIBLE  # An id such as 8800@lid has one case.
    if is_chosen:
        # In code, names start with a small letter and have capitals or underscores inside.
        is_long = len(core) >= 10 if core[0].isupper() else len(core) >= 14 and core.isalnum() and core.islower()
        return _LIKELY if is_long else _POSSIBLE
    if is_random:
        return _POSSIBLE
    return _BARELY if word.isupper() else _UNLIKELY
