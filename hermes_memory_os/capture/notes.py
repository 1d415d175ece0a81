"""Hermes' own ``MEMORY.md`` and ``USER.md``: their entries, their size, and the calls that change them."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.files import replacing
from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.base.profile import lookup
from hermes_memory_os.kernel.writes import Write
from hermes_memory_os.people.folders import notes_folder

FILES = {"memory": "MEMORY.md", "user": "USER.md"}  # by the `target` of Hermes' tool
PARENTS = {"MEMORY.md": "core://notes", "USER.md": "core://user"}  # of their entries in the graph
_LIMITS = {"MEMORY.md": ("memory_char_limit", 2200), "USER.md": ("user_char_limit", 1375)}  # Hermes' key and default
_NEARLY_FULL = 0.7  # the system prompt shows how full a file is, so a model makes room before it has to
_DELIMITER = "\n§\n"
# Looser than Hermes, or after an edit by hand the whole file could count as one entry, and be forgotten as one.
_BETWEEN = lazy_regex(r"[\r\n][ \t]*§[ \t]*[\r\n]")
_NOT_UTF8 = lazy_regex("[\\x00\\udc80-\\udcff]")  # what `entries` makes of other bytes
_LOCK_SECONDS = 10


def is_note(write: Write) -> bool:
    """Such a write has the file's name in place of a URI."""
    return write.uri in FILES.values()


def file_of(arguments: Mapping[str, Any]) -> str:
    """The one that a call of Hermes' tool is about."""
    return FILES.get(str(arguments.get("target")), "MEMORY.md")


def operations(arguments: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """Those of one call of Hermes' tool, which may hold several."""
    batch = arguments.get("operations")
    return [item for item in batch if isinstance(item, Mapping)] if batch and isinstance(batch, list) else [arguments]


def new_text(operation: Mapping[str, Any]) -> str:
    """What an operation writes. Not every Hermes has the same name for it."""
    return str(operation.get("content") or operation.get("new_text") or "")


def new_texts(arguments: Mapping[str, Any]) -> tuple[str, ...]:
    return tuple(map(new_text, operations(arguments)))


def letters(text: str) -> str:
    """Hermes finds an entry whatever its quotes, dashes and spaces."""
    return "".join(filter(str.isalnum, text.replace("\\n", ""))) or text.strip()


def limit(config: Mapping[str, Any], name: str) -> int:
    """The most characters that Hermes lets the file hold."""
    key, default = _LIMITS[name]
    chosen = str(lookup(config, "memory", key))
    return int(chosen) if chosen.isdecimal() else default


def size(texts: Sequence[str]) -> int:
    return len(_DELIMITER.join(texts))


def is_short_of_room(config: Mapping[str, Any], name: str, present: Sequence[str], new: Sequence[str]) -> bool:
    return size(present) >= _NEARLY_FULL * limit(config, name) or size([*present, *new]) > limit(config, name)


def is_one_entry(text: str) -> bool:
    return not _BETWEEN.search(f"\n{text}\n")


def entries(home: Path, namespace: str, name: str) -> list[str]:
    path = notes_folder(home, namespace) / name
    try:
        text = path.read_bytes().decode(errors="surrogateescape") if path.is_file() else ""
    except OSError as error:
        raise _unusable(path, error) from error
    return [entry for entry in map(str.strip, _BETWEEN.split(f"\n{text}\n")) if entry]


def is_utf8(home: Path, namespace: str, name: str) -> bool:
    """Hermes reads no other encoding. The entries of such a file are unknown, which is not the same as gone."""
    return not any(_NOT_UTF8.search(entry) for entry in entries(home, namespace, name))


def rewrite(home: Path, namespace: str, name: str, edit: Callable[[list[str]], list[str]]) -> None:
    from filelock import FileLock

    path = notes_folder(home, namespace) / name
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{path}.lock", timeout=_LOCK_SECONDS):  # the lock that Hermes' memory tool takes
            text = _DELIMITER.join(edit(entries(home, namespace, name)))
            with replacing(path.resolve()) as draft:
                draft.write(text.encode(errors="surrogateescape"))
    except OSError as error:
        raise _unusable(path, error) from error


def swap(home: Path, namespace: str, name: str, old: str, new: str) -> None:
    """Put one entry in another's place. An empty `old` adds, and an empty `new` removes."""

    def edit(present: list[str]) -> list[str]:
        if old and old not in present:
            raise MemoryOSError(
                "stale",
                f"That entry of {name} has changed since. Nothing was changed.",
                f"{name} 中的那一条之后又有更改。未做任何更改。",
            )
        swapped = [new if entry == old else entry for entry in present]
        if not old:
            swapped.append(new)
        return list(dict.fromkeys(filter(None, swapped)))

    rewrite(home, namespace, name, edit)


def _unusable(path: Path, error: OSError) -> MemoryOSError:
    cause = error.strerror or type(error).__name__
    return MemoryOSError(
        "file_error",
        f"{path.name} could not be used ({cause}), and was not changed. Check its permissions and try again.",
        f"无法使用 {path.name}（{cause}），该文件未更改。请检查权限后重试。",
    )
