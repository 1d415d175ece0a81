"""Tells from each path what kind of source it is, and reads them all into one `Batch`."""

import zipfile
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from hermes_memory_os.kernel.core import Core
from hermes_memory_os.storage import zip_limits
from hermes_memory_os.storage.archive import MANIFEST
from hermes_memory_os.transfer.batch import Batch
from hermes_memory_os.transfer.sources import (
    conversations,
    databases,
    hermes_files,
    holographic,
    json_files,
    markdown,
    memory_lists,
)
from hermes_memory_os.transfer.sources.json_reader import JsonReader, is_json
from hermes_memory_os.transfer.sources.json_shapes import unknown

# Text, or partly so, which would otherwise pass for a list of memories.
_NOT_READ = (".csv", ".tsv", ".yaml", ".yml", ".html", ".htm", ".xml", ".enex", ".opml", ".rtf", ".pdf", ".vcf", ".ics")


def is_export(path: Path) -> bool:
    """Whether it is one of ours. A zip that cannot be opened counts, and is reported as a damaged one."""
    if path.is_dir():
        return (path / MANIFEST).is_file() and (path / "tables").is_dir()
    if not _is_zip(path):
        return False
    try:
        names = [PurePosixPath(member.filename.replace("\\", "/")) for member in zip_limits.members_of(path)]
    except zip_limits.ZipTooLarge:  # it is refused when it is read
        return False
    except (OSError, zipfile.BadZipFile, ValueError, NotImplementedError):
        return True
    with_manifest = {name.parent for name in names if name.name == MANIFEST}
    with_tables = {name.parent.parent for name in names if name.match("tables/*.jsonl")}
    if with_manifest & with_tables:
        return True
    # One of ours that lacks either counts too. But other programs have such files as well, such as Obsidian's plugins.
    is_anothers = any(json_files.is_chat_file(name.name) or name.suffix.lower() == ".md" for name in names)
    return not is_anothers and bool(with_manifest or with_tables)


def path_of(core: Core, source: str) -> Path:
    """A word names the profile's own database. To mean a file of that name, write ``./conversations``."""
    if source.lower() == "holographic":
        return holographic.default_file(core.config)
    return core.home / "state.db" if source.lower() == "conversations" else Path(source).expanduser()


def read(
    core: Core, paths: Sequence[Path], namespace: str, past: conversations.ConversationReader, json: JsonReader
) -> Batch:
    """No paths means the profile's own MEMORY.md and USER.md."""
    paths, zone = paths or hermes_files.own_files(core.home), core.config.timezone
    batch = Batch(", ".join(path.name for path in paths)[:500])
    for path in paths:
        suffix = path.suffix.lower()
        if path.is_dir():
            if not json.read_unpacked_export(batch, path, namespace):
                markdown.read_folder(batch, path, namespace, zone)
        elif _is_zip(path):
            json.read_zip(batch, path, namespace)
        elif suffix == ".db" or _starts(path, b"SQLite format 3\x00"):
            _read_database(batch, path, namespace, past)
        elif is_json(path):
            json.read_file(batch, path, namespace)
        elif suffix in _NOT_READ:
            raise unknown(path)
        elif listed := memory_lists.facts(path, namespace, zone):
            batch.entries[path] = listed
            batch.facts += listed
        elif markdown.is_note(path):
            markdown.read_note(batch, path, Path(path.name), namespace, zone)
        else:
            batch.entries[path] = hermes_files.facts(path, namespace)
            batch.facts += batch.entries[path]
    json.finish()
    return batch


def _read_database(batch: Batch, path: Path, namespace: str, past: conversations.ConversationReader) -> None:
    tables = databases.tables_of(path)
    if tables >= holographic.TABLES:
        holographic.read(batch, path, namespace)
    elif tables >= conversations.TABLES:
        past.read(batch, path, namespace)
    else:
        raise unknown(path)


def _is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" or (_starts(path, b"PK\x03\x04") and zipfile.is_zipfile(path))


def _starts(path: Path, mark: bytes) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(mark)) == mark
