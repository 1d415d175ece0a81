"""Finds and opens the JSON files of a source, on the disk or in a zip. Nothing is unpacked."""

import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path, PurePath, PurePosixPath
from typing import IO

from hermes_memory_os.base.decoding import MB, cannot_read, read_text
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Words
from hermes_memory_os.storage import zip_limits
from hermes_memory_os.transfer.sources import note_files
from hermes_memory_os.transfer.sources.json_stream import JsonStream

SUFFIXES = (".jsonl", ".ndjson", ".json")

_OTHER_ENCODINGS_UP_TO = 50 * MB  # since such a file is decoded whole
_ENCRYPTED = 1
_CHAT_FILE = re.compile(r"(?:conversations(?:-\d+)?|result)\.json", re.IGNORECASE)
_MEMORIES = re.compile(r"memories(?:/[^./][^/]*)?\.json", re.IGNORECASE)
_OF_A_VAULT = (".obsidian", "logseq", ".foam", "dendron.yml")


@dataclass(frozen=True)
class JsonFile:
    path: Path  # for a member of a zip, as if the zip were a folder
    size: int
    zipped: tuple[zipfile.ZipFile, zipfile.ZipInfo] | None = None

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        with _reporting(self.path):
            opened = self.zipped[0].open(self.zipped[1]) if self.zipped else self.path.open("rb")
            with opened:
                yield opened

    @contextmanager
    def stream(self, on_read: Callable[[int], None] = lambda _: None) -> Iterator[JsonStream]:
        """`on_read` is told how many bytes have been read."""
        if not self.zipped and self.size <= _OTHER_ENCODINGS_UP_TO and not self._is_utf8():
            yield JsonStream(self.path, io.StringIO(read_text(self.path)).read)
            return
        with self.binary() as data, io.TextIOWrapper(data, encoding="utf-8") as text:

            def read(chars: int) -> str:
                on_read(data.tell())
                return text.read(chars)

            yield JsonStream(self.path, read)

    def _is_utf8(self) -> bool:
        with self.binary() as data, io.TextIOWrapper(data, encoding="utf-8") as text:
            try:
                return not any("\x00" in block for block in iter(partial(text.read, MB), ""))
            except UnicodeDecodeError:
                return False


def on_disk(path: Path) -> JsonFile:
    with _reporting(path):
        return JsonFile(path, path.stat().st_size)


@dataclass(frozen=True)
class Bundle:
    """What a folder or a zip holds."""

    chats: list[JsonFile]  # named as in a chat export
    others: list[JsonFile]  # the JSON that may be Claude's memories or, in a zip without chats, anything
    has_notes: bool  # which in an export are files that somebody sent or uploaded
    is_vault: bool


def is_chat_file(name: str) -> bool:
    return _CHAT_FILE.fullmatch(PurePosixPath(name).name) is not None


def in_folder(folder: Path) -> Bundle:
    """Unpacking often puts one more folder around an export."""
    inside = [path for path in folder.glob("*") if not _is_hidden(path.name)]
    top = inside[0] if len(inside) == 1 and inside[0].is_dir() and inside[0].name != "memories" else folder
    files = [path for path in sorted([*top.glob("*"), *top.glob("memories/*.json")]) if path.is_file()]
    chats = [on_disk(path) for path in files if path.parent == top and is_chat_file(path.name)]
    others = [on_disk(path) for path in files if _may_be_memories(path.relative_to(top))]
    has_notes = any(_is_note(path.relative_to(top)) for path in islice(top.rglob("*"), note_files.MAX_NOTES))
    return Bundle(chats, others, has_notes, is_vault=any((top / mark).exists() for mark in _OF_A_VAULT))


@contextmanager
def in_zip(path: Path) -> Iterator[Bundle]:
    with _reporting(path):
        every = {PurePosixPath(entry.filename.replace("\\", "/")): entry for entry in zip_limits.members_of(path)}
    names = sorted(name for name in every if not any(map(_is_hidden, name.parts)))
    has_notes = any(map(_is_note, names))
    if chats := _outermost([name for name in names if is_chat_file(name.name)]):
        top = chats[0].parent
        others = [name for name in names if name.is_relative_to(top) and _may_be_memories(name.relative_to(top))]
    elif not has_notes and any(name.suffix.lower() == ".zip" for name in names):
        raise MemoryOSError(
            "bad_import",
            f"{path} holds other zips. Nothing was imported; unpack it, and import those with the conversations.",
            f"{path} 里还有别的 zip。未导入任何内容，请先解压，再导入含有对话的那些 zip。",
        )
    else:
        others = _outermost([name for name in names if name.suffix.lower() in SUFFIXES])
    members = [every[name] for name in (*chats, *others)]
    if any(member.flag_bits & _ENCRYPTED for member in members):
        raise _unreadable(path, Words("it has a password", "它设有密码"))
    with _reporting(path):
        zip_limits.check(path, members)
        archive = zipfile.ZipFile(path)

    def file(name: PurePosixPath) -> JsonFile:
        return JsonFile(path / str(name).lstrip("/"), every[name].file_size, (archive, every[name]))

    with archive:
        is_vault = any(part in _OF_A_VAULT for name in every for part in name.parts[:2])
        yield Bundle([*map(file, chats)], [*map(file, others)], has_notes, is_vault)


def _outermost(names: list[PurePosixPath]) -> list[PurePosixPath]:
    """Deeper ones are files that somebody sent or uploaded."""
    top = min((len(name.parts) for name in names), default=0)
    return [name for name in names if len(name.parts) == top]


def _may_be_memories(name: PurePath) -> bool:
    return _MEMORIES.fullmatch(name.as_posix()) is not None


def _is_note(name: PurePath) -> bool:
    return name.suffix.lower() in note_files.SUFFIXES and not any(map(_is_hidden, name.parts))


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name == "__MACOSX"


@contextmanager
def _reporting(path: Path) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError:
        raise MemoryOSError(
            "unknown_encoding",
            f"{path} is zipped or large, and so must be UTF-8. Nothing was changed; save it as UTF-8 and try again.",
            f"{path} 是压缩的或很大的文件，必须是 UTF-8 编码。未做任何更改，请另存为 UTF-8 后重试。",
        ) from None
    except zip_limits.ZipTooLarge as error:
        raise MemoryOSError(
            "too_large",
            f"Nothing was imported from {path}, since {error.words.en}; if you trust it, import it unpacked.",
            f"未从 {path} 导入任何内容：{error.words.zh}；如果来源可信，请解压后再导入。",
        ) from None
    except OSError as error:
        raise cannot_read(path, error) from error
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise _unreadable(path, Words("it is damaged", "它已损坏")) from error


def _unreadable(path: Path, cause: Words) -> MemoryOSError:
    return MemoryOSError(
        "bad_import",
        f"Cannot unpack {path}: {cause.en}. Nothing was imported; import it unpacked, or download it again.",
        f"无法解压 {path}：{cause.zh}。未导入任何内容，请重新下载，或解压后再导入。",
    )
