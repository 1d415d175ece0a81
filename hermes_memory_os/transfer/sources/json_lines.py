"""JSON Lines: each line is a fact or, if it names a session, speaker or role, something that was said."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterator
from datetime import tzinfo
from pathlib import Path
from typing import Any

from hermes_memory_os.base.decoding import read_text
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Words, untranslated
from hermes_memory_os.base.scope import OWNER
from hermes_memory_os.evidence.recording import MAX_TEXT_CHARS
from hermes_memory_os.evidence.store import Row
from hermes_memory_os.graph.versions import MAX_CONTENT_CHARS
from hermes_memory_os.storage.schema import now
from hermes_memory_os.text.normalise import tidy
from hermes_memory_os.text.secrets import mask_secrets
from hermes_memory_os.transfer.batch import NOTES, Batch, SourceFact
from hermes_memory_os.transfer.sources.fields import RecordFields, bad_line, not_json

_TEXT = ("text", "content", "memory", "fact")
_TIME = ("time", "created_at", "timestamp", "date")
_SESSION = ("session", "session_id")
_OWNERS = ("namespace", "user_id", "person")
_GAP = re.compile(r"[\s\ufeff]*")
_MAX_NAME_CHARS = 300


def read(batch: Batch, file: Path, namespace: str, zone: tzinfo | None) -> None:
    unused: dict[str, str] = {}
    owners: set[str] = set()
    repeats: Counter[str] = Counter()
    for line, value in _records(file):
        if not isinstance(value, dict | str):
            cause = Words('it must be an object such as {"text": "..."}', '应是 {"text": "..."} 这样的对象')
            raise bad_line(file, line, cause)
        values = value if isinstance(value, dict) else {"text": value}
        fields = RecordFields(values, file, line, zone)
        owners.update(filter(None, [fields.text(*_OWNERS)]))
        if len(owners) > 1:
            en = "the file holds several people's memories; split it, and import each part with --person"
            raise bad_line(file, line, Words(en, "文件里有多个人的记忆，请拆开后分别用 --person 导入"))
        if not fields.has(*_SESSION, "speaker", "role"):
            batch.facts.append(_fact(fields, namespace))
        elif fields.text("role").lower() in ("system", "tool"):
            batch.skipped[Words("system and tool messages", "系统和工具消息")] += 1
            continue
        else:
            batch.turns[namespace].append(_turn(fields, file, repeats))
        unused |= fields.unused
    if names := ", ".join(sorted(unused.values())[:20]):
        note = Words(f"{file.name}: these keys were not used: {names}", f"{file.name}：未使用这些键：{names}")
        batch.notes.append(note)


def _records(file: Path) -> Iterator[tuple[int, Any]]:
    """Each value with its line. Values that were pretty-printed, or put in one array, are taken too."""
    text, decoder = read_text(file), json.JSONDecoder(object_pairs_hook=_without_twins)
    at = _skip(text, 0)
    end, line, counted = len(text.rstrip()), 1, 0
    if text.startswith("[", at) and text.endswith("]", 0, end):
        at, end = _skip(text, at + 1), end - 1
    while at < end:
        line, counted = line + text.count("\n", counted, at), at
        try:
            value, at = decoder.raw_decode(text, at)
        except json.JSONDecodeError as error:
            raise not_json(file, line, error) from None
        except MemoryOSError as error:
            raise bad_line(file, line, error.words) from None
        except (ValueError, RecursionError) as error:
            raise bad_line(file, line, untranslated(error)) from None
        yield line, value
        at = _skip(text, at)
        if text.startswith(",", at):
            at = _skip(text, at + 1)


def _skip(text: str, at: int) -> int:
    gap = _GAP.match(text, at)
    return gap.end() if gap else at


def _without_twins(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON would keep the last, and silently drop the others."""
    values: dict[str, Any] = {}
    for key, value in pairs:
        if key in values and values[key] != value:
            raise MemoryOSError("bad_import", f"`{key}` is given twice", f"`{key}` 出现了两次")
        values[key] = value
    return values


def _content(fields: RecordFields, longest: int) -> str:
    if not (content := tidy(fields.text(*_TEXT))):
        raise fields.bad("text", Words("is missing or empty", "缺失或为空"))
    if len(content) > longest:
        raise fields.bad("text", Words(f"is over {longest} characters", f"超过 {longest} 个字符"))
    return content


def _fact(fields: RecordFields, namespace: str) -> SourceFact:
    draft, title = fields.draft(_content(fields, MAX_CONTENT_CHARS)), fields.text("title")
    parent = fields.uri("parent_uri", fields.text("parent_uri", "parent") or str(NOTES))
    if written := fields.text("uri"):
        uri = fields.uri("uri", written)
    else:
        uri = fields.uri("title", f"{str(parent).removesuffix('/')}/{title}") if title else parent
    return SourceFact(
        namespace,
        uri,
        draft,
        unnamed=not (written or title),
        time=fields.moment(*_TIME),
        aliases=[fields.uri("aliases", alias) for alias in fields.words("aliases")],
        keywords=fields.keywords(),
        keeps_secrets=fields.flag("keep_secrets"),
    )


def _turn(fields: RecordFields, file: Path, repeats: Counter[str]) -> Row:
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
    is_reply = fields.text("role").lower() in ("assistant", "ai", "bot", "model")
    role: Any = "assistant" if is_reply else "person"
    return Row(session, f"import:{name}:{repeats[name]}", role, speaker, OWNER, text, time or now())
