"""Patterns for a command, a URL and a path.

Each has `keys`: whenever it can match, one of these texts is in `ParsedCall.haystack`. A key of "" is always there.
"""

import posixpath
import re
import shlex
from collections.abc import Iterator, Mapping
from enum import IntEnum
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.preflight.expressions import Glob
from hermes_memory_os.preflight.shell.command import (
    SUBCOMMANDS,
    ShellCommand,
    flags_in,
    is_flag,
    program_name,
    valued_flags,
)
from hermes_memory_os.preflight.shell.paths import PathStyle
from hermes_memory_os.preflight.shell.synonyms import with_synonyms
from hermes_memory_os.preflight.shell.words import UNKNOWN, UNKNOWN_FLAGS, is_unknown
from hermes_memory_os.preflight.targets import FileTarget, Url, host_name

_WILD = lazy_regex(r"[*?\[]")
_LISTED = lazy_regex(r",$|(?<=[a-z])[，、](?:[a-z]|$)")  # as in `git push, git pull`
_EVERYTHING = lazy_regex(r"(?:/(?:\*+|\.\*|\*\.\*|\.\[[!^]\.\]\*))+$")


class Fit(IntEnum):
    """Whether a pattern matches. With MAYBE, that depends on a value that is known only when the command runs."""

    NO = 0
    MAYBE = 1
    YES = 2


def tag(kind: str, name: str = "") -> str:
    """A key for something that the gate has found out about a call, which the call's text may not show."""
    return f"\x01{kind} {name}\x01"


def command_patterns(text: str, *, excepts: bool = False) -> list["CommandPattern"]:
    """The pattern, and one for each other name of its command. For an exception, flags must be written out."""
    # A pasted pattern may hold no-break spaces.
    first, *words = shlex.split(" ".join(text.split())) or [""]
    if not first or is_flag(first):
        raise ValueError("it must begin with a program, as in `git push`")
    if any(word in ("|", "||", "&&", ";", ">") or _LISTED.search(word) for word in (first, *words)):
        raise ValueError("it must be one command; give several as a list")
    words = sorted(_with_values_attached(program_name(first.split("|")[0]), words), key=is_flag)
    return [CommandPattern(spelling, excepts) for spelling in with_synonyms([first, *words])]


class CommandPattern:
    """``git push -f|--mirror``: a program, operands in order, and flags in any order. ``|`` parts alternatives."""

    def __init__(self, spelling: list[str], excepts: bool) -> None:
        first, *words = spelling
        self._excepts = excepts
        self._programs = [Glob(program_name(name)) for name in first.split("|")]
        self._operands = [[Glob(one) for one in word.split("|")] for word in words if not is_flag(word)]
        self._flags = [word.split("|") for word in words if is_flag(word)]
        slots = [self._programs, *self._operands]
        self._literals = [[glob.literal.casefold() for glob in slot] for slot in slots]
        # The last operand tells rules apart best: many rules share `git`.
        self.keys = [*next((slot for slot in reversed(self._literals) if min(map(len, slot)) > 1), self._literals[0])]
        for program in self._programs:
            self.keys.append(tag("vague", program.pattern) if program.is_plain else program.literal)
            if program.pattern in SUBCOMMANDS and self._operands:
                for sub in self._operands[0]:
                    self.keys.append(tag("vague", f"{program.pattern} {sub.pattern}") if sub.is_plain else sub.literal)
        if not self._operands:
            self.keys.append(tag("nameless"))

    def fit(self, command: ShellCommand) -> Fit:
        if is_unknown(command.program):
            has_enough_words = len(command.words) > len(self._operands) + bool(self._flags)
            known = [glob.pattern for glob in self._programs if has_enough_words]
            return Fit.MAYBE if any(self._fit_as(command, name) is Fit.YES for name in known) else Fit.NO
        return self._fit_words(command) if any(glob.matches(command.program) for glob in self._programs) else Fit.NO

    def may_be_in(self, folded: str) -> bool:
        return all(any(literal in folded for literal in slot) for slot in self._literals)

    def _fit_as(self, command: ShellCommand, program: str) -> Fit:
        return self._fit_words(ShellCommand([program, *command.words[1:]], command.folder, command.source))

    def _fit_words(self, command: ShellCommand) -> Fit:
        fit, operands = Fit.YES, iter(command.operands)
        for place, slot in enumerate(self._operands):
            if place == 0 and command.program in SUBCOMMANDS:
                # So that `git stash push` is no `git push`.
                first = next(operands, "")
                if is_unknown(first):
                    fit, operands = Fit.MAYBE, iter(command.operands[1:])
                elif not _is_one_of(slot, first):
                    return Fit.NO
            elif not any(_is_one_of(slot, operand) for operand in operands):
                if not self._may_hide(command, slot):
                    return Fit.NO
                fit = Fit.MAYBE
        return min([fit, *(max(self._flag_fit(command, flag) for flag in spellings) for spellings in self._flags)])

    def _flag_fit(self, command: ShellCommand, wanted: str) -> Fit:
        """`wanted` may be a glob, join several letters, or have a value."""

        def has(flag: str) -> bool:
            return any(map(Glob(flag).matches, command.flags)) if _WILD.search(flag) else flag in command.flags

        name, equals, value = wanted.partition("=")
        if not self._excepts and not equals and command.abbreviates(wanted):
            return Fit.YES
        *others, last = flags_in(command.program, command.operands, name)
        if has(wanted) or all(map(has, [*others, last + equals + value])):
            return Fit.YES
        hidden = equals and any(flag.startswith(f"{last}=") and is_unknown(flag) for flag in command.flags)
        return Fit.MAYBE if hidden or any(UNKNOWN_FLAGS in word for word in command.words) else Fit.NO

    @staticmethod
    def _may_hide(command: ShellCommand, slot: list[Glob]) -> bool:
        """A variable may be a word that the rule names. For a glob that would be too far a guess."""
        return any(glob.is_plain for glob in slot) and bool({UNKNOWN, UNKNOWN_FLAGS}.intersection(command.operands))


