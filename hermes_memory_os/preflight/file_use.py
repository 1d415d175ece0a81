"""What programs do to the files that they are given. One that is not known here may write to any of them."""

import os
import posixpath
import re
from collections.abc import Iterator
from itertools import dropwhile, pairwise, takewhile
from typing import NamedTuple

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.preflight.shell.command import ShellCommand, is_flag
from hermes_memory_os.preflight.shell.paths import PathStyle
from hermes_memory_os.preflight.shell.words import is_unknown
from hermes_memory_os.preflight.shell.wrappers import FIND_BY_NAME, run_by_find

_TEXT_ONLY = {"echo", "printf", "test", "true", ":", "basename", "dirname", "realpath", "readlink"}
READERS = {
    *_TEXT_ONLY,
    *("cat", "bat", "less", "more", "head", "tail", "nl", "od", "xxd", "cut", "jq", "grep", "egrep", "fgrep", "rg"),
    *("ls", "stat", "file", "wc", "du", "tree", "diff", "cmp", "md5sum", "sha256sum", "shasum", "yamllint"),
    *("df", "lsof", "strings", "hexdump", "sha1sum", "zcat", "tac", "column", "glow", "["),
    *("cd", "pushd", "set-location", "hermes-memory-os"),
}
# These only read, unless they are given one of the flags.
WRITING_FLAGS = {
    **{"sed": {"-i"}, "yq": {"-i", "--inplace"}, "awk": {"-i"}, "sort": {"-o"}},
    "find": {"-delete", "-exec", "-execdir"},
}
# These only read if they are given one of the flags, or have one of the words first.
_READING_FLAGS = {
    **{name: {"-c", "-k", "--stdout", "--keep"} for name in ("gzip", "bzip2", "xz", "zstd")},
    "unzip": {"-l", "-t"},
}
_READING_SUBCOMMANDS = {"restic": "backup", "borg": "create", "kopia": "snapshot", "hermes": "memory-os"}
# With one of its flags, each of these acts on the whole working tree.
_DISCARDING_IN_GIT = {
    "reset": {"--hard"},
    "checkout": {"-f"},
    "switch": {"-f", "--discard-changes"},
    "stash": {"-u", "-a"},
}
_WRITING_SQL = lazy_regex(
    r"(?i)\b(?:delete|drop|update|insert|replace\s+into|alter|create)\b|\.(?:restore|import|read)\b"
)

_MOVERS = {"mv", "shutil.move"}
_COPIERS = {"cp", "rsync", "scp", "install", "ln", "shutil.copy"}
_COPYING_SUBCOMMANDS = {"rclone": (["copy"], ["copyto"], ["sync"]), "aws": (["s3", "cp"], ["s3", "sync"])}
_REMOVERS = {"trash", "trash-put", "rimraf", "shutil.rmtree"}
# After these, `find` is taken to spare the ordinary files in the folders below.
_FIND_NARROWLY = {"-empty", "-xtype", "-lname", "-regex", "-iregex", "-inum", "-samefile", "-nouser", "-maxdepth"}


class Named(NamedTuple):
    """A path as a call gives it."""

    text: str
    written: bool
    removed: bool = False  # it is deleted, moved away or put out of reach, with all that is in it
    only: tuple[str, ...] = ()  # globs, if just those files in it go that match one


def named_by(command: ShellCommand, paths: PathStyle) -> Iterator[Named]:
    yield from (Named(path, True) for path in command.writes)
    yield from (Named(path, False) for path in command.reads)
    program = command.program
    if command.wraps or program in _TEXT_ONLY:
        return
    if program == "find":
        yield from _searched_by(command)
    elif len(copied := _copied_by(command)) > 1:
        yield from _sources_and_target(command, copied, paths)
    elif program == "git" and (overwritten := _overwritten_by_git(command)):
        folder = next((flag[3:] for flag in command.flags if flag.startswith("-C=")), ".")
        yield from (Named(posixpath.join(folder, path), True, True) for path in overwritten)
    else:
        writes, removes, archive = not _only_reads(command), _removes(command), _archive_made_by(command)
        yield from (Named(path, path == archive if archive else writes, removes) for path in command.operands)
        for word in command.words[1:]:
            name, _, value = word.partition("=")
            if value and re.fullmatch(r"--[\w-]+|[io]f", name):
                yield Named(paths.home + value[1:] if value.startswith("~/") else value, writes and name != "if")


def _only_reads(command: ShellCommand) -> bool:
    program, flags, first = command.program, command.flags, command.operands[:1]
    if program == "git":
        return first not in (["rm"], ["mv"])
    if program == "sqlite3":
        statements = re.sub("'[^']*+'", "", " ".join([*command.operands[1:], command.stdin or ""])).strip()
        is_query = bool(statements) and not is_unknown(statements[:1]) and not _WRITING_SQL.search(statements)
        return is_query or not flags.isdisjoint(("-readonly", "--readonly"))
    if program in WRITING_FLAGS:
        return flags.isdisjoint(WRITING_FLAGS[program])
    if program in _READING_FLAGS:
        return not flags.isdisjoint(_READING_FLAGS[program])
    return program in READERS or first == [_READING_SUBCOMMANDS.get(program)]


