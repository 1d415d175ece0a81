"""Which facts each entry stood for when we last looked. Without it, nobody could tell which side has changed since.

It lies beside the notes, because it describes those files: machines that share a store each have their own. It holds
no text.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import BaseModel, ValidationError

from hermes_memory_os.base.files import replacing
from hermes_memory_os.capture import notes
from hermes_memory_os.graph.versions import Version, digest
from hermes_memory_os.people.folders import notes_folder
from hermes_memory_os.text.normalise import tidy

NAME = ".memory-os-ledger.json"
_LOCK_SECONDS = 5

# By node, the digest of what the fact said. An entry has one fact with its own text, or else those that it shortens.
Link = dict[str, int]


class Page(BaseModel):
    """Of one file."""

    links: dict[int, Link] = {}  # by the entry's key. An empty link is of an entry that is not to become a fact.
    taken_out: Link = {}  # the facts whose entries went with them, and come back after an undo


class Ledger(BaseModel):
    pages: dict[str, Page] = {}  # by the file's name


def text_of(entry: str) -> str:
    """As a fact holds it. An editor may have put a byte order mark before the first entry."""
    return tidy(entry.lstrip("\ufeff"))


def key_of(entry: str) -> int:
    return digest(text_of(entry).encode(errors="replace").decode())


def link_to(facts: Iterable[Version]) -> Link:
    return {fact.node_id: digest(fact.content) for fact in facts}


def has_notes(home: Path, namespace: str) -> bool:
    folder = notes_folder(home, namespace)
    return any((folder / name).exists() for name in (*notes.FILES.values(), NAME))


def read(home: Path, namespace: str) -> Ledger:
    """One that is damaged counts as empty. Entries then find their facts again by their text."""
    try:
        return Ledger.model_validate_json((notes_folder(home, namespace) / NAME).read_bytes())
    except (FileNotFoundError, ValidationError):
        return Ledger()


@contextmanager
def opened(home: Path, namespace: str) -> Iterator[Ledger]:
    """To change it. The lock is not Hermes' own, so a slow store never holds up its memory tool."""
    from filelock import FileLock

    path = notes_folder(home, namespace) / NAME
    with FileLock(f"{path}.lock", timeout=_LOCK_SECONDS):
        ledger = read(home, namespace)
        before = ledger.model_dump_json()
        try:
            yield ledger
        finally:  # what was done to one file holds, also if the other cannot be used
            if (after := ledger.model_dump_json()) != before:
                with replacing(path) as draft:
                    draft.write(after.encode())
