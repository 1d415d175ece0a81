"""The examples in the comments of `cues` are true."""

import ast
import inspect
import json
import re
from itertools import takewhile

import pytest

from hermes_memory_os.base.discovery import modules_of
from hermes_memory_os.base.lazy_regex import LazyRegex
from hermes_memory_os.capture.extract.cues import corrections

MODULES = list(modules_of("hermes_memory_os.capture.extract.cues"))
PATTERNS = [
    pytest.param(module, node, id=f"{module.__name__.rpartition('.')[2]} line {node.lineno}")
    for module in MODULES
    for node in ast.walk(ast.parse(inspect.getsource(module)))
    if isinstance(node, ast.Call) and ast.unparse(node.func) in ("pattern", "lazy_regex")
]


def examples_at(module, number):
    """In the comment at the end of that line, or else in the one above it."""
    lines = inspect.getsource(module).split("\n")
    beside = lines[number - 1].partition("  # ")[2]
    above = takewhile(lambda line: line.lstrip().startswith("#"), reversed(lines[: number - 1]))
    return [json.loads(quoted) for quoted in re.findall(r'"[^"]+"', beside or " ".join(above))]


@pytest.mark.parametrize(("module", "call"), PATTERNS)
def test_a_pattern_has_examples_and_is_found_in_each(module, call):
    pattern, examples = eval(ast.unparse(call), vars(module)), examples_at(module, call.lineno)
    assert examples
    assert [example for example in examples if not pattern.search(example)] == []


def test_no_pattern_is_left_out():
    named = [value for module in MODULES for value in vars(module).values() if isinstance(value, LazyRegex)]
    assert named and len(PATTERNS) == len(named) + len(corrections.CONTRASTS)
