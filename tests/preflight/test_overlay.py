"""Policy files written for hermes-patches."""

import pytest
import yaml

from hermes_memory_os import MemoryOS, Scope
from hermes_memory_os.preflight.policy import Policies

POLICY = """
query_expansion: {enabled: true, expansions: {restart: [gateway]}}
preflight:
  enabled: true
  hindsight_api: http://localhost:9177
  rules:
    - tool: terminal
      task_type: destructive_command
      trigger_patterns: [rm -rf, git reset --hard, git push --force]
      block_on_failure: true
      checks:
        - {type: field_not_contains, field: command, value: rm -rf, required: true, error: Move it to the bin.}
        - {type: field_not_contains, field: command, value: git push --force, required: true, error: Do not force.}
    - tool: web_extract
      task_type: forum
      trigger_patterns: FORUM.example
      block_on_failure: true
      checks:
        - {type: field_not_contains, field: urls, value: forum.example/t, unless_contains: .json, required: true}
    - {tool: mcp_box_run, task_type: destructive_command, block_on_failure: true}
"""


def with_check(gate, check, **rule):
    whole = {"tool": "send", "task_type": "t", "block_on_failure": True, "checks": [{"required": True, **check}]}
    gate.write(yaml.safe_dump({"preflight": {"rules": [whole | rule]}}))


def test_the_file_refuses_what_it_refused_and_our_defaults_stay(gate):
    gate.write(POLICY)
    refusal = gate.verdict("terminal", command="rm -rf build")
    assert refusal.message == "Rule `destructive_command-1` matched `rm -rf`. Move it to the bin."
    commands = ("git push --force-with-lease", "git push -f", "git reset --hard", "RM -RF build")
    assert [gate(command) for command in commands] == ["block", "block", "allow", "allow"]
    urls = ("https://forum.example/t/1", "https://forum.example/t/1.json", "https://forum.example/about")
    assert [gate.tool("web_extract", urls=[url]) for url in urls] == ["block", "allow", "allow"]
    assert [gate.tool("mcp__box__run", command=command) for command in ("rm -rf x", "ls")] == ["block", "allow"]
    gate.write(POLICY.replace("  enabled: true\n", "  enabled: false\n"))
    assert (gate("rm -rf build"), gate("git push -f")) == ("allow", "block")


@pytest.mark.parametrize(
    ("kind", "value", "passing", "failing"),
    [
        ("field_required", "", [{"to": "a"}, {"to": 0}], [{}, {"to": ""}]),
        ("field_equals", 7, [{"to": "7"}, {"to": 7}], [{}, {"to": "77"}, {"to": "7\n"}, {"to": "７"}]),
        ("field_equals", True, [{"to": True}], [{"to": False}]),
        ("field_not_equals", "a.c", [{}, {"to": "abc"}, {"to": "A.C"}], [{"to": "a.c"}]),
        ("field_contains", "a b", [{"to": "xa by"}, {"to": ["a", {"b": 1}]}], [{}, {"to": "A B"}, {"cc": "a b"}]),
        ("field_not_contains", "MEDIA:", [{}, {"to": "media:"}], [{"to": "x\nMEDIA:y"}, {"to": [["MEDIA:"]]}]),
    ],
)
def test_each_field_check(gate, kind, value, passing, failing):
    with_check(gate, {"type": kind, "field": "to", "value": value})
    assert {gate.tool("send", **arguments) for arguments in passing} == {"allow"}
    assert {gate.tool("send", **arguments) for arguments in failing} == {"block"}
    assert gate.tool("other", **failing[0]) == "allow"


def test_a_trigger_is_found_in_names_and_values_and_only_a_blocking_required_check_blocks(gate):
    check = {"type": "field_required", "field": "to"}
    with_check(gate, check, trigger_patterns=["URGENT true"])
    assert [gate.tool("send", urgent=urgent) for urgent in (True, False)] == ["block", "allow"]
    with_check(gate, check, block_on_failure=False)
    assert gate.tool("send") == "warn"
    with_check(gate, check | {"required": False})
    assert gate.tool("send") == "allow"


@pytest.mark.parametrize("kind", ["memory", "memory_recall", "identity", "method", "safety"])
def test_a_memory_check_asks_the_callers_own_memory(gate, kind):
    with_check(gate, {"type": kind, "query": "{to}"})
    MemoryOS(gate.core).memory(Scope.owner()).create("core://people", "Zhou reads Telegram")
    assert [gate.tool("send", to=name) for name in ("Zhou", "Mei")] == ["allow", "block"]
    assert gate.tool("send", Scope.direct("telegram", "2"), to="Zhou") == "block"


def test_a_search_that_fails_leaves_only_its_own_rule_undecided(gate):
    with_check(gate, {"type": "memory", "query": "backup"}, tool="terminal")
    (gate.core.home / "memory-os").mkdir()
    (gate.core.home / "memory-os" / "memory.db").write_bytes(b"no database" * 1000)
    verdict = gate.verdict("terminal", command="ls")
    assert (verdict.decision, "memory could not be searched" in verdict.message) == ("warn", True)
    assert gate("git push -f") == "block"


def test_what_the_overlay_ignored_is_remarked_on_and_the_file_still_loads(gate):
    gate.write("version: 2\n" + POLICY.replace("unless_contains", "unless_contain"))
    first, second = map(str, gate.core.service(Policies).current().remarks)
    assert ("line 1: version" in first, "did you mean unless_contains?" in second) == (True, True)
    assert gate("rm -rf build") == "block"
