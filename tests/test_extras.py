import re
import shlex
import sys

import pytest

from hermes_memory_os import extras


@pytest.mark.parametrize(
    ("extra", "names"),
    [
        ("audit", ["ast-grep-py"]),
        ("research", ["charset-normalizer", "pydantic-monty", "pypdf", "trafilatura"]),
        ("semantic", ["huggingface-hub", "onnxruntime", "tokenizers"]),
    ],
)
@pytest.mark.parametrize(
    ("has_pip", "installer"),
    [(True, [sys.executable, "-m", "pip", "install"]), (False, ["uv", "pip", "install", "-p", sys.executable])],
)
def test_the_command_installs_the_extras_packages_into_this_python(monkeypatch, extra, names, has_pip, installer):
    monkeypatch.setattr(extras, "find_spec", lambda _: has_pip)
    words = shlex.split(extras.install_command(extra))
    assert words[: len(installer)] == installer
    assert [re.match(r"[\w-]+", word)[0] for word in words[len(installer) :]] == names
