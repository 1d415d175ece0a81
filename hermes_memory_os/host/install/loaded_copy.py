"""A gateway notes which install of ours it loaded, so that ``doctor`` can tell when it needs a restart."""

import json
import os
from pathlib import Path

from hermes_memory_os.base import installation
from hermes_memory_os.base.boundary import attempt
from hermes_memory_os.base.profile import data_folder, file_stamp, make_data_folder
from hermes_memory_os.host import hermes

FOLDER = "loaded"


def note_when_a_gateway_starts() -> None:
    from wrapt.importer import register_post_import_hook

    register_post_import_hook(lambda _module: attempt("noting the gateway's version", _note), "gateway.run")


def unchanged_copy(home: Path, pid: int) -> Path | None:
    """The folder of the copy that this gateway runs. None if it runs none, or that folder was replaced since."""
    try:
        note = json.loads((data_folder(home) / FOLDER / str(pid)).read_bytes())
        folder = Path(note["folder"])
        return folder if note["stamp"] == _stamp(folder) else None
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _note() -> None:
    import psutil

    folder = make_data_folder(hermes.home()) / FOLDER
    folder.mkdir(exist_ok=True)
    for note in folder.iterdir():
        if not (note.name.isdecimal() and psutil.pid_exists(int(note.name))):
            note.unlink(missing_ok=True)
    ours = {"folder": str(installation.FOLDER), "stamp": _stamp(installation.FOLDER)}
    (folder / str(os.getpid())).write_text(json.dumps(ours), encoding="utf-8")


def _stamp(folder: Path) -> str:
    """Not the version, which two installs from a clone can share."""
    return str(file_stamp(folder / "release.json"))
