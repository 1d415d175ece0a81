"""The one format of exports and backups: a zip file of JSON Lines. docs/export-format.md defines it.

It records no time of writing, so the same content gives the same bytes.
"""

import codecs
import hashlib
import json
import os
import shutil
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from io import BufferedIOBase, BufferedReader, RawIOBase
from pathlib import Path, PurePosixPath
from typing import IO, Any, Literal, cast

from pydantic import BaseModel, NonNegativeInt
from sqlalchemy import Connection, Table

from hermes_memory_os.base.decoding import MB
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.files import whole_or_nothing
from hermes_memory_os.base.installation import upgrade_advice
from hermes_memory_os.base.language import Words
from hermes_memory_os.storage import migrate, rows, zip_limits

VERSION = 1
MANIFEST = "manifest.json"
MAX_ROW_BYTES = 16 * MB  # and of the manifest
MAX_CHANGESET_BYTES = 1000 * MB  # that of an import lists each of its facts
_MAX_BLANK_LINES = 1000  # beside one after each row

# Called with what is being worked on, and how many of how many are done.
Progress = Callable[[str, int, int], None]

_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), sort_keys=True).encode


class Manifest(BaseModel):
    format: Literal["hermes-memory-os"] = "hermes-memory-os"
    version: int = VERSION
    revision: str
    namespace: str | None  # the person's or room's; None for the whole store
    rows: dict[str, NonNegativeInt]
    last_ids: dict[str, NonNegativeInt]
    files: list[str]


def quietly(_what: str, _done: int, _total: int) -> None: ...


def write(
    connection: Connection,
    path: Path,
    *,
    names: list[str] | None = None,
    files: Mapping[str, Path] | None = None,
    progress: Progress = quietly,
) -> Manifest:
    """Write the namespaces `names`, of which the first is the holder's, or else the whole store."""
    tables = sorted(rows.reflect(connection), key=lambda table: table.name)
    counts = {table.name: rows.count(connection, table, names) for table in tables}
    with whole_or_nothing(path) as output, zipfile.ZipFile(output, "w") as zipped:
        for table in tables:
            with zipped.open(_entry(f"tables/{table.name}.jsonl"), "w", force_zip64=True) as member:
                member.writelines(_chunks(connection, table, names, counts[table.name], progress))
        manifest = Manifest(
            revision=migrate.stored_revision(connection) or "",
            namespace=names[0] if names else None,
            rows=counts,
            last_ids=rows.last_ids(connection, tables),
            files=[name for name, file in sorted((files or {}).items()) if _add_file(zipped, name, file)],
        )
        zipped.writestr(_entry(MANIFEST), manifest.model_dump_json(indent=2) + "\n")
    return manifest


def digests(connection: Connection, progress: Progress = quietly) -> dict[str, str]:
    """The SHA-256 of each table, as `write` would write it."""
    found = {}
    for table in rows.reflect(connection):
        digest = hashlib.sha256()
        for chunk in _chunks(connection, table, None, rows.count(connection, table), progress):
            digest.update(chunk)
        found[table.name] = digest.hexdigest()
    return found


