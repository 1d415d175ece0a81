"""The policy file: what it can say, and what happens when it is saved oddly or wrongly."""

import json
import re
from contextlib import closing

import jsonschema
import pytest
import yaml
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from hermes_memory_os import MemoryOS, Scope
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.preflight import policy
from hermes_memory_os.preflight.expressions import Expression
from hermes_memory_os.preflight.policy import Policies
from hermes_memory_os.preflight.rules import json_schema
from tests.rig.oversized import YAML

POLICY = """\
rules:
  no-push:
    command: [git push]
    instead: 请先开合并请求。
"""


def problem(gate):
    return str(gate.core.service(Policies).current().problem or "")


def after_a_restart(gate):
    return type(gate)(Core(gate.core.home))


def test_a_rule_or_the_whole_gate_can_be_changed_or_turned_off_without_a_restart(gate):
    seen = []
    for text in ("", "rules: {force-push: {decision: Ask}}", "rules: {force-push: off}", "enabled: false", "rules:"):
        gate.write(text)
        seen.append((gate("git push -f"), gate("rm -rf ~")))
    assert seen == [("block", "block"), ("ask", "block"), ("allow", "block"), ("allow", "allow"), ("block", "block")]


def test_all_matching_rules_count_and_the_strictest_wins(gate):
    gate.write("rules: {a: {command: git, decision: warn}, b: {command: git push, decision: ask}}")
    verdicts = [gate.verdict("terminal", command=command) for command in ("git log", "git push", "git push -f")]
    assert [(v.decision, v.rules) for v in verdicts] == [
        ("warn", ("a",)),
        ("ask", ("b", "a")),
        ("block", ("force-push",)),
    ]


@pytest.mark.parametrize(
    ("rule", "tool", "matching", "other"),
    [
        ("{tools: cronjob}", "cronjob_manage", {}, None),
        ("{tools: todo_list}", "todo", {}, None),
        ("{tools: 'cronjob_*'}", "cronjob_manage", {}, None),
        ("{tools: '*_manage'}", "process", {}, None),
        ("{tools: '*__delete-*'}", "mcp__git_hub__delete_repo", {}, None),
        ("{tools: mcp_git-hub_delete_*}", "mcp__git_hub__delete_repo", {}, None),
        ("{tools: mcp__db__query, regex: '(?i)^drop\\s'}", "mcp_db_query", {"q": "DROP x"}, {"q": "select 'drop '"}),
        ("{fields: to, contains: '@CORP.example'}", "mail", {"to": ["a@corp.example"]}, {"cc": "a@corp.example"}),
        ("{contains: top secret, prose: true}", "x", {"a": "*Top*\n`secret`"}, {"a": "top_secret"}),
        ("{regex: ^top secret}", "x", {"a": "top secret"}, {"a": "*top* secret"}),
        ("{fields: a.b, contains: 7}", "x", {"a": [{"b": 17}]}, {"a": [{"c": 17}]}),
        ("{fields: script, command: git push}", "x", {"script": "g'it' pu'sh'"}, {"script": "git log"}),
        ("{url: example.com/admin}", "browser", {"url": "a.example.com/admin/x"}, {"url": "example.com/admins"}),
        ("{url: 例子.测试}", "x", {"link": "http://xn--fsqu00a.xn--0zwm56d/"}, {"link": "http://例子.com"}),
        ("{path: ~/.ssh}", "read_file", {"path": "/tmp/../home/lin/.ssh/id"}, {"path": "~/.sshd"}),
        ("{path: ~/.ssh}", "terminal", {"command": "cd; wc <.ssh/id"}, {"command": "echo ~/.ssh"}),
        ("{path: '*.pem', access: write}", "terminal", {"command": "ls >k/a.pem"}, {"command": "cat a.pem"}),
        ("{path: /a, access: write}", "terminal", {"command": "rsync -rt b /a"}, {"command": "rsync -rt /a b"}),
        ("{path: /a, access: write}", "terminal", {"command": "find /a -execdir rm {} +"}, {"command": "find /a"}),
        ("{command: rm -rf}", "terminal", {"command": "rm x --force -R"}, {"command": "rm -r -- -f"}),
        ("{command: find -delete}", "terminal", {"command": "find . -delete"}, {"command": "find -depth -ls"}),
        ("{command: psql, contains: drop}", "terminal", {"command": "psql <<<DROP"}, {"command": "psql; drop"}),
        ("{command: pip --user=no}", "terminal", {"command": "pip --user=no"}, {"command": "pip --user=yes"}),
        ("{command: shutdown|reboot}", "terminal", {"command": "sudo reboot"}, {"command": "last reboot"}),
    ],
)
def test_each_kind_of_condition(gate, rule, tool, matching, other):
    gate.write(f"rules:\n  mine: {rule}")
    assert (problem(gate), gate.tool(tool, **matching)) == ("", "block")
    assert gate.tool("another" if other is None else tool, **other or {}) == "allow"
    jsonschema.validate(yaml.safe_load(gate.file.read_text().replace("contains: 7", "contains: '7'")), json_schema())


