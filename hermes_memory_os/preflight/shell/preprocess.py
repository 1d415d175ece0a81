"""Prepares a script for the parser, which is safe only on short input and misreads a few common forms.

Here-documents and long strings are lifted out and leave a mark. Backticks become ``$( )``, and continued lines are
joined. What remains can be cut into statements.
"""

import re
from dataclasses import dataclass, field

from hermes_memory_os.base.lazy_regex import lazy_regex

MARK = "\ue002"
_LONG_STRING = 300
_MAX_STEPS = 20_000

_IN_CODE = lazy_regex(
    r"""\\.|\$'(?:[^'\\]|\\.)*+'|'[^']*+'|(?<![^\s;&|(])\#[^\n]*|\$?\(\([^()\n]*+\)\)|<<<|&&|\|\||[;\n"`()]"""
    r"""|(?<![^\s;&|(])\{(?=\w+,)|<<(?P<dash>-?)[ \t]*(?P<end>(?:'[^'\n]*+'|"[^"\n]*+"|[^\s;&|<>()'"`])++)""",
    re.DOTALL,
)
_IN_STRING = lazy_regex(r'\\.|\$\(|["`]', re.DOTALL)
_PLAIN_STRING = lazy_regex(r'((?:[^"\\`$]|\\.|\$(?!\())*+)"', re.DOTALL)


@dataclass
class Lifted:
    text: str = ""
    kind: str = "'"  # ' is literal; " and < (a here-document) expand variables and substitutions


@dataclass
class Script:
    statements: list[str] = field(default_factory=list)  # with their separators, so that they join up again
    lifted: list[Lifted] = field(default_factory=list)
    rest: str = ""  # what was too much to scan


def lift(text: str) -> Script:
    return _Scanner(text).scan()


class _Scanner:
    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0
        self.script = Script()
        self.pieces: list[str] = []
        self.open: list[str] = []
        self.awaited: list[tuple[Lifted, str, bool]] = []

    def scan(self) -> Script:
        for _ in range(_MAX_STEPS):
            in_string = self.open[-1:] == ['"']
            if not (token := (_IN_STRING if in_string else _IN_CODE).search(self.text, self.at)):
                self.pieces.append(self.text[self.at :])
                self._cut()
                return self.script
            self.pieces.append(self.text[self.at : token.start()])
            self.at = token.end()
            self.pieces.append(self._rewrite(token))
            if not self.open and token[0] in ("\n", ";", "&&", "||"):
                self._cut()
        self.script.rest = "".join(self.pieces) + self.text[self.at :]
        return self.script

    def _rewrite(self, token: re.Match[str]) -> str:
        text, inside = token[0], self.open[-1] if self.open else ""
        if text == "\\\n" or text[0] == "#":
            return ""
        if (inside, text) in (('"', '"'), ("`", "`"), ("\\`", "\\`"), ("(", ")")):
            self.open.pop()
            return ")" if text.endswith("`") else text
        if (inside, text) == ("`", "\\`"):
            self.open.append(text)
            return "$("
        if text == '"' and (plain := _PLAIN_STRING.match(self.text, self.at)) and len(plain[1]) > _LONG_STRING:
            self.at = plain.end()
            return self._mark(Lifted(plain[1], '"'))
        if text in ('"', "`", "(", "$("):
            self.open.append(text[-1])
            return "$(" if text == "`" else text
        if text[0] == "'" and len(text) > _LONG_STRING:
            return self._mark(Lifted(text[1:-1]))
        if text == "{":
            return "''{"  # the parser would take a command such as {a,b} for a group
        if text == "\n":
            self._take_documents()
            return "\n "  # the parser would join a line that starts with a backslash to the one before
        if token.lastgroup == "end":
            end = re.sub(r"""['"\\]""", "", token["end"])
            document = Lifted(kind="<" if end == token["end"] else "'")
            self.awaited.append((document, end, bool(token["dash"])))
            return "<" + self._mark(document)
        return text

    def _take_documents(self) -> None:
        for document, end, indented in self.awaited:
            tabs = "\t*+" if indented else ""
            last = re.compile(rf"^{tabs}{re.escape(end)}(?:\r?$\n?|(?=\)))", re.MULTILINE).search(self.text, self.at)
            document.text = self.text[self.at : last.start() if last else None]
            self.at = last.end() if last else len(self.text)
        self.awaited.clear()

    def _mark(self, lifted: Lifted) -> str:
        self.script.lifted.append(lifted)
        return f"'{MARK}{len(self.script.lifted) - 1}'"

    def _cut(self) -> None:
        self.script.statements.append("".join(self.pieces))
        self.pieces.clear()
