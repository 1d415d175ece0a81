# audit: ignore-file[secret]
"""What the gate keeps for each person: their `/mem never` rules, and their log."""

import pytest

from hermes_memory_os import MemoryOS, Scope
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Language
from hermes_memory_os.base.scope import NOBODY
from hermes_memory_os.dispatch import gather
from hermes_memory_os.kernel.verdicts import ToolCall, Verdict
from hermes_memory_os.people.folders import folder_of
from hermes_memory_os.preflight import feature, log
from hermes_memory_os.storage.erasure import Erasure

OWNER, ZHOU, MEI = Scope.owner(), Scope.direct("telegram", "2"), Scope.direct("telegram", "3")


@pytest.fixture
def mem(gate):
    def run(scope, text, language=Language.EN):
        name, _, rest = text.partition(" ")
        (command,) = [command for command in gather("chat_commands") if command.name == name]
        return command.run(gate.core, scope, rest, language)

    return run


def refuse(gate, scope, command):
    log.record(gate.core, scope, ToolCall("terminal", {"command": command}), Verdict("block", "", ("a",)), "refused")


def test_the_owners_rule_holds_for_everyone_until_the_owner_takes_it_back(gate, mem):
    assert "for everyone" in mem(OWNER, "never git push")
    assert "no such rule" in mem(ZHOU, "allow git push")
    assert [gate("cd site && git push", scope) for scope in (OWNER, ZHOU, NOBODY)] == ["block"] * 3
    assert "`git push`" in mem(OWNER, "never")
    assert "已删除" in mem(OWNER, "allow git  push", Language.ZH)
    assert gate("git push") == "allow"


def test_a_members_rule_follows_them_alone_and_cannot_loosen_anything(gate, mem):
    in_room = {who: Scope.room("telegram", "-1", speaker=who.speaker) for who in (ZHOU, MEI)}
    mem(ZHOU, "never git push")
    scopes = (ZHOU, in_room[ZHOU], MEI, in_room[MEI], OWNER)
    assert [gate("git push", scope) for scope in scopes] == ["block", "block", "allow", "allow", "allow"]
    assert "- `git push`" not in mem(in_room[ZHOU], "never")
    mem(ZHOU, "allow force-push")
    mem(ZHOU, "allow git push")
    assert (gate("git push", ZHOU), gate("git push -f", ZHOU)) == ("allow", "block")


@pytest.mark.parametrize(
    ("said", "tool", "arguments"),
    [
        ("run `npm publish`", "terminal", {"command": "npm publish --tag x"}),
        ("运行 docker system prune 因为 上次丢了数据", "terminal", {"command": "docker system prune -a"}),
        ("example.com", "web_extract", {"urls": ["https://www.example.com/a"]}),
        ("deploy.sh", "terminal", {"command": "./deploy.sh"}),
        ("~/.ssh", "read_file", {"path": "~/.ssh/id_ed25519"}),
        (".env", "terminal", {"command": "cat app/.env"}),
        ("git push.", "terminal", {"command": "git push"}),
        ("use `git push`!", "terminal", {"command": "git push"}),
        ("secrets.json", "read_file", {"path": "app/secrets.json"}),
        ("config/prod.yaml", "write_file", {"path": "config/prod.yaml"}),
        ("example.com/a.json", "web_extract", {"urls": ["https://example.com/a.json"]}),
        ("192.0.2.1", "terminal", {"command": "curl http://192.0.2.1:8080/a"}),
        ("tool cronjob", "cronjob", {}),
    ],
)
def test_a_rule_can_name_a_command_a_site_a_path_or_a_tool(gate, mem, said, tool, arguments):
    assert gate.tool(tool, **arguments) == "allow"
    mem(OWNER, f"never {said}")
    assert (gate.tool(tool, **arguments), gate("ls")) == ("block", "allow")


def test_a_reason_or_a_lesson_is_shown_when_the_rule_fires(gate, mem):
    MemoryOS(gate.core).memory(OWNER).create("core://lessons", "It took the shop down", title="push")
    mem(OWNER, "never git push because core://lessons/push")
    mem(OWNER, "never git pull, because we rebase")
    message = gate.verdict("terminal", command="git pull; git push").message
    assert ("took the shop down" in message, "we rebase" in message) == (True, True)


def test_a_rules_words_and_reason_are_shown_only_to_its_maker_in_private(gate, mem):
    for maker in (OWNER, ZHOU):
        mem(maker, "never cat biopsy.txt because of the hospital")
    for command in ("cat biopsy.txt", "$CMD"):
        scopes = (OWNER, ZHOU, MEI, Scope.room("telegram", "-1", speaker="2"))
        messages = [gate.verdict("terminal", scope, command=command).message for scope in scopes]
        assert ["never cat biopsy" in message for message in messages] == [True, True, False, False]
        assert "hospital" not in messages[2] + messages[3]


def test_a_dot_by_itself_is_no_full_stop(gate, mem):
    mem(OWNER, "never git add .")
    assert (gate("git add ."), gate("git add a.py")) == ("block", "allow")


