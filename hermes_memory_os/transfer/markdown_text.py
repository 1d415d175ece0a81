"""Stored text in a Markdown file: shown as it was typed by any viewer or terminal, and read back exactly."""

import re

from hermes_memory_os.text.quoting import CONTROLS, code_block

_MARKUP = re.compile(
    r"""
    [<\[`\\*~|^] | (?<![^\W_])_ | _(?![^\W_])  # HTML, links, code, emphasis and tables, but not snake_case
    | &\#?\w+;                                 # an entity
    | \$[^$]*\$ | == | %% | (?<!\S)\#          # formulas, highlights, comments, headings and tags
    | ^(?:[ \t>+=-] | \d+[.)](?!\S))           # a quotation, a list, a rule or indented code
    | (?<!\n)\n(?!\n)                          # a line break, which a viewer would make a space
    """,
    re.MULTILINE | re.VERBOSE,
)
_FENCED = re.compile(r"(`{3,})text\n(.*)\n\1", re.DOTALL)
# The braces keep an accent that follows from joining the last digit.
_ESCAPE = re.compile(r"\\(?:\\|u\{([0-9a-f]{4})\})")


def needs_escapes(text: str) -> bool:
    return bool(CONTROLS.search(text))


def literal(text: str) -> str:
    """Plain prose stays as it is, and anything else goes into a code block."""
    if needs_escapes(text):
        text = CONTROLS.sub(lambda found: f"\\u{{{ord(found[0]):04x}}}", text.replace("\\", "\\\\"))
    if not _MARKUP.search(text):
        return text
    return code_block(text)


def without_fence(body: str) -> str:
    return fenced[2] if (fenced := _FENCED.fullmatch(body)) else body


def without_escapes(body: str) -> str:
    def character(escape: re.Match[str]) -> str:
        meant = chr(int(escape[1], 16)) if escape[1] else "\\"
        return meant if meant == "\\" or (meant != "\0" and needs_escapes(meant)) else escape[0]

    return _ESCAPE.sub(character, body)
