"""Recognises exports and backups outside Hermes' home. They hold copies of its private data and are closed too."""

import json
import re
import zipfile
from pathlib import Path

from hermes_memory_os.base.profile import data_folder, make_data_folder
from hermes_memory_os.storage import zip_limits

WRITTEN = "exports.jsonl"  # the path of each one that this profile wrote

# The names that `export`, `backup` and `hermes backup` choose.
_DEFAULT_NAME = re.compile(r"(?:memory-os|hermes-backup)-\d{4}-?\d\d-?\d\d-\d{6}", re.IGNORECASE)
# One of these is in each of their zip files.
_MEMBERS = {"namespaces.jsonl", "memory.db", "state.db"}
# How a page of a Markdown export begins.
_PAGE = re.compile(rb"---\r?\n(?:uri: .*\nmemory_of: |kind: conversations\r?\n)")


def note(home: Path, path: Path) -> None:
    """Call it before writing there. Our own folder is closed already."""
    if not path.is_relative_to(data_folder(home)) and path.resolve() not in _written(home):
        with (make_data_folder(home) / WRITTEN).open("a", encoding="utf-8") as listing:
            listing.write(json.dumps(str(path.resolve())) + "\n")


def is_in_one(home: Path, path: Path) -> bool:
    """Whether the path is an export or a backup, or lies in one, also after that was copied, renamed or unpacked."""
    if any(_DEFAULT_NAME.match(name) for name in path.parts):
        return True
    if any(path.is_relative_to(export) for export in _written(home) if export.exists()):
        return True
    if any((folder / "tables" / "namespaces.jsonl").is_file() for folder in (path, *path.parents)):
        return True
    return path.is_file() and _has_the_contents_of_one(path)


def lies_below(home: Path, folder: Path) -> bool:
    """Whether the folder holds one. Unless we wrote it, only the top level is looked at: a whole walk is too slow."""
    if any(export.is_relative_to(folder) for export in _written(home) if export.exists()):
        return True
    return any(_DEFAULT_NAME.match(entry.name) for entry in folder.glob("*"))


def _has_the_contents_of_one(file: Path) -> bool:
    if zipfile.is_zipfile(file):
        try:
            return any(member.filename.rpartition("/")[2] in _MEMBERS for member in zip_limits.members_of(file))
        except zip_limits.ZipTooLarge:  # it may be one
            return True
    with file.open("rb") as start:
        return bool(_PAGE.match(start.read(4096)))


def _written(home: Path) -> list[Path]:
    listing = data_folder(home) / WRITTEN
    return [Path(json.loads(line)) for line in listing.read_bytes().splitlines()] if listing.exists() else []
