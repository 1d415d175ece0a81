import pytest

from hermes_memory_os.base.language import Language
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.preflight import policy
from hermes_memory_os.preflight.examples import check_gate


def test_check_judges_a_command_or_any_call_and_leaves_no_trace(cli):
    assert cli("gate", "check", "ls") == "allow\n"
    assert cli("gate", "check", "git push -f", "--json", code=1)["rules"] == ["force-push"]
    assert "linux-do-topic" in cli("gate", "check", "web_extract", '{"urls": ["https://linux.do/t/1"]}', code=1)
    assert "in quotes" in cli("gate", "check", "git", "push", code=1)
    assert cli("gate", "log", "--json") == {"entries": []}


def test_a_failing_example_fails_the_test_and_doctor(cli, plain_home):
    assert cli("gate", "test", "--json")["examples"] == 8
    assert check_gate(Core(plain_home), Language.EN).state == "verified"
    mine = "rules: {mine: {command: git push, examples: {match: [git pull, git push], no_match: sudo git push}}}"
    (plain_home / "memory_policy.yaml").write_text(mine)
    assert cli("gate", "test", code=1).splitlines()[:2] == [
        "mine: should match terminal: git pull",
        "mine: should not match terminal: sudo git push",
    ]
    assert check_gate(Core(plain_home), Language.EN).state == "degraded"


@pytest.mark.parametrize("rule", ["force-push", "linux-do-topic", "policy-edit", "media-in-message"])
def test_doctor_fails_on_a_default_rule_that_matches_nothing_unless_the_user_made_it_so(plain_home, monkeypatch, rule):
    damaged = policy._defaults() | {rule: {"tools": "no_such_tool"}}
    monkeypatch.setattr(policy, "_defaults", lambda: damaged)
    health = check_gate(Core(plain_home), Language.EN)
    assert (health.state, health.detail.partition(": should match")[0]) == ("degraded", rule)

    (plain_home / "memory_policy.yaml").write_text(f"rules: {{{rule}: {{tools: another_tool}}}}")
    assert check_gate(Core(plain_home), Language.EN).state == "verified"


def test_rules_lists_each_with_its_state_and_reports_a_broken_file(cli, plain_home):
    (plain_home / "memory_policy.yaml").write_text("rules: {force-push: off}")
    rules = {rule["name"]: (rule["enabled"], rule["source"]) for rule in cli("gate", "rules", "--json")["rules"]}
    assert (rules["force-push"], rules["delete-home"]) == ((False, "policy"), (True, "default"))
    (plain_home / "memory_policy.yaml").write_text("enabled: true\nrulez: {}")
    printed = cli("gate", "rules", code=1)
    assert all(part in printed for part in ("line 2", "last good policy", "off    force-push"))
    assert "line 2" in check_gate(Core(plain_home), Language.EN).detail
    assert cli("gate", "schema", "--json")["title"] == "memory_policy.yaml"
