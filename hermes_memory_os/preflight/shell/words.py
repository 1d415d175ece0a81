"""The value of a shell word, as far as it can be known without running anything."""

import codecs
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from tree_sitter import Node

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.preflight.shell.preprocess import MARK, Lifted

# Stand for text that is known only at run time. The second is for a variable whose name says that it holds options.
UNKNOWN, UNKNOWN_FLAGS = "\ue000", "\ue001"
UNQUOTED = ("simple_expansion", "expansion", "command_substitution")  # the nodes whose value is split into words
_MAX_VALUE = 4096
_MAX_WORDS = 64

_HOLDS_FLAGS = lazy_regex(r"(?i)flag|opt|arg|force|^[@*]$")
_EXPANSION = lazy_regex(r"\$(?:(\w+|[@*])|\{(\w+|[@*])(?:(:?[-=?])([^{}]*+))?\})")
_IN_TEXT = lazy_regex(
    r"\\(?P<escaped>[$`\\\n\"])|`(?P<ticks>[^`]*+)`|\$\((?P<inner>(?:[^()]|\([^()]*+\))*+)\)"
    r"|\$(?:\w+|[@*]|\{[^{}]*+\})"
)
_BRACES = lazy_regex(r"(?<!\$)\{([^{},]*+,[^{}]*+)\}")
_LOOKUPS = (["which"], ["command", "-v"], ["type", "-p"], ["type", "-P"])


@dataclass
class ShellState:
    """What the shell knows at one point of the script."""

    folder: str
    variables: dict[str, str] = field(default_factory=dict)

    def fork(self) -> "ShellState":
        return ShellState(self.folder, dict(self.variables))

    def expand(self, expansion: str) -> str:
        if not (found := _EXPANSION.fullmatch(expansion)):
            return UNKNOWN
        name = found[1] or found[2]
        if name == "PWD":
            return self.folder
        if name in self.variables and (self.variables[name] or not found[3]):
            return self.variables[name]
        # `${GIT:-git}` is most likely its default.
        if found[3] and found[3][-1] != "?" and found[4]:
            return self.tilde(self.interpolate(found[4].strip("\"'")))
        return UNKNOWN_FLAGS if _HOLDS_FLAGS.search(name) else UNKNOWN

    def tilde(self, text: str) -> str:
        home, (start, slash, rest) = self.variables["HOME"], text.partition("/")
        return home + slash + rest if start in ("~", f"~{home.rpartition('/')[2]}") else text

    def interpolate(self, text: str) -> str:
        """As between double quotes."""

        def value(found: re.Match[str]) -> str:
            return found["escaped"].strip("\n") if found["escaped"] else self.expand(found[0])

        return _IN_TEXT.sub(value, text)


def is_unknown(text: str) -> bool:
    return UNKNOWN in text or UNKNOWN_FLAGS in text


def source_of(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def substitutions_in(lifted: Lifted) -> list[str]:
    """The scripts that expanding a here-document would run."""
    matches = _IN_TEXT.finditer(lifted.text) if lifted.kind == "<" else ()
    return [script for found in matches if (script := found["ticks"] or found["inner"])]


@dataclass(frozen=True)
class WordReader:
    state: ShellState
    lifted: Sequence[Lifted]
    nested: bool = False

    def split(self, nodes: Sequence[Node]) -> list[str]:
        """The arguments that these words become."""
        words = []
        for node in nodes:
            value = self.value(node)
            if node.type in UNQUOTED:
                words += value.split()[:_MAX_WORDS]
            elif node.type == "concatenation" and any(part.text == b"{" for part in node.children):
                words += map(self.state.tilde, _expand_braces(value))
            elif node.type != "$":  # of $"..."
                words.append(value)
        return words

    def value(self, node: Node) -> str:
        parts = node.children if node.type == "concatenation" else [node]
        value = "".join(map(self._part, parts))
        return self.state.tilde(value) if (node.text or b"").startswith(b"~") else value

    def assign(self, node: Node) -> None:
        name, value = node.child_by_field_name("name"), node.child_by_field_name("value")
        if name:
            text = self.value(value) if value else ""
            appends = any(part.type == "+=" for part in node.children)
            self.state.variables[source_of(name)] = UNKNOWN if appends or len(text) > _MAX_VALUE else text

    def _part(self, node: Node) -> str:
        text = source_of(node)
        match node.type:
            case "raw_string":
                return self._literal(text[1:-1])
            case "ansi_c_string":
                return codecs.decode(text[2:-1].encode("latin-1", "backslashreplace"), "unicode_escape", "replace")
            case "string":
                return self._string(node)
            case "translated_string":
                return self._string(node.children[-1])
            case "simple_expansion" | "expansion":
                return self.state.expand(text)
            case "command_substitution":
                return self._output(node)
            case "process_substitution" | "arithmetic_expansion" | "array":
                return UNKNOWN
        return re.sub(r"\\(.)", r"\1", text) if "\\" in text else text

    def _literal(self, text: str) -> str:
        if not text.startswith(MARK):
            return text
        lifted = self.lifted[int(text[1:])]
        return lifted.text if lifted.kind == "'" else self.state.interpolate(lifted.text)

    def _string(self, node: Node) -> str:
        source, at, pieces = node.text or b"", 1, []
        for part in node.named_children:
            if part.type == "command_substitution":
                # The parser counts the spaces before a substitution as part of it.
                start = part.start_byte - node.start_byte + (part.text or b"").find(b"$")
                pieces += [self.state.interpolate(source[at:start].decode(errors="replace")), self._output(part)]
                at = part.end_byte - node.start_byte
        return "".join(pieces) + self.state.interpolate(source[at:-1].decode(errors="replace"))

    def _output(self, node: Node) -> str:
        """What a substitution prints, for the few commands where that is plain."""
        if self.nested or [child.type for child in node.named_children] != ["command"]:
            return UNKNOWN
        parts = [part.children[0] if part.type == "command_name" else part for part in node.named_children[0].children]
        words = WordReader(self.state, self.lifted, nested=True).split(parts)
        if words[:-1] in _LOOKUPS:
            return words[-1]
        match words:
            case ["echo", *printed]:
                return " ".join(printed)
            case ["pwd"]:
                return self.state.folder
            case ["hermes", "config", "path"]:
                return f"{self.state.expand('$HERMES_HOME')}/config.yaml"
            case ["mktemp", *_]:
                return "/tmp/tmp.XXXXXXXXXX"
        return UNKNOWN


def _expand_braces(word: str) -> list[str]:
    done: list[str] = []
    waiting = [word]
    while waiting and len(done) + len(waiting) <= _MAX_WORDS:
        if found := _BRACES.search(word := waiting.pop()):
            waiting += [word[: found.start()] + part + word[found.end() :] for part in reversed(found[1].split(","))]
        else:
            done.append(word)
    return done + waiting
