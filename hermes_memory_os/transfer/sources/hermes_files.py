"""Hermes' own ``MEMORY.md`` and ``USER.md``: a fact for each entry."""

import hashlib
import re
from pathlib import Path

from hermes_memory_os.base.decoding import read_text
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.graph.versions import Draft
from hermes_memory_os.kernel.uri import Uri
from hermes_memory_os.text.normalise import tidy
from hermes_memory_os.transfer.batch import NOTES, SourceFact
from hermes_memory_os.transfer.sources.note_files import MAX_NOTE_BYTES
from hermes_memory_os.transfer.sources.parts import parts_of

PARENTS = {"memory.md": NOTES, "user.md": Uri("core", ("user",))}
# Hermes separates entries by a line that holds only a section sign.
_SEPARATOR = re.compile(r"^[^\S\n]*§[^\S\n]*$", re.MULTILINE)


def files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*") if path.name.lower() in PARENTS)


def own_files(home: Path) -> list[Path]:
    if files := files_in(folder := home / "memories"):
        return files
    raise MemoryOSError(
        "nothing_to_import",
        f"There is no MEMORY.md or USER.md in {folder}. Nothing was changed.",
        f"{folder} 中没有 MEMORY.md 或 USER.md。未做任何更改。",
    )


def parent_for(file: Path) -> Uri:
    return PARENTS.get(file.name.lower(), NOTES)


def has_separators(text: str) -> bool:
    return _SEPARATOR.search(text) is not None


def facts(file: Path, namespace: str) -> list[SourceFact]:
    found = []
    for entry in _whole_entries(file):
        first, *rest = parts_of(entry)
        # By their numbered keys, the parts of a long entry are searched for secrets as one text.
        key = f"entry {namespace} {hashlib.sha256(entry.encode()).hexdigest()}" if rest else ""
        keyed = [(key, first), *((f"{key} {number}", part) for number, part in enumerate(rest, 2))]
        found += [SourceFact(namespace, parent_for(file), Draft(text), unnamed=True, key=key) for key, text in keyed]
    return found


def entries(file: Path) -> list[str]:
    """One that is too long for a fact comes in parts."""
    return [part for entry in _whole_entries(file) for part in parts_of(entry)]


def _whole_entries(file: Path) -> list[str]:
    return [entry for entry in map(tidy, _SEPARATOR.split(read_text(file, MAX_NOTE_BYTES))) if entry]
