"""Knows a secret by the heading above it: a column of a table, or a list under "Passwords"."""

import re
from collections.abc import Iterator, Sequence

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.text.secrets import appearance, values
from hermes_memory_os.text.secrets.labels import PASSWORD
from hermes_memory_os.text.secrets.values import Span

_TITLE_CHARS, _COLUMN_WORDS = 60, 3
_LABEL = rf"""(?: (?P<password> {PASSWORD} | [账帳]密
        | (?<![a-z])(?:pass(?![a-z])|pin(?:\ code)?|recovery\ code|backup\ code) )
    | (?<![a-z])(?:api[ _-]?key|token|secret|login|credential|cred) | [密秘][钥鑰] )s?"""
_HAS_LABEL = lazy_regex(_LABEL, re.IGNORECASE | re.VERBOSE)
_TITLE = lazy_regex(
    rf"""{_LABEL} (?: [ _-](?:list|vault|book|backup|are|below|\d+|(?:for|at|and|&)(?:[ _-][\w'’]+){{1,3}})
        | 列表 | 清[单單] | [汇匯][总總] | 大全 | [记記][录錄] | [备備]忘录? | 如下 | [本表是] )?
    (?:\ ?[(（][^()（）]*[)）])? [*_" ]* (?:[:：][*_ ]*)? $""",
    re.IGNORECASE | re.VERBOSE,
)
_TASK = lazy_regex(r"\b(?:forg[eo]t|reset|chang|updat|rotat|recover\b|about|how)|[改换換忘]|重置|找回|关于", re.I)
_LINE = lazy_regex(r"[^\n]+")
_HEADING = lazy_regex(r"#+(?= )")
_ITEM = lazy_regex(
    r"""\s*+ (?P<bullet> [-*+•]\  | \d{1,3}[.)]\  | \d{1,3}、 )?
    (?: (?P<name> [^:：=]{1,60}? ) (?: [:：=](?:\*\*)? | \ [-–—→]\  | \t )
        \ *+ (?:[\w.@-]++\ /\ )? )? (?P<rest> .* )""",
    re.VERBOSE,
)
_OTHER_DETAIL = lazy_regex(
    r"\b(?:user|name|url|site|host|port|ssid|note|type)|用[户戶]|[账帳][号號]|网址|[备備]注", re.I
)
_CELLS = {mark: lazy_regex(rf'(?:^|{re.escape(mark)}) *("[^"]*"|[^{mark}]*)') for mark in "|\t,;，"}

Line = re.Match[str]


def find(text: str, names: Sequence[str] = ()) -> Iterator[Span]:
    """`names` are those of the fact that holds the text, from its top folder down. They count as headings."""
    titles = [title for name in names if (title := _title(name))]
    if not titles and not _HAS_LABEL.search(text):
        return
    lines = list(_LINE.finditer(text))
    yield from _in_tables(lines)
    yield from _in_lists(lines)
    if titles and (_title(names[-1]) or not _names_another_detail(names[-1])):
        for line in lines:
            yield from _in_item(line, titles[-1], stands_alone=len(lines) == 1)


def _title(text: str) -> re.Match[str] | None:
    """Under "Reset the password" there are steps, and no passwords."""
    return None if len(text) > _TITLE_CHARS or _TASK.search(text) else _TITLE.search(text)


def _in_lists(lines: list[Line]) -> Iterator[Span]:
    """A Markdown heading holds until the next of its rank, and any other title until a line that is no item."""
    title, rank = None, 0  # the rank is the number of `#`
    for line in lines:
        heading = _HEADING.match(line[0])
        if title and heading and (not rank or len(heading[0]) <= rank):
            title = None
        elif title and not heading:
            spans = list(_in_item(line, title))
            yield from spans
            if not (rank or spans or any(_item(line).group("bullet", "name"))):
                title = None
        if not (title and rank) and (new := _title(line[0])):
            is_heading = heading or line[0].rstrip("*_ ").endswith((":", "：")) or len(line[0].split()) <= _COLUMN_WORDS
            if is_heading:
                title, rank = new, len(heading[0]) if heading else 0


def _item(line: Line) -> re.Match[str]:
    """Each part of an item is optional, so every line is one."""
    return next(_ITEM.finditer(line.string, *line.span()))


def _in_item(line: Line, title: re.Match[str], *, stands_alone: bool = False) -> Iterator[Span]:
    """A plain word counts only as the whole value of a named item: "gmail: sunshine"."""
    item = _item(line)
    if item["name"] and _names_another_detail(item["name"]):
        return
    rest = item["rest"].rstrip()
    if _is_value(rest, title, may_be_word=bool(item["name"]) or stands_alone):
        yield item.start("rest"), item.start("rest") + len(rest)
        return
    for word, start, end in appearance.between(line.string, *item.span("rest")):
        is_near_the_end = line.end() - end < _TITLE_CHARS
        ends_item = is_near_the_end and not line.string[end : line.end()].partition("(")[0].strip("`\"' ")
        may_be_value = ends_item and appearance.looks_made_up(word) and _is_value(word, title)
        if may_be_value or appearance.is_unmistakable(word):
            yield start, end


def _names_another_detail(name: str) -> bool:
    """Such as "user" or "hint", which are listed beside a password."""
    return not _HAS_LABEL.search(name) and bool(_OTHER_DETAIL.match(name.strip("* ")) or values.is_about_it(name))


def _is_value(text: str, title: re.Match[str], *, may_be_word: bool = False) -> bool:
    value = text.strip("`\"'")
    if not values.VISIBLE.fullmatch(value) or appearance.has_a_meaning(value):
        return False
    if title["password"]:
        return values.is_password(value, may_be_word=may_be_word)
    # Under "Logins" or "Tokens" there are names and counts too.
    is_long_key = len(value) >= 16 and value.isalnum() and appearance.looks_made_up(value)
    return is_long_key or appearance.is_unmistakable(value)


def _in_tables(lines: list[Line]) -> Iterator[Span]:
    """Only a table's first row is its header."""
    separator, columns = "", dict[int, re.Match[str]]()
    for line in lines:
        follows_a_gap = line.string.endswith("\n\n", 0, line.start())
        if separator and separator in line[0] and not follows_a_gap and (columns or separator == "|"):
            for place, cell in enumerate(_CELLS[separator].finditer(line[0])):
                value = cell[1].rstrip()
                if place in columns and _is_value(value, columns[place], may_be_word=True):
                    yield line.start() + cell.start(1), line.start() + cell.start(1) + len(value)
        else:
            separator = next((mark for mark in _CELLS if mark in line[0]), "")
            may_be_header = separator and _HAS_LABEL.search(line[0])
            columns = _secret_columns(_CELLS[separator].findall(line[0])) if may_be_header else {}


def _secret_columns(cells: list[str]) -> dict[int, re.Match[str]]:
    """The title of each column that holds secrets, by its place. A sentence with commas is no header."""
    has_a_long_cell = any(len(cell) > _TITLE_CHARS or len(cell.split()) > _COLUMN_WORDS for cell in cells)
    if has_a_long_cell or cells[-1].startswith(("and ", "or ")):
        return {}
    return {place: title for place, cell in enumerate(cells) if (title := _title(cell))}
