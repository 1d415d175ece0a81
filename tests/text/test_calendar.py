from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hermes_memory_os.text import calendar
from hermes_memory_os.text.dates import periods
from hermes_memory_os.text.normalise import fold

WEDNESDAY = date(2027, 3, 10)


def marks(text, said_on=WEDNESDAY):
    return calendar.marks_in(fold(text), said_on, periods(fold(text), said_on))


def days_in_march(text, said_on=WEDNESDAY):
    held = marks(text, said_on)
    return [day.day for day in calendar.days_between(WEDNESDAY, date(2027, 3, 31)) if held & {*calendar.marks_on(day)}]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("每周一三五跑步", "mon wed fri"),
        ("每周二四游泳", "tue thu"),
        ("每周二、四、六练琴", "tue thu sat"),
        ("每周一周三下午上课", "mon wed"),
        ("每周一三点开会", "mon"),
        ("每周六日带娃", "sat sun"),
        ("每个周末去爬山", "sat sun"),
        ("每周一到周五送孩子上学", "mon tue wed thu fri"),
        ("工作日七点起床", "mon tue wed thu fri"),
        ("除了周日每天跑步", "mon tue wed thu fri sat"),
        ("Monday to Thursday every week", "mon tue wed thu"),
        ("I am on call every Fri-Mon", "fri sat sun mon"),
        ("gym every mon, wed and fri", "mon wed fri"),
        ("I go to the gym on weekdays", "mon tue wed thu fri"),
        ("I cycle on weekdays except Friday", "mon tue wed thu"),
        ("I run every day except Sunday", "mon tue wed thu fri sat"),
        ("I used to play on Sundays but now I play on Saturdays", "sat"),
        ("choir on Tuesdays until 9pm", "tue"),
        ("I used to play tennis on Sundays", ""),
        ("I don't swim on Mondays any more", ""),
        ("以前每周日打网球", ""),
        ("Bins go out every other Tuesday", ""),
        ("Bins go out on Tuesdays, every two weeks", ""),
        ("隔周周二倒垃圾", ""),
        ("每两周的周二倒垃圾", ""),
        ("the fair is on the first Monday of June", ""),
        ("每周三次力量训练", ""),
        ("三个工作日内到账", ""),
        ("it takes 5 working days", ""),
    ],
)
def test_a_weekly_routine_has_its_own_weekdays_or_none(text, wanted):
    assert marks(text) == set(wanted.split())


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Book club is the third Monday of every month", [15]),
        ("Book club is the first Monday of every month", []),
        ("we meet on the second and fourth Thursday of the month", [11, 25]),
        ("Pay day is the last Friday of the month", [26]),
        ("每月最后一个周五聚餐", [26]),
        ("Swimming every Monday and Wednesday until 1 March", []),
        ("Swimming every Monday and Wednesday until 20 March", [10, 15, 17]),
        ("Swimming on Mondays until February", []),
        ("Swimming on Mondays until 20 December", [15, 22, 29]),
        ("Swimming on Mondays starting 20 March", [22, 29]),
        ("每周一游泳，到3月20日为止", [15]),
    ],
)
def test_a_routine_keeps_to_its_weeks(text, wanted):
    assert days_in_march(text) == wanted


@pytest.mark.parametrize(
    "text",
    [
        "Holiday in Rome 15-17 March",
        "Rome March 15–17",
        "we're in rome from 15 to 17 march",
        "away from the 15th to the 17th",
        "away 15 March to 17 March",
        "away Monday 15 March until Wednesday 17 March",
        "away monday to wednesday",
        "away next monday to wednesday",
        "away monday to wednesday next week",
        "3月15日到17日在三亚",
        "3月15号到17号在三亚",
        "3月15-17日在三亚",
        "15号至17号在三亚",
        "3.15-3.17出差",
        "下周一到周三在上海出差",
        "下周一至下周三在上海出差",
    ],
)
def test_each_day_of_a_span_has_it(text):
    assert marks(text) == {"2027-03-15", "2027-03-16", "2027-03-17"}


def test_a_very_long_span_has_only_its_ends():
    assert marks("the lease runs from 1 April 2027 to 31 March 2029") == {"2027-04-01", "2029-03-31"}


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("dentist tmrw at 3", [11]),
        ("haircut on fri", [12]),
        ("football sat morning", [13]),
        ("周末去露营", [13, 14]),
        ("camping at the weekend", [13, 14]),
        ("周五下午开会", [12]),
        ("3.18体检", [18]),
        ("体检改到3.18", [18]),
        ("Mum was born on 14 March 1958", [14]),
        ("我爸1960年3月20日出生", [20]),
        ("the dentist moved from 13 to 17 march", [17]),
        ("the review got pushed from thursday to saturday", [13]),
        ("lunch march 13 - 2pm", [13]),
        ("the party is on friday 26 march", [26]),
        ("i sat through a meeting and the sun is out", []),
        ("we lay on sun loungers", []),
        ("python 3.12", []),
        ("python 3.12来了", []),
        ("明年再升级到3.12", []),
        ("去超市买的白菜3.15元一斤", []),
        ("周末愉快", []),
        ("我周末喜欢爬山", []),
        ("妈妈生日是农历3月15日", []),
    ],
)
def test_days_as_people_type_them(text, wanted):
    assert days_in_march(text) == wanted


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("12月28日元旦汇演", {"2026-12-28"}),
        ("the Christmas party is on 18 December", {"2026-12-18"}),
        ("周五一起吃饭", {"2026-12-04"}),
        ("12月28日考试，元旦去北京", {"2026-12-28", "2027-01-01"}),
        ("we are at mum's for christmas", {"2026-12-25"}),
    ],
)
def test_a_holiday_in_the_name_of_something_else_is_not_its_day(text, wanted):
    assert marks(text, date(2026, 12, 1)) == wanted


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("saw the doctor on monday", []),
        ("on monday i visited my aunt", []),
        ("the plumber fixed the tap on monday", []),
        ("周一去医院复查结果挺好", []),
        ("周六去复查，医生说没事", []),
        ("周日去动物园了", []),
        ("周末去了趟杭州", []),
        ("seeing the doctor on monday", [15]),
        ("booked the doctor on monday", [15]),
        ("bought tickets for monday", [15]),
        ("saw the doctor today, back again on monday", [15]),
        ("周一要去医院复查", [15]),
        ("周五去医院拿结果", [12]),
        ("周五就放假了", [12]),
    ],
)
def test_what_is_over_is_no_plan(text, wanted):
    assert days_in_march(text, date(2027, 3, 9)) == wanted


_WORDS = "每|周一|三|五|到|-| to |monday|sat|sun| |the 31st|31号|2月|30日|3.18|march "
_WORDS += "|13|until |except |下|周末|元旦|first |, "


@given(st.lists(st.sampled_from(_WORDS.split("|")), max_size=10).map("".join))
def test_any_mix_of_date_words_can_be_indexed(text):
    assert len(marks(text)) < 500
