import pytest
from pydantic import BaseModel, ConfigDict

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.policy_file import read_policy


class Trigger(BaseModel):
    model_config = ConfigDict(extra="forbid")
    patterns: list[str]


class Disclosure(BaseModel):
    rules: list[Trigger] = []


def saved(home, text):
    (home / "memory_policy.yaml").write_text(text, encoding="utf-8")
    return read_policy(home)


def test_a_reading_is_shared_until_the_file_changes(tmp_path):
    assert read_policy(tmp_path).validate(Disclosure, "disclosure").rules == []
    first = saved(tmp_path, "a: 1")
    assert read_policy(tmp_path) is first
    assert saved(tmp_path, "a: 22").data == {"a": 22}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a: 1\nb: [1\nc: 2", "line 3: .*from line 2"),
        ("a: 1\nb: 2\na: 3", "line 3: `a` is already given on line 1"),
        ("a: 1\nb: \x07", "line 2: it holds a control character"),
        ("- a", "top level"),
        ("a: &a [*a]", "line 1: its YAML is nested over 50 levels"),
        ("a: 2024-13-45", "date or number"),
        ("disclosure:\n  rules:\n    - patterns: [a]\n    - paterns: [b]", r"line 4: .*did you mean patterns\?"),
        ("disclosure:\n  rules:\n    - text", "line 3: disclosure.rules must hold"),
    ],
)
def test_an_error_names_the_line_and_the_cause(tmp_path, text, cause):
    with pytest.raises(MemoryOSError, match=cause):
        saved(tmp_path, text).validate(Disclosure, "disclosure")
