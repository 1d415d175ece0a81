"""Gives each JSON file of an import to the reader of its shape, once it is known to be within the limits."""

from collections.abc import Callable
from contextlib import suppress
from datetime import tzinfo
from functools import partial
from pathlib import Path

from hermes_memory_os.base.decoding import MB
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Words
from hermes_memory_os.storage.archive import Progress
from hermes_memory_os.transfer.batch import Batch
from hermes_memory_os.transfer.sources import chatgpt, claude, claude_memory, json_files, json_lines, mcp_memory
from hermes_memory_os.transfer.sources.json_files import Bundle, JsonFile
from hermes_memory_os.transfer.sources.json_shapes import CHAT_EXPORTS, Shape, shape_of, unknown
from hermes_memory_os.transfer.sources.json_stream import over_limit
from hermes_memory_os.transfer.sources.telegram import TelegramReader

MAX_CHAT_BYTES, MAX_TURNS_BYTES, MAX_FACTS_BYTES = 4000 * MB, 250 * MB, 50 * MB
MAX_TURNS = 2_000_000  # a digest of each is held in memory

_HEAD_BYTES = 4096
_NAMED = 3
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
        self._claude_accounts = claude.OneAccount()

    def read_file(self, batch: Batch, path: Path, namespace: str) -> None:
        self._read(batch, path, [json_files.on_disk(path)], namespace)

    def read_zip(self, batch: Batch, path: Path, namespace: str) -> None:
        with json_files.in_zip(path) as bundle:
            if self._read_export(batch, path, bundle, namespace):
                return
            # If they cannot be read, the error says why.
            has_conversations = not bundle.is_vault and not all(map(_is_result, bundle.chats))
            if bundle.has_notes and not has_conversations:
                raise MemoryOSError(
                    "bad_import",
                    f"{path} holds notes. Nothing was imported; unpack it, and import the folder or one of its files.",
                    f"{path} 里有笔记。未导入任何内容，请先解压，再导入解压出的目录或其中的文件。",
                )
            self._read(batch, path, bundle.chats or bundle.others, namespace)

    def read_unpacked_export(self, batch: Batch, folder: Path, namespace: str) -> bool:
        """Returns whether the folder is one."""
        bundle = json_files.in_folder(folder)
        if self._read_export(batch, folder, bundle, namespace):
            return True
        if _is_telegrams_html(folder, bundle):
            raise unknown(folder)
        batch.notes += _not_read(bundle.chats + bundle.others)
        return False

    def _read_export(self, batch: Batch, source: Path, bundle: Bundle, namespace: str) -> bool:
        """Returns whether the bundle is one."""
        if bundle.is_vault:
            return False
        chats = [file for file in bundle.chats if _shape_if_any(file) in CHAT_EXPORTS]
        if chats:  # a damaged part of them must not be passed over
            chats = [file for file in bundle.chats if file in chats or not _is_result(file)]
        files = chats + [file for file in bundle.others if _shape_if_any(file) is Shape.CLAUDE_MEMORY]
        if not files:
            return False
        self._read(batch, source, files, namespace)
        batch.notes += _not_read([file for file in bundle.chats + bundle.others if file not in files])
        if bundle.has_notes:
            en = f"{source.name}: its Markdown and text files were not read. If they are your notes, import them from "
            zh = (
                f"{source.name}：未读取其中的 Markdown 和文本文件。如果那是你的笔记，请放到不含这份导出的目录中再导入。"
            )
            batch.notes.append(Words(en + "a folder without the export.", zh))
        return True

    def finish(self) -> None:
        if self._telegram.speaker and not self._telegram.was_used:
            raise MemoryOSError(
                "bad_argument",
                "--speaker is for a Telegram export. Nothing was imported.",
                "--speaker 只用于 Telegram 的导出。未导入任何内容。",
            )
        self._telegram.check_speaker()

    def _read(self, batch: Batch, source: Path, files: list[JsonFile], namespace: str) -> None:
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
            names = _named(files)
            en = f"{source.name}: only {names} {'were' if len(files) > 1 else 'was'} read."
            batch.notes.append(Words(en, f"{source.name}：只读取了 {names}。"))

    def _read_one(
        self, batch: Batch, file: JsonFile, shape: Shape, namespace: str, on_read: Callable[[int], None]
    ) -> None:
        with file.stream(on_read) as stream:
            if shape is Shape.CHATGPT:
                chatgpt.read(batch, stream, namespace, also_forgotten=self._also_forgotten)
            elif shape is Shape.CLAUDE:
                claude.read(batch, stream, namespace, self._claude_accounts)
            elif shape is Shape.CLAUDE_MEMORY:
                claude_memory.read(batch, stream, namespace, self._claude_accounts)
            elif shape is Shape.TELEGRAM:
                self._telegram.read(batch, stream, namespace)
            elif shape is Shape.MCP_MEMORY:
                mcp_memory.read(batch, stream, namespace)
            else:
                json_lines.read(batch, stream, namespace, self._zone, wrapped=shape in _WRAPPED)


def _shape_if_any(file: JsonFile) -> Shape:
    with suppress(MemoryOSError):  # a folder of notes may hold any file of that name
        return shape_of(file)
    return Shape.UNKNOWN


def _is_result(file: JsonFile) -> bool:
    """Many programs beside Telegram write a file of this name."""
    return file.path.name.lower() == "result.json"


def _is_telegrams_html(folder: Path, bundle: Bundle) -> bool:
    """Such an export has no note beside its pages."""
    has_pages = (folder / "messages.html").is_file() or (folder / "export_results.html").is_file()
    return has_pages and not bundle.is_vault and not any(folder.glob("*.md"))


def _not_read(files: list[JsonFile]) -> list[Words]:
    if not files:
        return []
    names = _named(files)
    en = f"{names} {'were' if len(files) > 1 else 'was'} not read. To import chats or memories from a file, name it."
    return [Words(en, f"未读取 {names}。要导入其中的对话或记忆，请直接指定该文件。")]


def _named(files: list[JsonFile]) -> str:
    names = [file.path.name for file in files]
    return ", ".join(names) if len(names) <= _NAMED else f"{names[0]} … {names[-1]}"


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
