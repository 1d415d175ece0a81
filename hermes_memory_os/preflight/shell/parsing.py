"""From a script to the commands that it would run, through tree-sitter-bash.

Malformed input costs the parser quadratic time and memory, so it is given little at a time, within a budget.
"""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.preflight.shell import wrappers
from hermes_memory_os.preflight.shell.command import Inner, ShellCommand
from hermes_memory_os.preflight.shell.paths import PathStyle
from hermes_memory_os.preflight.shell.preprocess import MARK, Lifted, lift
from hermes_memory_os.preflight.shell.windows import as_bash, starts_as_windows
from hermes_memory_os.preflight.shell.words import (
    UNKNOWN,
    UNKNOWN_FLAGS,
    UNQUOTED,
    ShellState,
    WordReader,
    is_unknown,
    source_of,
    substitutions_in,
)

_BASH = Language(tree_sitter_bash.language())
_MAX_PIECE = 4096
_MAX_PIPES = 100
_BUDGET = 40_000  # in bytes parsed, for all scripts of one call
_COST_OF_A_STEP = 16
_COST_OF_AN_ERROR = 3  # times the length
_MAX_DEPTH = 16
_MAX_LOOKUP = 8  # commands from the one that finds a process or a file to the one that ends it
_MAX_SUBSTITUTIONS = 200
_REPEATS = 2000  # in bytes of loops that are read again for another value, for all scripts of one call

_MARKS = lazy_regex(f"'{MARK}(\\d+)'")
# What is left of `if`, loops and groups when a long script is cut into statements.
_OPENING = lazy_regex(r"(?:\s*+(?:(?:if|then|elif|else|while|until|do|done|fi|esac)\b(?![-./=])|[{}](?!\S)))*+")
_HEADING = lazy_regex(r"\s*+(?:(?:for|case|select|function)\s[^$]*+$|[\w-]+\s*+\(\)\s*+\{?|[^\s()]+\))")
_OWN_STATE = {"subshell", "command_substitution", "process_substitution", "function_definition"}
_ENDS_IN_A_COMMAND = {"list", "pipeline", "negated_command"}


