"""A run's folder, from its making to its removal. Everything that is written passes the privacy scan first."""

import json
import re
import shutil
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import count
from pathlib import Path
from typing import Any

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.profile import data_folder
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.people.folders import FILES, folder_of, make_folder
from hermes_memory_os.research.privacy import Scan
from hermes_memory_os.research.settings import ResearchSettings
from hermes_memory_os.storage.erasure import Erasure
from hermes_memory_os.text.normalise import fold_letters

RUNS = "deep-research-runs"
_SLUG_CHARS = 48
_STAMP, _STAMPED = "%Y%m%d_%H%M%S", f"{'[0-9]' * 8}_{'[0-9]' * 6}_*/"


class RunFolder:
    def __init__(self, home: Path, namespace: str, question: str, now: datetime, scan: Scan) -> None:
        self._scan = scan
        slug = "-".join(re.findall("[a-z0-9]+", fold_letters(question)))[:_SLUG_CHARS].strip("-") or "research"
        try:
            self.path = _new_folder(make_folder(home, namespace, RUNS), f"{now:{_STAMP}}_{slug}")
        except OSError as error:
            raise _unwritable(error) from None

    def write(self, name: str, content: str | Mapping[str, Any]) -> str:
        """A text, or a value as JSON. Returns the file's path."""
        clean = self._scan.outgoing(content, name)
        text = clean if isinstance(clean, str) else json.dumps(clean, ensure_ascii=False, indent=2) + "\n"
        path = self.path / name
        try:
            path.parent.mkdir(mode=0o700, exist_ok=True)
            path.write_bytes(text.encode(errors="replace"))  # as bytes, so that a page has one hash on every system
        except OSError as error:
            raise _unwritable(error) from None
        return str(path)


def forget_runs(home: Path, erasure: Erasure) -> list[Path]:
    """Whole runs, since a run's name spells its question and its files vouch for one another."""
    runs = {run for namespace in erasure.namespaces for run in (folder_of(home, namespace) / RUNS).glob("*/")}
    found = [run for run in runs if any(map(erasure.is_in_file, run.rglob("*")))]
    if not erasure.preview:
        for run in found:
            shutil.rmtree(run)
    return found


def expire_runs(core: Core) -> None:
    """In every namespace, by the time in a run's name, since a restore gives its files new ones."""
    with suppress(MemoryOSError):  # a mistake in the settings, which `doctor` reports, deletes nothing
        if days := core.config.section(ResearchSettings).retention_days:
            oldest = f"{datetime.now(core.config.timezone) - timedelta(days):{_STAMP}}"
            for run in list((data_folder(core.home) / FILES).glob(f"*/{RUNS}/{_STAMPED}")):
                if run.name < oldest:
                    shutil.rmtree(run, ignore_errors=True)  # another process may be at it too


def _new_folder(parent: Path, name: str) -> Path:
    """Two runs can begin in the same second."""
    for number in count(1):
        path = parent / (name if number == 1 else f"{name}-{number}")
        with suppress(FileExistsError):
            path.mkdir(mode=0o700)
            break
    return path


def _unwritable(error: OSError) -> MemoryOSError:
    cause = f"{error.filename or ''}: {error.strerror}"
    return MemoryOSError(
        "file_error",
        f"The research could not be saved ({cause}). Check the disk's free space and the folder's permissions.",
        f"无法保存研究结果（{cause}）。请检查磁盘空间和目录权限。",
    )
