"""Each namespace's own folder inside ours. The file tools open it for that namespace and for nobody else."""

import hashlib
import re
import shutil
from itertools import chain, count
from pathlib import Path

from hermes_memory_os.base.files import replacing
from hermes_memory_os.base.profile import data_folder, make_data_folder
from hermes_memory_os.base.scope import OWNER, holder_of

FILES = "files"
_NOTES = "memories"
_BETWEEN_ENTRIES = "\n§\n".encode()


def folder_of(home: Path, namespace: str) -> Path:
    """Only names the folder. A cron job has that of the chat that created it."""
    holder = holder_of(namespace)
    # The hash keeps apart ids that differ only in case, or in characters that a file name cannot hold.
    name = f"{re.sub(r'[^a-z0-9]+', '-', holder.lower())[:48]}-{hashlib.sha256(holder.encode()).hexdigest()[:16]}"
    return data_folder(home) / FILES / (OWNER if holder == OWNER else name)


def make_folder(home: Path, namespace: str, kind: str) -> Path:
    """Where one feature keeps a namespace's files. They are erased and merged with the namespace."""
    make_data_folder(home)
    folder = folder_of(home, namespace) / kind
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def notes_folder(home: Path, namespace: str) -> Path:
    """Where Hermes keeps the namespace's ``MEMORY.md`` and ``USER.md``. The owner keeps the existing ones."""
    return home / _NOTES if holder_of(namespace) == OWNER else folder_of(home, namespace) / _NOTES


def folders_of(home: Path, namespace: str) -> list[Path]:
    """What an erase or export of the namespace covers. The owner's notes are Hermes' own, and stay."""
    return [folder_of(home, namespace)] if holder_of(namespace) == namespace else []


def merge_folders(home: Path, source: str, target: str) -> None:
    """Notes join entry by entry. Anything else moves, under a numbered name if its own is taken. Safe to repeat."""
    old = folder_of(home, source)
    if source == target or not old.is_dir():
        return
    for name in ("MEMORY.md", "USER.md"):
        _join_notes(old / _NOTES / name, notes_folder(home, target) / name)
    for kind in old.iterdir():
        # One level down, so that an entry that is a folder, such as a research run, stays whole.
        for entry in kind.iterdir() if kind.is_dir() else [kind]:
            if not entry.name.endswith(".lock"):
                _move(entry, folder_of(home, target) / entry.relative_to(old))
    shutil.rmtree(old)


def _join_notes(source: Path, target: Path) -> None:
    from filelock import FileLock

    if not source.exists():
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{target}.lock", timeout=30):  # the lock that Hermes' memory tool takes
        texts = [path.read_bytes().replace(b"\r\n", b"\n") for path in (target, source) if path.exists()]
        entries = (entry.strip() for text in texts for entry in text.split(_BETWEEN_ENTRIES))
        with replacing(target.resolve()) as file:
            file.write(_BETWEEN_ENTRIES.join(dict.fromkeys(filter(None, entries))))
    source.unlink()


def _move(entry: Path, wanted: Path) -> None:
    wanted.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    names = chain([wanted], (wanted.with_stem(f"{wanted.stem}-{number}") for number in count(2)))
    entry.rename(next(name for name in names if not name.exists()))
