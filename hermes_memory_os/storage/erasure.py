"""A request to forget a text, and the ways of finding it in rows, logs and files that features have in common."""

from __future__ import annotations

import html
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from sqlalchemy import ColumnElement, Connection, Row, Table, bindparam, delete, select

from hermes_memory_os.storage.database import Database
from hermes_memory_os.text.normalise import fold

_JSON_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|([nrt])|([\"\\/]))")
_DASH_IN_NUMBER = re.compile(r"(?<=\d)-(?=\d)")
# A word this short is part of too many others: "Ann" of "planning", "Tom" of "tomorrow".
_SHORT_WORD = re.compile(r"[a-z0-9]{1,5}")


@dataclass(frozen=True)
class Trace:
    """A place that holds the text."""

    what: tuple[str, str]  # in the plural; English, Chinese
    count: int
    reached: bool = True  # False for a copy that stays, which the person is then told of


@dataclass(frozen=True)
class Erasure:
    namespaces: tuple[str, ...]  # the caller's own first, then its cron jobs', and `shared` for the owner
    phrases: tuple[str, ...]
    turns: frozenset[str] = frozenset()  # the ids of the turns that the forgotten facts came from
    preview: bool = False  # count, and change nothing

    @cached_property
    def _needles(self) -> dict[str, re.Pattern[str] | None]:
        return {needle: _by_itself(needle) for needle in map(squeeze, self.phrases) if needle}

    def _holds(self, text: str) -> bool:
        form = squeeze(text)
        return any(needle in form and (not word or word.search(fold(text))) for needle, word in self._needles.items())

    def matches(self, value: object) -> bool:
        """Whether a text, or any within a row, list or mapping, holds a phrase in any case, spacing or escaping."""
        if isinstance(value, str):
            return any(map(self._holds, _readings(value)))
        if isinstance(value, Mapping):
            return self.matches(list(value.values()))
        return isinstance(value, list | tuple | Row) and any(map(self.matches, value))

    def rows(self, database: Database, table: Table, *columns: str) -> int:
        """Delete the namespaces' rows that match in these columns, and return how many there are."""
        keys = list(table.primary_key)
        query = select(*keys, *(table.c[name] for name in columns)).where(table.c.namespace.in_(self.namespaces))
        found = [
            row
            for row in database.read(lambda c: c.execute(query).all(), self.namespaces)
            if self.matches(row[len(keys) :])
        ]
        if found and not self.preview:
            same: list[ColumnElement[bool]] = [key == bindparam(f"key{place}") for place, key in enumerate(keys)]
            values = [{f"key{place}": row[place] for place in range(len(keys))} for row in found]

            def remove(connection: Connection) -> None:
                connection.execute(delete(table).where(*same), values)

            database.write(remove, self.namespaces)
        return len(found)

    def lines(self, path: Path, is_ours: Callable[[str], bool] = lambda _: True) -> int:
        """Take the matching lines out of a log. Hold the log's lock meanwhile, if it has one."""
        if not path.is_file():
            return 0
        with path.open("rb" if self.preview else "r+b") as log:
            lines = log.readlines()
            texts = (line.decode(errors="replace") for line in lines)
            kept = [line for line, text in zip(lines, texts, strict=True) if not (self.matches(text) and is_ours(text))]
            # In place, since another process may have the file open for appending.
            if len(kept) < len(lines) and not self.preview:
                log.seek(0)
                log.writelines(kept)
                log.truncate()
        return len(lines) - len(kept)

    def is_in_file(self, path: Path) -> bool:
        return path.is_file() and (self.matches(path.name) or self.matches(path.read_bytes().decode(errors="replace")))

    def files(self, paths: Iterable[Path]) -> int:
        """Delete those of the files that match in name or content, and return how many there are."""
        found = [path for path in paths if self.is_in_file(path)]
        for path in () if self.preview else found:
            path.unlink(missing_ok=True)
        return len(found)


def squeeze(text: str) -> str:
    return _DASH_IN_NUMBER.sub("", "".join(fold(text).split()))


def _by_itself(needle: str) -> re.Pattern[str] | None:
    """Finds a short word or number that is not inside a longer one. None for a phrase that counts anywhere."""
    if not _SHORT_WORD.fullmatch(needle):
        return None
    before, after = (r"\d" if character.isdigit() else "[a-z]" for character in (needle[0], needle[-1]))
    spelt = r"[\s-]*".join(needle)
    return re.compile(f"(?<!{before}){spelt}s?(?!{after})")


def _readings(text: str) -> set[str]:
    """The text as it stands, and with the escapes of JSON, URLs and HTML undone."""
    unescaped = _JSON_ESCAPE.sub(_unescape, text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return {text, html.unescape(unquote(unescaped))}


def _unescape(found: re.Match[Any]) -> str:
    return chr(int(found[1], 16)) if found[1] else " " if found[2] else str(found[3])
