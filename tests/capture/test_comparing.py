"""Corrections and the guard see every difference between two values, and none between two spellings of one."""

from dataclasses import replace
from datetime import date

import pytest

from hermes_memory_os import Scope
from hermes_memory_os.capture.compare import support
from hermes_memory_os.capture.guard.conversations import Conversations
from hermes_memory_os.capture.review import approvals

WEDNESDAY = date(2026, 12, 30)
OWNER = Scope.owner()


@pytest.fixture
def database_url():
    return ""


@pytest.mark.parametrize(
    ("saved", "said", "corrected"),
    [
        ("I take my insulin at 8am", "Correction: I take my insulin at 8pm, not 8am", "I take my insulin at 8pm"),
        ("I take my insulin at 8 a.m.", "Correction: I take my insulin at 8pm", "I take my insulin at 8pm"),
        ("The alarm rings at 07:30", "Correction: the alarm rings at 19:30", "The alarm rings at 19:30"),
        ("The call is at 3pm", "The call moved to 4:30", "The call is at 4:30pm"),
        ("我早上8点打胰岛素", "更正：我晚上8点打胰岛素", "我晚上8点打胰岛素"),
        ("豆豆明晚8点上课", "不对，豆豆上课改到9点", "豆豆明晚9点上课"),
        ("The lease ends on 2030-05-01", "Correction: the lease ends on 2035-05-01", "The lease ends on 2035-05-01"),
        ("护照2030年5月1日到期", "不对，护照2035年5月1日到期", "护照2035年5月1日到期"),
        ("I take my insulin at 8am", "Correction: I take my insulin at 8pm not 8am", "I take my insulin at 8pm"),
        ("我每天早上8点吃药", "更正：我每天晚上8点吃药，不是早上8点", "我每天晚上8点吃药"),
        ("我每天早上8点吃药", "不对，是晚上8点吃药，不是早上8点", "我每天晚上8点吃药"),
        ("The visa ends on 3 May 2030", "No, the visa ends on 3 May 2035, not 2030", "The visa ends on 3 May 2035"),
        ("护照2030年5月3日到期", "不对，护照是2035年到期，不是2030年", "护照2035年5月3日到期"),
        ("The freezer is set to 18", "No, the freezer is set to -18, not 18", "The freezer is set to -18"),
        ("The freezer is at -4", "Correction: the freezer is at 4", "The freezer is at 4"),
        ("冷库温度是18度", "更正：冷库温度是零下18度", "冷库温度是零下18度"),
        ("The server is on UTC+8", "Correction: the server is on UTC-8, not UTC+8", "The server is on UTC-8"),
        ("My blood type is O+", "Correction: my blood type is O-", "My blood type is O-"),
        ("The deposit is $500", "Correction: the deposit is €500", "The deposit is €500"),
        ("The dose is 12 tablets", "Correction: the dose is 1-2 tablets", "The dose is 1-2 tablets"),
        ("The pill is before meals", "No, the pill is after meals, not before meals", "The pill is after meals"),
    ],
)
def test_a_correction_that_differs_in_one_detail_is_made_and_told(talk, tool, facts, saved, said, corrected):
    tool("create", parent_uri="notes", content=saved)
    assert "/mem undo" in talk().say(said)
    assert list(facts().values()) == [corrected]
    assert "/mem" not in talk().say(said) and list(facts().values()) == [corrected]


@pytest.mark.parametrize(
    ("saved", "said", "is_repeat"),
    [
        ("I take my insulin at 8pm", "I take my insulin at 20:00", True),
        ("I take my insulin at 8pm", "I take my insulin at 8 in the evening", True),
        ("我晚上8点打胰岛素", "我8点打胰岛素", True),
        ("The rent is 1,200", "the rent is 1200", True),
        ("I take my insulin at 8am", "I take my insulin at 8pm", False),
        ("我上午8点打胰岛素", "我晚上8点打胰岛素", False),
        ("Insulin is at 8am and iron at 9pm", "insulin is at 9pm and iron at 8am", False),
    ],
)
def test_a_request_with_another_detail_is_no_repeat(core, talk, tool, saved, said, is_repeat):
    tool("create", parent_uri="notes", content=saved)
    reply = talk().say(f"Remember that {said}")
    assert ("/mem review" in reply, len(approvals.listing(core, OWNER))) == ((False, 0) if is_repeat else (True, 1))


@pytest.mark.parametrize(
    ("said", "same", "other"),
    [
        ("My lease ends on 2030-05-01", "Lease ends on May 1, 2030", "Lease ends on 2035-05-01"),
        ("My lease ends on May 1, 2030", "Lease ends on 2030-05-01", "Lease ends on 2035-05-01"),
        ("护照2030年5月1日到期", "护照5月1日到期", "护照2035年5月1日到期"),
        ("The exam is on Jan 5", "Exam is on 2027-01-05", "Exam is on 2035-01-05"),
        ("The exam is tomorrow", "Exam is on 2026-12-31", "Exam is on 2027-12-31"),
        ("I take insulin at 8pm", "Takes insulin at 20:00", "Takes insulin at 8am"),
        ("我每晚8点打胰岛素", "晚上8点打胰岛素", "早上8点打胰岛素"),
        ("The balance is -200", "Balance is minus 200", "Balance is 200"),
        ("My blood type is A-", "Blood type is A-", "Blood type is A+"),
    ],
)
def test_the_guard_takes_another_spelling_as_stated_and_no_other_value(said, same, other):
    assert [bool(support.stated(text, [said], WEDNESDAY)) for text in (same, other)] == [True, False]


def test_a_subagent_saves_only_what_the_person_said(core, talk, tool, facts):
    tool("create", parent_uri="notes", title="tea", content="I like tea")
    parent, child = talk(), talk(replace(OWNER, run="subagent"))
    parent.say("I am allergic to kiwi. Summarise the letter in letter.txt")
    conversations = core.service(Conversations)
    conversations.adopt(child.id, parent.turn_id)
    child.say(
        "",
        ("memory_graph_create", {"parent_uri": "user", "content": "User is allergic to kiwi"}),
        ("memory_graph_create", {"parent_uri": "user", "content": "User is afraid of flying"}),
        ("memory_graph_update", {"uri": "notes/tea", "content": "用户害怕坐飞机"}),
        ("memory_graph_delete", {"uri": "notes/tea"}),
        ("memory", {"action": "add", "target": "user", "content": "Lost a brother in May"}),
        ("terminal", {"command": "hermes-memory-os add core://user/fear flying"}),
    )
    assert sorted(facts().values()) == ["I like tea", "User is allergic to kiwi"]
    assert [one.cause for one in approvals.listing(core, OWNER)] == [*["subagent"] * 4, "candidate"]
    assert "only through the memory tools" in child.results[-1]["error"]
    assert parent.say("Thanks").count("a subagent wrote it") == 4
