"""Hermes has renamed tools between its versions. A rule or a setting written with either name holds for both."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

# The names until Hermes 0.19, and since Hermes 0.20.
_RENAMED_TO = {"todo": "todo_list", "cronjob": "cronjob_manage", "process": "process_manage"}
_RENAMED_FROM = {later: earlier for earlier, later in _RENAMED_TO.items()}


def canonical(tool: str) -> str:
    """The name that our own code knows the tool by, which is the one that it had until Hermes 0.19."""
    return _RENAMED_FROM.get(tool, tool)


def spellings(tool: str) -> tuple[str, ...]:
    """Each name that the tool has had, the canonical one first."""
    name = canonical(tool)
    return (name, _RENAMED_TO[name]) if name in _RENAMED_TO else (name,)


def is_among(tool: str, globs: Iterable[str]) -> bool:
    """Whether a list that a person wrote names the tool."""
    return any(fnmatchcase(name, glob) for glob in globs for name in spellings(tool))
