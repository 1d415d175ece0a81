"""Telegram Desktop's ``result.json``, of one chat or a whole account. Only what the person wrote is kept."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import tzinfo
from typing import Any

from pydantic import BaseModel, Field

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Words
from hermes_memory_os.text.normalise import fold
from hermes_memory_os.text.quoting import clip, one_line
from hermes_memory_os.transfer.batch import Batch, storable
from hermes_memory_os.transfer.sources import dialogues
from hermes_memory_os.transfer.sources.dialogues import ChatMessage
from hermes_memory_os.transfer.sources.json_stream import JsonStream

_OTHERS = Words("messages of other people and of bots", "其他人和机器人的消息")
_PASSED_ON = Words("messages that were forwarded, or sent through a bot", "转发的或通过机器人发送的消息")
_SERVICE = Words("service messages and commands to bots", "服务消息和发给机器人的命令")
_PASSED_ON_KEYS = {"forwarded_from", "saved_from", "via_bot"}
_ID = re.compile(r"(?:user|telegram:)?(\d+)|(channel\d+)")
_COMMAND = re.compile(r"/\w+(?:@\w+)?(?:\s|\Z)")
_SPEAKERS_SHOWN = 10


class _TextPart(BaseModel):
    type: str = "plain"
    text: str = ""


class _TelegramMessage(BaseModel):
    id: int | str
    type: str = "message"
    date: Any = None  # in the time zone of the computer that made the export
    date_unixtime: Any = None
    name: str | None = Field(None, alias="from")
    from_id: int | str | None = None
    text: str | list[str | _TextPart] | None = None
    # Null if the first author has deleted their account, so only their presence counts.
    forwarded_from: Any = None
    saved_from: Any = None
    via_bot: Any = None


@dataclass
class TelegramReader:
    speaker: str  # the person's name or id; "" if it was not given
    zone: tzinfo | None
    was_used: bool = False
    _spoken: Counter[tuple[str, str]] = field(default_factory=Counter)  # by id and name
    _is_person: dict[tuple[str, str], bool] = field(default_factory=dict)

    def read(self, batch: Batch, stream: JsonStream, namespace: str) -> None:
        self.was_used = True
        for _ in stream.records():
            self._read_chat(batch, stream, namespace, may_hold_chats=True)

    def check_speaker(self) -> None:
        """After the last file, since anybody may have taken the person's name."""
        chosen = [who for who in self._spoken if self._is_person[who]]
        accounts = {account for account, _ in chosen}
        if len(accounts) == 1 or not self._spoken:
            return
        if chosen:
            cause = Words("Several accounts have that name, so give the id", "有多个账号叫这个名字，请改用 ID")
        elif self.speaker:
            cause = Words("Nobody in this Telegram export has that name or id", "这份 Telegram 导出里没有这个名字或 ID")
        else:
            cause = Words("A Telegram export needs to be told who you are", "导入 Telegram 导出时需要指明哪位是你")
        most = sorted(chosen or self._spoken, key=lambda who: -self._spoken[who])[:_SPEAKERS_SHOWN]
        listed = ", ".join(one_line(storable(f"{clip(name, 40)} ({clip(account, 40)})")) for account, name in most)
        raise MemoryOSError(
            "bad_argument",
            f"{cause.en}. Nothing was imported; add --speaker with one of: {listed}.",
            f"{cause.zh}。未导入任何内容，请用 --speaker 指定以下之一：{listed}。",
        )

    def _read_chat(self, batch: Batch, stream: JsonStream, namespace: str, *, may_hold_chats: bool = False) -> None:
        about: dict[str, Any] = {}
        held: list[ChatMessage] = []

        def record(messages: Iterable[ChatMessage]) -> None:
            dialogues.record(batch, namespace, f"telegram-chat:{about.get('id', about.get('name'))}", messages, None)

        for key in stream.keys():  # noqa: SIM118
            if key == "messages" and "id" in about:
                record(self._messages(batch, stream))
            elif key == "messages":  # the id may still come
                held += self._messages(batch, stream)
            elif key in ("chats", "left_chats") and may_hold_chats:
                self._read_list(batch, stream, namespace)
            else:
                about[key] = stream.value()
        record(held)

    def _read_list(self, batch: Batch, stream: JsonStream, namespace: str) -> None:
        for key in stream.keys():  # noqa: SIM118
            if key == "list":
                for _ in stream.elements():
                    self._read_chat(batch, stream, namespace)
            else:
                stream.value()

    def _messages(self, batch: Batch, stream: JsonStream) -> Iterator[ChatMessage]:
        for _ in stream.elements():
            written = stream.parsed_as(_TelegramMessage)
            if written.type != "message":
                batch.skipped[_SERVICE] += 1
                continue
            text, is_own = _text(written.text), self._hear(written)
            if not is_own or _PASSED_ON_KEYS & written.model_fields_set:
                batch.skipped[_PASSED_ON if is_own else _OTHERS] += 1
                yield ChatMessage(str(written.id), "other", text)
            elif _COMMAND.match(text):
                batch.skipped[_SERVICE] += 1
            else:
                time = dialogues.moment(written.date_unixtime) or dialogues.moment(written.date, self.zone)
                yield ChatMessage(str(written.id), "person", text, time, written.name or "")

    def _hear(self, written: _TelegramMessage) -> bool:
        """Count its speaker, and tell whether that is the person."""
        who = account, name = str(written.from_id or written.name), written.name or ""
        self._spoken[who] += 1
        if who not in self._is_person:
            if wanted := _bare_id(self.speaker):
                self._is_person[who] = bool(written.from_id) and _bare_id(account) == wanted
            else:
                self._is_person[who] = bool(self.speaker) and fold(name).split() == fold(self.speaker).split()
        return self._is_person[who]


def _bare_id(text: str) -> str:
    found = _ID.fullmatch(text)
    return found[1] or found[2] if found else ""


def _text(written: str | list[str | _TextPart] | None) -> str:
    if not isinstance(written, list):
        return written or ""
    return "".join(part if isinstance(part, str) else _entity_text(part) for part in written)


def _entity_text(entity: _TextPart) -> str:
    """A quotation is somebody else's words. Code gets its fence, by which learning passes over it."""
    if entity.type.endswith("blockquote"):
        return "\n"
    return f"\n```\n{entity.text}\n```\n" if entity.type == "pre" else entity.text
