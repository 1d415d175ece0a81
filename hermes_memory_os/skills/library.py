"""Finds a profile's skills where Hermes does, and notices when they change."""

import os
import threading
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from hermes_memory_os.base.profile import skill_folders
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.skills.shelf import SkillShelf, Surroundings
from hermes_memory_os.skills.skill import FILE, Skill, read_skill
from hermes_memory_os.skills.watch import Stamp, Watch, settled, stamp_of

_SKIPPED = frozenset(
    {".git", ".github", ".hub", ".archive", ".venv", "venv", "node_modules", "site-packages", "__pycache__", ".tox"}
    | {".nox", ".pytest_cache", ".mypy_cache", ".ruff_cache"}
)
_SUPPORT = frozenset({"references", "templates", "assets", "scripts"})
_MAX_SHELVES = 16


@dataclass
class _Folder:
    path: str
    stamp: Stamp | None
    is_skill: bool
    inside: list[tuple[str, str]]  # the name of each folder to enter and, if it is a link, where it leads

    @classmethod
    def read(cls, path: str) -> "_Folder":
        stamp = settled(stamp_of(path))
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
        if stamp_of(self.path) == self.stamp:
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
        self._stamps: dict[str, Stamp | None] = {}  # of each skill's file and folder
        self._watch = Watch({})
        self._groups: list[_Folder] = []  # the folders that are not themselves skills
        self._shelves: dict[Surroundings, SkillShelf] = {}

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
                if len(self._shelves) >= _MAX_SHELVES:
                    self._shelves.clear()
                enabled = [s for s in self._skills.values() if surroundings.objection(s) != "skills.disabled"]
                self._shelves[surroundings] = SkillShelf(filter(surroundings.offer, enabled), enabled)
            return self._shelves[surroundings]

    def _refresh(self) -> None:
        roots = skill_folders(self._core.home, self._core.config.hermes)
        if roots != self._roots or self._watch.changed() or any(group.changed() for group in self._groups):
            self._walk(roots)

    def _walk(self, roots: list[Path]) -> None:
        skills, stamps, groups = {}, {}, []
        visited: set[str] = set()
        for root in roots:
            for folder in _folders_in(str(root), os.path.realpath(root), visited):
                # A root is always looked at, since the path to it may come to lead elsewhere.
                if not folder.is_skill or folder.path == str(root):
                    groups.append(folder)
                if not folder.is_skill:
                    continue
                path = f"{folder.path}{os.sep}{FILE}"
                stamp, known = stamp_of(path), self._skills.get(path)
                stamps[folder.path], stamps[path] = folder.stamp, settled(stamp)
                same = known and stamp == self._stamps[path]
                skills[path] = known if known and same else _read(Path(path), root, stamp, known)
        if skills != self._skills:
            self._shelves.clear()
        self._roots, self._skills, self._stamps, self._groups = roots, skills, stamps, groups
        self._watch = Watch(stamps)


def _read(path: Path, root: Path, stamp: Stamp | None, earlier: Skill | None) -> Skill:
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
