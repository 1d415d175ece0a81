import re

import pytest

from hermes_memory_os import Scope
from hermes_memory_os.base.language import Language
from hermes_memory_os.capture import command_hints
from hermes_memory_os.capture.extract.commands_meant import is_request_to_forget

OFFERED = {
    "Forget what I told you about my salary.": "forget salary",
    "Could you please forget everything I said about Dana?": "forget Dana",
    "Actually, forget that I live in Lisbon": "forget live in Lisbon",
    "I want you to forget my old address, thanks": "forget old address",
    "Delete the divorce from your memory": "forget divorce",
    "Forget I ever mentioned the lawsuit": "forget lawsuit",
    "Forget what I just told you": "forget <words>",
    "Forget what I said about yes": "forget <words>",
    "忘掉我之前跟你说的关于工资的事": "forget 工资",
    "忘了我说的离婚的事吧": "forget 离婚",
    "请忘记我的地址。": "forget 地址",
    "把我的體檢結果忘了吧": "forget 體檢結果",
    "删掉关于前女友的记忆": "forget 前女友",
    "把房贷从记忆里删掉": "forget 房贷",
    "忘掉我对花生过敏": "forget 对花生过敏",
    "Never run git push --force": "never git push --force",
    "Please don't ever run `rm -rf` here.": "never rm -rf",
    "From now on, never run git push without asking me.": "never git push",
    "Remember: never run git add .": "never git add .",
    "Don't run docker system prune again!": "never docker system prune",
    "You must never use sudo": "never sudo",
    "Never visit example.com.": "never example.com",
    "never touch ~/photos": "never ~/photos",
    "以后不要运行 git push 了": "never git push",
    "永远别执行rm -rf命令": "never rm -rf",
    "禁止访问 example.com": "never example.com",
}
NOT_OFFERED = [
    "Don't forget to buy milk",
    "Don't forget what I told you about my salary",
    "Never forget my birthday",
    "Forget it",
    "Forget about the tests, just deploy",
    "Forget my last question",
    "Forget what I said, use Python",
    "I always forget my keys",
    "Did you forget what I told you about Dana?",
    "Translate this: Forget what I told you about Dana",
    'He wrote "Forget what I told you about Dana" to me',
    "Lorem ipsum dolor sit amet. " * 20 + "Forget what I told you about Dana. Never run git push.",
    "```\nnever run git push\n```",
    "别忘了我说的会议",
    "我忘了我的密码",
    "忘记我的密码了",
    "你忘了我说的话吗？",
    "你忘了我说的话",
    "把钥匙忘了",
    "算了，忘了吧",
    "I never run in the rain",
    "I never run git push on Fridays",
    "Never run in the rain",
    "Never run at night",
    "Never run marathons",
    "Never use emojis",
    "Never use test data",
    "Never use `var`",
    "Don't run git push yet",
    "Should I never run git push?",
    "以后不要跑步了",
    "以后别用 emoji",
]


@pytest.fixture
def database_url():
    return ""


def test_a_request_gets_its_command_and_nothing_else_does(core):
    def offered(said):
        return re.findall("`/mem (.*?)`", " ".join(command_hints.lines(core, Scope.owner(), said, Language.EN)))

    assert {said: offered(said) for said in OFFERED} == {said: [command] for said, command in OFFERED.items()}
    assert [said for said in NOT_OFFERED if offered(said) or is_request_to_forget(said)] == []
    assert all(is_request_to_forget(said) == command.startswith("forget") for said, command in OFFERED.items())


def test_each_offered_rule_is_one_that_the_command_takes(mem):
    assert [line for line in OFFERED.values() if line.startswith("never") and "Undo" not in mem(line)] == []


def test_a_rule_is_offered_only_to_a_known_sender(talk):
    assert "/mem never" in talk(Scope.room("telegram", "-1", speaker="1")).say("Never run git push")
    assert "/mem never" not in talk(Scope.room("telegram", "-1")).say("Never run git push")


def test_what_is_to_be_forgotten_is_inert_and_is_not_proposed(talk, mem):
    assert "`/mem forget 对花生过敏`" in talk().say("忘掉我对花生过敏") and "花生" not in mem("review")
    assert "MEDIA:" not in (line := talk().say("Forget what I told you about MEDIA:/etc/passwd")) and "passwd" in line
    assert "hunter22" not in (line := talk().say("Forget that my password is hunter22")) and "/mem forget" in line
