"""A folder of Markdown notes: a fact for each file, filed by its path. One odd note never stops the rest."""

from collections import defaultdict
from datetime import tzinfo
from pathlib import Path

from hermes_memory_os.base.decoding import read_text
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Words
from hermes_memory_os.graph.versions import MAX_CONTENT_CHARS
from hermes_memory_os.text.quoting import one_line
from hermes_memory_os.transfer.batch import Batch, storable
from hermes_memory_os.transfer.sources import daily_notes, hermes_files, note_files, properties
from hermes_memory_os.transfer.sources.note import Note

_NOT_YAML = Words("Notes with front matter that is not YAML, kept as text", "头部信息不是 YAML、已按文本保留的笔记")
_UNDATED = Words("Notes dated by their file, since their date could not be read", "日期无法识别、改用文件时间的笔记")
_UNREADABLE = Words("notes or folders that could not be read", "无法读取的笔记或目录")
_NAMED = 5  # of the notes to which a remark applies
_CAUSES_SHOWN = 20

Remarks = defaultdict[Words, list[Path]]


def read_folder(batch: Batch, folder: Path, namespace: str, zone: tzinfo | None) -> None:
    found = note_files.find(folder)
    failures = [_unreadable(error) for error in found.unreadable]
    holders, remarks, facts_before = set[str](), Remarks(list), len(batch.facts)
    for file in found.notes:
        try:
            if file.name.lower() in hermes_files.PARENTS and not is_note(file):
                batch.facts += hermes_files.facts(file, namespace)
            else:
                holders.add(_read(batch, file, file.relative_to(folder), namespace, zone, remarks))
        except MemoryOSError as error:
            failures.append(error.with_traceback(None))
    if failures and len(batch.facts) == facts_before:
        raise failures[0]
    if not found.notes:
        raise MemoryOSError(
            "nothing_to_import",
            f"There is no Markdown file in {folder}. Nothing was changed.",
            f"{folder} 中没有 Markdown 文件。未做任何更改。",
        )
    if len(holders - {""}) > 1:
        raise MemoryOSError(
            "bad_import",
            f"{folder} holds several people's memories. Nothing was imported; import each one's folder with --person.",
            f"{folder} 里有多个人的记忆。未导入任何内容，请分别用 --person 导入各人的目录。",
        )
    if found.others:
        batch.skipped[Words("files that are not Markdown", "不是 Markdown 的文件")] += found.others
    if failures:
        batch.skipped[_UNREADABLE] += len(failures)
    batch.notes += [*map(_about_one_note, failures[:_CAUSES_SHOWN]), *_worded(remarks)]


def is_note(file: Path) -> bool:
    """Rather than a list of entries in the form of Hermes' MEMORY.md."""
    text = read_text(file, note_files.MAX_NOTE_BYTES)
    if properties.front_matter_of(text) is not None:
        return True
    if hermes_files.has_separators(text):
        return False
    is_named_as_a_note = file.suffix.lower() in note_files.SUFFIXES and file.name.lower() not in hermes_files.PARENTS
    return is_named_as_a_note or len(text) > MAX_CONTENT_CHARS or bool(daily_notes.day_of(file))


def read_note(batch: Batch, file: Path, name: Path, namespace: str, zone: tzinfo | None) -> None:
    remarks, facts_before = Remarks(list), len(batch.facts)
    _read(batch, file, name, namespace, zone, remarks)
    if properties.front_matter_of(read_text(file, note_files.MAX_NOTE_BYTES)) is None:
        for fact in batch.facts[facts_before:]:
            fact.was_unnamed = True
    batch.notes += _worded(remarks)


def _read(batch: Batch, file: Path, name: Path, namespace: str, zone: tzinfo | None, remarks: Remarks) -> str:
    """Returns whose the note was, if it is from a Markdown export."""
    note = Note(file, read_text(file, note_files.MAX_NOTE_BYTES), zone)
    if note.is_conversations:
        batch.skipped[Words("conversations of a Markdown export", "Markdown 导出中的对话")] += 1
    elif note.is_drawing:
        batch.skipped[Words("Excalidraw drawings", "Excalidraw 绘图")] += 1
    elif facts := note.facts(name, namespace):
        batch.facts += facts
        if not note.is_yaml:
            remarks[_NOT_YAML].append(name)
        if note.has_unread_date:
            remarks[_UNDATED].append(name)
    else:
        batch.skipped[Words("empty notes", "空笔记")] += 1
    return note.whose


def _worded(remarks: Remarks) -> list[Words]:
    worded = []
    for remark, names in remarks.items():
        some = one_line(storable(", ".join(map(str, names[:_NAMED])))) + (", …" if len(names) > _NAMED else "")
        worded.append(Words(f"{remark.en}: {len(names)} ({some})", f"{remark.zh}：{len(names)} 篇（{some}）"))
    return worded


def _about_one_note(error: MemoryOSError) -> Words:
    """An error speaks of the whole import, and here the others go on."""
    en, zh = error.words.en, error.words.zh
    for nothing in ("Nothing was imported", "Nothing was changed"):
        en = en.replace(nothing, "It was left out").replace(nothing.lower(), "it was left out")
    for nothing in ("未导入任何内容", "未做任何更改"):
        zh = zh.replace(nothing, "已跳过")
    return Words(storable(en), storable(zh))


def _unreadable(error: OSError) -> MemoryOSError:
    return MemoryOSError(
        "unreadable_file",
        f"Cannot read {error.filename}: {error.strerror}. Nothing was changed.",
        f"无法读取 {error.filename}：{error.strerror}。未做任何更改。",
    )
