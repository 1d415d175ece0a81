"""Hermes' own ``MEMORY.md`` and ``USER.md``: a fact for each entry."""

import re
from pathlib import Path

from hermes_memory_os.base.decoding import read_text
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.graph.versions import MAX_CONTENT_CHARS, Draft
from hermes_memory_os.kernel.uri import Uri
from hermes_memory_os.text.normalise import tidy
from hermes_memory_os.transfer.batch import NOTES, SourceFact

PARENTS = {"memory.md": NOTES, "user.md": Uri("core", ("user",))}
# Hermes separates entries by a line that holds only a section sign.
_SEPARATOR = re.compile(r"^[^\S\n]*§[^\S\n]*$", re.MULTILINE)


def files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*") if path.name.lower() in PARENTS)


def own_files(home: Path) -> list[Path]:
    if files := files_in(folder := home / "memories"):
        return files
    raise MemoryOSError(
        "nothing_to_import",
        f"There is no MEMORY.md or USER.md in {folder}. Nothing was changed.",
        f"{folder} 中没有 MEMORY.md 或 USER.md。未做任何更改。",
    )


def parent_for(file: Path) -> Uri:
    return PARENTS.get(file.name.lower(), NOTES)


def facts(file: Path, namespace: str) -> list[SourceFact]:
    return [SourceFact(namespace, parent_for(file), Draft(text), unnamed=True) for text in entries(file)]


def entries(file: Path) -> list[str]:
    found = [entry for entry in map(tidy, _SEPARATOR.split(read_text(file))) if entry]
    for number, entry in enumerate(found, 1):
        if len(entry) > MAX_CONTENT_CHARS:
            raise MemoryOSError(
                "entry_too_long",
                f"Entry {number} of {file} is over {MAX_CONTENT_CHARS} characters. Nothing was imported. "
                "Split it with lines that hold only §.",
                f"{file} 的第 {number} 条超过 {MAX_CONTENT_CHARS} 个字符，未导入任何内容。请用只含 § 的行把它分开。",
            )
    return found
