"""A home's note of which store it uses, so that it finds it under a new name and misses it when it is gone.

A renamed folder keeps its inode, and a copy does not. That tells the home that owns a schema from its copies, which
have the same note.
"""

import json
import logging
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel

from hermes_memory_os.base.files import replacing
from hermes_memory_os.base.language import Language, Words
from hermes_memory_os.base.profile import data_folder, make_data_folder, root_of

log = logging.getLogger(__name__)

NOTE = "store.json"
NEWS = "store.news"  # until the owner has been told


class StoreNote(BaseModel):
    home: str
    inode: int  # of the data folder
    store: str  # the schema in use, or the name of SQLite's file
    own_schema: str  # the one that was named after this home, if it has ever used one


def read(home: Path) -> StoreNote | None:
    try:
        return StoreNote.model_validate(json.loads((data_folder(home) / NOTE).read_bytes()))
    except (OSError, ValueError):
        return None


def write(home: Path, store: str, own_schema: str) -> None:
    """In a read-only folder no note is written."""
    with suppress(OSError):
        folder = make_data_folder(home)
        note = StoreNote(home=str(home.resolve()), inode=folder.stat().st_ino, store=store, own_schema=own_schema)
        if note != read(home):
            with replacing(folder / NOTE) as file:
                file.write(json.dumps(note.model_dump()).encode())


def is_copy(home: Path, note: StoreNote) -> bool:
    """Whether the home that wrote the note is another one, and still in its place."""
    original = Path(note.home)
    return _inode(original) == note.inode and not data_folder(original).samefile(data_folder(home))


def own_schema(home: Path) -> str:
    """The schema that the note gives this home. Empty for a copy, and for a home that may be one."""
    if (note := read(home)) is None or not note.own_schema or is_copy(home, note):
        return ""
    if _inode(home) == note.inode:
        return note.own_schema
    # Put back from a backup, or on a mount whose inodes change.
    is_in_place = Path(note.home) == home.resolve() and note.own_schema not in schemas_of_neighbours(home)
    return note.own_schema if is_in_place else ""


def schemas_of_neighbours(home: Path) -> set[str]:
    return {note.own_schema for _, note in neighbours(home)}


def neighbours(home: Path) -> Iterator[tuple[Path, StoreNote]]:
    """The other profiles of this Hermes and the homes beside it, except copies that have yet to write their note."""
    home = home.resolve()
    root = root_of(home)
    # Beside ~/.hermes only hidden folders, since macOS asks the user before anybody may look into ~/Documents.
    beside = root.parent.glob(".*" if root.name.startswith(".") else "*")
    for other in sorted({root, *root.glob("profiles/*"), *beside}):
        if (note := read(other)) and note.inode == _inode(other) and other.resolve() != home:
            yield other, note


def leave_news(home: Path, news: Words) -> None:
    log.warning("%s", news.en)
    with suppress(OSError), (make_data_folder(home) / NEWS).open("a", encoding="utf-8") as file:
        file.write(json.dumps(news) + "\n")


def has_news(home: Path) -> bool:
    return (data_folder(home) / NEWS).exists()


def take_news(home: Path, language: Language) -> str:
    try:
        lines = (data_folder(home) / NEWS).read_text(encoding="utf-8").splitlines()
        drop_news(home)
        return "\n".join(Words(*json.loads(line)).in_language(language) for line in dict.fromkeys(lines))
    except (OSError, ValueError):
        return ""


def drop_news(home: Path) -> None:
    (data_folder(home) / NEWS).unlink(missing_ok=True)


def _inode(home: Path) -> int | None:
    try:
        return data_folder(home).stat().st_ino
    except OSError:
        return None
