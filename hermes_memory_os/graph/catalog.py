"""Current facts for a person who looks through them: filtered, counted, and a page at a time."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, case, func, select

from hermes_memory_os.base.scope import SHARED
from hermes_memory_os.graph import tables, versions
from hermes_memory_os.graph.tree import below
from hermes_memory_os.graph.versions import Version
from hermes_memory_os.kernel.uri import DEFAULT_DOMAIN, Uri
from hermes_memory_os.storage.schema import batches, now
from hermes_memory_os.storage.word_starts import has_words_beginning

Only = Literal["", "pinned", "shared", "ended"]

_FACT = tables.versions.c


@dataclass(frozen=True)
class FactFilter:
    """What is left empty lets every fact through."""

    words: str = ""
    topic: Uri | None = None
    without_subtopics: bool = False
    project: str = ""
    kind: str = ""
    only: Only = ""
    since: datetime | None = None
    before: datetime | None = None

    def conditions(self, namespaces: Sequence[str]) -> Iterator[ColumnElement[bool]]:
        # Without a topic, reading the table in its order is several times faster than going through an index.
        yield (_FACT.namespace if self.topic else _FACT.namespace + "").in_(namespaces)
        yield _FACT.retired_at.is_(None)
        if self.topic:
            yield below(_FACT.uri, self.topic)
        if self.topic and self.without_subtopics:
            yield ~func.substr(_FACT.uri, len(str(self.topic)) + 2).contains("/")
        if self.project:
            yield _FACT.project == self.project
        if self.kind:
            yield _FACT.kind == self.kind
        if self.only:
            is_ended = _FACT.valid_until < now()
            yield {"pinned": _FACT.pin == "in", "shared": _FACT.namespace == SHARED, "ended": is_ended}[self.only]
        if self.since:
            yield _FACT.stated_at >= self.since
        if self.before:
            yield _FACT.stated_at < self.before
        if self.words:
            yield has_words_beginning(_FACT.content + " " + _FACT.keywords, self.words)


@dataclass
class TopicSize:
    uri: Uri
    facts: int = 0
    recent: int = 0  # those of them since the first of the moments


@dataclass
class Census:
    """How the facts that pass a filter divide."""

    total: int = 0
    loose: int = 0  # those in none of `topics`
    topics: list[TopicSize] = field(default_factory=list)  # one level below the filter's, largest first
    projects: Counter[str] = field(default_factory=Counter)
    kinds: Counter[str] = field(default_factory=Counter)
    since: Counter[datetime] = field(default_factory=Counter)


def census(
    connection: Connection, namespaces: Sequence[str], wanted: FactFilter, moments: Sequence[datetime]
) -> Census:
    """`moments` are those since which to count, latest first. One pass over the facts gives every count."""
    age = case(*((_FACT.stated_at >= moment, number) for number, moment in enumerate(moments)), else_=len(moments))
    query = select(_FACT.uri, _FACT.project, _FACT.kind, age).where(*wanted.conditions(namespaces))
    by_folder, recent, by_labels = Counter[str](), Counter[str](), Counter[tuple[str, str, int]]()
    for name, project, kind, its_age in connection.execute(query).yield_per(500):
        folder = name[: name.rindex("/") + 1]
        by_folder[folder] += 1
        if its_age == 0:
            recent[folder] += 1
        by_labels[project, kind, its_age] += 1

    found, by_age = Census(), Counter[int]()
    for (project, kind, its_age), count in by_labels.items():
        found.projects[project] += count
        found.kinds[kind] += count
        by_age[its_age] += count
    topics: dict[Uri, TopicSize] = {}
    for folder, count in by_folder.items():
        if uri := _topic_below(wanted.topic, Uri.stored(folder if folder.endswith("://") else folder[:-1])):
            topic = topics.setdefault(uri, TopicSize(uri))
            topic.facts += count
            topic.recent += recent[folder]
    del found.projects[""], found.kinds[""]
    found.topics = sorted(topics.values(), key=lambda topic: (-topic.facts, str(topic.uri)))
    found.total = by_age.total()
    found.loose = found.total - sum(topic.facts for topic in found.topics)
    found.since.update({moment: sum(by_age[n] for n in range(number + 1)) for number, moment in enumerate(moments)})
    return found


def page(
    connection: Connection, namespaces: Sequence[str], wanted: FactFilter, limit: int, offset: int = 0
) -> list[Version]:
    """Newest first."""
    return _newest(connection, list(wanted.conditions(namespaces)), _FACT.stated_at, limit, offset)


def count(connection: Connection, namespaces: Sequence[str], wanted: FactFilter) -> int:
    return connection.scalar(select(func.count()).where(*wanted.conditions(namespaces))) or 0


def lately(connection: Connection, namespaces: Sequence[str], limit: int) -> list[Version]:
    """Those that were last stated, or declared to be over. A pin or a new label does not bring a fact to the top."""
    moment = case((_FACT.valid_until <= _FACT.created_at, _FACT.created_at), else_=_FACT.stated_at)
    return _newest(connection, list(FactFilter().conditions(namespaces)), moment, limit, 0)


def of_node(connection: Connection, namespaces: Sequence[str], node_id: str) -> list[Version]:
    """Every version of one fact, newest first."""
    found = versions.fetch(connection, versions.ANY.where(_FACT.node_id == node_id).order_by(_FACT.id.desc()))
    return [version for version in found if version.namespace in namespaces]


def at_uris(connection: Connection, namespaces: Sequence[str], uris: Sequence[str]) -> list[Version]:
    current = versions.ANY.where(_FACT.namespace.in_(namespaces), _FACT.retired_at.is_(None))
    return [fact for some in batches(uris) for fact in versions.fetch(connection, current.where(_FACT.uri.in_(some)))]


def going_with(connection: Connection, namespaces: Sequence[str], facts: Sequence[Version]) -> list[Version]:
    """The other facts that are filed below these, and that deleting these would delete."""
    found: dict[Version, None] = {}
    for fact in (fact for fact in facts if fact.namespace in namespaces):
        under_it = FactFilter(topic=Uri.stored(fact.uri)).conditions([fact.namespace])
        found |= dict.fromkeys(versions.fetch(connection, versions.ANY.where(*under_it).order_by(_FACT.uri)))
    return [fact for fact in found if fact not in facts]


def _newest(
    connection: Connection, conditions: list[ColumnElement[bool]], moment: ColumnElement[Any], limit: int, offset: int
) -> list[Version]:
    """Only the ids are sorted, since a late page would sort the texts of all pages before it."""
    query = select(_FACT.id).where(*conditions).order_by(moment.desc(), _FACT.id.desc()).limit(limit).offset(offset)
    ids = list(connection.scalars(query))
    found = versions.fetch(connection, versions.ANY.where(_FACT.id.in_(ids)))
    return sorted(found, key=lambda fact: ids.index(fact.id))


def _topic_below(top: Uri | None, folder: Uri) -> Uri | None:
    """At the top, the topics are the folders of the default domain, and each other domain as a whole."""
    if top is None and folder.domain != DEFAULT_DOMAIN:
        return Uri(folder.domain)
    depth = len(top.segments) if top else 0
    return Uri(folder.domain, folder.segments[: depth + 1]) if len(folder.segments) > depth else None
