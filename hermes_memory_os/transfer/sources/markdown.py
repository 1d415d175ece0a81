"""A folder of Markdown notes: a fact for each file, filed by its path."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime, tzinfo
from pathlib import Path

import yaml

from hermes_memory_os.base.decoding import read_text
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Words
from hermes_memory_os.graph.versions import MAX_CONTENT_CHARS
from hermes_memory_os.kernel.uri import Uri
from hermes_memory_os.text import front_matter
from hermes_memory_os.text.normalise import tidy
from hermes_memory_os.transfer import markdown_text
from hermes_memory_os.transfer.batch import NOTES, Batch, SourceFact, keywords_of, nearest_uri
from hermes_memory_os.transfer.markdown_export import CONVERSATIONS, WHOSE
from hermes_memory_os.transfer.sources import hermes_files
from hermes_memory_os.transfer.sources.fields import RecordFields, bad_line, plain_key

SUFFIXES = (".md", ".markdown", ".txt")

_FIRST_KEY = re.compile(r"^[\w -]+[ \t]*:(\s|$)", re.MULTILINE)
_BREAKS = ("\n#", "\n\n", "\n", "。", " ")  # widest first


def read_folder(batch: Batch, folder: Path, namespace: str, zone: tzinfo | None) -> None:
    # Hidden folders are an editor's own, such as .obsidian and .trash.
    files = [path for path in sorted(folder.rglob("*")) if path.is_file() and not _is_hidden(path.relative_to(folder))]
    notes = [path for path in files if path.suffix.lower() in SUFFIXES]
    if not notes:
        raise MemoryOSError(
            "nothing_to_import",
            f"There is no Markdown file in {folder}. Nothing was changed.",
            f"{folder} 中没有 Markdown 文件。未做任何更改。",
        )
    if others := len(files) - len(notes):
        batch.skipped[Words("files that are not Markdown", "不是 Markdown 的文件")] += others
    holders: set[str] = set()
    for file in notes:
        if file.name.lower() in hermes_files.PARENTS and not has_front_matter(file):
            batch.facts += hermes_files.facts(file, namespace)
        elif holder := read_note(batch, file, file.relative_to(folder), namespace, zone):
            holders.add(holder)
    if len(holders) > 1:
        raise MemoryOSError(
            "bad_import",
            f"{folder} holds several people's memories. Nothing was imported; import each one's folder with --person.",
            f"{folder} 里有多个人的记忆。未导入任何内容，请分别用 --person 导入各人的目录。",
        )


def has_front_matter(file: Path) -> bool:
    return _front_matter(read_text(file)) is not None


def read_note(batch: Batch, file: Path, name: Path, namespace: str, zone: tzinfo | None) -> str:
    """Returns whose the note was, if it is from a Markdown export."""
    fields, body = _parse(file, zone)
    if fields.value("kind") == CONVERSATIONS:
        batch.skipped[Words("conversations of a Markdown export", "Markdown 导出中的对话")] += 1
        return ""
    if fields.flag("fenced"):
        body = markdown_text.without_fence(body)
    if fields.flag("escaped"):
        body = markdown_text.without_escapes(body)
    if (title := fields.text("title")) and title.casefold() not in f"{name.stem}\n{body}".casefold():
        body = tidy(f"{title}\n\n{body}")
    if not body:
        batch.skipped[Words("empty notes", "空笔记")] += 1
        return ""
    written, aliases = fields.text("uri"), fields.words("aliases")
    uri = fields.uri("uri", written) if written else _below(NOTES, name.with_suffix("").as_posix())
    # In other people's notes `priority` can be any word, such as "high".
    if not written and not str(fields.value("priority") or 0).strip().isdecimal():
        batch.skipped[Words("priorities that are no number", "不是数字的优先级")] += 1
        fields.drop("priority")
    first, *rest = _parts(body)
    modified = datetime.fromtimestamp(file.stat().st_mtime, UTC)
    note = SourceFact(
        namespace,
        uri,
        replace(fields.draft(first), **fields.labels()),
        key=f"markdown {namespace} {file.resolve()}",
        time=fields.moment("time", "date", "created", "created_at") or modified,
        aliases=[fields.uri("aliases", alias) for alias in aliases if "://" in alias],
        # To Obsidian an alias is another name for the subject.
        keywords=keywords_of([*fields.keywords(), *(alias for alias in aliases if "://" not in alias)]),
        keeps_secrets=fields.flag("keep_secrets"),
    )
    batch.facts.append(note)
    for number, part in enumerate(rest, 2):
        place, draft = _below(uri, f"part-{number}"), replace(note.draft, content=part)
        batch.facts.append(replace(note, uri=place, draft=draft, key=f"{note.key} {number}", aliases=[], keywords=[]))
    return fields.text(WHOSE)


def _below(parent: Uri, path: str) -> Uri:
    return nearest_uri(parent.domain, f"{parent.path}/{path}")


def _is_hidden(path: Path) -> bool:
    return any(part.startswith(".") or part == "__MACOSX" for part in path.parts)


def _front_matter(text: str) -> front_matter.FrontMatter | None:
    """A single rule, or two with prose between them, are not front matter."""
    found = front_matter.split(text)
    if found is None or found.body is None:
        return None
    return found if not found.head.strip() or _FIRST_KEY.search(found.head) else None


def _parse(file: Path, zone: tzinfo | None) -> tuple[RecordFields, str]:
    text = read_text(file)
    if (found := _front_matter(text)) is None:
        return RecordFields({}, file, 1, zone), tidy(text)
    first_line = found.lines_above + 1
    try:
        values, repeats = front_matter.load(found.head)
    except yaml.YAMLError as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", "") or "a control character"
        cause = Words(f"the front matter is not valid YAML ({problem})", f"头部信息不是有效的 YAML（{problem}）")
        raise bad_line(file, first_line + (mark.line if mark else 0), cause) from None
    if not isinstance(values, dict):
        raise bad_line(file, first_line, Words("the front matter must be `key: value` lines", "头部信息应是 `键: 值`"))
    for repeat in repeats:
        dropped = yaml.BaseLoader("").construct_document(repeat.dropped)
        # Editors and their plugins often write a line twice, and that loses nothing.
        if len(repeat.place) == 1 and dropped not in ("", values[repeat.place[0]]):
            raise bad_line(file, found.lines_above + repeat.line, repeat.cause(found.lines_above))
    lines = {plain_key(line.partition(":")[0]): at for at, line in enumerate(found.head.split("\n"), first_line)}
    given = {key: value for key, value in values.items() if value not in ("null", "~")}
    return RecordFields(given, file, first_line, zone, lines), tidy(found.body or "")


def _parts(text: str) -> Iterator[str]:
    """A note that is too long for one fact is cut before a heading, or else at the widest break that is near."""
    while len(text) > MAX_CONTENT_CHARS:
        breaks = (text.rfind(mark, MAX_CONTENT_CHARS // 2, MAX_CONTENT_CHARS) for mark in _BREAKS)
        cut = next((at + 1 for at in breaks if at > 0), MAX_CONTENT_CHARS)
        yield text[:cut].strip()
        text = text[cut:].strip()
    yield text
