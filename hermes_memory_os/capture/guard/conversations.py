"""What each conversation has read from outside, and what its person has said.

A mark names one outside source, such as a web page, that a conversation has read. It is made in memory, so that no tool
call waits for the database, and is stored when the turn ends. It is also worked out from the history, in case the
process died in between.
"""

import json
import logging
import re
import threading
from collections import deque
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from fnmatch import fnmatchcase
from functools import partial
from typing import Any, Literal, NamedTuple, Protocol

from sqlalchemy import Connection, delete, insert, select

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.json_text import leading_object
from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.base.recent import Recent
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.capture.settings import CaptureSettings
from hermes_memory_os.capture.tables import marks
from hermes_memory_os.evidence import store as evidence
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.turns import Prompt
from hermes_memory_os.storage.database import EVERYONE
from hermes_memory_os.storage.erasure import Erasure
from hermes_memory_os.storage.schema import now
from hermes_memory_os.text.secrets import mask_secrets

log = logging.getLogger(__name__)

KEEP_MARKS = timedelta(days=365)
MAX_SOURCES = 10
_REMEMBERED_TURNS = 6
# Without the user name, query and fragment, which can hold a key.
_LINK = lazy_regex(r"(https?://)(?:[^\s/@\"']{1,200}@)?([\w.:%~/+=@-]{1,120})")
_ATTACHED_PAGE = lazy_regex(r"^🌐 @url:(\S+)", re.MULTILINE)
_SESSION_ID = lazy_regex(r'"session_id": ?"([^"]+)"')
_RESEARCH_FILE = lazy_regex(r"\bdeep-research-runs\b")

# What the guard did in place of an operation of Hermes' memory tool: filed a proposal, saved the text in the graph,
# or refused it for a secret or for another reason.
Handling = Literal["proposed", "saved", "secret", "refused"]


class Lineage(Protocol):
    def ancestors(self, conversation: str) -> Sequence[str]:
        """The conversations that this one continues after a compaction, or branched from."""

    def calls(self, conversations: Collection[str]) -> Sequence[tuple[str, str]]:
        """The name and arguments of each tool call in their transcripts."""


class SaveAttempt(NamedTuple):
    """A model's try at changing memory."""

    text: str
    failure: MemoryOSError | None = None


@dataclass
class Conversation:
    id: str
    sources: dict[str, bool] = field(default_factory=dict)  # oldest first, each with whether it is stored
    said: deque[tuple[str, str]] = field(default_factory=lambda: deque(maxlen=_REMEMBERED_TURNS))  # namespace, words
    project: str = ""
    full_notes: set[str] = field(default_factory=set)  # which of MEMORY.md and USER.md it has found short of room
    # These three are about the latest turn that a person began.
    attempts: list[SaveAttempt] = field(default_factory=list)
    handled: dict[tuple[str, ...], set[Handling]] = field(default_factory=dict)  # by the texts that a call would write
    settled: bool = False  # its words have gone through the pipeline
    ancestors: Sequence[str] | None = None


