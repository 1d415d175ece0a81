"""Imports Hermes' own ``MEMORY.md`` and ``USER.md`` into the owner's graph. The files are only read."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Connection

from hermes_memory_os.core import Core
from hermes_memory_os.errors import MemoryOSError
from hermes_memory_os.graph import edits, versions
from hermes_memory_os.graph.change import Change
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.graph.uri import Uri
from hermes_memory_os.graph.versions import MAX_CONTENT_CHARS, Draft
from hermes_memory_os.scope import OWNER, Scope
from hermes_memory_os.text.decoding import read_text
from hermes_memory_os.text.normalise import tidy

_PARENTS = {"memory.md": Uri("core", ("notes",)), "user.md": Uri("core", ("user",))}
# Hermes separates entries by a line that holds only a section sign.
_SEPARATOR = re.compile(r"^[^\S\n]*§[^\S\n]*$", re.MULTILINE)


@dataclass(frozen=True)
class Imported:
    file: Path
    parent: Uri
    new: list[str]
    known: int


def import_files(core: Core, files: Sequence[Path], *, dry_run: bool) -> list[Imported]:
    """All or nothing, as one change that `undo` takes back. No files means the profile's own."""
    parsed = [(file, _parent_for(file), _entries(file)) for file in files or _own_files(core.home)]

    def plan(connection: Connection) -> list[Imported]:
        seen: set[str] = set()
        report = []
        for file, parent, entries in parsed:
            new = [text for text in dict.fromkeys(entries) if text not in seen and not _known(connection, text)]
            seen.update(new)
            report.append(Imported(file, parent, new, len(entries) - len(new)))
        return report

    def write(change: Change) -> list[Imported]:
        report = plan(change.connection)
        for item in report:
            for text in item.new:
                edits.add(change, item.parent, "", Draft(text))
        if filled := [item for item in report if item.new]:
            change.record("import", filled[0].parent, ", ".join(item.file.name for item in filled))
        return report

    return core.database.read(plan, OWNER) if dry_run else Graph(core, Scope.owner()).change(write)


def _known(connection: Connection, text: str) -> bool:
    """A corrected entry counts too, so that a second import does not put the old text beside the new."""
    return any(not old.retired_at or old.replaced_by for old in versions.with_text(connection, OWNER, text))


def _own_files(home: Path) -> list[Path]:
    folder = home / "memories"
    if files := sorted(path for path in folder.glob("*") if path.name.lower() in _PARENTS):
        return files
    raise MemoryOSError(
        "nothing_to_import",
        f"There is no MEMORY.md or USER.md in {folder}. Nothing was changed.",
        f"{folder} 中没有 MEMORY.md 或 USER.md。未做任何更改。",
    )


def _parent_for(file: Path) -> Uri:
    return _PARENTS.get(file.name.lower(), _PARENTS["memory.md"])


def _entries(file: Path) -> list[str]:
    entries = [entry for entry in map(tidy, _SEPARATOR.split(read_text(file))) if entry]
    for number, entry in enumerate(entries, 1):
        if len(entry) > MAX_CONTENT_CHARS:
            raise MemoryOSError(
                "entry_too_long",
                f"Entry {number} of {file} is over {MAX_CONTENT_CHARS} characters. Nothing was imported. "
                "Split it with lines that hold only §.",
                f"{file} 的第 {number} 条超过 {MAX_CONTENT_CHARS} 个字符，未导入任何内容。请用只含 § 的行把它分开。",
            )
    return entries
