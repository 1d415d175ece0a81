"""How much a word looks like a password, whatever stands around it."""

import re
from collections.abc import Iterator

from hermes_memory_os.text import secret_values as values

_MAX_CHARS = 200
_DIGIT = "(?:zero|oh|one|two|three|four|five|six|seven|eight|nine)"
_SPELLED_NUMBER = rf"""\d{{3,4}}(?:\ \d{{3,4}}){{1,3}}(?![\w-]) | \d(?:\ \d){{3,7}}(?!\w)
    | {_DIGIT}(?:[ -]{_DIGIT}){{3,7}}\b
    | [零〇幺一二三四五六七八九]{{4,}} | [468四六八][个個][\d零一二三四五六七八九](?![\d十百千万月])"""
_NUMBER = re.compile(rf"\d{{3,8}}\#? | \d{{2,6}}(?:-\d{{2,6}}){{1,7}} | {_SPELLED_NUMBER}", re.VERBOSE)
# URLs, paths and code are matched so that they can be passed over whole.
_WORD = re.compile(
    rf"""\w{{2,10}}://[!-~]+ | (?<![!-'*-~])[~.]{{0,2}}/[\w.-][!-~]* | \$[{{(][!-~]*
    | [A-Za-z_][\w.]{{0,60}}[(\[][\w"'][!-~]*
    | (?P<word> {_SPELLED_NUMBER} | \d\d?[:/]\d\d[\w/]* | [!#-%+\-.0-9?-Z^_a-z~]
        (?:[!#-%*+\-.0-9?-Z^_a-z~]|(?<!&)&(?!&|\w{{1,40}}=))* )""",
    re.ASCII | re.VERBOSE,
)
_HAS_A_MEANING = re.compile(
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
_DIGIT_OR_INNER_SYMBOL = re.compile(r"\d|\w[!@#$%^&*]+\w")
# Both cases, a digit, and a symbol inside, but not as in Order#4471, Sheet1!B2, Lunch@1pm or an escaped URL.
_ONLY_A_PASSWORD = re.compile(
    r"""(?<![!#-&(-_a-~]) (?=[\w!@#$%&*-]{8,40}(?![\w!@#$%&*/=(\[{\\-]|\.\w))
    (?=[!-~]{0,40}?[A-Z]) (?=[!-~]{0,40}?[a-z]{2}) (?=[!-~]{0,40}?\d)
    [A-Za-z0-9][\w-]*+ (?!\#\d+[a-z]?\b | !\$?[A-Z]+\$?\d+\b | @\d+[ap]m | %[0-9A-F]{2}) [!@#$%&*]+ \w [\w!@#$%&*-]*""",
    re.ASCII | re.VERBOSE,
)


def by_shape_alone(text: str) -> Iterator[re.Match[str]]:
    return _ONLY_A_PASSWORD.finditer(text)


def between(text: str, start: int, end: int) -> Iterator[tuple[str, int, int]]:
    """The words that start in that range, without the punctuation after them, and their places."""
    for found in _WORD.finditer(text, start, end + _MAX_CHARS):
        if found.start() >= end:
            return
        if word := (found["word"] or "").rstrip(".?-").removesuffix("**"):
            yield word, found.start(), found.start() + len(word)


def is_number(word: str) -> bool:
    """As long as a PIN or a code, in figures or spelled out."""
    return _NUMBER.fullmatch(word) is not None and not has_a_meaning(word)


def has_a_meaning(word: str) -> bool:
    return len(word) <= _MAX_CHARS and _HAS_A_MEANING.fullmatch(word) is not None


def looks_made_up(word: str) -> bool:
    """Letters with digits or symbols, in no form that has a meaning."""
    core = word.rstrip("!")
    if len(word) < 6 or not core.isascii() or not _DIGIT_OR_INNER_SYMBOL.search(core):
        return False
    return any(map(str.isalpha, core)) and values.fits("password", core) and not has_a_meaning(core)


def is_unmistakable(word: str) -> bool:
    """As the rules for passwords ask: a symbol, and a digit or letters of both cases."""
    has_variety = any(map(str.isdigit, word)) or not (word.islower() or word.isupper() or word.istitle())
    return len(word) >= 7 and has_variety and not set("!@#$%^&*").isdisjoint(word) and looks_made_up(word)
