"""A tool call as the rules see it: its texts, commands, URLs and paths, each worked out at most once."""

import re
from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from pathlib import Path

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.base.tool_names import canonical, spellings
from hermes_memory_os.kernel.verdicts import ToolCall
from hermes_memory_os.preflight.file_use import Named
from hermes_memory_os.preflight.patterns import tag, tag_of_command, tags_of_place
from hermes_memory_os.preflight.plain_text import plain
from hermes_memory_os.preflight.rules import WHOLE_CALL
from hermes_memory_os.preflight.shell.command import ShellCommand
from hermes_memory_os.preflight.shell.parsing import ParsedShell
from hermes_memory_os.preflight.shell.paths import PathStyle
from hermes_memory_os.preflight.shell.python import commands_in_python
from hermes_memory_os.preflight.shell.words import ShellState
from hermes_memory_os.preflight.targets import FileTarget, Url, patched_files, place, places_of, urls_in, urls_of

Fields = tuple[str, ...]  # empty for those that are usual for the kind of condition

_URL_FIELD = lazy_regex(r"(?i)(?:^|_)(?:urls?|uri|link|href)$")
_PATH_FIELD = lazy_regex(r"(?i)(?:paths?|files?|filename|dir|directory|folder)$|^(?:source|destination)$")
_READING_TOOL = lazy_regex(r"(?:^|_)(?:read|search|list|get|view|analyze|terminal)(?:_|$)")


def tool_name(name: str) -> str:
    """A name or a glob as it is compared. Hermes' versions spell MCP tools with one underscore or two."""
    return re.sub("[_-]+", "_", name.strip().lower())


class ParsedCall:
    def __init__(self, call: ToolCall, variables: Mapping[str, str]) -> None:
        self.tool = canonical(tool_name(call.name))
        self.arguments = call.arguments
        self._variables = variables
        self._paths = PathStyle(variables["HOME"])
        self._folder = call.folder
        self.texts, self.readings, self.shell = cache(self._texts), cache(_readings), cache(self._shell)
        self.urls, self.places = cache(self._urls), cache(self._places)

    def _texts(self, fields: Fields) -> list[str]:
        """Each value by itself, and those of a list or map also joined."""
        texts = []
        for name in fields or self.arguments:
            leaves = list(_leaves(self._value(name)))
            if name != WHOLE_CALL:
                texts += leaves
            if name == WHOLE_CALL or len(leaves) > 1:
                texts.append(" ".join(leaves))
        return texts

    def _shell(self, fields: Fields) -> ParsedShell:
        shell = ParsedShell()
        for name in fields or self._script_fields:
            value = self._value(name)
            if name == "code" and self.tool == "execute_code":
                inners = commands_in_python(str(value))
            else:
                inners = [list(map(str, value))] if isinstance(value, list) else [*_leaves(value)]
            for inner in inners:
                shell.run(inner, ShellState(self.folder, dict(self._variables)))
        return shell

    def _urls(self, within: ShellCommand | Fields) -> list[Url]:
        """Those of one command, or those in the arguments that hold no script."""
        return urls_of(within) if isinstance(within, ShellCommand) else list(self._urls_in(within))

    def _places(self, within: ShellCommand | Fields) -> list[FileTarget]:
        return places_of(within, self._paths) if isinstance(within, ShellCommand) else list(self._paths_in(within))

    def commands_in(self, fields: Fields) -> ParsedShell:
        """The call's commands if the fields include its script, since their URLs and paths then count too."""
        return self.shell(()) if not fields or set(fields) & set(self._script_fields) else ParsedShell()

    @cached_property
    def folder(self) -> str:
        start, workdir = self._folder or Path.cwd().as_posix(), self.arguments.get("workdir")
        return self._paths.joined(start, self._expanded(workdir) if isinstance(workdir, str) else ".")

    @cached_property
    def opaque(self) -> ShellCommand | None:
        """A command of which nothing is known, such as ``eval "$X"``. It could be any rule's."""
        return next((command for command in self.shell(()).commands if command.opaque), None)

    @cached_property
    def haystack(self) -> str:
        """All that the patterns' keys are looked for in."""
        (whole,) = self.texts((WHOLE_CALL,))
        found = [tag("tool", name) for name in spellings(self.tool)]
        found += ["" if whole.isascii() else self.readings(whole)[0], whole]
        sources: list[ShellCommand | Fields] = [(), *self.shell(()).commands]
        for source in sources:
            found += [url.host for url in self.urls(source)]
            for each in self.places(source):
                found += [each.spelled, each.path, each.real, *tags_of_place(each)]
        for command in self.shell(()).commands:
            found += [plain(words := " ".join(command.words)), words, command.program, *command.operands[:1]]
            found.append(tag_of_command(command))
        return "\n".join(found).casefold()

    @property
    def _script_fields(self) -> Fields:
        return {"process": ("data",), "execute_code": ("code",)}.get(self.tool, ("command", "cmd"))

    def _value(self, name: str) -> object:
        """``operations.content`` is the ``content`` of ``operations``, or of each of its entries."""
        if name == WHOLE_CALL:
            return self.arguments
        if name in self.arguments:
            return self.arguments[name]
        values: list[object] = [self.arguments]
        for step in name.split("."):
            entries = (entry for value in values for entry in (value if isinstance(value, list) else [value]))
            values = [entry.get(step) for entry in entries if isinstance(entry, Mapping)]
        return values[0] if len(values) == 1 else values

    def _urls_in(self, fields: Fields) -> Iterator[Url]:
        for name in fields or self.arguments:
            if name not in self._script_fields or self.tool == "execute_code":
                expected = bool(fields) or bool(_URL_FIELD.search(str(name)))
                for text in _leaves(self._value(name)):
                    yield from urls_in(text, expected=expected)

    def _paths_in(self, fields: Fields) -> Iterator[FileTarget]:
        written = not _READING_TOOL.search(self.tool)
        for name, value in self.arguments.items():
            texts: list[str] = []
            if name == "patch" and isinstance(value, str) and (not fields or name in fields):
                texts = patched_files(value)
            elif name not in self._script_fields and (name in fields if fields else _PATH_FIELD.search(str(name))):
                texts = list(_leaves(value))
            for text in filter(None, texts):
                yield place(Named(self._expanded(text.strip()), written), self.folder, self._paths)

    def _expanded(self, path: str) -> str:
        state, path = ShellState("", dict(self._variables)), self._paths.with_slashes(path)
        return state.tilde(re.sub(r"^\$\{?(?:HERMES_)?HOME\b\}?", lambda found: state.expand(found[0]), path))


def _readings(text: str) -> tuple[str, str]:
    """The text made plain, and that folded to one case."""
    simple = plain(text)
    return simple, simple.casefold()


def _leaves(value: object) -> Iterator[str]:
    """Each text or number at any depth, a map's keys included."""
    waiting = [value]
    while waiting:
        value = waiting.pop()
        if isinstance(value, Mapping):
            waiting += reversed([part for pair in value.items() for part in pair])
        elif isinstance(value, list | tuple):
            waiting += reversed(value)
        elif value is not None:
            yield str(value)
