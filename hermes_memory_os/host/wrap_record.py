"""Notes in the profile how each wrap did when Hermes called it. ``doctor`` runs in another process, and reads this."""

from contextlib import suppress
from pathlib import Path

from hermes_memory_os.host.wrap import Wrap
from hermes_memory_os.profile import data_folder

FOLDER = "wraps"
BEHAVED = "behaved"

_noted: dict[tuple[Path, Wrap], str] = {}


def note(home: Path, wrap: Wrap, code: str, outcome: str) -> None:
    """`code` stands for the versions of the wrap and its target. `outcome` is `BEHAVED`, or the cause of a failure.

    A process notes its first success and its first failure, and the failure stays.
    """
    noted = _noted.get((home, wrap))
    if noted and (outcome == BEHAVED or noted != BEHAVED):
        return
    with suppress(OSError):  # such as a profile that is not set up yet
        if read(home, wrap, code) != outcome:
            _path(home, wrap).parent.mkdir(exist_ok=True)
            _path(home, wrap).write_text(f"{code}\n{outcome}", encoding="utf-8")
        _noted[home, wrap] = outcome


def read(home: Path, wrap: Wrap, code: str) -> str:
    """The latest outcome; "" if this code has not been called."""
    try:
        noted_for, _, outcome = _path(home, wrap).read_text(encoding="utf-8", errors="replace").partition("\n")
    except OSError:
        return ""
    return outcome if noted_for == code else ""


def _path(home: Path, wrap: Wrap) -> Path:
    return data_folder(home) / FOLDER / f"{wrap.name}-{wrap.attribute}"
