"""The rules of CONTRIBUTING.md that no linter knows."""

import ast
import re
from collections import defaultdict
from pathlib import Path

import hermes_memory_os
from hermes_memory_os import dispatch

PACKAGE = Path(hermes_memory_os.__file__).parent
SOURCES = {str(path.relative_to(PACKAGE)): path.read_text(encoding="utf-8") for path in PACKAGE.rglob("*.py")}
NODES = [(name, node) for name, source in SOURCES.items() for node in ast.walk(ast.parse(source))]


def test_every_feature_is_in_the_list():
    assert sorted(dispatch.BUILT_IN) == sorted(path.parent.name for path in PACKAGE.glob("*/feature.py"))


def test_a_class_name_has_one_meaning():
    places = defaultdict(list)
    for name, node in NODES:
        if isinstance(node, ast.ClassDef):
            places[node.name].append(name)
    assert places["Scope"] == ["base/scope.py"]
    assert {name: found for name, found in places.items() if len(found) > 1} == {}


def test_every_error_has_its_chinese():
    def has_chinese(call):
        if any(isinstance(argument, ast.Starred) for argument in call.args):
            return True  # a `Words`
        is_literal = len(call.args) == 3 and isinstance(call.args[2], ast.Constant)
        return bool(re.search("[一-鿿]", call.args[2].value)) if is_literal else len(call.args) == 3

    calls = [(name, node) for name, node in NODES if isinstance(node, ast.Call)]
    errors = [(name, call) for name, call in calls if getattr(call.func, "id", "") == "MemoryOSError"]
    assert len(errors) > 100
    assert [f"{name}:{call.lineno}" for name, call in errors if not has_chinese(call)] == []


def test_a_version_of_hermes_is_named_in_one_way():
    """So that dropping a version is one search for "until Hermes"."""
    comments = [(name, text) for name, source in SOURCES.items() for text in re.findall(r"# .*", source)]
    documented = ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef
    docstrings = [(name, ast.get_docstring(node) or "") for name, node in NODES if isinstance(node, documented)]
    version = re.compile(r"((?:[Uu]ntil|[Ss]ince) Hermes )?(?<![\d.])0\.(?:1[6-9]|2[0-3])(?!\d)")
    named = [(name, found) for name, text in comments + docstrings for found in version.finditer(text)]
    assert any(found[1] for _, found in named)
    assert [f"{name}: {found.string[:100]}" for name, found in named if not found[1]] == []
