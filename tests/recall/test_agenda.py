from datetime import UTC, date, datetime

import pytest
import time_machine

from hermes_memory_os.capture.extract.extractor import extract
from hermes_memory_os.text import calendar
from hermes_memory_os.text.dates import periods


@pytest.fixture(autouse=True)
def _on_a_wednesday(configure):
    configure({"timezone": "UTC"})
    with time_machine.travel(datetime(2027, 3, 10, 12, tzinfo=UTC)):
        yield


def test_the_first_turn_gets_plans_routines_and_birthdays_of_the_coming_days(memory):
    coming = ["The boiler service is on 12 March", "Choir is every Friday", "Ines's birthday is 20 March"]
    for text in [*coming, "The passport expires on 3 August", "The roof was mended on 2 March"]:
        memory.create("", text)
    context = memory.context_for("hello", first_turn=True)
    assert all(text in context for text in coming) and "passport" not in context and "roof" not in context
    assert "Choir is every Friday -> Fri 03-12, Fri 03-19" in context


@pytest.mark.parametrize(
    ("message", "wanted"),
    [
        ("anything on tomorrow?", ["plumber"]),
        ("明天有什么安排", ["plumber"]),
        ("这周有什么安排", ["plumber", "家长会"]),
        ("what's on next week?", ["recital"]),
        ("Write a poem", []),
    ],
)
def test_what_was_only_said_is_read_against_the_day_on_which_it_was_said(memory, say, message, wanted):
    say("the plumber is coming the day after tomorrow", days_ago=1)
    say("下周五开家长会", days_ago=7)
    say("her recital is on 17 March", days_ago=20)
    say("the dentist is tomorrow", days_ago=9)
    say("is the library open tomorrow?", days_ago=0)
    context = memory.context_for(message)
    assert [word for word in ("plumber", "家长会", "recital", "dentist", "library") if word in context] == wanted


def test_what_was_done_on_a_weekday_is_no_plan_for_the_next(memory, say):
    say("周五买了两盆绿萝", days_ago=2)
    say("周五约了牙医", days_ago=2)
    on_the_agenda = "".join(line for line in memory.context_for("这周有什么安排").splitlines() if "Fri 03-12" in line)
    assert "牙医" in on_the_agenda and "绿萝" not in on_the_agenda


@pytest.mark.parametrize(
    ("message", "away"), [("am i free sat", True), ("下周二有什么安排", True), ("free on fri?", False)]
)
def test_a_trip_is_on_each_of_its_days(memory, say, message, away):
    say("we're in Rome from 13 to 17 march", days_ago=20)
    assert ("Rome" in memory.context_for(message)) is away


def test_a_trip_that_is_saved_ends_on_its_last_day():
    [trip] = extract("记住我下周一到周三在上海出差", date(2027, 3, 10))
    assert trip.until == "2027-03-17"


def test_a_remark_is_not_listed_beside_the_fact_that_was_saved_from_it(memory, say):
    say("Remember: choir is every Friday. Remember: the spare key is under the third flowerpot by the shed", days_ago=1)
    memory.create("", "choir is every Friday")
    assert memory.context_for("hello", first_turn=True).count("choir") == 1


def test_a_plan_that_was_called_off_comes_with_that(memory, say):
    say("the pottery workshop is on 11 March", days_ago=9)
    say("the pottery workshop got cancelled", days_ago=2)
    assert "cancelled" in memory.context_for("anything on tomorrow?")


@pytest.mark.parametrize(
    ("text", "day", "happens"),
    [
        ("swimming on tuesdays", date(2027, 6, 1), True),
        ("每周二游泳", date(2027, 6, 2), False),
        ("mum's birthday is 9 january", date(2029, 1, 9), True),
        ("周五约了牙医", date(2027, 3, 12), True),
        ("the fitter comes on 9 april", date(2028, 4, 9), False),
    ],
)
def test_only_what_repeats_comes_round_again(text, day, happens):
    said_on = date(2027, 3, 10)
    marks = calendar.marks_in(text, said_on, periods(text, said_on))
    assert marks and (not marks.isdisjoint(calendar.marks_on(day))) is happens
