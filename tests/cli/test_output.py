import io
import json

import pytest

from hermes_memory_os.cli import output
from hermes_memory_os.cli.main import main
from hermes_memory_os.cli.output import Columns, render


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


def test_columns_line_up_with_chinese_and_with_cells_of_several_lines():
    rows = [["已验证", "config", "有效"], ["off", "控制台", "not running\nfix: serve"]]
    assert render(["Checks", Columns(rows)]).splitlines() == [
        "Checks",
        "已验证  config  有效",
        "off     控制台  not running",
        "                fix: serve",
    ]


@pytest.mark.parametrize("text", ["[bold]a[/] [/x] \\[b] :smile: 12 https://example.org", "long 长 " * 500 + "end"])
def test_a_cell_is_not_interpreted_coloured_or_cut(text, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("COLUMNS", "20")
    assert render([Columns([["1", text]])]) == f"1  {text}"


def test_a_cell_shows_its_controls_and_keeps_what_follows_a_tab():
    assert (
        render([Columns([["1", "a\x1b[2J\x07\r"]]), Columns([["2", "a\tb"]])]) == "1  a\\x1b[2J\\x07\\r\n2  a       b"
    )


def test_a_terminal_gets_a_bar_whose_label_stays_text(monkeypatch):
    screen = io.StringIO()
    screen.isatty = lambda: True
    monkeypatch.setattr("sys.stderr", screen)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(output, "QUIET_SECONDS", 0)
    with output.showing_progress() as show:
        show("[/x] :smile: 对话", 500, 2000)
    assert "━" in screen.getvalue()
    assert "[/x] :smile: 对话: 500 / 2,000 (25%)" in screen.getvalue()