def _with_values_attached(program: str, words: list[str]) -> Iterator[str]:
    """``-n prod|live`` becomes ``-n=prod|-n=live``, which is how `ShellCommand.flags` has a flag's value."""
    waiting = words[::-1]
    while waiting:
        flags = (word := waiting.pop()).split("|")
        valued = is_flag(word) and "=" not in word and flags_in(program, [], flags[0])[-1] in valued_flags(program)
        if valued and waiting and not is_flag(waiting[-1]):
            word = "|".join(f"{flag}={value}" for value in waiting.pop().split("|") for flag in flags)
        yield word


def _is_one_of(slot: list[Glob], word: str) -> bool:
    return any(glob.matches(word) for glob in slot)


class UrlPattern:
    """``example.com/admin``: the host or a subdomain, and that path or one below. A path with a glob matches whole."""

    def __init__(self, text: str) -> None:
        host, _, path = re.sub(r"^\w+://", "", text.strip()).partition("/")
        if not re.fullmatch(r"[\w.*-]+", host) or re.search(r"[#\s]|\?\w+=", path):
            raise ValueError(
                "it must be a host and optionally a path, such as example.com/admin, with no port or query"
            )
        host, path = host_name(host.lower()), f"/{path}".rstrip("/")
        self._hosts = [Glob(host), Glob(f"*.{host}")]
        self._path = Glob(path if "*" in path else f"{path}/**", "/")
        self.keys = [self._hosts[0].literal]

    def fit(self, url: Url) -> Fit:
        if not _is_one_of(self._hosts, url.host):
            return Fit.NO
        if self._path.matches(url.path):
            return Fit.YES
        known = url.path.partition(UNKNOWN)[0]
        return Fit.MAYBE if known != url.path and self._path.pattern.startswith(known) else Fit.NO

    def may_be_in(self, folded: str) -> bool:
        return self.keys[0] in folded