@dataclass
class ParsedShell:
    """Collects the commands of one tool call."""

    commands: list[ShellCommand] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)  # too long, too deep or not valid
    budget: int = _BUDGET
    repeats: int = _REPEATS

    def run(self, inner: Inner, state: ShellState, depth: int = 0, outer: ShellCommand | None = None) -> None:
        self.budget -= _COST_OF_A_STEP
        if depth > _MAX_DEPTH or self.budget < 0:
            self.unread.append(inner if isinstance(inner, str) else " ".join(inner))
        elif outer and inner in (UNKNOWN, UNKNOWN_FLAGS):
            self.add(ShellCommand([UNKNOWN], state.folder, outer.source), state, depth)
        elif isinstance(inner, str):
            self._read(inner, state, depth)
        elif inner:
            source, stdin = (outer.source, outer.stdin) if outer else (shlex.join(inner), None)
            self.add(ShellCommand(inner, state.folder, source, stdin), state, depth)

    def add(self, command: ShellCommand, state: ShellState, depth: int) -> None:
        self.commands.append(command)
        self.budget -= _COST_OF_A_STEP + len(command.words)
        command.opaque |= is_unknown(command.program) and len(command.words) == 1
        if command.program == "read":
            state.variables |= dict.fromkeys(command.operands, UNKNOWN)
        if command.program in ("cd", "pushd", "popd", "chdir", "set-location"):
            state.folder = _destination(command, state)
        before = self.commands[-_MAX_LOOKUP:]
        inners = wrappers.inner_of(command) or wrappers.killed_by_name(command, before)
        acts_itself = command.program in ("find", "kill") or wrappers.PYTHON.fullmatch(command.program)
        command.wraps = bool(inners) and not acts_itself
        for inner in inners:
            theirs = state if command.program in ("eval", "command", "builtin") else state.fork()
            if command.program in wrappers.REMOTE:
                theirs.folder = "/remote"
            self.run(inner, theirs, depth + 1, command)
        for search in wrappers.destroyed_by_search(command, before):
            self.run(search, state.fork(), depth + 1, command)

    def _read(self, text: str, state: ShellState, depth: int) -> None:
        text = as_bash(text) if starts_as_windows(text) else text
        script = lift(text.replace(MARK, "?").replace("\r\n", "\n"))
        walk = _Walk(self, script.lifted, depth)
        if script.rest or not self._parse("".join(script.statements), walk, state):
            for place, statement in enumerate(script.statements):
                if self.budget < 0:
                    self._give_up("".join(script.statements[place:]), script.lifted)
                    break
                bare = _bare(statement)
                if bare and not self._parse(bare, walk, state):
                    self._give_up(statement, script.lifted)
            self._give_up(script.rest, script.lifted)
        for lifted in script.lifted:
            substitutions = list(dict.fromkeys(substitutions_in(lifted)))
            for substitution in substitutions[:_MAX_SUBSTITUTIONS]:
                self.run(substitution, state.fork(), depth + 1)
            self._give_up("\n".join(substitutions[_MAX_SUBSTITUTIONS:]), ())

    def _parse(self, text: str, walk: "_Walk", state: ShellState) -> bool:
        source = text.encode(errors="replace")
        if len(source) > _MAX_PIECE or source.count(b"|") > _MAX_PIPES:
            return False
        root = Parser(_BASH).parse(source).root_node
        self.budget -= _COST_OF_A_STEP + len(source) * (_COST_OF_AN_ERROR if root.has_error else 1)
        if valid := _is_valid(root):
            walk.over(root, state)
        return valid

    def _give_up(self, text: str, lifted: Sequence[Lifted]) -> None:
        if text.strip():
            self.unread.append(_MARKS.sub(lambda mark: lifted[int(mark[1])].text, text))


class _Step(NamedTuple):
    node: Node
    state: ShellState
    redirects: tuple[Node, ...] = ()  # that the parser hung on an enclosing node
    piped: bool = False
    sets: tuple[str, str] | None = None  # a loop's variable, and its value in this round