@pytest.mark.parametrize(
    "saved",
    [
        POLICY.encode("utf-8-sig"),
        POLICY.replace("\n", "\r\n").encode(),
        POLICY.replace("\n", "\r\n").encode("utf-16"),
        POLICY.encode("gbk"),
        POLICY.replace("git push", "git\xa0push").encode(),
        POLICY.replace("[git push]", "git push").encode(),
    ],
)
def test_a_policy_saved_another_way_gives_the_same_decisions(gate, saved):
    gate.write(saved)
    assert gate.verdict("terminal", command="git push").message.endswith("请先开合并请求。")
    assert gate("git pull") == "allow"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (POLICY.replace("command", "comand"), r"line 3: rules.no-push.comand .*did you mean command\?"),
        (POLICY + "    unless: {contain: x}", r"line 5: .*did you mean contains\?"),
        (POLICY.replace("rules", "rule"), r"line 1: rule .*did you mean rules\?"),
        ("rules:\n  force_push: off", r"line 2: .*did you mean force-push\?"),
        (POLICY + "    decision: deny", "line 5: .*'warn', 'ask' or 'block'"),
        (POLICY + "    regex: (?<!a)b", "line 5: .*RE2"),
        (POLICY + "    url: example.com:80/a", "line 5: .*no port"),
        (POLICY + "    path: ~", "line 2: .*`path` is empty"),
        (POLICY + "    path: $TMP/a", r"line 2: .*\$TMP is not known"),
        (POLICY.replace("git push", "curl | sh"), "line 3: .*one command"),
        ("rules:\n  a: {decision: warn}", "line 2: .*needs at least one of"),
        ("rules:\n  - command: git push", "line 1: .*not a list"),
        ("rules:\n  a: git push", "line 2: .*must hold `key: value`"),
        (POLICY.replace("    instead", "\tinstead"), "line 4: it has a tab"),
        (POLICY.replace("command: ", "command:\xa0"), "line 3: .*no-break"),
        (POLICY.encode("utf-16-le"), "encoding"),
        *(pytest.param(POLICY + text, r"line \d+: its YAML", id=kind) for kind, text in YAML.items()),
    ],
)
def test_a_broken_file_is_reported_with_its_line_and_the_last_good_policy_holds(gate, text, cause):
    gate.write("rules: {no-pull: {command: git pull}}")
    assert gate("git pull") == "block"
    gate.write(text)
    for running in (gate, after_a_restart(gate)):
        assert re.search(cause, problem(running))
        assert (running("git pull"), running("git push")) == ("block", "allow")
    gate.write(POLICY)
    assert (problem(gate), gate("git pull"), gate("git push")) == ("", "allow", "block")


def test_with_no_good_policy_to_go_back_to_the_defaults_hold(gate):
    gate.write("enabled: false")
    assert gate("git push -f") == "allow"
    gate.file.unlink()
    assert gate("git push -f") == "block"
    gate.write("rules: [")
    assert after_a_restart(gate)("git push -f") == "block"


def test_deciding_needs_neither_the_store_nor_our_folder(gate):
    (gate.core.home / "memory-os").write_text("a file where the folder should be")
    gate.write(POLICY + "    lesson: core://lessons/push\n")
    assert [gate(command) for command in ("ls", "git push", "git push -f")] == ["allow", "block", "block"]


def test_a_rule_shows_its_lesson_to_those_who_may_read_it(gate):
    gate.write(POLICY + "    lesson: core://lessons/push\n")
    with closing(MemoryOS(gate.core)) as system:
        system.memory(Scope.owner()).create("core://lessons", "A push to main took the shop down", title="push")
        scopes = (Scope.owner(), Scope.direct("telegram", "2"))
        verdicts = [system.gate.check("terminal", {"command": "git push"}, scope) for scope in scopes]
    assert [(v.decision, "took the shop down" in v.message) for v in verdicts] == [("block", True), ("block", False)]


def test_the_schema_takes_the_shipped_policy_and_refuses_a_mistyped_key():
    jsonschema.validate({"rules": {**policy._defaults(), "force-push": False}}, json.loads(json.dumps(json_schema())))
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"rules": {"a": {"comand": "ls"}}}, json_schema())


def test_an_expression_that_would_backtrack_for_ever_is_answered(gate):
    gate.write("rules: {a: {regex: '^(a+)+$'}}")
    assert [gate.tool("x", text="a" * 100_000 + end) for end in ("!", "")] == ["allow", "block"]


SYNTAX = [*"abAB.()|?*+^$", r"\.", r"\d", r"\x61", r"\141", r"\pL", "[ab]", "[](]", "{0,2}", "{2}", "(?i)", "(?:", "*?"]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(SYNTAX), max_size=6).map("".join), st.lists(st.text("abAB.1(", max_size=5), min_size=8))
def test_the_literal_that_picks_an_expression_is_in_all_that_it_matches(pattern, texts):
    try:
        expression = Expression(pattern)
    except ValueError:
        assume(False)
    assert all(expression.literal.casefold() in text.casefold() for text in texts if expression.find(text) is not None)


@pytest.mark.parametrize("tools", ["terminal, process", "process，terminal"])
def test_tools_may_be_listed_in_one_string(gate, tools):
    gate.write(f"rules:\n  mine:\n    tools: {tools}\n    command: git push\n")
    assert (gate("git push"), gate.tool("mcp_box_run", command="git push")) == ("block", "allow")


@pytest.mark.parametrize("line", ["command: git push, git pull", "command: sudo、su", "path: ~/.ssh, ~/.aws"])
def test_commands_or_paths_listed_in_one_string_are_reported(gate, line):
    gate.write(f"rules:\n  mine:\n    {line}\n")
    assert "give several as a list" in problem(gate)
