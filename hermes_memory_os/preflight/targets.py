"""The URLs and files that a call reaches."""

import posixpath
import re
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import pairwise
from urllib.parse import unquote, urlsplit

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.preflight.file_use import READERS, WRITING_FLAGS, Named, named_by
from hermes_memory_os.preflight.shell.command import ShellCommand
from hermes_memory_os.preflight.shell.paths import PathStyle

_MAX_PATH = 4096
_EMBEDDED_URL = lazy_regex(r"(?i)\b(?:https?|wss?|ftp)://[^\s\"'<>`|]++")
_WHOLE_URL = lazy_regex(r"(?i)(?:[a-z][a-z0-9+.-]{1,15}:)?//\S++")
_BARE_URL = lazy_regex(r"(?:[\w-]++\.)++[A-Za-z\d-]++\.?(?::\d++)?(?:[/?#]\S*+)?")
_PATCH_HEADER = lazy_regex(r"^\*\*\*[^\S\n]*+(?:Update|Add|Delete|Move)[^\S\n]++File:(.+)", re.MULTILINE)

_NEVER_FETCH = READERS | WRITING_FLAGS.keys() | {"tee", "mkdir", "touch", "rm", "mv", "cp"}
# Their value is sent or saved, and not visited.
_TEXT_FLAGS = {"--message", "--body", "--title", "--referer", "--header", "--data", "--data-raw"}
_TEXT_FLAGS_OF = {"curl": {"-e", "-H", "-d", "-o"}, "git": {"-m", "-am", "--grep"}, "gh": {"-b", "-t"}, "wget": {"-O"}}


@dataclass(frozen=True)
class Url:
    host: str
    path: str
    source: str


@dataclass(frozen=True)
class FileTarget:
    """A file or folder. It may be a glob, and may hold a part that is unknown."""

    spelled: str  # absolute, for a person to read
    paths: PathStyle
    written: bool
    entered: bool  # spelled with a closing slash, so that a link is followed
    removed: bool
    only: tuple[str, ...]

    @cached_property
    def path(self) -> str:
        return self.paths.compared(self.spelled)

    @cached_property
    def real(self) -> str:
        return self.paths.real(self.spelled)

    def takes(self, path: str) -> bool:
        """Whether removing this folder reaches a path in it."""
        names = (path.lower(), posixpath.basename(path).lower())
        return not self.only or any(fnmatchcase(name, glob.lower()) for glob in self.only for name in names)


def parse_url(text: str) -> Url | None:
    """As a client would read it: the host in lower case, the path decoded and without dot segments."""
    try:
        parts = urlsplit((text if _WHOLE_URL.match(text) else f"//{text}").replace("\\", "/"))
        host = unquote(parts.hostname or "").lower()
    except ValueError:
        return None
    return Url(host_name(host), posixpath.normpath("/" + unquote(parts.path).lstrip("/")), text) if host else None


def host_name(host: str) -> str:
    with suppress(UnicodeError):
        host = host if host.isascii() or len(host) > 253 else host.encode("idna").decode()
    return host.rstrip(".")


def urls_in(text: str, *, expected: bool) -> list[Url]:
    """The text as one URL. Where one is `expected`, it needs no scheme, and URLs within a text count too."""
    text = text.strip()
    if _WHOLE_URL.fullmatch(text) or (expected and _BARE_URL.fullmatch(text)):
        found = [text]
    else:
        found = [url.rstrip(".,;)]}。，）") for url in _EMBEDDED_URL.findall(text)] if expected else []
    return [url for url in map(parse_url, dict.fromkeys(found)) if url]


def urls_of(command: ShellCommand) -> list[Url]:
    if command.wraps or command.program in _NEVER_FETCH:
        return []
    unvisited = _TEXT_FLAGS | _TEXT_FLAGS_OF.get(command.program, set())
    pairs = pairwise(command.words)
    words = [word for flag, word in pairs if flag not in unvisited and word.partition("=")[0] not in unvisited]
    stdin = [command.stdin] if command.stdin and command.program not in ("git", "gh") else []
    texts = [text.removeprefix("--url=") for text in (*words, *stdin) if "." in text or "//" in text]
    return [url for text in texts for url in urls_in(text, expected=True)]


def place(named: Named, folder: str, paths: PathStyle) -> FileTarget:
    text = paths.with_slashes(named.text[:_MAX_PATH])
    entered = text.endswith(("/", "/.", "*"))
    return FileTarget(paths.joined(folder, text), paths, named.written, entered, named.removed, named.only)


def patched_files(patch: str) -> list[str]:
    """Those that a patch in the format of Hermes' `patch` tool names."""
    return [path.strip() for header in _PATCH_HEADER.findall(patch) for path in header.split("->")]


def places_of(command: ShellCommand, paths: PathStyle) -> list[FileTarget]:
    named = named_by(command, paths)
    return [place(each, command.folder, paths) for each in named if each.text and "\n" not in each.text]