@dataclass
class _Walk:
    shell: ParsedShell
    lifted: Sequence[Lifted]
    depth: int
    last: ShellCommand | None = None

    def over(self, root: Node, state: ShellState) -> None:
        """In the order in which the shell would run them, and without recursion."""
        waiting = [(_Step(root, state), False)]
        while waiting:
            step, entered = waiting.pop()
            if step.sets:
                step.state.variables.update([step.sets])
            # Only a substitution, which always has a bracket, puts a command within another.
            if entered or (step.node.type == "command" and b"(" not in (step.node.text or b"")):
                self._leave(step)
                continue
            if step.node.type in ("command", "variable_assignment", "unset_command", "redirected_statement"):
                waiting.append((step, True))
            waiting += [(inner, False) for inner in reversed(self._within(step)) if inner.node.child_count]

    def _within(self, step: _Step) -> list[_Step]:
        node, state = step.node, step.state.fork() if step.node.type in _OWN_STATE else step.state
        inside = [_Step(child, state) for child in node.named_children]
        if node.type == "pipeline":
            inside = [_Step(part.node, state.fork(), piped=step.piped or at > 0) for at, part in enumerate(inside)]
        elif node.type == "command":  # an assignment before a command holds only for that command
            inside = [_Step(p.node, state.fork()) if p.node.type == "variable_assignment" else p for p in inside]
        elif node.type == "redirected_statement" and node.child_by_field_name("body"):
            inside[0] = _Step(inside[0].node, state, (*step.redirects, *_redirects(node)), step.piped)
        elif inside and step.piped:
            inside[0] = inside[0]._replace(piped=True)
        if node.type in _ENDS_IN_A_COMMAND:
            inside[-1] = inside[-1]._replace(redirects=step.redirects)
        elif step.redirects and node.type not in ("command", "redirected_statement"):
            self._command([], step.redirects, step)
        if node.type == "for_statement":
            inside[-1:] = self._rounds(node, inside[-1])
        return inside

    def _rounds(self, loop: Node, body: _Step) -> list[_Step]:
        """The body once for each value, or where that is too much, once for an unknown value."""
        values = WordReader(body.state, self.lifted).split(loop.children_by_field_name("value"))
        cost = (len(values) - 1) * (body.node.end_byte - body.node.start_byte)
        if values and cost <= self.shell.repeats:
            self.shell.repeats -= cost
        else:
            values = [UNKNOWN]
        name = source_of(loop.child_by_field_name("variable") or loop)
        return [body._replace(sets=(name, value)) for value in values]

    def _leave(self, step: _Step) -> None:
        node = step.node
        if node.type == "variable_assignment":
            WordReader(step.state, self.lifted).assign(node)
        elif node.type == "unset_command":
            step.state.variables |= dict.fromkeys(map(source_of, node.named_children), "")
        elif node.type == "command":
            name = node.child_by_field_name("name")
            words = [*(name.children if name else ()), *node.children_by_field_name("argument")]
            self._command(words, (*_redirects(node), *step.redirects), step)
        elif node.type == "redirected_statement" and not node.child_by_field_name("body"):
            self._command([], _redirects(node), step)

    def _command(self, nodes: list[Node], redirects: Sequence[Node], step: _Step) -> None:
        words = WordReader(step.state, self.lifted)
        written = " ".join(map(source_of, [step.node] if not nodes else [step.node, *step.redirects]))
        command = ShellCommand(words.split(nodes), step.state.folder, _MARKS.sub("...", written))
        command.opaque = bool(nodes) and nodes[0].type in UNQUOTED and is_unknown(command.program)
        if step.piped:
            command.stdin = wrappers.printed_by(self.last) if self.last else UNKNOWN
        for redirect in redirects:
            # The parser takes the words after a redirection for more targets.
            targets = [child for child in redirect.named_children if child.type != "file_descriptor"]
            command.words += words.split(targets[1:])
            if targets:
                _redirect(command, redirect, targets[0], words.value(targets[0]))
        self.shell.add(command, step.state, self.depth)
        self.last = command


def _is_valid(root: Node) -> bool:
    """The parser wants a command's name even in ``x=1 >log``, where the shell does not."""
    flawed = [root] if root.has_error else []
    while flawed:
        if (node := flawed.pop()).is_error or node.is_missing:
            return False
        flawed += [child for child in node.children if child.has_error and (child.text or child.type != "command_name")]
    return True


def _redirects(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type.endswith("_redirect")]


def _redirect(command: ShellCommand, redirect: Node, target: Node, value: str) -> None:
    operator = next((child.type for child in redirect.children if not child.is_named), "")
    if operator == "<<<" or (operator == "<" and _MARKS.fullmatch(source_of(target))):
        command.stdin = value
    elif ">" in operator and not (operator == ">&" and value.isdigit()):
        command.writes.append(value)
    elif operator == "<":
        command.reads.append(value)


def _destination(command: ShellCommand, state: ShellState) -> str:
    target = command.operands[-1] if command.operands else state.variables["HOME"]  # cmd has `cd /d folder`
    if command.program == "popd" or target == "-" or is_unknown(target):
        return UNKNOWN
    return PathStyle(state.variables["HOME"]).joined(state.folder, target)[:_MAX_PIECE]


def _bare(statement: str) -> str:
    text = statement.rstrip().removesuffix("&&").removesuffix("||").rstrip(";")
    for part in (_OPENING, _HEADING, _OPENING):
        text = text[found.end() :] if (found := part.match(text)) else text
    return text.strip()
