"""Which files an audit reads."""

import os
import subprocess
from pathlib import Path

_INSTALLED = {"node_modules", "site-packages", "__pycache__", ".git"}


def files_under(path: Path) -> list[Path]:
    """In a git checkout, all that git does not ignore. Elsewhere, all but installed packages."""
    if not path.is_dir():
        return [path]
    # A link is left to be read where its target is, which also keeps the audit inside `path`.
    found = [entry for entry in _known_to_git(path) or _walked(path) if not entry.is_symlink()]
    # Git lists a submodule or a cloned plugin as one entry.
    cloned = [file for entry in found if (entry / ".git").exists() for file in files_under(entry)]
    return sorted([*filter(Path.is_file, found), *cloned])


def _known_to_git(folder: Path) -> set[Path]:
    command = ["git", "-c", "core.fsmonitor=false", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    try:
        listing = subprocess.run(command, cwd=folder, capture_output=True, check=True, timeout=60).stdout
    except (OSError, subprocess.SubprocessError):
        return set()
    return {folder / os.fsdecode(name) for name in listing.split(b"\0") if name}


def _walked(folder: Path) -> set[Path]:
    files: set[Path] = set()
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name not in _INSTALLED]
        files.update(Path(parent, name) for name in names)
    return files
