"""The named values of one record, as a line of JSON or a note's front matter gives them."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, date, datetime, time, tzinfo
from functools import lru_cache
from pathlib import Path
from typing import Any

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Words
from hermes_memory_os.graph.dates import parse_moment
from hermes_memory_os.graph.versions import KINDS, LABELS, MAX_PRIORITY, Draft
from hermes_memory_os.kernel.uri import SYSTEM, Uri
from hermes_memory_os.text.normalise import unstorable
from hermes_memory_os.text.quoting import clip
from hermes_memory_os.transfer.batch import keywords_of

_YEAR_FIRST = re.compile(r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?(?:[ T]+(\d\d?)(:.*))?")
_WITH_MONTH_NAME = ("%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y")
_MILLISECONDS_FROM = 1e11  # as seconds, the year 5138
YEARS = range(1971, 3000)
_WEEKDAY = "(?:mon|tue|wed|thu|fri|sat|sun)"
_REPEATS = re.compile(rf"daily|weekly:{_WEEKDAY}(?:,{_WEEKDAY})*|monthly:[1-3]?\d|yearly:[01]\d-[0-3]\d")
_LABEL_CHARS = 2000


def bad_line(file: Path, line: int, cause: Words) -> MemoryOSError:
    return MemoryOSError(
        "bad_import",
        f"{file}, line {line}: {cause.en}. Nothing was imported; correct it and try again.",
        f"{file} 第 {line} 行：{cause.zh}。未导入任何内容，请修正后重试。",
    )


def not_json(file: Path, line: int, error: json.JSONDecodeError) -> MemoryOSError:
    return bad_line(file, line, Words(f"it is not valid JSON ({error.msg})", f"不是有效的 JSON（{error.msg}）"))


@lru_cache(maxsize=1024, typed=True)
def plain_key(key: object) -> str:
    """``Valid Until``, ``validUntil`` and ``valid-until`` are one key."""
    return re.sub(r"[\s_-]+", "", str(key)).lower()


def _is_label(name: str, text: str) -> bool:
    if name == "day":
        with suppress(ValueError):
            return (day := date.fromisoformat(text)).isoformat() == text and day.year in YEARS
        return False
    if name == "repeats":
        return _REPEATS.fullmatch(text) is not None
    choices = {"kind": KINDS, "pin": ("in", "out")}
    return text in choices[name] if name in choices else len(text) <= _LABEL_CHARS


class RecordFields:
    def __init__(
        self,
        values: Mapping[Any, Any],
        file: Path,
        line: int,
        zone: tzinfo | None,
        lines: Mapping[str, int] | None = None,
    ) -> None:
        """`lines` has the line of each `plain_key`, where the record spans several."""
        self._file, self._line, self._lines, self._zone = file, line, lines or {}, zone
        self._values: dict[str, Any] = {}
        self.unused = {plain_key(key): str(key) for key in values}
        for key, value in values.items():
            if value in (None, ""):
                continue
            if self.has(key) and self._values[plain_key(key)] != value:
                raise self.bad(str(key), Words("is given twice", "出现了两次"))
            self._values[plain_key(key)] = value

    def has(self, *names: str) -> bool:
        return any(plain_key(name) in self._values for name in names)

    def flag(self, name: str) -> bool:
        return str(self.value(name)).lower() == "true"

    def value(self, name: str) -> Any:
        self.unused.pop(plain_key(name), None)
        return self._values.get(plain_key(name))

    def _first(self, *names: str) -> tuple[str, Any]:
        """The first of these keys that has a value."""
        for name in names:
            if (value := self.value(name)) is not None:
                return name, value
        return names[0], None

    def text(self, *names: str) -> str:
        name, value = self._first(*names)
        if isinstance(value, list | dict | bool):
            raise self.bad(name, Words("must be text", "应是文本"))
        text = "" if value is None else str(value)
        if flaw := unstorable(text):
            raise self.bad(name, Words(f"holds {flaw}", "含有无法保存的字符（NUL 或不成对的代理字符）"))
        return text.strip()

    def words(self, *names: str) -> list[str]:
        name, value = self._first(*names)
        if value is None:
            return []
        words = value if isinstance(value, list) else re.split("[,，、;]", str(value))
        if isinstance(value, dict) or any(isinstance(word, list | dict) for word in words):
            raise self.bad(name, Words("must be a list of words", "应是词的列表"))
        return [text for word in words if word is not None and (text := str(word).strip())]

    def keywords(self, name: str) -> list[str]:
        return keywords_of(word.lstrip("#") for word in self.words(name))

    def moment(self, *names: str, end_of_day: bool = False) -> datetime | None:
        """With the year first or the month by name, or Unix time. 01/02/2024 is refused, being ambiguous."""
        name, value = self._first(*names)
        if value is None:
            return None
        text = str(value).strip().removeprefix("[[").removesuffix("]]")  # a link to a daily note
        if spelled := _YEAR_FIRST.fullmatch(text):
            year, month, day, hour, rest = spelled.groups()
            text = f"{year}-{month:0>2}-{day:0>2}" + (f"T{hour:0>2}{rest}" if hour else "")
        for form in () if spelled else _WITH_MONTH_NAME:
            with suppress(ValueError):
                text = datetime.strptime(text, form).date().isoformat()  # noqa: DTZ007
        with suppress(MemoryOSError, ValueError):
            if re.fullmatch(r"\d{9,13}(\.\d+)?", text):
                moment = datetime.fromtimestamp(float(text) / (1000 if float(text) > _MILLISECONDS_FROM else 1), UTC)
            elif re.fullmatch(r"\d{4}-?\d\d-?\d\d", text) and not end_of_day:
                moment = parse_moment(name, datetime.combine(date.fromisoformat(text), time()).isoformat(), self._zone)
            else:
                moment = parse_moment(name, text.replace(" UTC", "Z"), self._zone)
            if end_of_day or moment.year in YEARS:
                return moment
        shown = repr(clip(str(value), 40))
        cause = Words(f"must be a date such as 2026-03-31, not {shown}", f"应是 2026-03-31 这样的日期，而不是 {shown}")
        raise self.bad(name, cause)

    def uri(self, name: str, text: str) -> Uri:
        try:
            uri = Uri.parse(text)
        except MemoryOSError as error:
            raise MemoryOSError(
                "bad_import",
                f"{self._file}, line {self._line_of(name)}: `{name}` cannot be used: {error.words.en}",
                f"{self._file} 第 {self._line_of(name)} 行：`{name}` 无法使用：{error.words.zh}",
            ) from None
        if uri.domain == SYSTEM or not (uri.segments or name.startswith("parent")):
            cause = Words("must be a path such as core://family/piano", "应是 core://family/piano 这样的路径")
            raise self.bad(name, cause)
        return uri

    def draft(self, content: str) -> Draft:
        priority = self.text("priority").removesuffix(".0") or "0"
        if not priority.isdecimal() or len(priority) > 3 or int(priority) > MAX_PRIORITY:
            cause = Words(f"must be a whole number from 0 to {MAX_PRIORITY}", f"应是 0 到 {MAX_PRIORITY} 的整数")
            raise self.bad("priority", cause)
        return Draft(content, int(priority), self.text("disclosure"), self.moment("valid_until", end_of_day=True))

    def labels(self) -> dict[str, Any]:
        """As a Markdown export writes them. To other programs `labels` is a list of tags, which is passed over."""
        given = self.value("labels")
        if not isinstance(given, dict):
            return {}
        labels = {name: str(given[name]).strip() for name in LABELS if given.get(name)}
        for name, text in labels.items():
            if isinstance(given[name], list | dict) or unstorable(text) or not _is_label(name, text):
                shown = repr(clip(text, 40))
                raise self.bad("labels", Words(f"cannot have {shown} as `{name}`", f"中的 `{name}` 不能是 {shown}"))
        if labels.get("pin") == "in":  # it would let any file put its text into the profile
            del labels["pin"]
        return labels

    def bad(self, name: str, cause: Words) -> MemoryOSError:
        return bad_line(self._file, self._line_of(name), Words(f"`{name}` {cause.en}", f"`{name}` {cause.zh}"))

    def _line_of(self, name: str) -> int:
        return self._lines.get(plain_key(name), self._line)
