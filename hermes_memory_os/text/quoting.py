"""Keeps stored text plain text wherever it is shown."""

import re

from hermes_memory_os.base.lazy_regex import lazy_regex

# Terminal controls, and the marks that reorder text on screen.
CONTROLS = lazy_regex("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# Our block's tags, and the <memory-context> of Hermes' own provider.
_OUR_TAG = lazy_regex(r"<(?=\s*/?\s*memory-)", re.IGNORECASE)
_CODE_OR_PATH = lazy_regex(r"`[^`]*`|(?<![\w/:.])(?:~?/|[A-Za-z]:[\\/])[^\s`，。：；（）]*\.[A-Za-z0-9]+")


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[:limit] + "..."


def snippet(text: str, terms: frozenset[str], limit: int) -> str:
    """The whole text if it fits, else the part around the longest of the terms that occurs in it."""
    if len(text) <= limit:
        return text
    places = (re.search(re.escape(term), text, re.IGNORECASE) for term in sorted(terms, key=lambda t: (-len(t), t)))
    position = next((found.start() for found in places if found), 0)
    start = max(min(position - limit // 3, len(text) - limit), 0)
    return ("..." if start else "") + clip(text[start:], limit)


def for_terminal(text: str) -> str:
    return CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def for_quoted_string(dumped: str) -> str:
    """For JSON, or YAML's double quotes. Both leave some controls raw, and read these escapes as the same text."""
    return CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", dumped)


def one_line(text: str) -> str:
    return for_terminal(" / ".join(line.strip() for line in text.splitlines() if line.strip()))


def for_prompt(text: str) -> str:
    """One line that can neither close our block nor pass for another of its lines."""
    return _OUR_TAG.sub("&lt;", one_line(text))


def for_chat(text: str) -> str:
    """Inline code, which a gateway neither renders nor searches for files to attach."""
    inert = re.sub(r"(?i)(MEDIA)(:)|(\])(\()|(\[)(\[)|(<)(img)", _split, one_line(text).replace("`", "'"))
    return f"`{inert}`"


def code_block(text: str) -> str:
    fence = fence_for(text, 3)
    return f"{fence}text\n{text}\n{fence}"


def fence_for(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def with_paths_as_code(text: str) -> str:
    """For a message of ours. A gateway takes a file's bare path out of a reply, and attaches the file."""
    return _CODE_OR_PATH.sub(lambda found: found[0] if found[0].startswith("`") else f"`{found[0]}`", text)


def _split(directive: re.Match[str]) -> str:
    """Hermes acts on MEDIA: tags, images and [[directives]] even inside code; a zero-width space hides them."""
    return "\u200b".join(part for part in directive.groups() if part)
