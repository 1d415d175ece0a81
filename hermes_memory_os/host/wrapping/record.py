"""Notes in the profile how each wrap did when Hermes called it. ``doctor`` runs in another process, and reads this."""

import inspect
import zlib
from collections.abc import Mapping
from contextlib import suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path

from hermes_memory_os.base.language import Words
from hermes_memory_os.base.profile import data_folder, file_stamp
from hermes_memory_os.host import hermes
from hermes_memory_os.host.wrapping.wrap import Target, Wrap

FOLDER = "wraps"
BEHAVED = "behaved"

Notes = Mapping[str, str]  # the text of each file in the folder

_noted: dict[tuple[Path, str, str], str] = {}
# A call that we make ourselves does not show that Hermes goes through the wrap, so only its failure is noted.
is_own_call = ContextVar("memory_os_own_call", default=False)


def code_of(wrap: Wrap, target: Target) -> str:
    """A fingerprint of Hermes' code and ours. What was noted under another one no longer counts."""
    theirs = (inspect.getfile(it) for it in (hermes.module("hermes_cli"), inspect.unwrap(target.function)))
    return repr([_checksum(inspect.getfile(wrap.around)), *(file_stamp(Path(file)) for file in theirs)])


@cache
def _checksum(file: str) -> int:
    """By content, since each profile may have its own copy of the package."""
    try:
        return zlib.crc32(Path(file).read_bytes())
    except OSError:
        return 0


def failure(function: str, error: Exception) -> str:
    """An outcome. Only the error's type is named, because its text may quote somebody's data."""
    return f"{function} {type(error).__name__}"


def cause_of(failure: str) -> Words:
    function, _, kind = failure.partition(" ")
    return Words(f"our part of {function} raised {kind}", f"本插件在 {function} 中的部分抛出了 {kind}")


def note(home: Path, wrap: Wrap, code: str, outcome: str) -> None:
    """`outcome` is `BEHAVED` or a `failure`. A process notes the first of each, and the failure stays."""
    if outcome == BEHAVED and is_own_call.get():
        return
    noted = _noted.get(key := (home, wrap.name, wrap.attribute))
    is_first_failure = noted == BEHAVED and outcome != BEHAVED
    if noted and not is_first_failure:
        return
    path, text = data_folder(home) / FOLDER / _name(wrap), f"{code}\n{outcome}".encode()
    with suppress(OSError):  # such as a profile that is not set up yet
        if not path.exists() or path.read_bytes() != text:
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(text)
        _noted[key] = outcome


def read(home: Path) -> Notes:
    notes = {}
    for path in (data_folder(home) / FOLDER).glob("*"):
        with suppress(OSError):
            notes[path.name] = path.read_text(encoding="utf-8", errors="replace")
    return notes


def outcome_in(notes: Notes, wrap: Wrap, code: str) -> str:
    """The latest; "" if this code has not been called."""
    noted_for, _, outcome = notes.get(_name(wrap), "").partition("\n")
    return outcome if noted_for == code else ""


def _name(wrap: Wrap) -> str:
    return f"{wrap.name}-{wrap.attribute}"
