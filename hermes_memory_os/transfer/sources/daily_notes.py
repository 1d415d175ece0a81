"""The day that a note's name gives."""

import re
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path

# 2024-01-15, Logseq's 2024_01_15, Dendron's 2024.01.15, 2024年1月15日, or folders for the year and the month.
_YEAR_FIRST = re.compile(r"(?<![\d])((?:19|20)\d\d)[-_./年 ](\d\d?)[-_./月 ](\d\d?)(?!\d)[^/]*$")
# 20240115, also with the time of day after it, as a Zettelkasten names its notes.
_DIGITS = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:\d{4}|\d{6})?(?![^\W_])")
_WITH_MONTH_NAME = ("%B %d %Y", "%b %d %Y", "%d %B %Y", "%d %b %Y")
_ORDINAL_OR_COMMA = re.compile(r"(?<=\d)(?:st|nd|rd|th)|,")


def day_of(file: Path) -> date | None:
    """None for a name such as 01-02-2024, which is ambiguous."""
    with_folders = "/".join((*file.parent.parts[-2:], file.stem))
    found = _YEAR_FIRST.search(file.stem) or _DIGITS.match(file.stem)
    if not found and file.stem[:1].isdecimal() and (in_folders := _YEAR_FIRST.search(with_folders)):
        found = in_folders if in_folders.end(3) > len(with_folders) - len(file.stem) else None
    if found:
        with suppress(ValueError):
            return date(*map(int, found.groups()))
    for form in _WITH_MONTH_NAME:
        with suppress(ValueError):
            return datetime.strptime(_ORDINAL_OR_COMMA.sub("", file.stem), form).date()  # noqa: DTZ007
    return None
