"""One form for each path, however this machine lets it be spelled."""

import os
import posixpath
import re
import sys
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.preflight.shell.words import is_unknown

# `C:`, and the same drive as Git Bash, Cygwin and WSL name it.
_DRIVE = lazy_regex(r"(?://[?.]/)?([A-Za-z]):(?=/|$)|(?:/cygdrive|/mnt)?/([A-Za-z])(?=/|$)")


@dataclass(frozen=True)
class PathStyle:
    home: str

    @cached_property
    def on_windows(self) -> bool:
        return self.home[1:2] == ":" or self.home.startswith("//")

    def with_slashes(self, text: str) -> str:
        return text.replace("\\", "/") if self.on_windows else text

    def is_absolute(self, text: str) -> bool:
        return text.startswith("/") or bool(self._split(text)[0])

    def joined(self, folder: str, text: str) -> str:
        """Without dot segments, and as the system's own programs take it: ``/c/Users`` is ``C:/Users``."""
        text = self.with_slashes(text)
        rooted = self.is_absolute(text) or is_unknown(text[:1])
        drive, path = self._split(text if rooted else posixpath.join(self.with_slashes(folder), text))
        if not (is_unknown(path) and ".." in path):
            path = posixpath.normpath(re.sub("^/+", "/", path))
        return f"{drive.upper()}:{path}" if drive else path

    def compared(self, path: str) -> str:
        """A drive is a folder of the root, as in Git Bash. Windows and macOS take no note of case."""
        drive, rest = self._split(path)
        path = f"/{drive}{rest}".rstrip("/") if drive else path
        return path.lower() if self.on_windows or sys.platform == "darwin" else path

    def real(self, path: str) -> str:
        """As it is compared, after links."""
        if os.path.isabs(path) and not is_unknown(path):  # noqa: PTH117
            with suppress(OSError, ValueError):
                path = self.joined("/", os.path.realpath(path))
        return self.compared(path)

    def _split(self, path: str) -> tuple[str, str]:
        """The drive's letter, if any, and the rest."""
        found = _DRIVE.match(path) if self.on_windows else None
        return (found[1] or found[2], path[found.end() :] or "/") if found else ("", path)
