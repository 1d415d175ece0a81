"""Finds the lines of a conversation that `forget` must keep out of its later requests. See `forgotten_lines`."""

import sqlite3
from collections.abc import Iterable, Iterator

from hermes_memory_os.storage.erasure import Erasure
from hermes_memory_os.text.secrets import mask_secrets, secrets_in
from hermes_memory_os.transcripts import forgotten_messages
from hermes_memory_os.transcripts.forgotten_lines import RECALLED, THINKING, digest, lines_of


class LineMarker:
    def __init__(self, erasure: Erasure, names: Erasure, erased_notes: Iterable[str]) -> None:
        """`names` finds the URIs of the erased facts, and the conversations that they came from."""
        self._erasure, self._names = erasure, names
        said = (source.words for source in erasure.sources if source.words)
        self._retold = Erasure((), (*erasure.phrases, *erasure.uris, *(words[:200] for words in said)))
        # A conversation's system prompt keeps the notes as they were when it began.
        forms = [form for note in erased_notes for form in (note, mask_secrets(note, secrets_in(note)))]
        self._of_notes = set(map(digest, lines_of(forms)))

    def marks(self, connection: sqlite3.Connection, session: str, hidden: Iterable[str]) -> set[str]:
        """`hidden` are the stored texts of the conversation that go whole."""
        lines = [line for text in hidden for line in self._telling(text)]
        return self._of_notes | set(map(digest, [*lines, *self._additions(connection, session)]))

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
