"""Tells from the start of a JSON file which program wrote it."""

from enum import Enum, auto
from pathlib import Path
from typing import Any

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.transfer.sources import json_lines
from hermes_memory_os.transfer.sources.fields import plain_key
from hermes_memory_os.transfer.sources.json_files import JsonFile
from hermes_memory_os.transfer.sources.json_stream import JsonStream

_MOST_KEYS = 1000


class Shape(Enum):
    CHATGPT = auto()
    CLAUDE = auto()
    CLAUDE_MEMORY = auto()
    TELEGRAM = auto()
    MCP_MEMORY = auto()
    FACTS = auto()  # flat records, of which the first is a fact
    TURNS = auto()
    WRAPPED_FACTS = auto()  # as mem0 has them
    WRAPPED_TURNS = auto()  # as a request to a model has them
    UNKNOWN = auto()


CHAT_EXPORTS = (Shape.CHATGPT, Shape.CLAUDE, Shape.TELEGRAM)

# A key, and the bracket that its value opens with.
_SIGNS = {
    ("mapping", "{"): Shape.CHATGPT,
    ("chat_messages", "["): Shape.CLAUDE,
    ("conversations_memory", '"'): Shape.CLAUDE_MEMORY,
    ("project_memories", "{"): Shape.CLAUDE_MEMORY,
    ("memory_files", "["): Shape.CLAUDE_MEMORY,
    ("personal_information", "{"): Shape.TELEGRAM,
    ("chats", "{"): Shape.TELEGRAM,
    ("left_chats", "{"): Shape.TELEGRAM,
    ("observations", "["): Shape.MCP_MEMORY,
    ("relationType", '"'): Shape.MCP_MEMORY,
}
_LISTS = (*json_lines.WRAPPERS, "entities")


def shape_of(file: JsonFile) -> Shape:
    with file.stream() as stream:
        if next(stream.records(), None) is None or stream.peek() != "{":
            return Shape.FACTS
        record: dict[str, Any] = {}
        for key in stream.keys():  # noqa: SIM118
            if _has_text(record):
                record[key] = stream.value()
            elif shape := _SIGNS.get((key, stream.peek())):
                return shape
            elif key not in _LISTS or stream.peek() != "[":
                record[key] = stream.value()
            elif shape := _shape_of_list(key, stream):
                return shape
            if len(record) > _MOST_KEYS:
                break
    # Messages that were cut out of a Telegram export are not all the person's.
    if not _has_text(record) or "from_id" in record:
        return Shape.UNKNOWN
    return Shape.TURNS if json_lines.is_turn(record) else Shape.FACTS


def _shape_of_list(key: str, stream: JsonStream) -> Shape | None:
    """By its first element. None, with the list read, if it may be just a property of a record."""
    elements = stream.elements()
    if next(elements, None) is None:
        return {"entities": None, "messages": Shape.WRAPPED_TURNS}.get(key, Shape.WRAPPED_FACTS)
    first = stream.value()
    record = first if isinstance(first, dict) else {"text": first}
    if key == "entities":
        if "observations" in record:
            return Shape.MCP_MEMORY
        for _ in elements:
            stream.value()
        return None
    if key != "messages":
        return Shape.WRAPPED_FACTS if _has_text(record) else Shape.UNKNOWN
    if record.get("type") in ("message", "service") and record.keys() & {"date", "date_unixtime"}:
        return Shape.TELEGRAM
    return Shape.WRAPPED_TURNS if "role" in record else Shape.UNKNOWN


def _has_text(record: dict[str, Any]) -> bool:
    return any(plain_key(key) in json_lines.TEXT for key in record)


def unknown(path: Path) -> MemoryOSError:
    return MemoryOSError(
        "unknown_format",
        f"{path} is none of: an export of ChatGPT, Claude or Telegram Desktop (as JSON, not HTML), mem0's results, "
        "the MCP memory server's file, a list of memories, JSON Lines with a `text` in each, Markdown, an export of "
        "this plugin, the holographic provider's database, Hermes' state.db. Nothing was imported.",
        f"{path} 不属于以下任何一种：ChatGPT、Claude 或 Telegram Desktop 的导出（JSON 格式，而非 HTML）、"
        "mem0 的结果、MCP memory 服务器的文件、记忆列表、每行带 `text` 的 JSON Lines、Markdown、本插件的导出文件、"
        "holographic 的数据库、Hermes 的 state.db。未导入任何内容。",
    )
