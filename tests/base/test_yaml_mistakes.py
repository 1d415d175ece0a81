"""A YAML loader keeps only the last of two equal keys. Nothing that a person wrote may go that way unnoticed."""

import json
import re
from pathlib import Path

import pytest
import yaml

from hermes_memory_os import MemoryOS, MemoryOSError, Scope
from hermes_memory_os.base.policy_file import parse_policy
from hermes_memory_os.base.profile import config_or_empty, read_config
from hermes_memory_os.cli.main import main
from hermes_memory_os.host.install import switch
from hermes_memory_os.host.wrapping import profiles
from hermes_memory_os.providers.catalog import read_catalog
from hermes_memory_os.skills import skill_file

ZHOU = Scope.direct("telegram", "41002")
FIRST = "memory_os:\n  people:\n    default_role: member\n    role_of: {'telegram:41002': restricted}\n"
PASTED = "memory_os:\n  people: {default_role: member}\n  language: en\n"


def write(home, text):
    (home / "config.yaml").write_text(text, encoding="utf-8")


def rewrite_as_hermes_does(home, **changes):
    write(home, yaml.safe_dump(yaml.safe_load((home / "config.yaml").read_text()) | changes))


def refusal(home):
    with pytest.raises(MemoryOSError) as caught:
        read_config(home)
    assert caught.value.code == "bad_config"
    return str(caught.value)


@pytest.mark.parametrize(
    ("text", "told"),
    [
        (FIRST + "model: x\n" + PASTED, "line 6: `memory_os` is already given on line 1"),
        (FIRST + '"memory_os":\n', "line 5: `memory_os` is already given on line 1"),
        (FIRST + "  people:\n    mode: solo\n", "line 5: `memory_os.people` is already given on line 2"),
        (FIRST + "    role_of: {}\n", "line 5: `memory_os.people.role_of` is already given on line 4"),
        ("memory_os: {people: {roles: {孩子: {deny: [a]},\n  孩子: {}}}}", "line 2: `memory_os.people.roles.孩子`"),
        ("memory_os:\n  x:\n  - a: 1\n    a: 2\n", "line 4: `memory_os.x.a` is already given on line 3"),
        ("base: &b\n  mode: team\n  mode: solo\nmemory_os:\n  people: *b\n", "line 3: `memory_os.people.mode`"),
        ("\ufeff" + (FIRST + PASTED).replace("\n", "\r\n"), "line 5: `memory_os` is already given on line 1"),
    ],
)
def test_a_repeated_setting_is_refused_with_both_lines(plain_home, text, told):
    write(plain_home, text)
    assert told in refusal(plain_home)
    assert "memory_os" not in config_or_empty(plain_home)


@pytest.mark.parametrize(
    "text",
    [
        "base: &b {mode: solo}\nmemory_os:\n  people: {<<: *b, mode: team}\n  recall: {enabled: true}\n",
        "memory_os:\n  recall: {enabled: true}\n  evidence: {enabled: true}\n# memory_os:\n",
        "note: |\n  memory_os:\n  memory_os:\nmemory_os: {recall: &on {enabled: true}, evidence: *on}\n",
    ],
)
def test_overrides_and_lookalikes_are_no_repeats(plain_home, text):
    write(plain_home, text)
    assert read_config(plain_home)["memory_os"]["recall"] == {"enabled": True}
    assert not (plain_home / "memory-os").exists()


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("model: x\n" + FIRST.replace("memory_os", "memory-os"), "line 2: the key must be spelled `memory_os`"),
        (PASTED + FIRST.replace("memory_os", "Memory_OS"), "line 4: the key must be spelled `memory_os`"),
        (FIRST.replace("  ", "\xa0\xa0"), "line 2: it has a tab, or a no-break or full-width space"),
        (FIRST.replace("  ", "\u3000"), "line 2: it has a tab, or a no-break or full-width space"),
        (FIRST.replace("  ", "\t"), "line 2: it has a tab"),
        (f"model: x\n```yaml\n{FIRST}```\n", "line 2: the ``` around a pasted example"),
    ],
)
def test_other_ways_in_which_a_pasted_block_would_not_count_are_named(plain_home, text, told):
    write(plain_home, text)
    assert told in refusal(plain_home)


