"""A text as a reader takes it in, whichever characters spell it. Each step is linear in the text."""

import html
import re

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.text.normalise import HAN, in_form

# Unicode's default-ignorable code points.
_INVISIBLE = lazy_regex(
    "[\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f\u3164"
    "\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufff8\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)
_ENTITY = lazy_regex(r"&#?\w{2,8};")
_BREAK = lazy_regex(r"\n[\s>]*+|<(?:br ?/?|/?p)>", re.IGNORECASE)  # with the marks of a quotation that goes on
# An attribute or a link's target goes only if it is one word, so that no sentence is dropped with it.
_MARKUP = lazy_regex(
    r"""</?(?:a|b|i|u|s|em|strong|code|mark|span)(?: [a-z]++=[!-;=?-~]++)*+>|\]\([!-'*-~]*+\)|[*~`\[\]]"""
    r"|\\(?=[^\w\s]|_)|_(?:(?<![a-z\d]_)|(?![a-z\d]))",
    re.IGNORECASE,
)
_GAP_IN_CHINESE = lazy_regex(f" (?<=[{HAN}] )(?=[{HAN}])")


def plain(text: str) -> str:
    """Without differences of width, and without characters that cannot be seen."""
    if text.isascii():
        return text
    return _INVISIBLE.sub("", in_form("NFKC", text))


def prose(text: str) -> list[str]:
    """Plain and without the inline markup of Markdown and HTML: on one line, and then with its breaks, if any.

    A break may hide a phrase by cutting it in two, and may also be all that shows where a sentence starts.
    """
    text = _MARKUP.sub("", _BREAK.sub("\n", plain(_ENTITY.sub(lambda entity: html.unescape(entity[0]), text))))
    laid_out = "\n".join(" ".join(words) for line in text.splitlines() if (words := line.split()))
    return list(dict.fromkeys([_GAP_IN_CHINESE.sub("", laid_out.replace("\n", " ")), laid_out]))
