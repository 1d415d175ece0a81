"""SKILL.md files as people write them, and the commands that report on them."""

import json

import pytest
from hypothesis import given
from hypothesis import settings as with_settings
from hypothesis import strategies as st

from hermes_memory_os.cli.main import main
from hermes_memory_os.skills.skill import read_skill
from tests.rig.oversized import YAML
from tests.rig.skills import write_raw

GOOD = """---
name: forms
description: 填写报销单
metadata:
  hermes:
    skill_routing:
      load_policy: mandatory_if_triggered
      triggers: [发票, on, 1.10]
---
Sign it.
"""
AS_BLOCK = GOOD.replace(" [发票, on, 1.10]", "\n        - on\n\n        # the usual one\n        - 发票")


@pytest.fixture
def run(capsys):
    def command(*arguments, code=0):
        assert main(["skills", *arguments]) == code
        printed = capsys.readouterr().out
        return json.loads(printed) if "--json" in arguments else printed

    return command


@pytest.mark.parametrize(
    "content",
    [
        GOOD,
        GOOD.encode("utf-8-sig"),
        GOOD.replace("\n", "\r\n"),
        GOOD.replace("\n", "\r"),
        GOOD.replace("\n", "  \n"),
        "\n" + GOOD,
        GOOD.replace("  ", "\t"),
        GOOD.replace(" ", "\xa0"),
        GOOD.replace("填写", "\x1b[1m填写\x1b[0m"),
        GOOD.replace("[发票, on, 1.10]", "发票，on、1.10"),
    ],
)
def test_harmless_differences_change_nothing(plain_home, content):
    skill = read_skill(write_raw(plain_home, "forms", content), plain_home / "skills", 0)
    assert (skill.triggers, skill.description, skill.problems) == (("发票", "on", "1.10"), "填写报销单", ())


@pytest.mark.parametrize(
    ("content", "level", "report"),
    [
        (GOOD.replace("填写", "Use when: "), "warning", "line 3 is not valid YAML"),
        (AS_BLOCK.replace("填写", "Use when: "), "warning", "line 3 is not valid YAML"),
        (AS_BLOCK.replace("- on", "- @on"), "error", "line 8 is not valid YAML"),
        (AS_BLOCK.replace("      triggers", "     triggers"), "error", "line 8: not valid YAML"),
        (GOOD.replace("[发票, on, 1.10]", "['on', \"发票\""), "error", "line 8 is not valid YAML"),
        (GOOD.replace("1.10]", "1.10"), "error", "line 8 is not valid YAML"),
        (GOOD.replace("name: forms", 'name: "forms'), "error", "line 2 is not valid YAML"),
        (GOOD.replace("name: forms", "name: [a, b]"), "error", "`name` must be text"),
        (GOOD.replace("load_policy:", "load_policy："), "error", "line 7"),
        (GOOD.replace("---\nSign", "Sign"), "error", "no `---` line closes"),
        (GOOD.replace("Sign it.", ""), "error", "no instructions"),
        (GOOD.replace("Sign it.", "x" * 100_001), "error", "mandatory_chars"),
        (GOOD.replace("Sign it.", "x" * 2_000_001), "error", "over 2 MB"),
        (GOOD.replace("metadata:", f"{YAML['brackets']}\nmetadata:"), "error", "line 4 is over a limit"),
        (GOOD.replace("metadata:", f"{YAML['circle']}\nmetadata:"), "error", "line 4 is over a limit"),
        (GOOD.encode("gbk"), "error", "UTF-8"),
        (GOOD.encode("utf-16"), "error", "UTF-8"),
        (GOOD.encode() + b"\xff\x00", "error", "encoding is unknown"),
        (GOOD.replace("      triggers", "      trigers: [a]\n      triggers"), "warning", "did you mean triggers?"),
        (GOOD.replace("      triggers", "      dependencies: [absent]\n      triggers"), "warning", "not installed"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_a_malformed_skill_is_reported_stays_mandatory_and_affects_no_other(
    plain_home, skill, choose, run, content, level, report
):
    skill("tea", "Make tea")
    path = write_raw(plain_home, "forms", content)
    assert choose("发票 and tea") == ["forms!", "tea"]
    (problem,) = run("lint", "--json", code=int(level == "error"))["problems"]
    assert (problem["file"], problem["level"]) == (str(path), level)
    assert report in problem["message"]


@pytest.mark.parametrize("content", [GOOD, AS_BLOCK])
def test_a_colon_in_the_description_loses_no_key(plain_home, content):
    content = content.replace("填写", "Use when: ").replace("metadata:", "metadata:\n  name: inner")
    content = content.replace("  hermes:", "  hermes:\n    requires_toolsets: [web]")
    skill = read_skill(write_raw(plain_home, "forms", content), plain_home / "skills", 0)
    assert (skill.name, skill.description) == ("forms", "Use when: 报销单")
    assert skill.needs["requires_toolsets"] == ("web",)
    assert skill.load_policy == "mandatory_if_triggered"
    assert {"on", "发票"} <= set(skill.triggers)


def test_a_mandatory_skill_whose_file_is_emptied_stays_mandatory(plain_home, choose):
    path = write_raw(plain_home, "forms", GOOD)
    assert choose("发票") == ["forms!"]
    path.write_text("")
    assert choose("发票") == ["forms!"]


@with_settings(max_examples=150)
@given(st.integers(0, len(GOOD)), st.integers(0, 12), st.text(" \n\t:-[]{}&*!|>'\"%@`#?,a\x07\\", max_size=8))
def test_no_damage_to_a_file_raises(plain_home, start, length, junk):
    path = write_raw(plain_home, "forms", GOOD[:start] + junk + GOOD[start + length :])
    assert read_skill(path, plain_home / "skills", 0).name


def test_explain_gives_each_reason(skill, run, configure):
    skill("forms", load_policy="mandatory_if_triggered", triggers=["invoice"], dependencies=["stamps"])
    skill("stamps")
    skill("tables", "Tabulate numbers")
    skill("shredder", "Shred invoices", negative_triggers=["tabulate"])
    skill("old-forms", triggers=["invoice"])
    configure(skills={"disabled": ["old-forms"]})
    explained = run("explain", "tabulate these invoices", "--json")
    assert {choice["name"]: choice["reasons"][0] for choice in explained["skills"]} == {
        "forms": "triggers: invoice",
        "stamps": "dependencies of forms",
        "tables": "words: tabul",
    }
    assert explained["left_out"] == {"shredder": "negative_triggers: tabulate", "old-forms": "skills.disabled"}
    assert "forms  [mandatory" in run("explain", "an", "invoice")
    configure(memory_os={"language": "zh"})
    assert "没有适合" in run("explain", "天气")
    assert "技能：5 个" in run("lint")
