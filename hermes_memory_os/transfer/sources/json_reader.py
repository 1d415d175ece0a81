"""Gives each JSON file of an import to the reader of its shape, once it is known to be within the limits."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import tzinfo
from functools import partial
from pathlib import Path

from hermes_memory_os.base.decoding import MB
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Words
from hermes_memory_os.storage.archive import Progress
from hermes_memory_os.transfer.batch import Batch
from hermes_memory_os.transfer.sources import chatgpt, claude, json_files, json_lines, mcp_memory
from hermes_memory_os.transfer.sources.json_files import JsonFile
from hermes_memory_os.transfer.sources.json_shapes import CHAT_EXPORTS, Shape, shape_of, unknown
from hermes_memory_os.transfer.sources.json_stream import over_limit
from hermes_memory_os.transfer.sources.telegram import TelegramReader

MAX_CHAT_BYTES, MAX_TURNS_BYTES, MAX_FACTS_BYTES = 4000 * MB, 250 * MB, 50 * MB
MAX_TURNS = 2_000_000  # a digest of each is held in memory

_HEAD_BYTES = 4096
_TURNS = (Shape.TURNS, Shape.WRAPPED_TURNS)
_WRAPPED = (Shape.WRAPPED_FACTS, Shape.WRAPPED_TURNS)


def is_json(path: Path) -> bool:
    """By its name or, unless that says Markdown, by its start."""
    if path.suffix.lower() in (*json_files.SUFFIXES, ".md"):
        return path.suffix.lower() != ".md"
    with json_files.on_disk(path).binary() as data:
        # Whatever the encoding, only the marks of JSON are left.
        marks = data.read(_HEAD_BYTES).translate(None, b" \t\r\n\x00\xef\xbb\xbf\xfe\xff")
    return marks.startswith((b'{"', b'[{"', b'["'))


class JsonReader:
    """For one import. Call `finish` after its last source."""

    def __init__(self, zone: tzinfo | None, speaker: str, also_forgotten: bool, progress: Progress) -> None:
        self._zone, self._also_forgotten, self._progress = zone, also_forgotten, progress
        self._telegram = TelegramReader(speaker.strip(), zone)

    def read_file(self, batch: Batch, path: Path, namespace: str) -> None:
        self._read(batch, path, [json_files.on_disk(path)], namespace)

    def read_zip(self, batch: Batch, path: Path, namespace: str) -> None:
        with json_files.in_zip(path) as files:
            self._read(batch, path, files, namespace)

    def read_unpacked_export(self, batch: Batch, folder: Path, namespace: str) -> bool:
        """Returns whether the folder is one."""
        files = json_files.chat_files_in(folder)
        if not any(map(_is_chat_export, files)):
            if (folder / "messages.html").is_file() or (folder / "export_results.html").is_file():  # Telegram's
                raise unknown(folder)
            return False
        self._read(batch, folder, files, namespace)
        return True

    def finish(self) -> None:
        if self._telegram.speaker and not self._telegram.was_used:
            raise MemoryOSError(
                "bad_argument",
                "--speaker is for a Telegram export. Nothing was imported.",
                "--speaker 只用于 Telegram 的导出。未导入任何内容。",
            )
        self._telegram.check_speaker()

    def _read(self, batch: Batch, source: Path, files: Sequence[JsonFile], namespace: str) -> None:
        total = sum(file.size for file in files)
        _check_size(source, total, MAX_CHAT_BYTES, Words("JSON", "JSON"))
        shapes = {file: shape_of(file) for file in files}
        if not files or Shape.UNKNOWN in shapes.values():
            raise unknown(source)
        turns = [file for file in files if shapes[file] in _TURNS]
        facts = [file for file in files if shapes[file] not in (*_TURNS, *CHAT_EXPORTS)]
        _check_size(source, sum(file.size for file in turns), MAX_TURNS_BYTES, Words("turns", "对话"))
        _check_size(source, sum(file.size for file in facts), MAX_FACTS_BYTES, Words("facts", "事实"))
        json_lines.check_fact_count(sum(map(_records_on_lines, facts)), source)
        _check_turn_count(sum(map(_records_on_lines, turns)), source)
        done = 0

        def on_read(position: int) -> None:
            _check_turn_count(len(batch.turns.get(namespace, ())), source)
            self._progress(f"{source.name}, kB", (done + position) // 1000, total // 1000)

        for file in files:
            self._read_one(batch, file, shapes[file], namespace, on_read)
            done += file.size
        on_read(0)
        if files[0].path != source:
            names = files[0].path.name + (f" … {files[-1].path.name}" if len(files) > 1 else "")
            en = f"{source.name}: only {names} {'were' if len(files) > 1 else 'was'} read."
            batch.notes.append(Words(en, f"{source.name}：只读取了 {names}。"))

    def _read_one(
        self, batch: Batch, file: JsonFile, shape: Shape, namespace: str, on_read: Callable[[int], None]
    ) -> None:
        with file.stream(on_read) as stream:
            if shape is Shape.CHATGPT:
                chatgpt.read(batch, stream, namespace, also_forgotten=self._also_forgotten)
            elif shape is Shape.CLAUDE:
                claude.read(batch, stream, namespace)
            elif shape is Shape.TELEGRAM:
                self._telegram.read(batch, stream, namespace)
            elif shape is Shape.MCP_MEMORY:
                mcp_memory.read(batch, stream, namespace)
            else:
                json_lines.read(batch, stream, namespace, self._zone, wrapped=shape in _WRAPPED)


def _is_chat_export(file: JsonFile) -> bool:
    with suppress(MemoryOSError):  # a folder of notes may hold any file of that name
        return shape_of(file) in CHAT_EXPORTS
    return False


def _check_size(source: Path, size: int, limit: int, what: Words) -> None:
    if size > limit:
        en = f"holds {size / MB:,.0f} MB of {what.en} where one import takes {limit // MB:,} MB"
        zh = f"含有 {size / MB:,.0f} MB 的{what.zh}，而一次最多导入 {limit // MB:,} MB"
        raise over_limit(source, Words(en, zh))


def _check_turn_count(count: int, source: Path) -> None:
    if count > MAX_TURNS:
        raise over_limit(source, Words(f"holds over {MAX_TURNS:,} turns", f"含有超过 {MAX_TURNS:,} 条对话"))


def _records_on_lines(file: JsonFile) -> int:
    """A quick count, which spares reading a file of JSON Lines that is sure to be refused."""
    with file.binary() as data:
        return sum(block.count(b"\n{") for block in iter(partial(data.read, MB), b""))
