"""Tells from each path what kind of source it is, and reads them all into one `Batch`."""

import zipfile
from collections.abc import Sequence
from pathlib import Path

from hermes_memory_os.base.decoding import read_text
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.storage.archive import MANIFEST
from hermes_memory_os.transfer.batch import Batch
from hermes_memory_os.transfer.sources import conversations, databases, hermes_files, holographic, json_lines, markdown

_JSON = (".jsonl", ".ndjson", ".json")


def is_export(path: Path) -> bool:
    if path.is_dir():
        return (path / MANIFEST).is_file() and (path / "tables").is_dir()
    return path.suffix.lower() == ".zip" or (_starts(path, b"PK\x03\x04") and zipfile.is_zipfile(path))


def path_of(core: Core, source: str) -> Path:
    """A word names the profile's own database. To mean a file of that name, write ``./conversations``."""
    if source.lower() == "holographic":
        return holographic.default_file(core.config)
    return core.home / "state.db" if source.lower() == "conversations" else Path(source).expanduser()


def read(core: Core, paths: Sequence[Path], namespace: str, past: conversations.ConversationReader) -> Batch:
    """No paths means the profile's own MEMORY.md and USER.md."""
    paths, zone = paths or hermes_files.own_files(core.home), core.config.timezone
    batch = Batch(", ".join(path.name for path in paths)[:500])
    for path in paths:
        suffix = path.suffix.lower()
        if path.is_dir():
            markdown.read_folder(batch, path, namespace, zone)
        elif suffix == ".db" or _starts(path, b"SQLite format 3\x00"):
            _read_database(batch, path, namespace, past)
        elif suffix in _JSON or (suffix != ".md" and read_text(path).lstrip().startswith('{"')):
            json_lines.read(batch, path, namespace, zone)
        elif suffix in (".csv", ".tsv", ".yaml", ".yml", ".html", ".xml"):
            raise _unknown(path)
        elif markdown.is_note(path):
            markdown.read_note(batch, path, Path(path.name), namespace, zone)
        else:
            batch.entries[path] = hermes_files.facts(path, namespace)
            batch.facts += batch.entries[path]
    return batch


def _read_database(batch: Batch, path: Path, namespace: str, past: conversations.ConversationReader) -> None:
    tables = databases.tables_of(path)
    if tables >= holographic.TABLES:
        holographic.read(batch, path, namespace)
    elif tables >= conversations.TABLES:
        past.read(batch, path, namespace)
    else:
        raise _unknown(path)


def _starts(path: Path, mark: bytes) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(mark)) == mark


def _unknown(path: Path) -> MemoryOSError:
    return MemoryOSError(
        "unknown_format",
        f"{path} is none of: Markdown, JSON Lines, an export, the holographic provider's database, Hermes' state.db. "
        "Nothing was imported.",
        f"{path} 不是 Markdown、JSON Lines、导出文件、holographic 的数据库或 Hermes 的 state.db。未导入任何内容。",
    )
