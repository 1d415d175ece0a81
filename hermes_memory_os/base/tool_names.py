"""Hermes has renamed tools between its versions. A rule or a setting written with either name holds for both."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

_AFTER_0_19 = {"todo": "todo_list", "cronjob": "cronjob_manage", "process": "process_manage"}
_UNTIL_0_19 = {later: earlier for earlier, later in _AFTER_0_19.items()}


def canonical(tool: str) -> str:
    """The name that our own code knows the tool by, which is that of Hermes 0.19."""
    return _UNTIL_0_19.get(tool, tool)


def spellings(tool: str) -> tuple[str, ...]:
    """Each name that the tool has had, the canonical one first."""
    name = canonical(tool)
    return (name, _AFTER_0_19[name]) if name in _AFTER_0_19 else (name,)


def is_among(tool: str, globs: Iterable[str]) -> bool:
    """Whether a list that a person wrote names the tool."""
    return any(fnmatchcase(name, glob) for glob in globs for name in spellings(tool))