class Conversations:
    """One for each core. A subagent shares its parent's `Conversation`, since each reads what the other writes."""

    def __init__(self, core: Core) -> None:
        self._core = core
        self._known: Recent[Conversation] = Recent(2048)  # by conversation id, and by turn id
        self._lock = threading.RLock()

    def get(self, name: str) -> Conversation:
        return self._known.get_or_make(name or "unnamed", lambda: Conversation(name))  # `Recent` keeps no empty key

    def adopt(self, child: str, parent_turn: str) -> None:
        self._known.put(child, self.get(parent_turn))

    def begin(self, scope: Scope, prompt: Prompt) -> Conversation:
        """Safe to repeat within a turn."""
        with self._lock:
            conversation = self.get(prompt.conversation)
            if not prompt.turn_id or self._known.get(prompt.turn_id):
                return conversation
            self._known.put(prompt.turn_id, conversation)
            conversation.project = prompt.project or conversation.project
            if scope.run == "turn":
                conversation.attempts, conversation.handled, conversation.settled = [], {}, False
                conversation.said.append((self._core.access(scope).namespace, prompt.said))
            if prompt.first_turn and not prompt.history and conversation.id == prompt.conversation:
                conversation.ancestors = ()
        for message in (*prompt.history, {"role": "user", "content": prompt.message}):
            self._scan(conversation, message)
        return conversation

    def note_call(self, conversation: Conversation, tool: str, arguments: object) -> None:
        text = arguments if isinstance(arguments, str) else json.dumps(arguments, default=str, ensure_ascii=False)
        if name := _outside_reader(self._settings(), tool, text):
            self._mark(conversation, _links(text) or [name])

    def note_result(self, conversation: Conversation, tool: str, result: str) -> None:
        """A search of the past can bring up a page, or a reply that repeated one."""
        quotations = leading_object(result).get("quotations", ()) if tool == "memory_graph_search" else ()
        if any(quotation.get("outside") for quotation in quotations):
            self._mark(conversation, ["an earlier reply about outside content"])
        elif tool == "session_search" and self._any_marked(_SESSION_ID.findall(result)):
            self._mark(conversation, ["an earlier conversation with outside content"])

    def forget(self, erasure: Erasure) -> None:
        """So that the words do not come back as a later fact's quotation."""
        with self._lock:
            for conversation in self._known.values():
                came_from = [source.words for source in erasure.sources if source.conversation == conversation.id]
                is_source = Erasure((), tuple(came_from)).matches
                for namespace, words in list(conversation.said):
                    if namespace in erasure.namespaces and (erasure.matches(words) or is_source(words)):
                        conversation.said.remove((namespace, words))

    def sources(self, scope: Scope, conversation: Conversation) -> tuple[str, ...]:
        """The latest of what it has read, oldest first. Empty means that it is not marked."""
        if conversation.ancestors is None:
            conversation.ancestors = self._core.port(Lineage).ancestors(conversation.id)
        namespace = self._core.access(scope).namespace
        ours = marks.c.namespace == namespace, marks.c.conversation.in_([conversation.id, *conversation.ancestors])
        query = select(marks.c.source).where(*ours).order_by(marks.c.id)
        try:
            stored = self._core.database.read(lambda connection: list(connection.scalars(query)), namespace)
        except MemoryOSError as error:
            log.warning("Only this process's marks are known: %s", error)
            stored = []
        with self._lock:
            fresh = list(conversation.sources)
        return (*(source for source in dict.fromkeys(stored) if source not in fresh), *fresh)[-MAX_SOURCES:]

    def store(self, scope: Scope, conversation: Conversation) -> None:
        namespace = self._core.access(scope).namespace
        with self._lock:
            new = [source for source, stored in conversation.sources.items() if not stored]

        def save(connection: Connection) -> None:
            ours = marks.c.namespace == namespace
            connection.execute(delete(marks).where(ours, marks.c.created_at < now() - KEEP_MARKS))
            known = set(connection.scalars(select(marks.c.source).where(ours, marks.c.conversation == conversation.id)))
            row = {"namespace": namespace, "conversation": conversation.id, "created_at": now()}
            if rows := [{**row, "source": source} for source in new if source not in known]:
                connection.execute(insert(marks), rows)

        if new:
            self._core.database.write(save, namespace)
            with self._lock:
                conversation.sources.update({source: True for source in new if source in conversation.sources})

    def said(self, scope: Scope, conversation: Conversation) -> list[str]:
        """The person's last few messages, newest first. Those from before a restart come from the evidence."""
        namespace = self._core.access(scope).namespace
        with self._lock:
            words = [text for holder, text in reversed(conversation.said) if holder == namespace]
        if len(words) < _REMEMBERED_TURNS:
            latest = partial(evidence.latest, namespace=namespace, limit=_REMEMBERED_TURNS, session=conversation.id)
            try:
                words += [row.text for row in self._core.database.read(latest, namespace)]
            except MemoryOSError as error:
                log.warning("Only this process's turns are known: %s", error)
        return list(dict.fromkeys(words))[:_REMEMBERED_TURNS]

    def _any_marked(self, sessions: Sequence[str]) -> bool:
        """In any namespace, since in solo mode the owner also finds the conversations of rooms and cron jobs."""
        names = {name for one in set(sessions) for name in (one, *self._core.port(Lineage).ancestors(one))}
        if any(known.sources for known in map(self._known.get, names) if known):
            return True
        # A conversation from before the plugin has no marks, and nor has one whose marks are too old.
        settings = self._settings()
        if any(_outside_reader(settings, *call) for call in self._core.port(Lineage).calls(names)):
            return True
        query = select(marks.c.id).where(marks.c.conversation.in_(names)).limit(1)
        try:
            return bool(names and self._core.database.read(lambda connection: connection.scalar(query), EVERYONE))
        except MemoryOSError:
            return True

    def _settings(self) -> CaptureSettings:
        """A mistake in the settings is reported elsewhere, and must neither stop a tool nor lift the guard."""
        try:
            return self._core.config.section(CaptureSettings)
        except MemoryOSError:
            return CaptureSettings.model_validate({})

    def _scan(self, conversation: Conversation, message: Mapping[str, Any]) -> None:
        if conversation.sources and message.get("role") != "user":
            return
        for call in message.get("tool_calls") or ():
            function = call.get("function") or {}
            self.note_call(conversation, str(function.get("name")), function.get("arguments") or "")
        if message.get("role") == "user":
            for page in _ATTACHED_PAGE.findall(message.get("content") or ""):
                self._mark(conversation, _links(page) or ["@url"])

    def _mark(self, conversation: Conversation, sources: Sequence[str]) -> None:
        with self._lock:
            for source in sources:
                conversation.sources[source] = conversation.sources.pop(source, False)
            for source in list(conversation.sources)[:-MAX_SOURCES]:
                del conversation.sources[source]


def _outside_reader(settings: CaptureSettings, tool: str, arguments: str) -> str:
    """What to call the source if the call brings outside content; else ""."""
    if tool == "tool_call" and (found := re.search(r'"name":\s*"([\w.-]+)"', arguments)):
        tool = found[1]  # Hermes' tool search passes the real name as an argument
    if any(fnmatchcase(tool, name) for name in settings.outside_tools):
        return tool
    if tool in ("terminal", "execute_code"):
        for word in settings.outside_commands:
            if re.search(rf"(?:(?<!\w)|(?<=\\n)){re.escape(word)}\b", arguments):
                return word
    return "research" if _RESEARCH_FILE.search(arguments) else ""


def _links(text: str) -> list[str]:
    return [mask_secrets(scheme + rest.rstrip(".")) for scheme, rest in _LINK.findall(text)[:MAX_SOURCES]]
