"""Keeps forgotten words in Hermes' transcripts from the model, without changing those or keeping the words.

`forget` notes a mark, which is a hash, of each message that holds them. It also fits the copies that a compaction or a
branch makes later. Marks are files, since they describe this home's ``state.db`` and must hold while the store is down.
"""

import hashlib
import json
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.profile import data_folder, root_of
from hermes_memory_os.transcripts.sessions import parents_in, read_only

FOLDER = "forgotten"
_SUMMARY_HEADINGS = ("[CONTEXT COMPACTION", "[CONTEXT SUMMARY]")

Marks = dict[str, set[str]]  # by conversation, the hashes of the texts to hide


class Message(NamedTuple):
    id: int
    role: str
    content: str
    calls: str  # of tools, as JSON

    @property
    def is_prompt(self) -> bool:
        return self.role == "user" and not self.content.startswith(_SUMMARY_HEADINGS)


def is_summary(text: str) -> bool:
    return any(heading in text for heading in _SUMMARY_HEADINGS)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def homes_beside(home: Path) -> list[Path]:
    """Of every profile that has conversations, this one too."""
    root = root_of(home)
    return [each for each in (root, *root.glob("profiles/*")) if (each / "state.db").exists()]


def has_marks(home: Path) -> bool:
    return bool(_files(home, FOLDER))


def any_profile_has_marks(home: Path) -> bool:
    return any(map(has_marks, homes_beside(home)))


def read_marks(home: Path, folder: str = FOLDER) -> Marks:
    marks: Marks = {}
    for path in _files(home, folder):
        try:
            for session, digests in json.loads(path.read_bytes()).items():
                marks.setdefault(session, set()).update(digests)
        except (OSError, ValueError, AttributeError, TypeError) as error:
            raise MemoryOSError(
                "file_error",
                f"Cannot read {path}, which says what was forgotten in past conversations. Restore it, or delete it "
                "and forget those words again.",
                f"无法读取 {path}，它记录了历史对话中哪些内容已被忘记。请恢复它，或删除它后重新执行忘记。",
            ) from error
    return marks


def hidden_in(connection: sqlite3.Connection, marks: Marks) -> dict[str, set[int]]:
    """For each conversation that something was forgotten in, the ids of the messages to hide."""
    marked = inherited(connection, marks) if marks else {}
    return {name: set(hidden_among(messages_of(connection, name), digests)) for name, digests in marked.items()}


def hidden_in_file(store: Path, marks: Marks) -> set[int]:
    """`store` is a ``state.db``, or a copy of it."""
    with read_only(store, wait_seconds=30) as connection:
        return set().union(*hidden_in(connection, marks).values())


def inherited(connection: sqlite3.Connection, marks: Marks) -> Marks:
    """For each conversation, its own marks and those of the conversations that it continues."""
    found: Marks = {}
    for session, line in lines_in(connection).items():
        if marked := [marks[step] for step in line if step in marks]:
            found[session] = set().union(*marked)
    return found


def lines_in(connection: sqlite3.Connection) -> dict[str, list[str]]:
    """Each conversation, followed by those that it continues."""
    parents, lines = parents_in(connection), {}
    for (session,) in connection.execute("SELECT id FROM main.sessions").fetchall():
        line = lines[session] = [session]
        while (parent := parents.get(line[-1])) and parent not in line:
            line.append(parent)
    return lines


def messages_of(connection: sqlite3.Connection, session: str) -> list[Message]:
    # As bytes, because a message with an image starts with NUL, and a tool's output may be no valid UTF-8.
    texts = "CAST(content AS BLOB), CAST(tool_calls AS BLOB)"
    rows = connection.execute(
        f"SELECT id, role, {texts} FROM main.messages WHERE session_id = ? ORDER BY id", [session]
    )
    return [Message(number, role, _text(content), _text(calls)) for number, role, content, calls in rows]


def _text(stored: bytes | None) -> str:
    return (stored or b"").decode(errors="replace")


def hidden_among(messages: list[Message], digests: set[str]) -> Iterator[int]:
    """The ids of the marked ones, of all that answers them, and of summaries, which may retell them at any time."""
    after_prompt = after_call = False
    for message in messages:
        is_marked = any(digest(text) in digests for text in (message.content, message.calls) if text)
        if message.role == "user":
            after_prompt = is_marked and message.is_prompt
        if message.role != "tool":
            after_call = is_marked
        if is_marked or after_prompt or after_call or is_summary(message.content):
            yield message.id


def _files(home: Path, folder: str) -> list[Path]:
    return list((data_folder(home) / folder).glob("*.json"))
