import io

import pytest

from hermes_memory_os.cli.caller import confirm


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize("typed", ["y\n", " Yes \r\n", "是\n", "确认\n"])
def test_only_a_yes_at_a_terminal_confirms(typed, monkeypatch):
    monkeypatch.setattr("sys.stdin", Terminal(typed))
    assert confirm("Erase it?")
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    assert not confirm("Erase it?")


@pytest.mark.parametrize("typed", ["", "\n", "n\n", "不确认\n", "yes, but not now\n"])
def test_any_other_answer_is_no(typed, monkeypatch):
    monkeypatch.setattr("sys.stdin", Terminal(typed))
    assert not confirm("Erase it?")
