"""Claude's ``conversations.json``. Where its messages name their parents, the newest branch is taken."""

import re
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from hermes_memory_os.base.language import Words
from hermes_memory_os.transfer.batch import Batch
from hermes_memory_os.transfer.sources import dialogues
from hermes_memory_os.transfer.sources.dialogues import ChatMessage
from hermes_memory_os.transfer.sources.fields import bad_line
from hermes_memory_os.transfer.sources.json_stream import JsonStream

# Older exports have reasoning and artifacts in the text, and newer ones a placeholder for them.
_NOT_SAID = re.compile(
    r"<(antThinking|antArtifact)\b.*?(?:</\1>|\Z)|```\nThis block is not supported on your current device yet\.\n```",
    re.DOTALL,
)
_MACHINERY = ("thinking", "tool_use", "tool_result")


class _Block(BaseModel):
    type: str = "text"
    text: str | None = None


class _ClaudeMessage(BaseModel):
    sender: str
    uuid: str | None = None
    parent_message_uuid: str | None = None
    created_at: Any = None
    text: str | None = None
    content: list[_Block] | str | None = None
    attachments: list[Any] | None = None  # also a long text that was pasted
    files: list[Any] | None = None


class OneAccount:
    """A team's export holds what all its members said, and none of them may pass for another."""

    def __init__(self) -> None:
        self._first: dict[Path, object] = {}  # by folder, since one person may bring the exports of two accounts

    def check(self, account: object, file: Path, line: int) -> None:
        if account and self._first.setdefault(file.parent, account) != account:
            en = "the export holds several people's accounts; split it, and import each part with --person"
            raise bad_line(file, line, Words(en, "这份导出里有多个人的账号，请拆开后分别用 --person 导入"))


def read(batch: Batch, stream: JsonStream, namespace: str, accounts: OneAccount) -> None:
    for line in stream.records():
        about: dict[str, Any] = {}
        parents: dict[str, str | None] = {}
        messages: dict[str, ChatMessage] = {}
        for key in stream.keys():  # noqa: SIM118
            if key != "chat_messages":
                about[key] = stream.value()
                continue
            about[key] = None
            for place, _ in enumerate(stream.elements()):
                if stream.peek() == "n" and stream.value() is None:
                    continue
                written = stream.parsed_as(_ClaudeMessage)
                name = written.uuid or str(place)
                parents[name] = written.parent_message_uuid or next(reversed(messages), None)
                messages[name] = _message(name, written)
        if "chat_messages" not in about:
            cause = Words("a conversation has no `chat_messages`", "有一段对话缺少 `chat_messages`")
            raise bad_line(stream.file, line, cause)
        if not messages:
            continue
        if isinstance(account := about.get("account"), dict):
            accounts.check(account.get("uuid"), stream.file, line)
        branch = _current_branch(messages, parents, str(about.get("current_leaf_message_uuid")))
        batch.skipped.update([dialogues.OTHER_BRANCHES] * (len(messages) - len(branch)))
        began = dialogues.moment(about.get("created_at"))
        session = about.get("uuid") or f"{about.get('created_at')} {next(iter(messages))}"
        dialogues.record(batch, namespace, f"claude:{session}", (messages[name] for name in branch), began)


def _current_branch(messages: dict[str, ChatMessage], parents: dict[str, str | None], leaf: str) -> list[str]:
    answered = messages.keys() & parents.values()
    leaves = [one for one in reversed(messages.values()) if one.id not in answered]
    if not answered or not leaves:
        return list(messages)
    if leaf not in messages:
        leaf = max(leaves, key=lambda one: one.time.timestamp() if one.time else 0).id
    return dialogues.branch_to(leaf, parents)


def _message(name: str, written: _ClaudeMessage) -> ChatMessage:
    time = dialogues.moment(written.created_at)
    blocks = [_Block(text=written.content)] if isinstance(written.content, str) else written.content or []
    # `text` joins all the blocks, reasoning too.
    texts = [block.text for block in blocks if block.type in ("text", "voice_note") and block.text]
    text = "\n\n".join(texts)
    if not text and not any(block.type in _MACHINERY for block in blocks):
        text = written.text or ""
    if written.sender == "human":
        return ChatMessage(name, "person", text, time, brings_outside=bool(written.attachments or written.files))
    if written.sender != "assistant":
        return ChatMessage(name, "tool", time=time)
    used_a_tool = any(block.type == "tool_result" for block in blocks)
    return ChatMessage(name, "assistant", _NOT_SAID.sub("", text), time, brings_outside=used_a_tool)
