"""The URLs and files that a call reaches."""

import os
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile, pairwise, takewhile
from urllib.parse import unquote, urlsplit

from hermes_memory_os.preflight.shell.command import Command, is_flag
from hermes_memory_os.preflight.shell.words import is_unknown

_MAX_PATH = 4096
_EMBEDDED_URL = re.compile(r"(?i)\b(?:https?|wss?|ftp)://[^\s\"'<>`|]++")
_WHOLE_URL = re.compile(r"(?i)(?:[a-z][a-z0-9+.-]{1,15}:)?//\S++")
_BARE_URL = re.compile(r"(?:[\w-]++\.)++[A-Za-z\d-]++\.?(?::\d++)?(?:[/?#]\S*+)?")
_PATCH_HEADER = re.compile(r"^\*\*\*[^\S\n]*+(?:Update|Add|Delete|Move)[^\S\n]++File:(.+)", re.MULTILINE)

_TEXT_ONLY = {"echo", "printf", "test", "true", ":", "basename", "dirname", "realpath", "readlink"}
_READERS = {
    *_TEXT_ONLY,
    *("cat", "bat", "less", "more", "head", "tail", "nl", "od", "xxd", "cut", "jq", "grep", "egrep", "fgrep", "rg"),
    *("ls", "stat", "file", "wc", "du", "tree", "diff", "cmp", "md5sum", "sha256sum", "shasum", "yamllint"),
    *("cd", "pushd", "hermes-memory-os"),
}
# These only read, unless they are given one of the flags.
_WRITING_FLAGS = {
    **{"sed": {"-i"}, "yq": {"-i", "--inplace"}, "awk": {"-i"}, "sort": {"-o"}},
    "find": {"-delete", "-exec", "-execdir"},
}
_COPIERS = {"cp", "rsync", "scp", "install", "ln"}
_NEVER_FETCH = _READERS | _WRITING_FLAGS.keys() | {"tee", "mkdir", "touch", "rm", "mv", "cp"}
# Their value is sent or saved, and not visited.
_TEXT_FLAGS = {"--message", "--body", "--title", "--referer", "--header", "--data", "--data-raw"}
_TEXT_FLAGS_OF = {"curl": {"-e", "-H", "-d", "-o"}, "git": {"-m", "-am", "--grep"}, "gh": {"-b", "-t"}, "wget": {"-O"}}


@dataclass(frozen=True)
class Url:
    host: str
    path: str
    source: str


@dataclass(frozen=True)
class Place:
    """A file or folder. It may be a glob, and may hold a part that is unknown."""

    path: str
    written: bool
    entered: bool = False  # spelled with a closing slash, so that a link is followed

    @cached_property
    def real(self) -> str:
        return real_path(self.path)


def real_path(path: str) -> str:
    with suppress(OSError, ValueError):
        return os.path.realpath(path).replace(os.sep, "/") if not is_unknown(path) else path
    return path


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


def urls_in(text: str, *, bare: bool, embedded: bool) -> list[Url]:
    """The text as one URL, which if `bare` needs no scheme; or else, if `embedded`, the URLs within it."""
    text = text.strip()
    if _WHOLE_URL.fullmatch(text) or (bare and _BARE_URL.fullmatch(text)):
        found = [text]
    else:
        found = [url.rstrip(".,;)]}。，）") for url in _EMBEDDED_URL.findall(text)] if embedded else []
    return [url for url in map(parse_url, dict.fromkeys(found)) if url]


def urls_of(command: Command) -> list[Url]:
    if command.wraps or command.program in _NEVER_FETCH:
        return []
    unvisited = _TEXT_FLAGS | _TEXT_FLAGS_OF.get(command.program, set())
    pairs = pairwise(command.words)
    words = [word for flag, word in pairs if flag not in unvisited and word.partition("=")[0] not in unvisited]
    stdin = [command.stdin] if command.stdin and command.program not in ("git", "gh") else []
    return [url for text in (*words, *stdin) if "." in text or "//" in text for url in _urls_of_word(text)]


def _urls_of_word(word: str) -> list[Url]:
    return urls_in(word.removeprefix("--url="), bare=True, embedded=True)


def place(text: str, folder: str, *, written: bool) -> Place:
    text = text[:_MAX_PATH].replace(os.sep, "/")
    rooted = is_unknown(text[:1]) or os.path.splitdrive(text)[0]
    path = text if rooted else posixpath.join(folder, text)
    path = path if is_unknown(path) and ".." in path else posixpath.normpath(re.sub("^/+", "/", path))
    return Place(path, written, entered=text.endswith(("/", "/.", "*")))


def patched_files(patch: str) -> list[str]:
    """Those that a patch in the format of Hermes' `patch` tool names."""
    return [path.strip() for header in _PATCH_HEADER.findall(patch) for path in header.split("->")]


def places_of(command: Command, home: str) -> list[Place]:
    named = [*((path, True) for path in command.writes), *((path, False) for path in command.reads)]
    if not command.wraps and command.program not in _TEXT_ONLY:
        named += _named_by(command, home)
    return [place(text, command.folder, written=written) for text, written in named if text and "\n" not in text]


def _named_by(command: Command, home: str) -> Iterator[tuple[str, bool]]:
    program, operands = command.program, command.operands
    if program == "find":  # its other operands are tests
        words = dropwhile(lambda word: word in ("-H", "-L", "-P"), command.words[1:])
        operands = list(takewhile(lambda word: not is_flag(word) and word not in ("(", "!"), words)) or ["."]
    reads = program in _READERS or (program in _WRITING_FLAGS and not command.flags & _WRITING_FLAGS[program])
    if program == "git":
        reads = operands[:1] not in (["checkout"], ["restore"], ["rm"], ["mv"], ["clean"])
    if program in _COPIERS | {"mv"} and len(operands) > 1:
        target_first = "-t" in command.flags and program != "rsync"  # whose -t keeps times
        *sources, target = (*operands[1:], operands[0]) if target_first else operands
        yield from ((source, program == "mv") for source in sources)
        # The target may be a folder, which then is not itself replaced.
        is_folder = os.path.isdir(posixpath.join(command.folder, target))  # noqa: PTH112 (never raises)
        yield target, not is_folder and not target.endswith("/")
        yield from ((posixpath.join(target, posixpath.basename(source)), True) for source in sources)
        return
    archive = _archive_made_by(command)
    for operand in operands:
        yield operand, operand == archive if archive else not reads
    for word in command.words[1:]:
        name, _, value = word.partition("=")
        if value and re.fullmatch(r"--[\w-]+|[io]f", name):
            yield home + value[1:] if value.startswith("~/") else value, not reads and name != "if"


def _archive_made_by(command: Command) -> str:
    """The one file that a backup writes; "" for any other command, and for one that removes what it packs."""
    words, flags = command.words[1:], command.flags
    if command.program == "zip" and command.operands and flags.isdisjoint(("-m", "--move")):
        return command.operands[0]
    if command.program != "tar" or not words or "--remove-files" in flags:
        return ""
    if flags.isdisjoint(("-c", "--create")) and not re.fullmatch("[a-zA-Z]*c[a-zA-Z]*", words[0]):
        return ""
    return next((name for flag, name in pairwise(words) if re.fullmatch("-?[a-zA-Z]*f|--file", flag)), "-")
