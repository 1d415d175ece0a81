"""What a person has undone, deleted, rejected or forgotten, and must not be learned again."""

import hashlib
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, select

from hermes_memory_os.capture.extract.sentence_analysis import is_negated, share, specifics, topic
from hermes_memory_os.capture.review import proposals
from hermes_memory_os.capture.tables import proposals as proposal_rows
from hermes_memory_os.graph import searching, versions
from hermes_memory_os.graph.versions import Version
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.writes import Origin
from hermes_memory_os.learning.reading import Heard
from hermes_memory_os.learning.tables import forgotten_facts
from hermes_memory_os.search.query import Query

_FORMER_FACTS = 8
_MOST_WORDS, _HALF_THE_WORDS = 0.8, 0.5


@dataclass(frozen=True)
class _TakenBack:
    text: str
    turn: str  # that it came from
    undone_at: datetime | None = None  # None if it was a proposal


def fingerprint(text: str) -> str:
    """Alike for the same words in any order or form. The words cannot be read from it."""
    words = sorted({*topic(text), *specifics(text)})
    return hashlib.sha256(" ".join(words).encode()).hexdigest()[:32]


def says_the_same(text: str, other: str) -> bool:
    """Whether it has nearly all the words of the other, all its figures, and little more."""
    words, theirs = topic(text), topic(other)
    is_alike = share(theirs, words) >= _MOST_WORDS and share(words, theirs) >= _HALF_THE_WORDS
    return is_alike and specifics(other) <= specifics(text) and is_negated(text) == is_negated(other)


def is_unwanted(core: Core, namespace: str, text: str, message: Heard, *, earlier_undos_count: bool = True) -> bool:
    found = core.indexes.search(searching.FORMER_FACTS, [namespace], Query.parse(text), _FORMER_FACTS)
    node_ids = [match.key for match in found.matches]

    def load(connection: Connection) -> tuple[bool, list[_TakenBack]]:
        forgotten = select(forgotten_facts.c.id).filter_by(namespace=namespace, fingerprint=fingerprint(text))
        refused = proposal_rows.c.namespace == namespace, proposals.STATUS.in_(["rejected", "rolled_back"])
        rejected = [
            _TakenBack(one.write.text, one.origin.turn)
            for one in proposals.fetch(connection, *refused)
            if one.write.text
        ]
        return connection.scalar(forgotten.limit(1)) is not None, rejected + _undone(
            connection, namespace, node_ids, message
        )

    is_forgotten, taken_back = core.database.read(load, namespace)
    if not earlier_undos_count:
        taken_back = [old for old in taken_back if old.undone_at is None or old.undone_at > message.row.said_at]
    return is_forgotten or any(_brings_back(text, message, old) for old in taken_back)


def _brings_back(text: str, message: Heard, old: _TakenBack) -> bool:
    """From the very turn that the old text came from, a looser wording is the same thing too."""
    if old.turn == message.row.turn_id and share(topic(old.text), topic(text)) > _HALF_THE_WORDS:
        return True
    return says_the_same(text, old.text)


def _undone(connection: Connection, namespace: str, node_ids: list[str], message: Heard) -> list[_TakenBack]:
    """The versions that gave way to anything but later words, which may well be followed by the earlier ones again."""
    retired = [old for some in searching.retired(connection, [namespace], node_ids).values() for old in some]
    successors = versions.by_id(connection, [namespace], [old.replaced_by for old in retired if old.replaced_by])
    origins = versions.origins_of(connection, [*successors, *(old.id for old in retired)])

    def was_taken_back(old: Version) -> bool:
        new = successors.get(old.replaced_by or 0)
        if new and (new.content == old.content or (origins[new.id].via == "learned" and not new.copy_of)):
            return False
        went_after_the_message = old.retired_at is not None and old.retired_at > message.row.said_at
        was_removed = new is None or new.copy_of is not None
        return went_after_the_message or (was_removed and origins[old.id].via == "learned")

    return [
        _TakenBack(old.content, origins.get(old.id, Origin()).turn, old.retired_at)
        for old in retired
        if was_taken_back(old)
    ]
