"""A gateway notes which install of ours it loaded, so that ``doctor`` can tell when it needs a restart."""

import os
from pathlib import Path
from typing import Any

from hermes_memory_os.host import hermes
from hermes_memory_os.host.boundary import attempt
from hermes_memory_os.profile import data_folder, file_stamp, make_data_folder

FOLDER = "loaded"


def register(_ctx: Any) -> None:
    from wrapt.importer import register_post_import_hook

    register_post_import_hook(lambda _module: attempt("noting the gateway's version", _note), "gateway.run")


def has_loaded_this_install(home: Path, pid: int) -> bool:
    note = data_folder(home) / FOLDER / str(pid)
    return note.is_file() and note.read_text(encoding="utf-8") == _install()


def _note() -> None:
    import psutil

    folder = make_data_folder(hermes.home()) / FOLDER
    folder.mkdir(exist_ok=True)
    for note in folder.iterdir():
        if not (note.name.isdecimal() and psutil.pid_exists(int(note.name))):
            note.unlink(missing_ok=True)
    (folder / str(os.getpid())).write_text(_install(), encoding="utf-8")


def _install() -> str:
    """The file's stamp too, since two installs from a clone can share a version number."""
    from importlib.metadata import version

    return f"{version('hermes-memory-os')} {file_stamp(Path(__file__))}"
