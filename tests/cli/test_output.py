import io
import json

import pytest

from hermes_memory_os.cli.main import main


@pytest.mark.parametrize("as_json", [False, True])
def test_a_terminal_without_chinese_gets_escapes_and_no_crash(cli, monkeypatch, as_json):
    cli("add", "piano", "豆豆 plays piano")
    screen = io.TextIOWrapper(io.BytesIO(), encoding="ascii")
    monkeypatch.setattr("sys.stdout", screen)
    assert main(["show", "piano", *["--json"] * as_json]) == 0
    printed = screen.buffer.getvalue().decode()
    assert r"\u8c46\u8c46 plays piano" in printed
    assert not as_json or json.loads(printed)["content"] == "豆豆 plays piano"


def test_the_language_may_be_written_in_capitals(cli, plain_home):
    (plain_home / "config.yaml").write_text("memory_os:\n  language: ZH\n")
    assert cli("search", "dog") == "没有找到相关的事实。\n"


def test_a_query_in_chinese_is_answered_in_chinese(cli):
    assert (cli("search", "练琴"), cli("search", "piano").isascii()) == ("没有找到相关的事实。\n", True)