@pytest.mark.parametrize(
    "sentence",
    [
        "deploy on fridays",
        "be rude",
        "touch production",
        "reboot server",
        "kill running jobs",
        "Delete production data",
        "git push without asking",
        "git push to main because it is live",
        "npm publish again",
        "kubectl apply after 5pm",
        "git push 到主分支",
        "git push到主分支",
    ],
)
def test_a_sentence_is_refused_and_leaves_no_rule(mem, sentence):
    with pytest.raises(MemoryOSError, match=r"No rule was made.*reads as a sentence"):
        mem(OWNER, f"never {sentence}")
    assert "- `" not in mem(OWNER, "never")


@pytest.mark.parametrize(
    ("said", "command"),
    [
        ("nmcli radio wifi on", "nmcli radio wifi on"),
        ("git commit -m 'fix the tests'", "git commit -m 'fix the tests'"),
        ("`ufw allow from any`", "ufw allow from any to any"),
        ('"deploy on fridays"', "./deploy on fridays"),
        ("“rm 照片”", "rm -r 照片"),
        ("npm install", "npm i left-pad"),
        ("reboot", "sudo reboot"),
        ("shutdown now", "shutdown -h now"),
        ("touch deploy.flag", "touch deploy.flag"),
    ],
)
def test_a_command_that_holds_everyday_words_can_still_be_a_rule(gate, mem, said, command):
    mem(OWNER, f"never {said}")
    assert gate(command) == "block"
    mem(OWNER, f"allow {said}")
    assert gate(command) == "allow"


def test_a_program_that_is_not_here_is_not_said_to_be_blocked(gate, mem):
    assert "are now blocked" in mem(OWNER, "never terraform destroy")
    reply = mem(OWNER, "never shipit-cli launch")
    assert ("No program `shipit-cli` is installed" in reply, "blocked" in reply) == (True, False)
    assert "will be refused" in reply and gate("shipit-cli launch") == "block"
    assert "are now blocked" in mem(OWNER, "never use sudo") and gate("sudo ls") == "block"


def test_a_sentence_that_an_earlier_release_stored_can_be_listed_and_taken_back(gate, mem):
    mem(OWNER, "never git push")
    (folder_of(gate.core.home, "owner") / "gate" / "never.txt").write_text("deploy on fridays\n")
    assert "deploy on fridays" in mem(OWNER, "never")
    assert "is gone" in mem(OWNER, "allow deploy on fridays")


def test_what_cannot_be_enforced_is_not_passed_off_as_a_rule(mem):
    for scope, text in ((OWNER, "不要骂人"), (OWNER, "say 'hi"), (OWNER, "x" * 600), (NOBODY, "git push")):
        with pytest.raises(MemoryOSError, match=r"No rule was made|Nothing was changed"):
            mem(scope, f"never {text}")


def test_a_site_with_a_port_is_refused_for_that_reason(mem):
    with pytest.raises(MemoryOSError, match="without a port"):
        mem(OWNER, "never localhost:3000/admin")


def test_each_person_reads_only_their_own_log_and_secrets_are_masked(gate):
    refuse(gate, ZHOU, "first")
    refuse(gate, ZHOU, "git push -f https://zhou:hunter2hunter2@example.com/a " + "x" * 9000)
    refuse(gate, NOBODY, "a stranger's words")
    newest, oldest = log.recent(gate.core, ZHOU)
    assert (oldest.call, newest.call[:47]) == ("first", "git push -f https://zhou:[REDACTED]@example.com")
    assert len(newest.call) < 600
    assert ([entry.call for entry in log.recent(gate.core, OWNER)], log.recent(gate.core, MEI)) == ([""], [])


def test_old_days_expire_and_a_torn_line_is_passed_over(gate):
    refuse(gate, OWNER, "one")
    (today,) = (folder_of(gate.core.home, "owner") / "gate").iterdir()
    (old := today.with_name("log-2020-01-01.jsonl")).write_bytes(today.read_bytes())
    today.write_bytes(b'{"time": "20\n' + today.read_bytes())
    refuse(gate, OWNER, "two")
    assert ([entry.call for entry in log.recent(gate.core, OWNER)], old.exists()) == (["two", "one"], False)


def test_forget_takes_out_only_the_lines_that_hold_the_text(gate, mem):
    for scope, command in ((ZHOU, "cat 甲状腺.txt"), (ZHOU, "ls"), (MEI, "cat 甲状腺.txt")):
        refuse(gate, scope, command)
        mem(scope, f"never {command}")
    traces = feature.forget(gate.core, Erasure((gate.core.access(ZHOU).namespace,), ("甲状腺",)))
    assert [trace.count for trace in traces] == [1, 1, 0]
    assert [[entry.call for entry in log.recent(gate.core, who)] for who in (ZHOU, MEI)] == [["ls"], ["cat 甲状腺.txt"]]
    assert [gate(command, ZHOU) for command in ("ls", "cat 甲状腺.txt")] == ["block", "allow"]
