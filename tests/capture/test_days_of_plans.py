"""A plan gets its own day, is found by it, and ends with it only if nothing of it lasts."""

from datetime import UTC, date, datetime, timedelta

import pytest

from hermes_memory_os import Scope
from hermes_memory_os.capture.extract import relative_dates
from hermes_memory_os.capture.extract.extractor import extract

WEDNESDAY = date(2026, 12, 30)


@pytest.fixture
def database_url():
    return ""


def saved(statement):
    (candidate,) = extract(f"Remember that {statement}" if statement.isascii() else f"记住{statement}", WEDNESDAY)
    return relative_dates.split(candidate.text)[1], candidate.until


@pytest.mark.parametrize(
    "statement",
    [
        *(
            "我下周一去字节跳动上班",
            "我下周去英国留学",
            "我明天飞伦敦读博",
            "我明天去做心脏支架手术",
            "我明天去少林寺出家",
        ),
        *("我后天去买房", "I fly to Canada tomorrow to emigrate", "I'm going to Oxford next week to study law"),
        *("I have knee surgery tomorrow", "Mum comes next week to live with us", "Leo swims. I fly tomorrow"),
        *("I have an appointment tomorrow about my diabetes", "I fly to Oslo tomorrow for a posting"),
    ],
)
def test_a_change_that_may_last_has_its_date_and_no_end(statement):
    notes, end = saved(statement)
    assert len(notes) == 1 and end == ""


@pytest.mark.parametrize(
    "statement",
    [
        *("I have a dentist appointment tomorrow", "I have a doctor's appointment tomorrow at 3pm"),
        *("I need to pay the gas bill tomorrow", "I'm flying to Rome tomorrow for a meeting"),
        *("明天下午三点，家长会", "明天去银行", "明天取快递", "我明天飞上海", "明天去腾讯面试"),
    ],
)
def test_an_appointment_or_an_errand_ends_with_its_day(statement):
    assert saved(statement)[1] == "2026-12-31"


@pytest.mark.parametrize(
    ("statement", "notes"),
    [
        ("I have a meeting a week from tomorrow", {"a week from tomorrow": "2027-01-07"}),
        ("the exam is in two weeks from next Monday", {"two weeks from next Monday": "2027-01-18"}),
        ("the party is the day before Jan 5", {"the day before Jan 5": "2027-01-04"}),
        ("下周五的前一天开会", {"下周五的前一天": "2027-01-07"}),
        ("我的机票是后天的", {"后天": "2027-01-01"}),
        ("明天幼儿园放假", {"明天": "2026-12-31"}),
        ("我的近视是后天的", {}),
        ("我儿子在明天幼儿园上学", {}),
        ("我住在今天花园小区", {}),
    ],
)
def test_the_noted_day_is_the_one_that_is_meant(statement, notes):
    assert saved(statement)[0] == notes


def test_a_plan_is_found_by_its_day_in_any_wording(system, talk, configure):
    configure(timezone="UTC")
    today = datetime.now(UTC).date()
    friday, far = today + timedelta(11 - today.weekday()), today + timedelta(20)
    for said in ("Remember I have a meeting next Friday", "记住20天后去医院复查", "Remember that Leo is six"):
        talk().say(said)
    memory = system.memory(Scope.owner())
    for question, plan, other in [
        (f"What is on {friday:%b} {friday.day}?", "a meeting", "复查"),
        ("下周五有什么安排", "a meeting", "复查"),
        (f"{far.month}月{far.day}号有什么安排", "复查", "a meeting"),
        (f"Anything planned for {far}?", "复查", "a meeting"),
    ]:
        assert plan in memory.search(question)[0].text
        assert plan in (recalled := memory.context_for(question)) and other not in recalled
    free = far + timedelta(1)
    assert memory.context_for(f"Will it rain on {free:%b} {free.day}?") == ""
