import re
from importlib import import_module
from pathlib import Path

import pytest

import hermes_memory_os
from hermes_memory_os.base.lazy_regex import LazyRegex, lazy_regex

PACKAGE = Path(hermes_memory_os.__file__).parent


def test_it_is_compiled_only_when_it_is_used():
    broken = lazy_regex("(")
    assert broken.pattern == "("
    with pytest.raises(re.error):
        broken.search("")


def test_it_keeps_its_flags():
    assert lazy_regex("猫 CAT", re.IGNORECASE).findall("猫 cat, 猫 Cat") == ["猫 cat", "猫 Cat"]


def patterns_in(value):
    if isinstance(value, LazyRegex):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.items() if isinstance(value, dict) else value:
            yield from patterns_in(item)


def test_every_pattern_of_the_package_compiles():
    patterns = set()
    for path in PACKAGE.rglob("*.py"):
        if re.search(r"\b(?:lazy_regex|pattern)\(", path.read_text(encoding="utf-8")):
            module = import_module(".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts))
            patterns.update(patterns_in([value for name, value in vars(module).items() if name.isupper()]))
    assert len([re.compile(one.pattern, one.flags) for one in patterns]) > 400
