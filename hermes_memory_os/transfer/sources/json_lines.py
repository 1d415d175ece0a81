"""Flat JSON records, each a fact or something that was said: JSON Lines, mem0's results, a model's messages."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import tzinfo
from pathlib import Path
from typing import Any

from hermes_memory_os.base.language import Words
from hermes_memory_os.evidence.recording import MAX_TEXT_CHARS
from hermes_memory_os.evidence.store import Row
from hermes_memory_os.graph.versions import MAX_CONTENT_CHARS
from hermes_memory_os.storage.schema import now
from hermes_memory_os.text.normalise import tidy
from hermes_memory_os.text.secrets import mask_secrets
from hermes_memory_os.transfer.batch import NOTES, Batch, SourceFact, author_in
from hermes_memory_os.transfer.sources.fields import RecordFields, bad_line, plain_key
from hermes_memory_os.transfer.sources.json_stream import JsonStream, Number, over_limit

TEXT = ("text", "content", "memory", "fact")
WRAPPERS = ("results", "memories", "messages")
MAX_FACTS = 200_000  # unlike turns, they are all held in memory

_TIME = ("time", "created_at", "timestamp", "date")
_SESSION = ("session", "session_id")
_OWNERS = ("namespace", "user_id", "person")
_REPLYING = ("assistant", "ai", "bot", "model")
_MACHINES = ("system", "tool", "function", "developer")
# Any other `role` is a property of a fact, such as somebody's job. So is "developer", but in a model's messages.
_CHAT_ROLES = ("user", "human", "person", "system", "tool", "function", *_REPLYING)
_TEXT_PARTS = ("text", "input_text", "output_text")
_MAX_NAME_CHARS = 300
_SHORTEST_GLOBAL_ID = 16

_MACHINERY = Words("system and tool messages", "系统和工具消息")
_WITHOUT_TEXT = Words("messages without text, such as tool calls", "没有文字的消息（如工具调用）")
_DELETED = Words("memories that were deleted at their source", "在来源中已被删除的记忆")


def read(batch: Batch, stream: JsonStream, namespace: str, zone: tzinfo | None, *, wrapped: bool = False) -> None:
    file = stream.file
    stream.refuse_twin_keys()
    unused: dict[str, str] = {}
    owners: set[str] = set()
    repeats: Counter[str] = Counter()
    for line, value in _unwrapped(batch, stream) if wrapped else ((line, stream.value()) for line in stream.records()):
        if not isinstance(value, dict | str) or isinstance(value, Number):
            cause = Words('it must be an object such as {"text": "..."}', '应是 {"text": "..."} 这样的对象')
            raise bad_line(file, line, cause)
        values = value if isinstance(value, dict) else {"text": value}
        is_said = is_turn(values)
        fields = RecordFields(_with_parts_joined(values) if is_said else values, file, line, zone)
        owners.update(filter(None, [fields.text(*_OWNERS)]))
        if len(owners) > 1:
            en = "the file holds several people's memories; split it, and import each part with --person"
            raise bad_line(file, line, Words(en, "文件里有多个人的记忆，请拆开后分别用 --person 导入"))
        if why := _why_left_out(values, fields, is_said=is_said):
            batch.skipped[why] += 1
            continue
        if is_said:
            batch.turns[namespace].append(_turn(fields, file, repeats, author_in(namespace)))
        else:
            batch.facts.append(_fact(fields, namespace))
            check_fact_count(len(batch.facts), file)
        if len(unused) < 100:
            unused |= fields.unused
    if names := ", ".join(sorted(unused.values())[:20]):
        note = Words(f"{file.name}: these keys were not used: {names}", f"{file.name}：未使用这些键：{names}")
        batch.notes.append(note)


def is_turn(values: Mapping[str, Any]) -> bool:
    given = {plain_key(key): value for key, value in values.items() if value not in (None, "")}
    if "memory" in given or "fact" in given or "uri" in given:  # mem0 notes the session and the role of a memory
        return False
    role = str(given.get("role")).lower()
    is_in_a_chat = role in _CHAT_ROLES or (role == "developer" and "content" in given)
    return is_in_a_chat or "session" in given or "sessionid" in given or "speaker" in given


def check_fact_count(count: int, file: Path) -> None:
    if count > MAX_FACTS:
        raise over_limit(file, Words(f"holds over {MAX_FACTS:,} facts", f"含有超过 {MAX_FACTS:,} 条事实"))


def _unwrapped(batch: Batch, stream: JsonStream) -> Iterator[tuple[int, Any]]:
    """The records inside each outermost object, with their lines."""
    name = stream.file.name
    for number, _ in enumerate(stream.records(), 1):
        for key in stream.keys():  # noqa: SIM118
            if key in WRAPPERS:
                session = {"session": f"{stream.file.stem}:{number}"} if key == "messages" else {}
                for line in stream.elements():
                    value = stream.value()
                    yield line, session | value if isinstance(value, dict) and "session_id" not in value else value
                continue
            value = stream.value()
            if key == "next" and value:
                en = f"{name} has a page that names a next one. Make sure that you import all pages."
                batch.notes.append(Words(en, f"{name} 中的一页后面还有下一页，请确认所有页都已导入。"))
            elif key == "relations" and isinstance(value, list) and value:
                batch.skipped[Words("relations of mem0's graph", "mem0 图中的关系")] += len(value)


def _with_parts_joined(values: dict[str, Any]) -> dict[str, Any]:
    """A model's message may have a list of texts, pictures and tool calls as its content."""
    if not isinstance(parts := values.get("content"), list):
        return values
    texts = (part.get("text") if isinstance(part, dict) and part.get("type") in _TEXT_PARTS else part for part in parts)
    return values | {"content": "\n".join(text for text in texts if isinstance(text, str))}


