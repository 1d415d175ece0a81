"""The files that Python code names to delete, move or write, each as a command named after the function."""

import ast
import posixpath
import shlex
from collections.abc import Iterator, Mapping

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.preflight.shell.words import UNKNOWN, is_unknown

TOUCHES_FILES = lazy_regex("remove|unlink|rmtree|rename|replace|move|copy|truncate|open|write_|sqlite3")
_FUNCTIONS = {
    **dict.fromkeys(("os.remove", "os.unlink"), "os.remove"),
    **dict.fromkeys(("shutil.rmtree", "rmtree"), "shutil.rmtree"),
    **dict.fromkeys(("shutil.move", "os.rename", "os.replace"), "shutil.move"),
    **dict.fromkeys(("shutil.copy", "shutil.copy2", "shutil.copyfile"), "shutil.copy"),
    "os.truncate": "file.write",
}
_JOIN_THEIR_ARGUMENTS = {"Path", "PurePath", "str", "join", "expanduser", "expandvars", "abspath", "realpath"}
_JOIN_THEIR_OWNER = {"joinpath", "expanduser", "resolve", "absolute"}
_WRITING_MODE = lazy_regex(r"[rbt]*[wax+][bt+]*")
_HOME = lazy_regex(r"(?:~|\$\{?(HOME|HERMES_HOME)\}?)(?=/|$)")
_MAX_STEPS = 50
_MAX_TEXT = 2048
_MAX_STATEMENT = 200


def file_commands(calls: list[ast.Call], values: Mapping[str, ast.expr]) -> list[str]:
    """`values` are the variables that are set once. What is done to a path that is not known is left out."""
    found, statements = [], shlex.quote(_statements(calls, values))
    for call in calls:
        for program, nodes in _operations(call):
            paths = [_PathReader(values).read(node)[:_MAX_TEXT] for node in nodes]
            if not all(map(is_unknown, paths)):
                # What is done to a database shows in its statements.
                found.append(" ".join([program, *map(_as_word, paths), statements if program == "sqlite3" else ""]))
    return list(dict.fromkeys(found))


def name_of(node: ast.expr) -> str:
    if isinstance(node, ast.Attribute):
        return f"{getattr(node.value, 'id', '')}.{node.attr}"
    return getattr(node, "id", "")


def _operations(call: ast.Call) -> Iterator[tuple[str, list[ast.expr]]]:
    name = name_of(call.func)
    match call:
        case ast.Call(_, [first, *rest]) if name in _FUNCTIONS:
            has_target = _FUNCTIONS[name] in ("shutil.move", "shutil.copy")
            yield _FUNCTIONS[name], [first, *rest[:1]] if has_target else [first]
        case ast.Call(_, [path, *_]) if name == "sqlite3.connect":
            yield "sqlite3", [path]
        case ast.Call(ast.Name("open"), [path, *rest]) if _writes(rest, call):
            yield "file.write", [path]
        case ast.Call(ast.Attribute(path, "open"), rest) if _writes(rest, call):
            yield "file.write", [path]
        case ast.Call(ast.Attribute(path, "write_text" | "write_bytes")):
            yield "file.write", [path]
        case ast.Call(ast.Attribute(path, "unlink")):
            yield "os.remove", [path]
        case ast.Call(ast.Attribute(path, "rename" | "replace"), [target]):
            yield "shutil.move", [path, target]


def _writes(arguments: list[ast.expr], call: ast.Call) -> bool:
    modes = [*arguments[:1], *(keyword.value for keyword in call.keywords if keyword.arg == "mode")]
    return any(isinstance(mode, ast.Constant) and _WRITING_MODE.fullmatch(str(mode.value)) for mode in modes)


def _statements(calls: list[ast.Call], values: Mapping[str, ast.expr]) -> str:
    given = [call.args[0] for call in calls if call.args and ".execute" in name_of(call.func)]
    return "; ".join(_PathReader(values).read(node)[:_MAX_STATEMENT] for node in given)[:_MAX_TEXT] or ";"


def _as_word(path: str) -> str:
    home = _HOME.match(path)
    return f'"${home[1] or "HOME"}"{shlex.quote(path[home.end() :])}' if home else shlex.quote(path)


class _PathReader:
    """Works out an expression's text, in a limited number of steps, since variables may refer to each other."""

    def __init__(self, values: Mapping[str, ast.expr]) -> None:
        self._values = values
        self._steps = 0

    def read(self, node: ast.expr) -> str:
        self._steps += 1
        if self._steps >= _MAX_STEPS:
            return UNKNOWN
        match node:
            case ast.Constant(str(text)):
                return text[:_MAX_TEXT]
            case ast.Name(name) if name in self._values:
                return self.read(self._values[name])
            case ast.FormattedValue(value):
                return self.read(value)
            case ast.JoinedStr(parts):
                return "".join(map(self.read, parts))
            case ast.BinOp(left, ast.Add(), right):
                return self.read(left) + self.read(right)
            case ast.BinOp(left, ast.Div(), right):
                return posixpath.join(self.read(left), self.read(right))
            case ast.Subscript(ast.Attribute(_, "environ"), ast.Constant("HOME" | "HERMES_HOME" as name)):
                return f"${name}"
            case ast.Call(function, arguments):
                return self._result(function, arguments)
        return UNKNOWN

    def _result(self, function: ast.expr, arguments: list[ast.expr]) -> str:
        name = name_of(function).rpartition(".")[2]
        if name in ("home", "get_hermes_home"):
            return "~" if name == "home" else "$HERMES_HOME"
        if name in ("get", "getenv") and arguments and (variable := self.read(arguments[0])) in ("HOME", "HERMES_HOME"):
            return f"${variable}"
        if name in _JOIN_THEIR_ARGUMENTS and arguments:
            return posixpath.join(*map(self.read, arguments))
        if name in _JOIN_THEIR_OWNER and isinstance(function, ast.Attribute):
            return posixpath.join(self.read(function.value), *map(self.read, arguments))
        return UNKNOWN
