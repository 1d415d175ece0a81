"""Finds a profile's skills where Hermes does, and notices when they change."""

import os
import threading
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from hermes_memory_os.core import Core
from hermes_memory_os.profile import lookup
from hermes_memory_os.skills.shelf import Shelf, Surroundings
from hermes_memory_os.skills.skill import FILE, Skill, read_skill

_SKIPPED = frozenset(
    {".git", ".github", ".hub", ".archive", ".venv", "venv", "node_modules", "site-packages", "__pycache__", ".tox"}
    | {".nox", ".pytest_cache", ".mypy_cache", ".ruff_cache"}
)
_SUPPORT = frozenset({"references", "templates", "assets", "scripts"})
# A file's time moves in ticks, so a second change within one could leave its stamp as it was.
_TICK_NS = 20_000_000
# Looking at every file of a large library costs more than choosing from it, so calls in a burst share one look.
_LARGE, _BURST_SECONDS = 250, 1.0
_WALK_SECONDS = 60  # only a walk finds a skill that was put inside another
_MAX_SHELVES = 16

_Stamp = tuple[int, int, int] | None


class Library:
    def __init__(self, core: Core) -> None:
        self._core = core
        self._lock = threading.Lock()
        self._roots: list[Path] = []
        self._skills: dict[str, Skill] = {}
        self._files: dict[str, _Stamp] = {}
        self._folders: dict[str, _Stamp] = {}  # those that are not themselves skills
        self._walked = self._looked = 0.0
        self._shelves: dict[Surroundings, Shelf] = {}

    def skills(self) -> list[Skill]:
        """All of them, whether or not Hermes would offer them. The profile's own come first."""
        with self._lock:
            self._refresh()
            return list(self._skills.values())

    def shelf(self, surroundings: Surroundings, *, at_once: bool = False) -> Shelf:
        """The skills on offer. `at_once` also sees an edit that was made within a burst of calls."""
        with self._lock:
            self._refresh(at_once)
            if surroundings not in self._shelves:
                if len(self._shelves) >= _MAX_SHELVES:
                    self._shelves.clear()
                self._shelves[surroundings] = Shelf(filter(surroundings.offer, self._skills.values()))
            return self._shelves[surroundings]

    def _refresh(self, at_once: bool = False) -> None:
        roots, now = self._configured_roots(), time.monotonic()
        stale = roots != self._roots or now - self._walked > _WALK_SECONDS or _changed(self._folders)
        if not stale and (at_once or len(self._files) <= _LARGE or now - self._looked > _BURST_SECONDS):
            stale, self._looked = _changed(self._files), now
        if stale:
            self._walk(roots)
            self._roots = roots
            self._walked = self._looked = time.monotonic()

    def _configured_roots(self) -> list[Path]:
        given = lookup(self._core.config.hermes, "skills", "external_dirs")
        names = (str(name).strip() for name in (given if isinstance(given, list) else [given]) if name)
        external = (Path(os.path.expandvars(name)).expanduser() for name in names if name)
        return list(dict.fromkeys(self._core.home / root for root in (Path("skills"), *external)))

    def _walk(self, roots: list[Path]) -> None:
        skills, files, folders = {}, {}, {}
        visited: set[str] = set()
        for root in roots:
            folders[str(root)] = _settled(_stamp(str(root)))
            for folder, is_skill in _folders_in(root, visited):
                if not is_skill:
                    folders[folder] = _settled(_stamp(folder))
                    continue
                path = f"{folder}{os.sep}{FILE}"
                stamp, known = _stamp(path), self._skills.get(path)
                same = known and stamp == self._files[path]
                skills[path] = known if known and same else _read(Path(path), root, stamp, known)
                files[path] = _settled(stamp)
        if skills != self._skills:
            self._shelves.clear()
        self._skills, self._files, self._folders = skills, files, folders


def _read(path: Path, root: Path, stamp: _Stamp, earlier: Skill | None) -> Skill:
    skill = read_skill(path, root, stamp[0] / 1e9 if stamp else 0)
    if earlier and not skill.description and any(problem.level == "fatal" for problem in skill.problems):
        # Nothing is left of its keys, and it must not stop being mandatory because of that.
        return replace(earlier, problems=skill.problems, modified=skill.modified)
    return skill


def _folders_in(root: Path, visited: set[str]) -> Iterable[tuple[str, bool]]:
    """Each folder, and whether it is a skill. Links are followed, but no folder is entered twice."""

    def visit(folder: str, real: str) -> Iterator[tuple[str, bool]]:
        visited.add(real)
        try:
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError:
            return
        is_skill = any(entry.name == FILE for entry in entries)
        yield folder, is_skill
        for entry in entries:
            if entry.name in _SKIPPED or entry.name == FILE or (is_skill and entry.name in _SUPPORT):
                continue
            if entry.is_dir(follow_symlinks=False) or entry.is_symlink():
                target = os.path.realpath(entry.path) if entry.is_symlink() else f"{real}{os.sep}{entry.name}"
                if target not in visited:
                    yield from visit(entry.path, target)

    real_root = os.path.realpath(root)
    return () if real_root in visited else visit(str(root), real_root)


def _stamp(path: str) -> _Stamp:
    try:
        status = os.stat(path)  # noqa: PTH116, as making a Path would double the cost
    except OSError:
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size


def _settled(stamp: _Stamp) -> _Stamp:
    """A stamp too fresh to trust is replaced by one that matches nothing."""
    return (0, 0, -1) if stamp and abs(time.time_ns() - stamp[1]) < _TICK_NS else stamp


def _changed(stamps: dict[str, _Stamp]) -> bool:
    return any(_stamp(path) != stamp for path, stamp in stamps.items())
