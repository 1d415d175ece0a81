"""Finds the part of a call for which a rule's conditions hold."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

from hermes_memory_os.base.tool_names import spellings
from hermes_memory_os.preflight.calls import Fields, ParsedCall, tool_name
from hermes_memory_os.preflight.expressions import Expression, Glob
from hermes_memory_os.preflight.patterns import CommandPattern, Fit, PathPattern, UrlPattern, command_patterns, tag
from hermes_memory_os.preflight.plain_text import plain, prose
from hermes_memory_os.preflight.rules import Conditions
from hermes_memory_os.preflight.shell.command import ShellCommand
from hermes_memory_os.preflight.targets import FileTarget, Url

Search = Callable[[str], bool]  # whether the caller's memory has something for a query

IN_A_VARIABLE = "part of it is known only when it runs"
_UNREAD = "it is too long or too deep to read, or is not valid shell"


@dataclass(frozen=True)
class Part:
    """A call, narrowed down step by step to what matched."""

    shown: str = ""
    command: ShellCommand | None = None
    url: Url | None = None
    place: FileTarget | None = None
    unread: str = ""  # a script that could not be parsed
    doubt: str = ""  # why it cannot be decided

    def narrowed(self, fit: Fit) -> "Part":
        return replace(self, doubt=self.doubt or IN_A_VARIABLE) if fit is Fit.MAYBE else self

    @property
    def text(self) -> str | None:
        """What `contains` and `regex` look at, once the call has been narrowed."""
        if self.url:
            return self.url.source
        if self.place:
            return self.place.spelled
        if self.command:
            return "\n".join([" ".join(self.command.words), *filter(None, [self.command.stdin])])
        return self.unread or None


class Matcher:
    """A compiled `Conditions`."""

    def __init__(
        self, match: Conditions, variables: Mapping[str, str], fields: Fields = (), excepts: bool = False
    ) -> None:
        self._fields = tuple(match.fields) or fields
        self._excepts = excepts
        self._tools = [Glob(tool_name(name)) for name in match.tools]
        self._commands = [each for text in match.command for each in command_patterns(text, excepts=excepts)]
        self._urls = [UrlPattern(text) for text in match.url]
        self._paths = [PathPattern(text, variables) for text in match.path]
        self._covers = [PathPattern(text, variables) for text in match.covers]
        self._only_written = match.access == "write"
        self._as_prose = match.prose
        self._contains = [(prose(text)[0] if match.prose else plain(text)).casefold() for text in match.contains]
        self._expressions = [Expression(text) for text in match.regex]
        self._memory = match.memory
        self._any_of = [Matcher(inner, variables, self._fields, excepts) for inner in match.any_of]
        self._all_of = [Matcher(inner, variables, self._fields, excepts) for inner in match.all_of]
        self._unless = [Matcher(inner, variables, self._fields, not excepts) for inner in match.unless]

    def applies_to(self, tool: str) -> bool:
        return not self._tools or any(glob.matches(name) for glob in self._tools for name in spellings(tool))

    def is_about_commands(self, tool: str) -> bool:
        inner = (*self._any_of, *self._all_of)
        return self.applies_to(tool) and (bool(self._commands) or any(m.is_about_commands(tool) for m in inner))

    def keys(self) -> list[str]:
        """Whenever this can match, one of these texts is in the call's haystack; [""] if no such texts are known."""
        # The haystack has only the usual fields parsed and keeps markup, so other fields and prose have no keys.
        parsed = () if self._fields else (self._commands, self._urls, self._paths)
        literals = () if self._as_prose else (self._contains, [each.literal for each in self._expressions])
        choices = [
            *([key for pattern in patterns for key in pattern.keys] for patterns in parsed),
            *literals,
            [key for inner in self._any_of for key in inner.keys()],  # noqa: SIM118
            *(inner.keys() for inner in self._all_of),
            [tag("tool", glob.pattern) if glob.is_plain else glob.literal for glob in self._tools],
        ]
        return [key.casefold() for key in next((keys for keys in choices if keys and all(keys)), [""])]

    def first(self, call: ParsedCall, search: Search, within: Part | None = None) -> Part | None:
        """A part that surely matches, or else one that may."""
        doubtful = None
        for part in self._parts(call, search, within or Part(call.tool)):
            if not part.doubt:
                return part
            doubtful = doubtful or part
        return doubtful

    def _parts(self, call: ParsedCall, search: Search, within: Part) -> Iterator[Part]:
        if not self.applies_to(call.tool):
            return
        parts: Iterable[Part] = [within]
        for wanted, narrow in (
            (self._commands, self._by_command),
            (self._urls, self._by_url),
            (self._paths or self._covers, self._by_path),
            (self._contains, self._by_text),
            (self._expressions, self._by_expression),
        ):
            if wanted:
                parts = chain.from_iterable(map(partial(narrow, call), parts))
        for part in parts:
            alternatives = (found for inner in self._any_of for found in inner._parts(call, search, part))
            for alternative in alternatives if self._any_of else [part]:
                if found := self._confirmed(call, search, alternative):
                    yield found

    def _confirmed(self, call: ParsedCall, search: Search, part: Part) -> Part | None:
        for inner in self._all_of:
            if (found := inner.first(call, search)) is None:
                return None
            part = replace(part, shown=found.shown, doubt=part.doubt or found.doubt)
        for inner in self._unless:
            # An exception counts only where it surely holds.
            if not part.unread and (found := inner.first(call, search, replace(part, doubt=""))) and not found.doubt:
                return None
        if self._memory:
            query = re.sub(r"\{(\w+)\}", lambda name: " ".join(call.texts((name[1],))[-1:])[:500], self._memory)
            return part if search(query) else None
        return part

    def _by_command(self, call: ParsedCall, part: Part) -> Iterator[Part]:
        shell = call.shell(self._fields)
        for command in [part.command] if part.command else shell.commands:
            if (fit := max(pattern.fit(command) for pattern in self._commands)) is not Fit.NO:
                yield replace(part, command=command, shown=command.source).narrowed(fit)
        yield from _unread(call, part, shell.unread, self._commands)

    def _by_url(self, call: ParsedCall, part: Part) -> Iterator[Part]:
        for command in self._sources(call, part):
            for url in [part.url] if part.url else call.urls(command or self._fields):
                if (fit := max(pattern.fit(url) for pattern in self._urls)) is not Fit.NO:
                    yield replace(part, command=command, url=url, shown=url.source).narrowed(fit)
        yield from _unread(call, part, call.commands_in(self._fields).unread, self._urls)

    def _by_path(self, call: ParsedCall, part: Part) -> Iterator[Part]:
        for command in self._sources(call, part):
            for place in [part.place] if part.place else call.places(command or self._fields):
                if self._only_written and not place.written:
                    continue
                fits = [each.surely_holds(place) if self._excepts else each.holds(place) for each in self._paths]
                fits += [each.is_covered_by(place) for each in self._covers]
                if (fit := max(fits)) is not Fit.NO:
                    shown = command.source if command else place.spelled
                    yield replace(part, command=command, place=place, shown=shown).narrowed(fit)
        yield from _unread(call, part, call.commands_in(self._fields).unread, [*self._paths, *self._covers])

    def _by_text(self, call: ParsedCall, part: Part) -> Iterator[Part]:
        for text in self._texts(call, part):
            if found := next((literal for literal in self._contains if literal in call.readings(text)[1]), None):
                yield part if part.text else replace(part, shown=found)
                return

    def _by_expression(self, call: ParsedCall, part: Part) -> Iterator[Part]:
        for text in self._texts(call, part):
            for reading in [text] if self._excepts else dict.fromkeys([text, call.readings(text)[0]]):
                for expression in self._expressions:
                    if (found := expression.find(reading)) is not None:
                        yield part if part.text else replace(part, shown=found or part.shown)
                        return

    def _sources(self, call: ParsedCall, part: Part) -> list[ShellCommand | None]:
        """None stands for the call's own arguments."""
        if part.text is not None:
            return [] if part.unread else [part.command]
        return [None, *call.commands_in(self._fields).commands]

    def _texts(self, call: ParsedCall, part: Part) -> list[str]:
        texts = call.texts(self._fields) if part.text is None else [part.text]
        return [reading for text in texts for reading in prose(text)] if self._as_prose else texts


def _unread(
    call: ParsedCall, part: Part, texts: list[str], patterns: Sequence[CommandPattern | UrlPattern | PathPattern]
) -> Iterator[Part]:
    """Text that was not parsed is in doubt if it holds a pattern's literals."""
    if part.text is not None:  # the call has been narrowed, so only that part counts
        texts = [part.unread] if part.unread else []
    for text in texts:
        if any(pattern.may_be_in(call.readings(text)[1]) for pattern in patterns):
            yield Part(text, unread=text, doubt=_UNREAD)