def _removes(command: ShellCommand) -> bool:
    program, flags = command.program, command.flags
    return (
        program in _REMOVERS
        or (program == "rm" and "-r" in flags)
        or (program == "gio" and command.operands[:1] == ["trash"])
        or (program == "tar" and "--remove-files" in flags)
        or (program == "zip" and not flags.isdisjoint(("-m", "--move")))
        or (program in ("gzip", "pigz") and not flags.isdisjoint(("-r", "--recursive")) and not _only_reads(command))
        or (program == "zstd" and flags >= {"-r", "--rm"})
        or (program == "chown" and "-R" in flags)
        or (program == "chmod" and _locks_the_owner_out(command))
    )


def _locks_the_owner_out(chmod: ShellCommand) -> bool:
    """Of a folder, which needs all three of the owner's rights."""
    mode = next((word for word in chmod.words[1:] if not re.fullmatch("-[Rfvc]+|--.*", word)), "")
    if mode.isdigit():
        return mode.zfill(3)[-3] != "7"
    changes = re.findall(r"(?:^|,)(?:[ugoa]*[ua][ugoa]*)?([-=])([rwxX]*)", mode)
    return any(rights if sign == "-" else set(rights.lower()) != set("rwx") for sign, rights in changes)


def _overwritten_by_git(git: ShellCommand) -> list[str]:
    """The paths whose present contents it throws away."""
    subcommand, paths = "".join(git.operands[:1]), git.operands[1:]
    if subcommand == "clean":
        return [] if "-n" in git.flags else paths or ["."]
    if not git.flags.isdisjoint(_DISCARDING_IN_GIT.get(subcommand, ())):
        return ["."]
    only_unstages = "--staged" in git.flags and git.flags.isdisjoint(("--worktree", "-W"))
    return paths if subcommand in ("checkout", "restore") and not only_unstages else []


def _copied_by(command: ShellCommand) -> list[str]:
    """The sources and the target, if the command copies or moves."""
    operands = command.operands
    for start in _COPYING_SUBCOMMANDS.get(command.program, ()):
        if operands[: len(start)] == start:
            return operands[len(start) :]
    if command.program not in _COPIERS | _MOVERS:
        return []
    target_first = "-t" in command.flags and command.program != "rsync"  # whose -t keeps times
    return [*operands[1:], *operands[:1]] if target_first else operands


def _sources_and_target(command: ShellCommand, copied: list[str], paths: PathStyle) -> Iterator[Named]:
    *sources, target = map(paths.with_slashes, copied)
    syncs = command.program == "rsync" and "-n" not in command.flags
    moves = command.program in _MOVERS or (syncs and "--remove-source-files" in command.flags)
    prunes = syncs and any(flag == "--del" or flag.startswith("--delete") for flag in command.flags)
    yield from (Named(source, moves, moves) for source in sources)
    # The target may be a folder, which then is not itself replaced.
    is_folder = os.path.isdir(paths.joined(command.folder, target))  # noqa: PTH112 (never raises)
    yield Named(target, not is_folder and not target.endswith("/"))
    yield from (Named(posixpath.join(target, posixpath.basename(source)), True, prunes) for source in sources)


def _searched_by(find: ShellCommand) -> Iterator[Named]:
    """The folders that come first. Its other operands are tests."""
    words = list(dropwhile(lambda word: word in ("-H", "-L", "-P"), find.words[1:]))
    folders = list(takewhile(lambda word: not is_flag(word) and word not in ("(", "!"), words)) or ["."]
    run = [ShellCommand(inner, find.folder, find.source) for inner in run_by_find([*words, ";"])]
    writes = "-delete" in find.flags or not all(map(_only_reads, run))
    names = tuple(
        name
        for before, test, name in zip(["", *words], words, words[1:], strict=False)
        if test in FIND_BY_NAME and before not in ("!", "-not")
    )
    is_narrow = not find.flags.isdisjoint(_FIND_NARROWLY) or ("-type", "l") in pairwise(words)
    destroys = "-delete" in find.flags or any(inner.program in ("rm", "mv", "shred", "truncate") for inner in run)
    removes = writes if names else destroys and not is_narrow
    yield from (Named(folder, writes, removes, names) for folder in folders)


def _archive_made_by(command: ShellCommand) -> str:
    """The one file that a backup writes; "" for any other command, and for one that removes what it packs."""
    words, flags = command.words[1:], command.flags
    if _removes(command):
        return ""
    if command.program == "zip" and command.operands:
        return command.operands[0]
    if command.program in ("7z", "7za") and command.operands[:1] == ["a"] and "-sdel" not in flags:
        return "".join(command.operands[1:2])
    if command.program != "tar" or not words:
        return ""
    if flags.isdisjoint(("-c", "--create")) and not re.fullmatch("[a-zA-Z]*c[a-zA-Z]*", words[0]):
        return ""
    return next((name for flag, name in pairwise(words) if re.fullmatch("-?[a-zA-Z]*f|--file", flag)), "-")
