"""The commands that Python code spells out for ``os.system`` or ``subprocess``, and its work on files."""

import ast
import warnings
from collections import Counter
from collections.abc import Mapping

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.preflight.shell.command import Inner
from hermes_memory_os.preflight.shell.python_files import TOUCHES_FILES, file_commands, name_of
from hermes_memory_os.preflight.shell.words import UNKNOWN

_STARTS_A_PROCESS = lazy_regex(r"(?:os\.)?(?:system|popen)|(?:subprocess|sp)\.\w+|run|call|check_\w+|Popen")
_MAX_CODE = 64_000
_MAX_DEPTH = 4

warnings.filterwarnings("ignore", module="<gate>")  # about the style of code that is only being read


def commands_in_python(code: str) -> list[Inner]:
    starts_processes = any(name in code for name in ("subprocess", "system", "popen"))
    if len(code) > _MAX_CODE or not (starts_processes or TOUCHES_FILES.search(code)):
        return []
    try:
        nodes = list(ast.walk(ast.parse(code, "<gate>")))
    except (SyntaxError, ValueError, RecursionError, MemoryError):  # then Python will not run it either
        return []
    values, found = _assigned_once(nodes), []
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    for node in calls:
        if starts_processes and _STARTS_A_PROCESS.fullmatch(name_of(node.func)):
            given = [*node.args, *(keyword.value for keyword in node.keywords if keyword.arg == "args")]
            found += [_command(first, values) for first in given[:1]]
    return [*(inner for inner in found if inner not in (UNKNOWN, [UNKNOWN])), *file_commands(calls, values)]


def _assigned_once(nodes: list[ast.AST]) -> dict[str, ast.expr]:
    stores = Counter(node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store))
    pairs = ((name_of(node.targets[0]), node.value) for node in nodes if isinstance(node, ast.Assign))
    return {name: value for name, value in pairs if stores[name] == 1}


def _command(node: ast.expr, values: Mapping[str, ast.expr], depth: int = 0) -> Inner:
    if depth >= _MAX_DEPTH:
        return _text(node)
    match node:
        case ast.List(words) | ast.Tuple(words):
            return [_text(word) for word in words]
        case ast.Name(name) if name in values:
            return _command(values[name], values, depth + 1)
        case ast.Call(ast.Attribute(ast.Name("shlex"), "split"), [text]) | ast.Call(ast.Attribute(text, "split"), []):
            return _command(text, values, depth + 1)
        case ast.BinOp(left, ast.Add(), right):
            start, end = _command(left, values, depth + 1), _command(right, values, depth + 1)
            if isinstance(start, list):
                return start + (end if isinstance(end, list) else [UNKNOWN])
            return start + end if isinstance(end, str) and start != UNKNOWN else UNKNOWN
    return _text(node)


def _text(node: ast.expr) -> str:
    parts = node.values if isinstance(node, ast.JoinedStr) else [node]
    return "".join(str(part.value) if isinstance(part, ast.Constant) else UNKNOWN for part in parts)
