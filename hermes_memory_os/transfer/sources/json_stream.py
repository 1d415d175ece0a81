"""Reads JSON of any length in little memory: the caller steps through the outer levels, and `json` parses the rest."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Words, untranslated
from hermes_memory_os.transfer.sources.fields import bad_line, not_json

# Of a value that is parsed whole, such as one record or one message.
MAX_VALUE_CHARS = 16_000_000
MAX_BRACKETS = 200_000  # each takes 30 times its size in memory
MAX_DEPTH = 100

_READ_CHARS = 250_000
_TOKEN_CHARS = 32  # a number, a word such as `false` or an escape that ends this near the buffer's end may be cut
_GAP = re.compile(r"[\s\ufeff]*")

Model = TypeVar("Model", bound=BaseModel)


class Number(str):
    """A number with a fraction, as it was written: 1.10 is not 1.1."""


def over_limit(file: Path, limit: Words) -> MemoryOSError:
    return MemoryOSError(
        "too_large", f"{file} {limit.en}, so nothing was imported.", f"{file} {limit.zh}，因此未导入任何内容。"
    )


class JsonStream:
    def __init__(self, file: Path, read: Callable[[int], str]) -> None:
        """`read` gives so many more characters of `file`, or "" at its end."""
        self.file, self._read = file, read
        self._text, self._at, self._has_ended = "", 0, False
        self._line, self._counted_to = 1, 0
        self._decoder = json.JSONDecoder(parse_float=Number)

    def refuse_twin_keys(self) -> None:
        """For files that people write. JSON would keep the last, and silently drop the others."""
        self._decoder = json.JSONDecoder(parse_float=Number, object_pairs_hook=_without_twins)

    @property
    def line(self) -> int:
        self._line += self._text.count("\n", self._counted_to, self._at)
        self._counted_to = self._at
        return self._line

    def peek(self) -> str:
        """The first character of what comes next; "" at the end."""
        skipped = 0
        while True:
            gap = _GAP.match(self._text, self._at)
            assert gap
            self._at = gap.end()
            if self._at < len(self._text) or self._has_ended:
                return self._text[self._at : self._at + 1]
            self._check_size(skipped := skipped + len(gap[0]))
            self._read_on(_READ_CHARS)

    def value(self) -> Any:
        self.peek()
        while (parsed := self._parse()) is None:
            held = len(self._text) - self._at
            self._check_size(held - _TOKEN_CHARS, self._brackets(len(self._text)))
            self._read_on(min(max(3 * held, _READ_CHARS), MAX_VALUE_CHARS + _READ_CHARS - held))
        value, end = parsed
        if end - self._at > MAX_DEPTH:
            self._check_size(end - self._at, brackets := self._brackets(end))
            if brackets > MAX_DEPTH and _is_too_deep(value):
                raise self._too_deep()
        self._at = end
        return value

    def parsed_as(self, model: type[Model]) -> Model:
        self.peek()
        line = self.line
        return self.checked(self.value(), model, line)

    def checked(self, value: object, model: type[Model], line: int) -> Model:
        try:
            return model.model_validate(value)
        except ValidationError as error:
            flaw = error.errors()[0]
            if not (name := ".".join(map(str, flaw["loc"]))):
                raise bad_line(self.file, line, Words("it must be an object", "应是对象")) from None
            en = f"`{name}` is not as such an export has it ({flaw['msg']})"
            raise bad_line(self.file, line, Words(en, f"`{name}` 不符合这种导出文件的格式（{flaw['msg']}）")) from None

    def records(self) -> Iterator[int]:
        """Stops before each outermost value, or each element of an outermost array, and gives its line."""
        while start := self.peek():
            if start == "[":
                yield from self.elements()
            else:
                yield self.line
            self._skip(",")

    def elements(self) -> Iterator[int]:
        """Stops before each element of an array, and gives its line. The caller must read the element."""
        for _ in self._members("[", "]"):
            yield self.line

    def keys(self) -> Iterator[str]:
        """Stops before each value of an object, and gives its key. The caller must read the value."""
        for _ in self._members("{", "}"):
            if self.peek() != '"':
                raise self._expected('"')
            key = self.value()
            if not self._skip(":"):
                raise self._expected(":")
            yield key

    def _members(self, opening: str, closing: str) -> Iterator[None]:
        if self.peek() == "n" and self.value() is None:
            return
        if not self._skip(opening):
            raise self._expected(opening)
        while not self._skip(closing):
            yield None
            if not self._skip(",") and self.peek() != closing:
                raise self._expected(closing)

    def _skip(self, mark: str) -> bool:
        is_next = self.peek() == mark
        if is_next:
            self._at += 1
        return is_next

    def _parse(self) -> tuple[Any, int] | None:
        """The next value and its end. None if it may go on beyond what has been read."""
        safe_end = len(self._text) - _TOKEN_CHARS
        try:
            value, end = self._decoder.raw_decode(self._text, self._at)
        except json.JSONDecodeError as error:
            is_open = error.msg.startswith("Unterminated string")
            if not self._has_ended and (is_open or error.pos > safe_end):
                return None
            is_cut = is_open or error.pos == len(self._text)
            raise (self._cut_short() if is_cut else not_json(self.file, self.line, error)) from None
        except MemoryOSError as error:
            raise bad_line(self.file, self.line, error.words) from None
        except RecursionError:
            raise self._too_deep() from None
        except ValueError as error:  # a number of thousands of digits
            raise bad_line(self.file, self.line, untranslated(error)) from None
        return (value, end) if self._has_ended or end <= safe_end else None

    def _read_on(self, chars: int) -> None:
        self._line, more = self.line, self._read(chars)
        self._text, self._has_ended = self._text[self._at :] + more, not more
        self._at = self._counted_to = 0

    def _brackets(self, end: int) -> int:
        return self._text.count("[", self._at, end) + self._text.count("{", self._at, end)

    def _check_size(self, chars: int, brackets: int = 0) -> None:
        if chars > MAX_VALUE_CHARS:
            limit = Words(f"{MAX_VALUE_CHARS:,} characters", f"{MAX_VALUE_CHARS:,} 个字符")
        elif brackets > MAX_BRACKETS:
            limit = Words(f"{MAX_BRACKETS:,} brackets", f"{MAX_BRACKETS:,} 个括号")
        else:
            return
        en = f"has one value of over {limit.en} at line {self.line}"
        raise over_limit(self.file, Words(en, f"第 {self.line} 行有一个值超过 {limit.zh}"))

    def _too_deep(self) -> MemoryOSError:
        en = f"is nested over {MAX_DEPTH} levels deep at line {self.line}"
        return over_limit(self.file, Words(en, f"第 {self.line} 行的嵌套超过 {MAX_DEPTH} 层"))

    def _expected(self, mark: str) -> MemoryOSError:
        if not (found := self.peek()):
            return self._cut_short()
        cause = Words(f"it has {found!r} where {mark!r} must come", f"应是 {mark!r} 的地方出现了 {found!r}")
        return bad_line(self.file, self.line, cause)

    def _cut_short(self) -> MemoryOSError:
        cause = Words("it is not valid JSON, since the file is cut short", "不是有效的 JSON，文件不完整")
        return bad_line(self.file, self.line, cause)


def _is_too_deep(value: object) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH):
        inside = (each.values() if isinstance(each, dict) else each for each in level if isinstance(each, dict | list))
        if not (level := [child for children in inside for child in children]):
            return False
    return True


def _without_twins(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    values = dict(pairs)
    if len(values) < len(pairs):
        for key, value in pairs:
            if values[key] != value:
                raise MemoryOSError("bad_import", f"`{key}` is given twice", f"`{key}` 出现了两次")
    return values