def test_nobody_gains_a_tool_by_it_nor_by_the_rewrite_that_follows(plain_home):
    def may_use(tool):
        try:
            return system.gate.check(tool, {"command": "ls"}, ZHOU).decision == "allow"
        except MemoryOSError:
            return False

    write(plain_home, PASTED)
    with MemoryOS.open(plain_home) as system:
        assert may_use("terminal")
        write(plain_home, FIRST + PASTED)
        assert not may_use("terminal")
        rewrite_as_hermes_does(plain_home, model="another")
        assert not may_use("terminal")
        write(plain_home, FIRST + "  language: en\n")
        assert may_use("web_search") and not may_use("terminal")
    assert not list((plain_home / "memory-os/config-backups").iterdir())


@pytest.mark.parametrize(
    ("text", "lost"),
    [
        (FIRST + PASTED, "memory_os.people.role_of.telegram:41002"),
        ("memory_os:\n  capture: {mode: off}\n  capture: {mode: shadow}\n", "memory_os.capture.mode"),
        ("memory_os: {store: a}\nmemory_os: {language: zh}\nmemory_os:\n", "memory_os.store, memory_os.language"),
    ],
)
def test_what_a_rewrite_dropped_is_named_until_the_owner_deletes_the_copy(plain_home, text, lost):
    write(plain_home, text)
    config_or_empty(plain_home)  # all that loading the plugin does
    rewrite_as_hermes_does(plain_home)
    told = refusal(plain_home)
    assert f"is now gone: {lost}. " in told
    copy = Path(re.search(r"back from (\S+),", told)[1])
    assert copy.read_text() == text and copy.stat().st_mode & 0o077 == 0
    copy.unlink()
    assert read_config(plain_home) == yaml.safe_load(text)


def test_a_block_that_was_pasted_twice_loses_nothing_in_a_rewrite(plain_home):
    write(plain_home, FIRST + FIRST)
    refusal(plain_home)
    rewrite_as_hermes_does(plain_home)
    assert read_config(plain_home) == yaml.safe_load(FIRST)


def test_the_model_is_still_reached_and_wraps_stay_in_so_that_the_owner_can_be_told(plain_home):
    relay = "providers:\n  office: {api: 'http://127.0.0.1:1/v1', default_headers: {X-Token: t}}\n"
    write(plain_home, f"plugins: {{enabled: [memory-os]}}\n{relay}{FIRST}memory_os: {{wraps: {{agents: false}}}}\n")
    assert read_catalog(plain_home).named("office").headers.values == {"X-Token": "t"}
    assert profiles.wants(plain_home, "agents")


@pytest.mark.parametrize(
    ("text", "told"),
    [
        (FIRST + PASTED, "line 5: `memory_os` is already given on line 1"),
        ("telegram: {allow_from: [1]}\n\ntelegram: {history_backfill: true}\n", "line 3: `telegram` is already given"),
    ],
)
def test_doctor_reports_any_repeated_key_and_we_do_not_rewrite_the_file(plain_home, capsys, text, told):
    write(plain_home, text)
    assert main(["doctor", "--json"]) == 1
    config = next(check for check in json.loads(capsys.readouterr().out)["checks"] if check["name"] == "config")
    assert config["state"] == "degraded" and told in config["detail"]
    with pytest.raises(MemoryOSError, match=told):
        switch.turn_on(plain_home, [])
    assert (plain_home / "config.yaml").read_text() == text


def test_in_the_policy_the_error_has_the_whole_name():
    with pytest.raises(MemoryOSError, match=r"line 4: `rules\.mine\.tools` is already given on line 3"):
        parse_policy(Path("memory_policy.yaml"), "rules:\n  mine:\n    tools: a\n    tools: b\n")


def test_a_skill_says_which_of_its_keys_is_lost(tmp_path):
    (skill := tmp_path / "SKILL.md").write_text("---\nname: a\nmetadata: {x: 1}\nmetadata: {y: 2}\n---\nDo it.\n")
    (problem,) = skill_file.read(skill).problems
    assert problem.level == "error" and "line 4: `metadata` is already given on line 3" in problem.words.en


@pytest.mark.parametrize(("second", "text"), [("[piano]", "豆豆周四练琴"), ("[钢琴]", "tags: 钢琴\n\n豆豆周四练琴")])
def test_a_note_loses_neither_of_its_two_lines_of_tags(plain_home, tmp_path, second, text):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/a.md").write_text(f"---\ntags: [piano]\ntitle: a\ntags: {second}\n---\n豆豆周四练琴\n")
    assert main(["import", str(tmp_path / "notes")]) == 0
    with MemoryOS.open(plain_home) as system:
        assert [hit.text for hit in system.memory(Scope.owner()).search("piano")] == [text]
