"""ChatGPT's ``conversations.json``. Each conversation is a tree, of which the branch that was last shown is taken."""

import re
from typing import Any

from pydantic import BaseModel

from hermes_memory_os.base.language import Words
from hermes_memory_os.transfer.batch import Batch
from hermes_memory_os.transfer.sources import dialogues
from hermes_memory_os.transfer.sources.dialogues import ChatMessage
from hermes_memory_os.transfer.sources.fields import bad_line
from hermes_memory_os.transfer.sources.json_stream import JsonStream

_NOT_TO_REMEMBER = Words(
    "conversations that ChatGPT was not to remember (--also-forgotten takes them)",
    "设为不让 ChatGPT 记住的对话（可用 --also-forgotten 导入）",
)
_SHARED = Words("messages that came from a shared link", "来自分享链接的消息")
# The web page draws these as links and cards.
_CITATION = re.compile("\ue200[^\ue200\ue201]*\ue201|【\\d+(?::\\d+)?†[^【】]*】|[\ue203-\ue206]")
_ENTITY = re.compile('\ue200entity\ue202\\["[^"]*", ?"([^"]*)"[^\ue200\ue201]*\ue201')


class _Author(BaseModel):
    role: str
    name: str | None = None


class _Content(BaseModel):
    content_type: str = "text"
    parts: list[Any] | None = None


class _GptMessage(BaseModel):
    author: _Author
    content: _Content | None = None
    create_time: Any = None
    recipient: str | None = None
    channel: str | None = None
    metadata: dict[str, Any] | None = None


class _Node(BaseModel):
    parent: str | None = None
    message: _GptMessage | None = None


def read(batch: Batch, stream: JsonStream, namespace: str, *, also_forgotten: bool) -> None:
    for line in stream.records():
        about: dict[str, Any] = {}
        parents: dict[str, str | None] = {}
        messages: dict[str, ChatMessage | Words] = {}
        for key in stream.keys():  # noqa: SIM118
            if key != "mapping":
                about[key] = stream.value()
                continue
            about[key] = None
            for name in stream.keys():  # noqa: SIM118
                node = stream.parsed_as(_Node)
                parents[name] = node.parent
                if node.message:
                    messages[name] = _message(name, node.message)
        if "mapping" not in about:
            raise bad_line(stream.file, line, Words("a conversation has no `mapping`", "有一段对话缺少 `mapping`"))
        if about.get("is_do_not_remember") is True and not also_forgotten:
            batch.skipped[_NOT_TO_REMEMBER] += 1
        elif messages:
            _record(batch, namespace, about, parents, messages)


def _record(
    batch: Batch,
    namespace: str,
    about: dict[str, Any],
    parents: dict[str, str | None],
    messages: dict[str, ChatMessage | Words],
) -> None:
    leaf = str(about.get("current_node"))
    branch = dialogues.branch_to(leaf if leaf in parents else _newest(messages), parents)
    shown = [messages[name] for name in branch if name in messages]
    batch.skipped.update([dialogues.OTHER_BRANCHES] * (len(messages) - len(shown)))
    batch.skipped.update(one for one in shown if not isinstance(one, ChatMessage))
    kept = [one for one in shown if isinstance(one, ChatMessage)]
    batch.skipped.update(dialogues.MACHINERY for one in kept if one.role == "tool")
    session = about.get("conversation_id") or about.get("id") or next(iter(messages))
    dialogues.record(batch, namespace, f"chatgpt:{session}", kept, dialogues.moment(about.get("create_time")))


def _newest(messages: dict[str, ChatMessage | Words]) -> str | None:
    """Of those with the same time or none, the last."""
    said = [one for one in messages.values() if isinstance(one, ChatMessage)]
    return max(reversed(said), key=lambda one: one.time.timestamp() if one.time else 0).id if said else None


def _message(name: str, written: _GptMessage) -> ChatMessage | Words:
    """Or why it is left out."""
    role, metadata, content = written.author.role, written.metadata or {}, written.content or _Content()
    time = dialogues.moment(written.create_time)
    if role == "tool" and written.author.name != "bio":  # which only saves to ChatGPT's own memory
        return ChatMessage(name, "tool", time=time)
    is_shown = (
        role in ("user", "assistant")
        and content.content_type in ("text", "multimodal_text")
        and written.recipient in (None, "all")
        and written.channel in (None, "final")
        and not metadata.get("is_visually_hidden_from_conversation")
        and not metadata.get("is_user_system_message")
    )
    if not is_shown:
        return dialogues.MACHINERY
    if metadata.get("shared_conversation_id"):
        return _SHARED
    text = "\n".join(filter(None, map(_words, content.parts or ())))
    if role == "user":
        return ChatMessage(name, "person", text, time, brings_outside=bool(metadata.get("attachments")))
    plain = _CITATION.sub("", _ENTITY.sub(r"\1", text))
    cites = plain != text or bool(metadata.get("citations") or metadata.get("search_result_groups"))
    return ChatMessage(name, "assistant", plain, time, brings_outside=cites)


def _words(part: object) -> str:
    """A part is text, a transcript of speech, or a pointer to a picture or a recording."""
    if isinstance(part, dict) and part.get("content_type") == "audio_transcription":
        part = part.get("text")
    return part if isinstance(part, str) else ""
