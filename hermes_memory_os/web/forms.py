"""Reads what a form sent."""

from dataclasses import dataclass
from urllib.parse import parse_qs

from fastapi import Request

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.text.normalise import unstorable

_MAX_BYTES = 10_000_000  # a page of proposals sends the text of each
_MAX_DIGITS = 18  # a longer number may not fit the database's integers


@dataclass(frozen=True)
class FormFields:
    values: dict[str, list[str]]

    def __getitem__(self, name: str) -> str:
        """A field that was left out is empty."""
        return self.values.get(name, [""])[-1]

    def __contains__(self, name: str) -> bool:
        return name in self.values

    def all(self, name: str) -> list[str]:
        return list(dict.fromkeys(self.values.get(name, [])))

    def numbers(self, name: str) -> list[int]:
        if not all(value.isascii() and value.isdecimal() and len(value) <= _MAX_DIGITS for value in self.all(name)):
            raise _unreadable()
        return [int(value) for value in self.all(name)]

    def number(self, name: str) -> int:
        if not (numbers := self.numbers(name)):
            raise _unreadable()
        return numbers[-1]


async def read_form(request: Request) -> FormFields:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > _MAX_BYTES:
            raise MemoryOSError(
                "bad_argument", "The form is too large. Nothing was changed.", "表单过大，未做任何更改。"
            )
    fields = parse_qs(body.decode(errors="replace"), keep_blank_values=True)
    if any(unstorable(value) for values in fields.values() for value in values):
        raise MemoryOSError(
            "bad_argument",
            "The text has a character that cannot be saved. Nothing was changed.",
            "文字中含有无法保存的字符，未做任何更改。",
        )
    return FormFields({name: [value.replace("\r\n", "\n") for value in values] for name, values in fields.items()})


def _unreadable() -> MemoryOSError:
    return MemoryOSError(
        "bad_argument",
        "The form is incomplete. Nothing was changed; reload the page.",
        "表单不完整。未做任何更改，请刷新页面。",
    )
