"""Hermes' past conversations, as evidence of the person or room that each one belongs to."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, func, select

from hermes_memory_os.accounts import roster
from hermes_memory_os.accounts.tables import conversations
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Words
from hermes_memory_os.base.profile import data_folder
from hermes_memory_os.base.scope import LOCAL_SURFACES, OWNER, Scope
from hermes_memory_os.evidence.recording import recordable
from hermes_memory_os.evidence.store import Row
from hermes_memory_os.evidence.tables import turns
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.people.chats import scope_of_chat
from hermes_memory_os.storage.database import EVERYONE
from hermes_memory_os.transcripts.forgotten_messages import Marks, hidden_in_file
from hermes_memory_os.transcripts.said import said_in
from hermes_memory_os.transfer.batch import Batch
from hermes_memory_os.transfer.sources.databases import reading

TABLES = {"sessions", "messages"}

Record = Mapping[str, Any]

_NOBODY = ("cron", "subagent", "tool", "curator", "webhook", "api_server", "kanban", "unknown")
_NO_PERSON = Words(
    "sessions that no person spoke in, such as cron jobs and subagents",
    "没有人发言的会话（如定时任务、子代理）",
)
_NO_CHAT = Words(
    "sessions that Hermes did not mark as direct or group (--assume-direct takes them)",
    "Hermes 未标明是私聊还是群聊的会话（可用 --assume-direct 导入）",
)
_OUR_NOTICE = re.compile(r"\n\n\[memory-os\] .*", re.DOTALL)
_PREFIX = "import:"
_EVER = datetime.min.replace(tzinfo=UTC)


@dataclass
class ConversationReader:
    core: Core
    assume_direct: bool
    forgotten: Marks  # of the messages to leave out

    def read(self, batch: Batch, file: Path, local: str = OWNER) -> None:
        """`local` gets what was said at the machine."""
        origins, watched = _origins(file.parent), self.core.database.read(self._watched_since, EVERYONE)
        roster.refresh(self.core)
        first_in: dict[tuple[str, str, str], str] = {}
        with reading(file) as connection:
            forgotten = hidden_in_file(file, self.forgotten)
            sessions = {row["id"]: row for row in connection.execute("SELECT * FROM sessions ORDER BY started_at, id")}
            for name in sessions:
                line = _lineage(sessions, name)
                scope = self._scope([{**origins.get(each["id"], {}), **_given(each)} for each in line])
                if not isinstance(scope, Scope):
                    batch.skipped[scope] += 1
                    continue
                access = self.core.access(scope)
                every = connection.execute("SELECT * FROM messages WHERE session_id = ? ORDER BY id", [name])
                messages = (message for message in every if message["id"] not in forgotten)
                for rows in self._turns(messages, name, access.author, in_room=scope.audience == "room"):
                    # A compaction or a branch copies the last turns into the session that follows.
                    is_copy = first_in.setdefault((line[-1]["id"], rows[0].text, rows[-1].text), name) != name
                    if name in watched and rows[0].said_at >= watched[name]:
                        batch.skipped[Words("turns since this plugin was installed", "安装本插件之后的对话")] += 1
                    elif not is_copy:
                        batch.turns[local if scope.audience == "owner" else access.namespace].extend(rows)

    def _watched_since(self, connection: Connection) -> dict[str, datetime]:
        """Since when the plugin has recorded each session. Later turns that it lacks were paused or forgotten."""
        query = select(turns.c.session, func.min(turns.c.said_at)).where(~turns.c.turn_id.startswith(_PREFIX))
        live: dict[str, datetime] = {row[0]: row[1] for row in connection.execute(query.group_by(turns.c.session))}
        seen = set(connection.scalars(select(conversations.c.session)))
        # A session's first turns may have been forgotten, so its first record does not date the installation.
        signs = [live[name] for name in seen & live.keys()]
        with suppress(OSError):
            signs.append(datetime.fromtimestamp((data_folder(self.core.home) / "setup.json").stat().st_mtime, UTC))
        installed = min(signs, default=_EVER)
        return live | {name: installed if name in live else _EVER for name in seen}

    def _scope(self, line: list[Record]) -> Scope | Words:
        """Whose the session is, or why it is left out. `line` is its `_lineage`."""
        known = {key: value for session in reversed(line) for key, value in session.items()}
        platform, user, kind = str(known.get("source", "")), str(known.get("user_id", "")), known.get("chat_type")
        if platform in LOCAL_SURFACES:
            return Scope.owner()
        if not line or platform in _NOBODY:
            return _NO_PERSON
        with suppress(MemoryOSError):  # an id that no account can have
            # The overlay gave a personal workspace a type of its own.
            chat_type = "dm" if kind in (None, "personal_group") else str(kind)
            scope = scope_of_chat(self.core.home, platform, chat_type, str(known.get("chat_id", "")), user)
            if scope.audience == "nobody":
                return _NO_PERSON
            return scope if kind or self.assume_direct or self.core.access(scope).namespace == OWNER else _NO_CHAT
        return _NO_PERSON

    def _turns(self, messages: Iterable[Record], session: str, author: str, *, in_room: bool) -> Iterator[list[Row]]:
        # What /undo took back is inactive. So is what a compaction replaced, which was said all the same.
        kept = (
            each for each in messages if (each.get("active", 1) or each.get("compacted")) and not each.get("observed")
        )
        for prompt, *rest in _exchanges(kept):
            words, speaker = said_in(_text(prompt["content"]), in_room=in_room)
            if not (words := recordable(words)) or words.startswith("work kanban task "):
                continue
            time = datetime.fromtimestamp(prompt["timestamp"], UTC)
            rows = [Row(session, f"{_PREFIX}{prompt['id']}", "person", recordable(speaker), author, words, time)]
            answers = [each["content"] for each in rest if each["role"] == "assistant" and not each["tool_calls"]]
            if answers and (reply := recordable(_OUR_NOTICE.sub("", _text(answers[-1])))):
                # After any tool call, the reply may repeat a web page.
                outside = any(each["role"] == "tool" for each in rest)
                rows.append(rows[0]._replace(role="assistant", speaker="", text=reply, outside=outside))
            yield rows


def _exchanges(messages: Iterable[Record]) -> list[list[Record]]:
    """Each user message with what follows it."""
    exchanges: list[list[Record]] = []
    for message in messages:
        if message["role"] == "user":
            exchanges.append([message])
        elif exchanges:
            exchanges[-1].append(message)
    return exchanges


def _lineage(sessions: Mapping[str, Record], name: str) -> list[Record]:
    """The session and those that it continues, newest first. Empty for a subagent's."""
    line = [sessions[name]]
    while True:
        marks = str(line[-1].get("model_config") or "")
        parent = sessions.get(line[-1]["parent_session_id"])
        if "_delegate_from" in marks:
            return []
        if parent is None or parent in line:
            return line
        goes_on = parent["ended_at"] is not None and line[-1]["started_at"] >= parent["ended_at"] - 1
        if not goes_on and "_branched_from" not in marks:
            return []
        line.append(parent)


def _given(session: Record) -> dict[str, Any]:
    return {key: session[key] for key in ("source", "user_id", "chat_id", "chat_type") if session.get(key)}


def _origins(home: Path) -> dict[str, Record]:
    """Until Hermes 0.16, the kind of chat is kept only here, and only for each chat's present session."""
    try:
        entries = json.loads((home / "sessions" / "sessions.json").read_bytes()).values()
    except (OSError, ValueError, AttributeError):
        return {}
    described = (entry for entry in entries if isinstance(entry, dict) and isinstance(entry.get("origin"), dict))
    return {entry.get("session_id", ""): _given(entry["origin"]) for entry in described}


def _text(content: object) -> str:
    """A message with an image is stored as JSON behind a mark."""
    text = content if isinstance(content, str) else ""
    if not text.startswith("\x00json:"):
        return text
    try:
        return "\n".join(part["text"] for part in json.loads(text[6:]) if isinstance(part, dict) and part.get("text"))
    except (ValueError, TypeError):
        return ""
