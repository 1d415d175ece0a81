"""Marks the messages in Hermes' transcripts that hold what is being forgotten.

`forgotten_messages` obeys the marks in searches, and `forgotten_lines` in conversations that go on.
"""

import json
import sqlite3
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator

from hermes_memory_os.accounts.access import is_as_stock, namespace_of
from hermes_memory_os.base.files import whole_or_nothing
from hermes_memory_os.base.language import Words
from hermes_memory_os.base.profile import make_data_folder
from hermes_memory_os.base.scope import OWNER, Scope
from hermes_memory_os.capture import notes
from hermes_memory_os.capture.mirror import syncing
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.people import conversations
from hermes_memory_os.storage.erasure import Erasure, Trace
from hermes_memory_os.text.secrets import mask_secrets, secrets_in
from hermes_memory_os.transcripts import forgotten_lines, forgotten_messages
from hermes_memory_os.transcripts.forgotten_lines import RECALLED, THINKING, lines_of
from hermes_memory_os.transcripts.forgotten_messages import Marks, Message
from hermes_memory_os.transcripts.sessions import read_only, sessions_in

_HIDDEN = Words("messages that the model can find in past conversations", "模型能在历史对话中找到的消息")


def forget(core: Core, scope: Scope, erasure: Erasure) -> list[Trace]:
    if not (path := core.home.absolute() / "state.db").exists():
        return []
    try:
        with read_only(path, wait_seconds=30) as connection:
            marks, lines, count = _new_marks(core, connection, _own_conversations(core, scope, connection), erasure)
    except sqlite3.Error as error:
        unread = Words(
            f"Hermes' transcripts that could not be read ({error}); repeat this once they can",
            f"无法读取的 Hermes 对话记录（{error}），恢复后请重试",
        )
        return [Trace(unread, 1, reached=False)]
    if not erasure.preview:
        _save(core, forgotten_messages.FOLDER, marks)
        _save(core, forgotten_lines.FOLDER, lines)
    return [Trace(_HIDDEN, count)]


def _save(core: Core, name: str, marks: Marks) -> None:
    if marks:
        folder = make_data_folder(core.home) / name
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with whole_or_nothing(folder / f"{uuid.uuid4().hex}.json") as file:
            file.write(json.dumps({session: sorted(digests) for session, digests in marks.items()}).encode())


def _own_conversations(core: Core, scope: Scope, connection: sqlite3.Connection) -> set[str]:
    """All that the caller can search, from whichever of their chats."""
    sessions = sessions_in(connection)
    if is_as_stock(core, scope):
        return {session.id for session in sessions}
    return conversations.visible(core, Scope.owner() if namespace_of(core, scope) == OWNER else scope, sessions)


def _new_marks(core: Core, connection: sqlite3.Connection, own: set[str], erasure: Erasure) -> tuple[Marks, Marks, int]:
    """The marks of messages, the marks of lines, and how many more messages and titles they hide."""
    earlier = forgotten_messages.inherited(connection, forgotten_messages.read_marks(core.home))
    titles = dict(connection.execute("SELECT id, title FROM sessions"))
    sources = _source_prompts(connection, own, erasure)
    # A tool's answer that names an erased fact, or the conversation that it came from, may well quote it.
    names = Erasure((), (*erasure.uris, *(source.conversation for source in erasure.sources)))
    namespace = erasure.namespaces[0]
    entries = (entry for name in notes.FILES.values() for entry in notes.entries(core.home, namespace, name))
    marker = _LineMarker(erasure, names, filter(syncing.erased_by(core, erasure), entries))
    earlier_lines = forgotten_messages.read_marks(core.home, forgotten_lines.FOLDER)
    marks: Marks = {}
    lines: Marks = {}
    count = 0
    for session in own:
        messages, known = forgotten_messages.messages_of(connection, session), earlier.get(session)
        texts = {text for message in messages for text in _to_hide(message, erasure, names, sources[session])}
        if not erasure.preview:
            lines[session] = marker.marks(connection, session, texts) - earlier_lines.get(session, set())
        new = set(map(forgotten_messages.digest, texts)) - (known or set())
        in_title = known is None and erasure.matches(titles.get(session))
        hidden = set() if known is None else set(forgotten_messages.hidden_among(messages, known))
        more = set(forgotten_messages.hidden_among(messages, new)) - hidden if new else set()
        if more or in_title:
            marks[session] = new
            count += len(more) + 1 if in_title else len(more)
    return marks, {session: found for session, found in lines.items() if found}, count