class Archive:
    """A zip file, or the folder that it was unpacked to."""

    def __init__(self, path: Path, *, just_written: bool = False) -> None:
        """What this process has `just_written` is not held to the limits on zip files."""
        self.path = path
        with self._reporting(""):
            if not (just_written or path.is_dir()):
                zip_limits.check(path)
            self._zipped = None if path.is_dir() else zipfile.ZipFile(path)
        # A folder that was zipped again has its own name in front.
        inside = [name for name in self._zipped.namelist() if name.endswith(MANIFEST)] if self._zipped else []
        self._prefix = min(inside, key=len, default="").removesuffix(MANIFEST)
        self.manifest = self._manifest()

    def close(self) -> None:
        if self._zipped:
            self._zipped.close()

    def rows(self, table: Table) -> Iterator[rows.Record]:
        """Ready to insert into `table`, which is of the archive's revision."""
        name, decode, seen = f"tables/{table.name}.jsonl", rows.decoder(table), 0
        longest = MAX_CHANGESET_BYTES if table.name == "changesets" else MAX_ROW_BYTES
        with self._reporting(name), self._open(name) as member:
            for number, line in enumerate(iter(partial(member.readline, longest + 1), b""), 1):
                if len(line) > longest:
                    en, zh = f"is over {longest // MB:,} MB", f"超过 {longest // MB:,} MB"
                    raise self._too_large(Words(f"line {number} of {name} {en}", f"{name} 第 {number} 行{zh}"))
                if number > 2 * seen + _MAX_BLANK_LINES:
                    raise self.flaw(Words(f"{name} is mostly blank lines", f"{name} 中大多是空行"))
                if line := line.removeprefix(codecs.BOM_UTF8).strip():
                    try:
                        row = decode(json.loads(line.decode()))
                    except (ValueError, MemoryOSError) as error:
                        why = error.words if isinstance(error, MemoryOSError) else Words(str(error), "不是有效的 JSON")
                        cause = Words(f"{name}, line {number}: {why.en}", f"{name} 第 {number} 行：{why.zh}")
                        raise self.flaw(cause) from None
                    seen += 1
                    yield row
        if seen != (promised := self.manifest.rows.get(table.name)):
            cause = Words(
                f"{name} has {seen} rows, where {MANIFEST} says {promised}",
                f"{name} 有 {seen} 行，而 {MANIFEST} 记录的是 {promised} 行",
            )
            raise self.flaw(cause)

    def digest(self, table: str) -> str:
        with self._reporting(table), self._open(f"tables/{table}.jsonl") as member:
            return hashlib.file_digest(cast(BufferedIOBase, member), "sha256").hexdigest()

    def extract(self, name: str, target: Path) -> None:
        with self._reporting(f"files/{name}"):
            source = self._open(f"files/{name}")
        target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with source, self._reporting(f"files/{name}"), whole_or_nothing(target) as output:
            shutil.copyfileobj(source, output)

    def flaw(self, cause: Words) -> MemoryOSError:
        return MemoryOSError(
            "bad_export",
            f"Cannot use {self.path} as an export or backup: {cause.en}. Nothing was changed.",
            f"无法把 {self.path} 用作导出文件或备份：{cause.zh}。未做任何更改。",
        )

    def _too_large(self, cause: Words, advice: Words = Words("", "")) -> MemoryOSError:  # noqa: B008
        return MemoryOSError(
            "too_large",
            f"Nothing was changed, because {self.path} is over a limit: {cause.en}{advice.en}.",
            f"{self.path} 超出上限，未做任何更改：{cause.zh}{advice.zh}。",
        )

    def _open(self, name: str) -> IO[bytes]:
        if self._zipped:  # whose own `readline` is slow when it is given a limit
            return BufferedReader(cast(RawIOBase, self._zipped.open(self._prefix + name)))
        return (self.path / name).open("rb")

    def _manifest(self) -> Manifest:
        with self._reporting(MANIFEST), self._open(MANIFEST) as member:
            try:
                written: Any = json.loads(member.read(MAX_ROW_BYTES))
                is_newer = written["format"] == "hermes-memory-os" and (
                    written["version"] > VERSION or written["revision"] > migrate.revisions()[-1]
                )
                manifest = None if is_newer else Manifest.model_validate(written)
            except (ValueError, KeyError, TypeError):
                cause = Words(f"its {MANIFEST} is not one of ours", f"其中的 {MANIFEST} 不是本插件生成的")
                raise self.flaw(cause) from None
        if manifest is None:
            raise MemoryOSError(
                "export_too_new",
                f"{self.path} is from a newer release. Nothing was changed. {upgrade_advice().en}",
                f"{self.path} 来自更新的版本。未做任何更改。{upgrade_advice().zh}",
            )
        if manifest.revision not in migrate.revisions():
            revision = repr(manifest.revision)
            raise self.flaw(Words(f"no release has had the revision {revision}", f"没有哪个版本使用过格式 {revision}"))
        for name in manifest.files:
            path = PurePosixPath(name)
            is_windows_path = os.name == "nt" and ("\\" in name or ":" in name)
            if path.is_absolute() or ".." in path.parts or not path.parts or is_windows_path:
                cause = Words(f"the file {name!r} lies outside the data folder", f"文件 {name!r} 位于数据目录之外")
                raise self.flaw(cause)
        return manifest

    @contextmanager
    def _reporting(self, name: str) -> Iterator[None]:
        try:
            yield
        except (KeyError, FileNotFoundError):
            missing = Words(f"{name} is missing", f"缺少 {name}")
            raise self.flaw(missing if name else Words("there is no such file", "没有这个文件")) from None
        except zip_limits.ZipTooLarge as error:
            advice = Words("; if you trust it, unpack it and name the folder", "；如果来源可信，请先解压，再指定该目录")
            raise self._too_large(error.words, advice) from None
        except RecursionError:
            raise self._too_large(Words(f"{name} is nested too deeply", f"{name} 嵌套过深")) from None
        except MemoryError:
            raise self._too_large(Words(f"{name} does not fit into memory", f"内存不足以读取 {name}")) from None
        except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError) as error:
            cause = Words(
                f"it is damaged, cut short or no zip file ({error})", f"已损坏、不完整或不是 zip 文件（{error}）"
            )
            raise self.flaw(cause) from error


def _chunks(
    connection: Connection, table: Table, names: Collection[str] | None, total: int, progress: Progress
) -> Iterator[bytes]:
    lines = []
    for done, record in enumerate(rows.read(connection, table, names), 1):
        lines.append(f"{_encode(record)}\n")
        if len(lines) == rows.BATCH:
            yield _bytes(lines)
            lines = []
            progress(table.name, done, total)
    yield _bytes(lines)


def _bytes(lines: list[str]) -> bytes:
    # A JSON column can hold a lone surrogate, which this writes as its JSON escape.
    return "".join(lines).encode(errors="backslashreplace")


def _entry(name: str) -> zipfile.ZipInfo:
    entry = zipfile.ZipInfo(name)
    entry.compress_type, entry.create_system, entry.external_attr = zipfile.ZIP_DEFLATED, 3, 0o100600 << 16
    return entry


def _add_file(zipped: zipfile.ZipFile, name: str, file: Path) -> bool:
    try:
        source = file.open("rb")
    except FileNotFoundError:  # Hermes is running, and has removed it since it was listed
        return False
    with source, zipped.open(_entry(f"files/{name}"), "w", force_zip64=True) as member:
        shutil.copyfileobj(source, member)
    return True