def _why_left_out(values: Mapping[str, Any], fields: RecordFields, *, is_said: bool) -> Words | None:
    if not is_said:
        return _DELETED if "memory" in values and values.get("event") == "DELETE" else None
    if fields.text("role").lower() in _MACHINES:
        return _MACHINERY
    return _WITHOUT_TEXT if values.keys() & {"content", "tool_calls"} and not fields.has(*TEXT) else None


def _content(fields: RecordFields, longest: int) -> str:
    if not (content := tidy(fields.text(*TEXT))):
        raise fields.bad("text", Words("is missing or empty", "缺失或为空"))
    if len(content) > longest:
        raise fields.bad("text", Words(f"is over {longest} characters", f"超过 {longest} 个字符"))
    return content


def _fact(fields: RecordFields, namespace: str) -> SourceFact:
    draft, title = fields.draft(_content(fields, MAX_CONTENT_CHARS)), fields.text("title")
    if fields.has("memory"):
        draft = replace(draft, valid_until=draft.valid_until or fields.moment("expiration_date", end_of_day=True))
    parent = fields.uri("parent_uri", fields.text("parent_uri", "parent") or str(NOTES))
    if written := fields.text("uri"):
        uri = fields.uri("uri", written)
    else:
        uri = fields.uri("title", f"{str(parent).removesuffix('/')}/{title}") if title else parent
    tags = fields.keywords("tags")
    return SourceFact(
        namespace,
        uri,
        replace(draft, keywords="\n".join(tags)),
        unnamed=not (written or title),
        key=_key(fields, namespace),
        time=fields.moment(*_TIME),
        aliases=[fields.uri("aliases", alias) for alias in fields.words("aliases")],
        keywords=fields.keywords("keywords"),
        tags=tags,
        keeps_secrets=fields.flag("keep_secrets"),
    )


def _key(fields: RecordFields, namespace: str) -> str:
    """mem0 rewrites a memory under its id. A short id is only a number in its file."""
    name = fields.value("id") if fields.has("memory") else None
    return f"mem0 {namespace} {name}" if isinstance(name, str) and len(name) >= _SHORTEST_GLOBAL_ID else ""


def _turn(fields: RecordFields, file: Path, repeats: Counter[str], author: str) -> Row:
    text, time = mask_secrets(_content(fields, MAX_TEXT_CHARS)), fields.moment(*_TIME)
    session, speaker = fields.text(*_SESSION) or file.stem, fields.text("speaker", "name")
    if max(len(session), len(speaker)) > _MAX_NAME_CHARS:
        cause = Words(
            f"or `speaker` is over {_MAX_NAME_CHARS} characters", f"或 `speaker` 超过 {_MAX_NAME_CHARS} 个字符"
        )
        raise fields.bad("session", cause)
    # By content, since files number their lines alike and one must not pass for another.
    name = hashlib.sha256(repr((session, fields.text("id"), speaker, text, time)).encode()).hexdigest()[:16]
    repeats[name] += 1
    is_reply = fields.text("role").lower() in _REPLYING
    role: Any = "assistant" if is_reply else "person"
    return Row(session, f"import:{name}:{repeats[name]}", role, speaker, author, text, time or now())
