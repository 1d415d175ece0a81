"""Finds the notes in a folder, and refuses a folder that is too large before any of them is read."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from hermes_memory_os.base.decoding import MB
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Words

SUFFIXES = (".md", ".markdown", ".txt")
MAX_NOTE_BYTES = 10 * MB
MAX_FOLDER_BYTES = 100 * MB
MAX_NOTES = 100_000
MAX_ENTRIES = 500_000  # of any kind, such as attachments

# An editor's or a tool's own, like the hidden .obsidian and .trash. Logseq keeps old copies of every page.
_NOT_THE_PERSONS = ("__MACOSX", "node_modules", "logseq/bak", "logseq/version-files")


@dataclass
class NoteFiles:
    notes: list[Path] = field(default_factory=list)
    others: int = 0
    unreadable: list[OSError] = field(default_factory=list)


def find(folder: Path) -> NoteFiles:
    found, notes, waiting = NoteFiles(), list[str](), [str(folder)]
    entries = size = 0
    while waiting:
        try:
            with os.scandir(waiting.pop()) as listing:
                for entry in listing:
                    entries += 1
                    if entry.name.startswith("."):
                        continue
                    if entry.is_dir(follow_symlinks=False):
                        waiting += [] if _is_a_tools(entry.path) else [entry.path]
                    elif entry.name.lower().endswith(SUFFIXES) and os.path.isfile(entry):  # noqa: PTH113
                        notes.append(entry.path)
                        note_size = entry.stat().st_size
                        size += note_size if note_size <= MAX_NOTE_BYTES else 0  # a larger one is left out unread
                    else:
                        found.others += 1
                    if size > MAX_FOLDER_BYTES or len(notes) > MAX_NOTES or entries > MAX_ENTRIES:
                        raise _too_large(folder, size, len(notes))
        except OSError as error:
            found.unreadable.append(error)
    found.notes = sorted(map(Path, notes))
    return found


def _is_a_tools(folder: str) -> bool:
    return any(Path(folder).match(name) for name in _NOT_THE_PERSONS)


def _too_large(folder: Path, size: int, notes: int) -> MemoryOSError:
    if size > MAX_FOLDER_BYTES:
        limit = Words(f"{MAX_FOLDER_BYTES // MB} MB of notes", f"{MAX_FOLDER_BYTES // MB} MB 笔记")
    elif notes > MAX_NOTES:
        limit = Words(f"{MAX_NOTES:,} notes", f"{MAX_NOTES:,} 篇笔记")
    else:
        limit = Words(f"{MAX_ENTRIES:,} files", f"{MAX_ENTRIES:,} 个文件")
    return MemoryOSError(
        "too_large",
        f"{folder} holds over {limit.en}, so nothing was imported; import its subfolders one at a time.",
        f"{folder} 中有超过 {limit.zh}，未导入任何内容，请逐个导入其中的子目录。",
    )
