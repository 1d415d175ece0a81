"""Where backups go, and how many of the automatic ones are kept."""

import shutil
import time
from itertools import chain, count
from pathlib import Path

from hermes_memory_os.base.profile import data_folder, make_data_folder

# `hermes backup` leaves out a folder of this name, so that backups do not nest ...
FOLDER = "backups"
# ... and so the daily copy of a PostgreSQL store, which it is meant to capture, lies beside it.
LATEST = "postgres-copy.zip"
DAILY = f"{FOLDER}/daily.zip"
KEPT = 3


def new_path(home: Path, kind: str) -> Path:
    folder = make_data_folder(home) / FOLDER
    folder.mkdir(mode=0o700, exist_ok=True)
    stamp = time.strftime("%Y%m%d-%H%M%S")
    suffixes = chain([""], (f"-{number}" for number in count(2)))
    paths = (folder / f"{kind}-{stamp}{suffix}.zip" for suffix in suffixes)
    return next(path for path in paths if not path.exists())


def listed(home: Path) -> list[Path]:
    """Newest first."""
    folder = data_folder(home)
    found = [*(folder / FOLDER).glob("*.zip"), *folder.glob(LATEST)]
    return sorted(found, key=lambda path: (path.stat().st_mtime_ns, path.name), reverse=True)


def rotate(home: Path, kind: str, keep: int = KEPT) -> None:
    for old in [path for path in listed(home) if path.name.startswith(f"{kind}-")][keep:]:
        old.unlink(missing_ok=True)


def set_aside(home: Path, name: str) -> None:
    """Call it before a store is created: a daily backup is then that of a lost store, and must not be replaced.

    It is copied and not moved, since `restore` may be reading it.
    """
    if (daily := data_folder(home) / name).exists():
        shutil.copy2(daily, new_path(home, "set-aside"))
