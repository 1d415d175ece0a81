"""The examples in the comments of `cues` are true."""

import ast
import inspect
import json
import re
from itertools import takewhile

import pytest

from hermes_memory_os.capture.extract import cues

SOURCE = inspect.getsource(cues)
LINES = SOURCE.split("\n")
PATTERNS = [
    node for node in ast.walk(ast.parse(SOURCE)) if isinstance(node, ast.Call) and ast.unparse(node.func) == "pattern"
]


def examples_at(number):
    """In the comment at the end of that line, or else in the one above it."""
    beside = LINES[number - 1].partition("  # ")[2]
    above = takewhile(lambda line: line.lstrip().startswith("#"), reversed(LINES[: number - 1]))
    return [json.loads(quoted) for quoted in re.findall(r'"[^"]+"', beside or " ".join(above))]


@pytest.mark.parametrize("call", PATTERNS, ids=lambda call: f"line {call.lineno}")
def test_a_pattern_has_examples_and_is_found_in_each(call):
    pattern, examples = eval(ast.unparse(call), vars(cues)), examples_at(call.lineno)
    assert examples
    assert [example for example in examples if not pattern.search(example)] == []


def test_no_pattern_is_left_out():
    named = [value for value in vars(cues).values() if isinstance(value, re.Pattern)]
    assert len(PATTERNS) == len(named) + len(cues.CONTRASTS)
