"""A request to forget a text, and the ways of finding it in rows, logs and files that features have in common."""

import html
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from sqlalchemy import ColumnElement, Row, Table, bindparam, delete, select

from hermes_memory_os.base.language import Words
from hermes_memory_os.storage.database import Database
from hermes_memory_os.text.normalise import fold
from hermes_memory_os.text.phrases import Phrases

_JSON_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|([nrt])|([\"\\/]))")
_DASH_IN_NUMBER = re.compile(r"(?<=\d)-(?=\d)")
_TERMINAL_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


@dataclass(frozen=True)
class Trace:
    """A place that holds the text."""

    what: Words  # in the plural
    count: int
    reached: bool = True  # False for a copy that stays, which the person is then told of
    texts: tuple[str, ...] = ()  # what a person would miss, which the preview shows
    folders: tuple[Path, ...] = ()  # that the feature has cleaned itself, so that no file in them is deleted whole


class Source(NamedTuple):
    """A turn that a forgotten fact came from."""

    conversation: str
    turn: str
    words: str = ""  # the person's, as far as they are known


@dataclass(frozen=True)
class Erasure:
    namespaces: tuple[str, ...]  # the caller's own first, then its cron jobs', and `shared` for the owner
    phrases: tuple[str, ...]  # none where a URI was given: then only its facts and their sources go
    sources: frozenset[Source] = frozenset()
    uris: frozenset[str] = frozenset()  # of the facts that go
    preview: bool = False  # count, and change nothing
    whole_words: bool = True  # False only to name what stays because it may mean something else
    # By a text's hash, whether it holds a phrase. `replace` hands this on, so that no text is searched twice.
    _verdicts: dict[int, bool] = field(default_factory=dict, compare=False, repr=False)

    @cached_property
    def turns(self) -> frozenset[str]:
        """The ids of the turns that the forgotten facts came from."""
        return frozenset(source.turn for source in self.sources)

    @cached_property
    def _phrases(self) -> Phrases:
        return Phrases(self.phrases, whole=self.whole_words)

    @cached_property
    def _in_parts_too(self) -> "Erasure":
        return replace(self, whole_words=False)

    @cached_property
    def _search_key(self) -> int:
        return hash((self.phrases, self.whole_words))

    def phrases_in(self, text: str) -> Iterator[str]:
        """Perhaps with repeats."""
        return (phrase for reading in _readings(text) for phrase in self._phrases.found_in(reading))

    def matches(self, value: object) -> bool:
        """Whether a text, or any within a row, list or mapping, holds a phrase in any spelling or escaping."""
        if not self.phrases:
            return False
        if isinstance(value, str):
            if (key := hash((self._search_key, value))) not in self._verdicts:
                # A preview asks both ways, and few texts hold a phrase even as a part of a word.
                is_possible = not self.whole_words or self._in_parts_too.matches(value)
                self._verdicts[key] = is_possible and any(self.phrases_in(value))
            return self._verdicts[key]
        if isinstance(value, Mapping):
            return self.matches(list(value.values()))
        return isinstance(value, list | tuple | Row) and any(map(self.matches, value))

    def rows(self, database: Database, table: Table, *columns: str) -> int:
        """Delete the namespaces' rows that match in these columns, and return how many there are."""
        keys = list(table.primary_key)
        query = select(*keys, *(table.c[name] for name in columns)).where(table.c.namespace.in_(self.namespaces))
        stored = database.read(lambda connection: connection.execute(query).all(), self.namespaces)
        found = [row for row in stored if self.matches(row[len(keys) :])]
        if found and not self.preview:
            same: list[ColumnElement[bool]] = [key == bindparam(f"key{place}") for place, key in enumerate(keys)]
            values = [{f"key{place}": row[place] for place in range(len(keys))} for row in found]
            database.write(lambda connection: connection.execute(delete(table).where(*same), values), self.namespaces)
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
        if not self.phrases or not path.is_file():
            return False
        return self.matches(path.read_bytes().decode(errors="replace"))

    def files(self, paths: Iterable[Path]) -> list[Path]:
        """Delete those of the files that match in name or content, and return them."""
        found = [path for path in paths if self.is_in_file(path) or (path.is_file() and self.matches(path.stem))]
        if not self.preview:
            for path in found:
                path.unlink(missing_ok=True)
        return found


def squeeze(text: str) -> str:
    return _DASH_IN_NUMBER.sub("", "".join(fold(text).split()))


def _readings(text: str) -> set[str]:
    """The text as it stands, and with the escapes of JSON, URLs, HTML and terminals undone."""
    unescaped = text
    if "\\" in text:
        # Twice, since a tool call's arguments are JSON within JSON.
        unescaped = _JSON_ESCAPE.sub(_unescape, _JSON_ESCAPE.sub(_unescape, text))
        unescaped = unescaped.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return {text, _TERMINAL_COLOUR.sub("", html.unescape(unquote(unescaped)))}


def _unescape(found: re.Match[str]) -> str:
    code, whitespace, character = found.groups()
    if code:
        return chr(int(code, 16))
    return " " if whitespace else character