class PathPattern:
    """An absolute path, or one from ``~`` or ``$HERMES_HOME``. Any other, such as ``*.pem``, matches in any folder."""

    def __init__(self, text: str, variables: Mapping[str, str]) -> None:
        if re.search(r"[,，、]\s*[~/$.*]", text):
            raise ValueError("it must be one path; give several as a list")
        paths = PathStyle(variables["HOME"])
        start, slash, rest = text.strip().replace("\\", "/").partition("/")
        spelled = [folder + slash + rest for folder in _folders_named(start, variables)]
        self._absolute = paths.is_absolute(spelled[0])
        if self._absolute:
            spelled = [paths.joined("/", path) for path in spelled]
            self._forms = list(dict.fromkeys([*map(paths.compared, spelled), *map(paths.real, spelled)]))
        else:
            self._forms = [paths.compared(f"/**/{posixpath.normpath(spelled[0])}")]
        self._globs = [Glob(f"{form.rstrip('/')}/**", "/") for form in self._forms]
        self._name = Glob(posixpath.basename(self._forms[0])).literal.casefold()
        self.keys = [Glob(posixpath.basename(form)).literal for form in self._forms]
        for form in self._forms if self._absolute else ():
            for above in map(str, PurePosixPath(form).parents):
                self.keys += [_glob_tag(above, form), tag("removed", above)]
            if _WILD.search(form):
                self.keys.append(tag("removed"))

    def surely_holds(self, place: FileTarget) -> Fit:
        """The place is this path, or lies in it."""
        return Fit.YES if _is_one_of(self._globs, place.path) or _is_one_of(self._globs, place.real) else Fit.NO

    def holds(self, place: FileTarget) -> Fit:
        """The same, or the place takes this path along: as a glob, or as a folder that is deleted or moved."""
        if self.surely_holds(place):
            return Fit.YES
        if is_unknown(place.path):
            return Fit.MAYBE if self._name and posixpath.basename(place.path).casefold() == self._name else Fit.NO
        selects = _WILD.search(place.path) and any(_selects(place.path, form, whole=True) for form in self._forms)
        return Fit.YES if selects or self._goes_with(place) else Fit.NO

    def _goes_with(self, place: FileTarget) -> bool:
        return (self._absolute and place.removed) and any(
            _selects(folder, form, whole=False) and place.takes(form)
            for folder in ((place.path, place.real) if place.entered else (place.path,))
            for form in self._forms
        )

    def is_covered_by(self, place: FileTarget) -> Fit:
        for path in (place.path, place.real) if place.entered else (place.path,):
            path = _EVERYTHING.sub("", path)
            if path in (UNKNOWN, UNKNOWN_FLAGS):
                return Fit.MAYBE
            known = path.removesuffix(f"/{UNKNOWN}")  # as in `~/$NAME`, where the variable may be empty
            if any(_selects(known, form, whole=False) for form in self._forms):
                return Fit.YES if known == path else Fit.MAYBE
        return Fit.NO

    def may_be_in(self, folded: str) -> bool:
        return self._name in folded


def _folders_named(start: str, variables: Mapping[str, str]) -> list[str]:
    """What the first part of a path pattern stands for."""
    if start == "~":
        return [variables["HOME"]]
    name = start.strip("${}%") if re.fullmatch(r"\$.*|%\w+%", start) else ""
    if name == "ANY_PROFILE":
        home = variables["HERMES_HOME"]
        root = re.sub("/profiles/[^/]+$", "", home)
        return [home, root, f"{root}/profiles/*", f"{variables['HOME']}/.hermes"]
    if name and name not in variables:
        raise ValueError(f"{start} is not known here; only ~, $HOME, $HERMES_HOME and $ANY_PROFILE are")
    return [variables.get(name, start)]


def tag_of_command(command: ShellCommand) -> str:
    """The key of a command with an unknown part: `nameless` if that is its program, and `vague` if it is another."""
    if not is_unknown("".join(command.words)):
        return ""
    if is_unknown(command.program):
        return tag("nameless")
    first = command.operands[0] if command.program in SUBCOMMANDS and command.operands else UNKNOWN
    return tag("vague", command.program if is_unknown(first) else f"{command.program} {first}")


def tags_of_place(place: FileTarget) -> Iterator[str]:
    """The keys of a path that reaches files without naming them: a glob, or a folder that is removed."""
    if _WILD.search(place.path):
        yield _glob_tag(_before_any_glob(place.path), place.path)
    if place.removed:
        yield from (tag("removed", folder) for folder in ("", _before_any_glob(place.path), place.real))


def _before_any_glob(path: str) -> str:
    return posixpath.dirname(path[: found.start()]) if (found := _WILD.search(path)) else path


def _glob_tag(folder: str, path: str) -> str:
    return tag("glob", f"{folder} {path.count('/')}")


def _selects(operand: str, path: str, *, whole: bool) -> bool:
    """Whether the shell would expand `operand` to `path`, or unless `whole`, to a folder above it."""
    given, wanted = operand.rstrip("/").split("/"), path.rstrip("/").split("/")
    if len(given) > len(wanted) or (whole and len(given) < len(wanted)):
        return False
    return all(
        part == name
        or (name != "**" and bool(_WILD.search(name)) and fnmatchcase(part, name))
        or (bool(_WILD.search(part)) and part.startswith(".") == name.startswith(".") and fnmatchcase(name, part))
        for part, name in zip(given, wanted, strict=False)
    )
