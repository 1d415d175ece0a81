"""Stored text stays text in the Markdown export and in all that the command prints."""

import json
import re
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from hermes_memory_os import Scope, Turn
from hermes_memory_os.text.normalise import tidy
from hermes_memory_os.transfer import markdown_text

RAW = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
VIEWER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
HOSTILE = "bill \x1b[2J\x1b]0;title\x07 \x9b31m\x7f \u202egpj.exe\u202c \u2067账单\u2069 end"
TEXTS = [
    HOSTILE,
    "\u202e\u0301 an accent after an override",
    "C:\\new\\u{001b} is typed, and \x1b is not\\",
    r"only typed: \u{001b} \\",
    "a\x85b\x0cc",
    "2*3*4",
    "__init__ 和 ~~旧价~~ &amp; $5 or $6",
    "7. first\n3. second",
    "> quoted",
    "```text\nfenced already\n```",
]
PIECES = [*"*_~`[]()<>&#-+=|\\!.:; \n\t", "a", "豆", "1", "amp", "    ", "\n\n", "\x1b", "\u202e", "\u0301", "u{001b}"]


@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join).map(tidy).filter(bool))
def test_a_viewer_shows_the_text_as_typed_and_it_is_read_back_exactly(text):
    written = markdown_text.literal(text)
    assert not RAW.search(written) and tidy(written) == written
    blocks = VIEWER.parse(written)
    if written == text:
        assert {block.type for block in blocks} == {"paragraph_open", "inline", "paragraph_close"}
        shown = [[(part.type, part.content) for part in block.children] for block in blocks if block.children]
        assert shown == [[("text", paragraph)] for paragraph in text.split("\n\n")]
    else:
        assert [block.type for block in blocks] == ["fence"]
        inside = markdown_text.without_fence(written)
        assert (markdown_text.without_escapes(inside) if RAW.search(text) else inside) == text


@pytest.mark.parametrize(
    "text", ["豆豆周四练琴，每次 1.5 小时。", "Use snake_case & pay $5 - it's 50% off!\n\nC# is fine."]
)
def test_plain_prose_gets_no_fence(text):
    assert markdown_text.literal(text) == text


def test_an_export_holds_no_control_and_no_emphasis_and_comes_back_the_same(new_profile, profile, tmp_path):
    memory = profile.system.memory(Scope.owner())
    for number, text in enumerate(TEXTS):
        memory.create("core://odd", text, title=f"{number}\u202edm.exe", disclosure=f"when {HOSTILE}")
    memory.record([Turn(id="t", session="s", speaker="_Lin_\x1b", text=f"{HOSTILE} 2*3*4", time=datetime.now(UTC))])
    profile("export", tmp_path / "out", "--markdown")

    files = list((tmp_path / "out").rglob("*.md"))
    assert len(files) == len(TEXTS) + 1
    for file in files:
        assert not RAW.search(f"{file} {file.read_text()}")
        assert not re.search("<(em|strong|s|ol|blockquote)\\b", VIEWER.render(file.read_text().split("\n---\n", 1)[1]))

    (target := new_profile())("import", tmp_path / "out" / "owner")
    assert target.facts() == profile.facts() and sorted(target.facts().values()) == sorted(TEXTS)
    assert target("show", "core://odd/0\u202edm.exe")["disclosure"] == f"when {HOSTILE}"


@pytest.mark.parametrize("words", [("show", "bill"), ("search", "bill"), ("tree",), ("explain", "bill 账单")])
def test_no_command_prints_a_control_and_json_keeps_the_value(profile, words):
    profile("add", "bill", HOSTILE)
    for_people, for_programs = profile.text(*words), profile.text(*words, "--json")
    assert "gpj.exe" in for_people and "gpj.exe" in for_programs
    assert not RAW.search(for_people + for_programs)
    assert profile("show", "bill")["content"] == HOSTILE


def test_nor_does_an_error(profile):
    printed = profile.text("show", "no\u202esuch", "--json", code=1)
    assert not RAW.search(printed) and "no\u202esuch" in json.loads(printed)["error"]
