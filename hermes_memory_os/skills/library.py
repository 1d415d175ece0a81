"""Finds a profile's skills where Hermes does, and notices when they change."""

import os
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from cachetools import LRUCache

from hermes_memory_os.base.profile import skill_folders
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.skills.shelf import SkillShelf, Surroundings
from hermes_memory_os.skills.skill import FILE, Skill, read_skill

_SKIPPED = frozenset(
    {".git", ".github", ".hub", ".archive", ".venv", "venv", "node_modules", "site-packages", "__pycache__", ".tox"}
    | {".nox", ".pytest_cache", ".mypy_cache", ".ruff_cache"}
)
_SUPPORT = frozenset({"references", "templates", "assets", "scripts"})
_MAX_SHELVES = 16
# A file's time moves in ticks, so a second change within one could leave its stamp as it was.
_TICK_NS = 20_000_000


class _Stamp(NamedTuple):
    device: int
    inode: int
    modified_ns: int
    changed_ns: int
    size: int


def _stamp_of(path: str) -> _Stamp | None:
    try:
        status = os.stat(path)  # noqa: PTH116, as making a Path would double the cost
    except OSError:
        return None
    return _Stamp(status.st_dev, status.st_ino, status.st_mtime_ns, status.st_ctime_ns, status.st_size)


def _settled(stamp: _Stamp | None) -> _Stamp | None:
    """A stamp too fresh to trust is replaced by one that matches nothing."""
    return stamp._replace(size=-1) if stamp and abs(time.time_ns() - stamp.changed_ns) < _TICK_NS else stamp


@dataclass
class _Folder:
    path: str
    stamp: _Stamp | None
    is_skill: bool
    inside: list[tuple[str, str]]  # the name of each folder to enter and, if it is a link, where it leads

    @classmethod
    def read(cls, path: str) -> "_Folder":
        stamp = _settled(_stamp_of(path))
        try:
            with os.scandir(path) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError:
            entries = []
        is_skill = any(entry.name == FILE for entry in entries)
        inside = [
            (entry.name, os.path.realpath(entry.path) if entry.is_symlink() else "")
            for entry in entries
            if entry.name != FILE and entry.name not in _SKIPPED and not (is_skill and entry.name in _SUPPORT)
            if entry.is_dir(follow_symlinks=False) or entry.is_symlink()
        ]
        return cls(path, stamp, is_skill, inside)

    def changed(self) -> bool:
        """Other files do not count: Hermes rewrites one at the top of its skills whenever a skill is opened."""
        if _stamp_of(self.path) == self.stamp:
            return False
        now = _Folder.read(self.path)
        same_folder = now.stamp and self.stamp and now.stamp[:2] == self.stamp[:2]
        if not same_folder or (now.is_skill, now.inside) != (self.is_skill, self.inside):
            return True
        self.stamp = now.stamp
        return False


class Library:
    def __init__(self, core: Core) -> None:
        self._core = core
        self._lock = threading.Lock()
        self._roots: list[Path] = []
        self._skills: dict[str, Skill] = {}
        self._stamps: dict[str, _Stamp | None] = {}  # of each skill's file
        self._folders: list[_Folder] = []
        self._shelves: LRUCache[Surroundings, SkillShelf] = LRUCache(_MAX_SHELVES)

    def skills(self) -> list[Skill]:
        """All of them, whether or not Hermes would offer them. The profile's own come first."""
        with self._lock:
            self._refresh()
            return list(self._skills.values())

    def shelf(self, surroundings: Surroundings) -> SkillShelf:
        """The skills on offer."""
        with self._lock:
            self._refresh()
            if surroundings not in self._shelves:
                enabled = [s for s in self._skills.values() if surroundings.objection(s) != "skills.disabled"]
                self._shelves[surroundings] = SkillShelf(filter(surroundings.offer, enabled), enabled)
            return self._shelves[surroundings]

    def _refresh(self) -> None:
        roots = skill_folders(self._core.home, self._core.config.hermes)
        if roots != self._roots or self._has_changed():
            self._walk(roots)

    def _has_changed(self) -> bool:
        edited = any(_stamp_of(path) != stamp for path, stamp in self._stamps.items())
        return edited or any(folder.changed() for folder in self._folders)

    def _walk(self, roots: list[Path]) -> None:
        skills, stamps, folders = {}, {}, []
        visited: set[str] = set()
        for root in roots:
            for folder in _folders_in(str(root), os.path.realpath(root), visited):
                folders.append(folder)
                if folder.is_skill:
                    path = f"{folder.path}{os.sep}{FILE}"
                    stamp, known = _stamp_of(path), self._skills.get(path)
                    stamps[path] = _settled(stamp)
                    same = known and stamp == self._stamps[path]
                    skills[path] = known if known and same else _read(Path(path), root, stamp, known)
        if skills != self._skills:
            self._shelves.clear()
        self._roots, self._skills, self._stamps, self._folders = roots, skills, stamps, folders


def _read(path: Path, root: Path, stamp: _Stamp | None, earlier: Skill | None) -> Skill:
    # A copy or an unpacked archive may keep the time of the original.
    skill = read_skill(path, root, max(stamp.modified_ns, stamp.changed_ns) / 1e9 if stamp else 0)
    if earlier and not skill.description and any(problem.level == "fatal" for problem in skill.problems):
        # Nothing is left of its keys, and it must not stop being mandatory because of that.
        return replace(earlier, problems=skill.problems, modified=skill.modified)
    return skill


def _folders_in(path: str, real: str, visited: set[str]) -> Iterator[_Folder]:
    """Links are followed, but no folder is entered twice."""
    if real in visited:
        return
    visited.add(real)
    yield (folder := _Folder.read(path))
    for name, target in folder.inside:
        yield from _folders_in(f"{path}{os.sep}{name}", target or f"{real}{os.sep}{name}", visited)
