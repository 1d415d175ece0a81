"""Saves an oversized tool result where ``read_file`` can page through it, and writes the preview that replaces it."""

import re
import secrets
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from hermes_memory_os.base.json_text import leading_object
from hermes_memory_os.base.profile import data_folder, lookup
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.harness.settings import OutputSettings
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.people.folders import FILES, folder_of, make_folder

KIND = "tool-results"
# Hermes' own tag, by which it knows not to shorten a result again.
TAG = "<persisted-output>"
# The model asked for exactly this text, and a preview would only send it round in a circle.
READ_WHOLE = frozenset({"read_file", "skill_view"})

_LINE_CHARS = 1000
_LINE_OVERHEAD = 8  # its number and its end
_NOTICE_CHARS = 700
_DAY = 86_400
# `read_file` takes a file with many of these for a binary one.
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]|\r(?!\n)")
_ESCAPED_NEWLINE = re.compile(r"(?<=[^\\]\\n)")
_LAST_GAP = re.compile(r".*[\s,;}\]>，。；]", re.DOTALL)


def is_over_budget(size: int, spent: int, settings: OutputSettings) -> bool:
    """Whether a result must be saved, when the turn's earlier results have `spent` characters."""
    return worth_saving(size, settings) and (size > settings.result_chars or spent + size > settings.turn_chars)


def worth_saving(size: int, settings: OutputSettings) -> bool:
    return size > _preview_chars(settings) + _NOTICE_CHARS


def save(core: Core, scope: Scope, text: str, settings: OutputSettings) -> str:
    """Write the whole text to the namespace's folder, and return what the model gets in its place."""
    folder = make_folder(core.home, core.access(scope).namespace, KIND)
    width = min(_LINE_CHARS, _hermes_limit(core, _LINE_CHARS, "tool_output", "max_line_length"))
    lines = list(_lines(_CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text), width))
    path = folder / f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(4)}.txt"
    path.touch(mode=0o600, exist_ok=False)
    path.write_bytes("".join(f"{line}\n" for line in lines).encode(errors="backslashreplace"))
    clean_up(core.home, settings, spare=path)

    page = _page_lines(lines, min(settings.result_chars, _read_chars(core)))
    preview = text[: _preview_chars(settings)]
    return "\n".join(
        [
            TAG,
            f"This result has {len(text):,} characters, which is over the output budget.{_outcome(text)}",
            f"Full output saved to: {path}",
            f"It has {len(lines)} lines; lines over {width} characters were broken up. To read on, call read_file with "
            f"that path, offset=1 and limit={page}, then raise the offset. "
            f"The last page is at offset={max(len(lines) - page + 1, 1)}.",
            f"Preview (first {len(preview)} characters):",
            preview,
            TAG.replace("<", "</"),
        ]
    )


def read(core: Core, scope: Scope, path: Path, offset: int, limit: int) -> dict[str, Any] | None:
    """One page in the form of ``read_file``; None if the path is not among this namespace's saved results."""
    folder = folder_of(core.home, core.access(scope).namespace) / KIND
    if path.resolve().parent != folder.resolve():
        return None
    if not path.is_file():
        return {"error": f"{path} is gone: saved results are kept only for a while. Run the tool again."}
    shown: list[str] = []
    room = _read_chars(core)
    with path.open(encoding="utf-8", errors="replace", newline="\n") as file:
        total = sum(1 for _ in file)
        file.seek(0)
        for number, line in enumerate(islice(file, offset - 1, offset - 1 + limit), offset):
            room -= len(line) + _LINE_OVERHEAD
            if shown and room < 0:
                break
            shown.append(f"{number}|{line}")
    following = offset + len(shown)
    page = {"content": "".join(shown).removesuffix("\n"), "total_lines": total, "truncated": following <= total}
    return page | ({"hint": f"Use offset={following} to continue reading."} if following <= total else {})


def clean_up(home: Path, settings: OutputSettings, spare: Path | None = None) -> None:
    """Delete the results that are too old, and the oldest of a namespace that has too many."""
    oldest = time.time() - settings.keep_days * _DAY
    for folder in (data_folder(home) / FILES).glob(f"*/{KIND}"):
        room = settings.keep_mb * 2**20
        with suppress(FileNotFoundError):  # another process is cleaning up too, or erasing the namespace
            files = {path: path.stat() for path in folder.glob("*.txt")}
            for path in sorted(files, key=lambda path: -files[path].st_mtime):
                room -= files[path].st_size
                if path != spare and (room < 0 or files[path].st_mtime < oldest):
                    path.unlink()


def _lines(text: str, width: int) -> Iterator[str]:
    """Only line breaks are added, so a result that was one line is whole again without them."""
    for line in text.split("\n"):
        # Most long lines are JSON, where the lines of a command's output or of a page end in an escape.
        for part in filter(None, _ESCAPED_NEWLINE.split(line)) if len(line) > width else [line]:
            yield from _pieces(part, width)


def _pieces(line: str, width: int) -> Iterator[str]:
    start = 0
    while (left := len(line) - start) > width:
        # The last two pieces share what is left, so that no word at the very end is cut in two.
        end = start + (width if left > 2 * width else (left + 1) // 2)
        gap = _LAST_GAP.match(line, end - (end - start) // 4, end)
        end = gap.end() if gap else end
        yield line[start:end]
        start = end
    yield line[start:]


def _page_lines(lines: list[str], room: int) -> int:
    """The most lines that fit in `room`, wherever the page starts."""
    fewest, start, used = len(lines), 0, 0
    for end, line in enumerate(lines):
        used += len(line) + _LINE_OVERHEAD
        while used > room:
            fewest = min(fewest, end - start)
            used -= len(lines[start]) + _LINE_OVERHEAD
            start += 1
    return max(min(fewest, 2000), 1)


def _outcome(text: str) -> str:
    """A command's exit code comes after its output, far beyond the preview."""
    fields = leading_object(text)
    found = [f"{key}: {str(fields[key])[:100]}" for key in ("exit_code", "error") if fields.get(key) is not None]
    return f" ({', '.join(found)})" if found else ""


def _preview_chars(settings: OutputSettings) -> int:
    return min(settings.preview_chars, settings.result_chars // 2)


def _read_chars(core: Core) -> int:
    return _hermes_limit(core, 100_000, "file_read_max_chars")


def _hermes_limit(core: Core, default: int, *keys: str) -> int:
    value = lookup(core.config.hermes, *keys)
    return value if isinstance(value, int) and value > 1 else default