def _source_prompts(connection: sqlite3.Connection, own: set[str], erasure: Erasure) -> dict[str, set[str]]:
    """By conversation, the messages that the erased facts came from. A compaction may have moved them to the next."""
    lineages = forgotten_messages.lines_in(connection)
    first_of = {session: lineage[-1] for session, lineage in lineages.items() if session in own}
    said: dict[str, set[str]] = defaultdict(set)
    for source in erasure.sources:
        if source.words and source.conversation in first_of:
            said[first_of[source.conversation]].add(source.words)
    prompts: dict[str, set[str]] = defaultdict(set)
    for session, first in first_of.items():
        messages = forgotten_messages.messages_of(connection, session) if first in said else ()
        prompts[first].update(message.content for message in messages if message.is_prompt)
    found = {first: _shortest_holding(prompts[first], words) for first, words in said.items()}
    return defaultdict(set, {session: found[first] for session, first in first_of.items() if first in found})


def _shortest_holding(prompts: set[str], said: set[str]) -> set[str]:
    """A prompt for each of the person's texts. Hermes may have added to a text, and we recorded it without secrets."""
    wanted, shortest = Erasure((), tuple(said)), {}
    for prompt in sorted(prompts, key=len, reverse=True):
        for form in {prompt, mask_secrets(prompt)}:
            shortest.update(dict.fromkeys(wanted.phrases_in(form), prompt))
    return set(shortest.values())


def _to_hide(message: Message, erasure: Erasure, names: Erasure, sources: set[str]) -> Iterator[str]:
    if message.is_prompt and message.content in sources:
        yield message.content
    yield from filter(erasure.matches, (message.content, message.calls))
    of_tool = message.content if message.role == "tool" else message.calls
    if ("://" in of_tool or "session_id" in of_tool) and names.matches(of_tool):
        yield of_tool


class _LineMarker:
    """Finds the lines of a conversation that must be kept out of its later requests."""

    def __init__(self, erasure: Erasure, names: Erasure, erased_notes: Iterable[str]) -> None:
        """`names` finds the URIs of the erased facts, and the conversations that they came from."""
        self._erasure, self._names = erasure, names
        said = (source.words for source in erasure.sources if source.words)
        self._retold = Erasure((), (*erasure.phrases, *erasure.uris, *(words[:200] for words in said)))
        # A conversation's system prompt keeps the notes as they were when it began.
        forms = [form for note in erased_notes for form in (note, mask_secrets(note, secrets_in(note)))]
        self._of_notes = set(map(forgotten_lines.digest, lines_of(forms)))

    def marks(self, connection: sqlite3.Connection, session: str, hidden: Iterable[str]) -> set[str]:
        """`hidden` are the stored texts of the conversation that go whole."""
        lines = [line for text in hidden for line in self._telling(text)]
        return self._of_notes | set(map(forgotten_lines.digest, [*lines, *self._additions(connection, session)]))

    def _telling(self, text: str) -> list[str]:
        """The lines that identify the text: those that hold the forgotten words, or else its longest."""
        lines = list(lines_of(text))
        holding = list(filter(self._erasure.matches, lines)) or list(filter(self._names.matches, lines))
        return holding if holding or forgotten_messages.is_summary(text) else sorted(lines, key=len)[-1:]

    def _additions(self, connection: sqlite3.Connection, session: str) -> Iterator[str]:
        """From what else Hermes sends again: summaries, what was recalled for a message, and the model's thoughts."""
        columns = {name for (name,) in connection.execute("SELECT name FROM pragma_table_info('messages')")}
        for column in columns.intersection(("content", "api_content", *THINKING)):
            query = f"SELECT CAST({column} AS BLOB) FROM messages WHERE session_id = ? AND {column} <> ''"
            for (stored,) in connection.execute(query, [session]):
                text = stored.decode(errors="replace")
                retellings = [text] if forgotten_messages.is_summary(text) else RECALLED.findall(text)
                yield from filter(self._retold.matches, lines_of(retellings))
                if self._erasure.matches(text):
                    yield from filter(self._erasure.matches, lines_of(text))
