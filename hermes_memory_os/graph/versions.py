"""A fact's text at one time, and the queries that find it."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from datetime import datetime
from itertools import starmap
from typing import Any

from sqlalchemy import Connection, Select, bindparam, select

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Words
from hermes_memory_os.base.scope import SHARED
from hermes_memory_os.graph.tables import nodes, versions
from hermes_memory_os.kernel.uri import Uri
from hermes_memory_os.kernel.writes import Origin
from hermes_memory_os.storage.schema import batches, now
from hermes_memory_os.text.normalise import tidy

MAX_CONTENT_CHARS = 20_000
MAX_PRIORITY = 10
LABELS = ("kind", "project", "day", "repeats", "occasions", "keywords", "pin")
KINDS = ("constraint", "identity", "preference", "plan", "routine", "project", "lesson")


@dataclass(frozen=True)
class Draft:
    """What a new version says."""

    content: str
    priority: int = 0
    disclosure: str = ""
    valid_until: datetime | None = None
    # The labels. Any may be empty.
    kind: str = ""  # one of `KINDS`
    project: str = ""  # that it was said in, or is about
    day: str = ""  # on which it happens, as 2026-03-31
    repeats: str = ""  # daily, weekly:mon,thu, monthly:15 or yearly:03-31
    occasions: str = ""  # on which it should come to mind, one on each line
    keywords: str = ""  # in the other language, one on each line. Unlike the glossary's, they are only searched.
    pin: str = ""  # "in" or "out", if the person has chosen whether it is in the profile

    def reworded(self, content: str) -> "Draft":
        """Without the labels that only described the old text."""
        if content == self.content:
            return self
        return replace(self, content=content, day="", repeats="", occasions="", keywords="")


@dataclass(frozen=True)
class Version:
    id: int
    namespace: str
    node_id: str
    uri: str
    content: str
    priority: int
    disclosure: str
    valid_until: datetime | None
    author: str
    stated_at: datetime
    created_at: datetime
    retired_at: datetime | None
    replaced_by: int | None
    copy_of: int | None
    kind: str = ""
    project: str = ""
    day: str = ""
    repeats: str = ""
    occasions: str = ""
    keywords: str = ""
    pin: str = ""

    @property
    def draft(self) -> Draft:
        return Draft(**{field.name: getattr(self, field.name) for field in fields(Draft)})

    @property
    def labels(self) -> dict[str, str]:
        """Those that it has."""
        return {name: value for name in LABELS if (value := getattr(self, name))}

    @property
    def shared(self) -> bool:
        return self.namespace == SHARED

    @property
    def expired(self) -> bool:
        return self.valid_until is not None and self.valid_until < now()

    def was_current_at(self, moment: datetime) -> bool:
        return self.created_at <= moment and (self.retired_at is None or moment < self.retired_at)


def clean_content(text: str) -> str:
    content = tidy(text)
    if not 0 < len(content) <= MAX_CONTENT_CHARS:
        raise MemoryOSError(
            "bad_argument",
            f"`content` must have 1 to {MAX_CONTENT_CHARS} characters, not {len(content)}. Nothing was changed. "
            "Save one fact at a time.",
            f"内容应为 1 到 {MAX_CONTENT_CHARS} 个字符，实际为 {len(content)} 个。未做任何更改。请一次保存一条事实。",
            for_person=Words(
                f"The text must have 1 to {MAX_CONTENT_CHARS:,} characters. Nothing was changed.",
                f"内容应为 1 到 {MAX_CONTENT_CHARS} 个字符。未做任何更改。",
            ),
        )
    return content


def digest(content: str) -> int:
    return zlib.crc32(content.encode())


ANY: Select[Any] = select(*(versions.c[field.name] for field in fields(Version)))
CURRENT = ANY.join_from(nodes, versions, nodes.c.version_id == versions.c.id)

_OF_NODES = CURRENT.where(nodes.c.id.in_(bindparam("ids", expanding=True)))


def fetch(connection: Connection, query: Select[Any], **parameters: Any) -> list[Version]:
    """Run a query built on `ANY` or `CURRENT`."""
    return list(starmap(Version, connection.execute(query, parameters)))


def current(connection: Connection, namespaces: Sequence[str], node_ids: Sequence[str]) -> dict[str, Version]:
    """By node id. A deleted node, or one of another namespace, is left out."""
    found = (version for ids in batches(node_ids) for version in fetch(connection, _OF_NODES, ids=ids))
    return {version.node_id: version for version in found if version.namespace in namespaces}


def by_id(connection: Connection, namespaces: Sequence[str], ids: Sequence[int]) -> dict[int, Version]:
    found = (version for some in batches(ids) for version in fetch(connection, ANY.where(versions.c.id.in_(some))))
    return {version.id: version for version in found if version.namespace in namespaces}


def ever_at(connection: Connection, namespace: str, uri: Uri) -> list[Version]:
    """Every version that was saved at the URI, of whichever node, newest first."""
    there = ANY.where(versions.c.namespace == namespace, versions.c.uri == str(uri))
    return fetch(connection, there.order_by(versions.c.id.desc()))


def with_text(connection: Connection, namespace: str, content: str) -> list[Version]:
    """The versions, current or not, that say exactly this."""
    same = ANY.where(versions.c.namespace == namespace, versions.c.digest == digest(content))
    return [version for version in fetch(connection, same) if version.content == content]


def origins_of(connection: Connection, ids: Sequence[int]) -> dict[int, Origin]:
    """Pass only the ids of versions that the caller may read."""
    query = select(versions.c.id, versions.c.origin)
    rows = (row for some in batches(ids) for row in connection.execute(query.where(versions.c.id.in_(some))))
    return {row.id: Origin.load(row.origin) for row in rows}
