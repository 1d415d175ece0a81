"""What an import has read, before any of it is saved."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from hermes_memory_os.base.language import Words
from hermes_memory_os.base.scope import OWNER
from hermes_memory_os.evidence.store import Row
from hermes_memory_os.graph.versions import Draft
from hermes_memory_os.kernel.uri import DEFAULT_DOMAIN, MAX_DEPTH, MAX_URI_CHARS, SYSTEM, Uri
from hermes_memory_os.text.normalise import in_form, tidy
from hermes_memory_os.transfer.spool import Spool

NOTES = Uri(DEFAULT_DOMAIN, ("notes",))

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_ROOM_FOR_A_NUMBER = 12


class Earlier(NamedTuple):
    text: str
    time: datetime | None


@dataclass(eq=False)
class SourceFact:
    namespace: str
    uri: Uri  # the parent, if it is `unnamed`
    draft: Draft
    unnamed: bool = False
    was_unnamed: bool = False  # release 0.1.0 made up a name for it, under which it may be here
    # What identifies it at its source, if anything does. A later import then brings in what has changed there.
    key: str = ""
    time: datetime | None = None
    history: list[Earlier] = field(default_factory=list)  # oldest first
    aliases: list[Uri] = field(default_factory=list)
    keywords: list[str] = field(default_factory=list)
    retired: bool = False  # its source holds no current version
    accessed_at: datetime | None = None
    access_count: int = 0
    keeps_secrets: bool = False  # its source says that they were saved on purpose
    unmasked: str = ""  # its text at the source, if a secret was masked in it
    without_properties: str = ""  # a note's text, if its properties were put in front of that
    tags: list[str] = field(default_factory=list)  # only searched, and so in its `draft.keywords` too


@dataclass(frozen=True)
class Unsure:
    """A fact that its source doubts. It goes to the namespace's review list."""

    namespace: str
    uri: Uri
    draft: Draft
    key: str
    unnamed: bool = False
    quote: str = ""


def _spool_of_turns() -> Spool[Row]:
    return Spool(lambda row: len(row.text))


@dataclass
class Batch:
    label: str = ""  # for `history`
    facts: list[SourceFact] = field(default_factory=list)
    entries: dict[Path, list[SourceFact]] = field(default_factory=dict)  # of each file in the form of MEMORY.md
    unsure: list[Unsure] = field(default_factory=list)
    turns: defaultdict[str, Spool[Row]] = field(default_factory=lambda: defaultdict(_spool_of_turns))
    skipped: Counter[Words] = field(default_factory=Counter)  # by what it is and why
    notes: list[Words] = field(default_factory=list)


def author_in(namespace: str) -> str:
    """Whose turns those are that are imported into it."""
    return namespace.removeprefix("user:") if namespace.startswith("user:") else OWNER


def storable(text: str) -> str:
    """Other databases can hold what ours cannot."""
    return tidy(text.replace("\x00", " ").encode(errors="replace").decode())


def keywords_of(words: Iterable[object]) -> list[str]:
    """In the form that ``memory_graph_glossary_add`` gives them."""
    return list(dict.fromkeys(filter(None, (" ".join(storable(str(word)).lower().split()) for word in words))))


def nearest_uri(domain: str, path: str) -> Uri:
    """The valid URI that is closest to a name from a system that checked nothing. A valid one stays as it is."""
    domain = re.sub(r"[\s/:\\]+", "-", _clean(domain))[:64] or DEFAULT_DOMAIN
    domain = f"{SYSTEM}-notes" if domain == SYSTEM else domain
    room = MAX_URI_CHARS - _ROOM_FOR_A_NUMBER - len(domain)
    segments = [segment.strip() for segment in _clean(path)[:room].split("/")]
    segments = ["_" * len(segment) if segment in (".", "..") else segment for segment in segments if segment]
    if len(segments) > MAX_DEPTH:
        segments[MAX_DEPTH - 1 :] = ["-".join(segments[MAX_DEPTH - 1 :])]
    return Uri(domain, tuple(segments) or ("untitled",))


def _clean(text: str) -> str:
    return in_form("NFC", _CONTROL.sub(" ", text).encode(errors="replace").decode()).strip()
