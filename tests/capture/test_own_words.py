"""A saved request holds the person's words, with dates noted after them."""

import re
from datetime import UTC, date, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hermes_memory_os.capture.extract import relative_dates
from hermes_memory_os.capture.extract.extractor import extract
from hermes_memory_os.text.dates import periods

WEDNESDAY = date(2026, 12, 30)


@pytest.fixture
def database_url():
    """Wording does not depend on the database."""
    return ""


def saved(said):
    (candidate,) = extract(said, WEDNESDAY)
    assert candidate.asked
    return candidate.whole or candidate.text, candidate.until


def request(statement):
    return f"Remember that {statement}" if statement.isascii() else f"记住{statement}"


@pytest.mark.parametrize(
    "statement",
    [
        *("我在今日头条工作", "我在玩明日方舟", "我最喜欢的歌是明天会更好", "我喜欢《昨天》", "我的猫叫明天"),
        *("我的基本月薪是8000", "楼下周一停水", "我是后天近视", "小明天天迟到", "我的生日是1月2号", "周四练琴"),
        *("下单三天后发货", "手术7天后拆线", "每次吃药三天后复查"),
        *("my favourite song is Yesterday", "my favourite song is yesterday", "I read USA Today"),
        *("Tomorrow Never Dies is Leo's favourite film", "the list is in notes/today.md", "my birthday is Jan 2"),
        *("invoices are payable in 30 days", "tokens expire in 7 days", "I always pay in 10 days"),
        *("we have to pay invoices in 30 days", "the meeting notes are deleted in 30 days", "I love Last Week Tonight"),
        *("refunds arrive in two weeks", "payday is the last Friday of the month"),
    ],
)
def test_a_name_or_a_standing_term_gets_no_date_and_no_end(statement):
    assert saved(request(statement)) == (statement, "")


@pytest.mark.parametrize(
    ("statement", "note", "end"),
    [
        ("明天交物业费", "（明天 = 2026-12-31）", "2026-12-31"),
        ("後天晚上聚餐", "（後天 = 2027-01-01）", "2027-01-01"),
        ("明晚8点聚餐", "（明晚 = 2026-12-31 晚上）", "2026-12-31"),
        ("大后天去医院", "（大后天 = 2027-01-02）", "2027-01-02"),
        ("下周一开会，这周日休息", "（下周一 = 2027-01-04, 这周日 = 2027-01-03）", "2027-01-04"),
        ("下周出差", "（下周 = 2027-01-04..2027-01-10）", "2027-01-10"),
        ("1月2号交房租", "（1月2号 = 2027-01-02）", "2027-01-02"),
        ("下个月5号还款", "（下个月5号 = 2027-01-05）", "2027-01-05"),
        ("豆豆三天后复查", "（三天后 = 2027-01-02）", "2027-01-02"),
        ("the plumber comes the day after tomorrow", " (the day after tomorrow = 2027-01-01)", "2027-01-01"),
        ("I fly to Rome Tuesday next week", " (Tuesday next week = 2027-01-05)", "2027-01-05"),
        ("Mia visits this weekend", " (this weekend = 2027-01-02..2027-01-03)", "2027-01-03"),
        ("the dentist is on dec 31", " (dec 31 = 2026-12-31)", "2026-12-31"),
        (
            "I fly next Friday, back in two weeks",
            " (next Friday = 2027-01-08, in two weeks = 2027-01-13)",
            "2027-01-13",
        ),
        # These still matter afterwards.
        ("去年搬的家", "（去年 = 2025）", ""),
        ("明天起我在家办公", "（明天 = 2026-12-31）", ""),
        ("下周一来的同事叫王磊", "（下周一 = 2027-01-04）", ""),
        ("明天开会，车位是B2", "（明天 = 2026-12-31）", ""),
        ("明天出差两周", "（明天 = 2026-12-31）", ""),
        ("I fly to Rome tomorrow for two weeks", " (tomorrow = 2026-12-31)", ""),
        ("I flew to Miami on April 12", "", ""),
        ("I turn 40 tomorrow", " (tomorrow = 2026-12-31)", ""),
        ("the shop closes for good next Monday", " (next Monday = 2027-01-04)", ""),
        ("the rent is 1200 as of next month", " (next month = 2027-01)", ""),
        ("my visa expires in 30 days", " (in 30 days = 2027-01-29)", ""),
        ("I fly tomorrow and my seat is always 4A", " (tomorrow = 2026-12-31)", ""),
        ("I had surgery last Wednesday", " (last Wednesday = 2026-12-23)", ""),
    ],
)
def test_a_date_is_noted_after_the_words_and_only_a_one_off_plan_ends(statement, note, end):
    assert saved(request(statement)) == (statement + note, end)


@pytest.mark.parametrize(
    ("words", "first", "last"),
    [
        ("next friday", "2027-01-08", "2027-01-08"),
        ("friday next week", "2027-01-08", "2027-01-08"),
        ("next week on friday", "2027-01-08", "2027-01-08"),
        ("下个星期五", "2027-01-08", "2027-01-08"),
        ("this friday", "2027-01-01", "2027-01-01"),
        ("the day after tomorrow", "2027-01-01", "2027-01-01"),
        ("大后天", "2027-01-02", "2027-01-02"),
        ("大前天", "2026-12-27", "2026-12-27"),
        ("tuesday next week", "2027-01-05", "2027-01-05"),
        ("the week after next", "2027-01-11", "2027-01-17"),
        ("下周", "2027-01-04", "2027-01-10"),
        ("下下周", "2027-01-11", "2027-01-17"),
        ("this weekend", "2027-01-02", "2027-01-03"),
        ("下周末", "2027-01-09", "2027-01-10"),
        ("dec 30", "2026-12-30", "2026-12-30"),
        ("1月2号", "2027-01-02", "2027-01-02"),
        ("一月十五日", "2027-01-15", "2027-01-15"),
        ("明年3月5号", "2027-03-05", "2027-03-05"),
    ],
)
def test_search_and_capture_read_the_same_days(words, first, last):
    (found,) = periods(words, WEDNESDAY)
    assert (str(found.first), str(found.last)) == (first, last)
    text, _ = saved(f"Remember that the meeting is {words}" if words.isascii() else f"记住{words}开会")
    assert relative_dates.split(text)[1] == {words: first if first == last else f"{first}..{last}"}


def phrases(text):
    return st.sampled_from(text.split("|"))


# Many of these begin or end with a word that elsewhere is a greeting, a tag or the start of another request.
ENGLISH = st.tuples(
    phrases(
        "Leo|my sister|well water|Hello Kitty|So Young|Acme Inc.|.env|~/notes|-18 mode|--force|USA Today|this weekend's"
    ),
    phrases("is|stays|costs|is payable|was moved to|is called|comes|is due"),
    st.lists(
        phrases(
            "tomorrow|Yesterday|in 30 days|next Friday|last month|two weeks ago|tonight|on dec. 30|at 8 p.m.|O-|ok"
            "|alright|the day after tomorrow|next year|blue, not red|safe, thanks to Mia|cheap, which helps"
            "|free, any day|here; the key is lost|Tuesday next week|2.50|C++"
        ),
        min_size=1,
        max_size=3,
    ).map(" ".join),
).map(" ".join)
CHINESE = st.tuples(
    phrases("豆豆|我妈|哈尔滨分店|这个月的房租|这些感冒药|另外一把钥匙|-18度的冷库|今日头条|小明|後天的課"),
    phrases("是|在|改到|放在|定在|叫"),
    st.lists(
        phrases(
            "明天|昨晚|大后天|下周五|三天后|去年|上个月5号|1月2号|明日方舟|A-|8点|，请假一天|，推荐码是12|；备用的在车里"
        ),
        min_size=1,
        max_size=3,
    ).map("".join),
).map("".join)
REQUESTS = st.one_of(
    st.tuples(phrases("Remember that {}|Please remember: {}.|{}, remember that|Can you remember that {}?"), ENGLISH),
    st.tuples(phrases("记住{}|请记住：{}。|帮我记一下，{}"), CHINESE),
)


@settings(max_examples=400)
@given(REQUESTS, st.dates(date(2020, 1, 1), date(2040, 1, 1)))
def test_a_saved_request_holds_every_word_of_the_statement(asking, today):
    form, statement = asking
    kept = [one.whole or one.text for one in extract(form.format(statement), today) if one.asked]
    assert [relative_dates.split(text)[0].rstrip(".") for text in kept] == [statement.rstrip(".")]


@pytest.mark.parametrize(
    ("said", "text"),
    [
        ("Remember that I open the shop and check the till", "I open the shop and check the till"),
        ("Remember that Leo never says thanks", "Leo never says thanks"),
        ("Remember that I prefer tea, not coffee", "I prefer tea, not coffee"),
        ("Remember that I'm vegan and find a restaurant", "I'm vegan"),
        ("Remember that Leo is six, ok?", "Leo is six"),
        ("Remember that Leo is six; what should he read?", "Leo is six"),
        ("记住，对了，豆豆六岁，帮我找本书", "豆豆六岁"),
    ],
)
def test_the_store_gets_the_whole_statement_and_not_the_request_after_it(talk, facts, said, text):
    talk().say(said)
    assert list(facts().values()) == [text]


def test_a_date_that_replaces_a_weekday_stays_apart_from_the_hour(talk, facts):
    for said in ("记住家长会周四3点开", "不对，家长会是明天，不是周四"):
        talk().say(said, time=datetime(2031, 3, 10, 12, tzinfo=UTC))
    assert list(facts().values()) == ["家长会明天3点开（明天 = 2031-03-11）"]


def test_a_plan_that_is_moved_gets_the_new_words_date_and_end(talk, tool, facts, configure):
    configure(timezone="UTC")

    def after(said, day):
        talk().say(said, time=datetime(2031, 3, day, 12, tzinfo=UTC))
        (uri,) = facts()
        fact = tool("read", uri=uri)
        return fact["content"], re.sub("T.*", "", fact.get("valid_until", ""))

    first = "the dentist is tomorrow at 3pm (tomorrow = 2031-03-11)", "2031-03-11"
    assert after("Remember that the dentist is tomorrow at 3pm", 10) == first
    assert after("Remember that the dentist is today at 3pm", 11) == first
    assert after("The dentist moved to 4pm", 10) == (first[0].replace("3pm", "4pm"), "2031-03-11")
    assert after("The dentist moved to tomorrow", 11) == (
        "the dentist is tomorrow at 4pm (tomorrow = 2031-03-12)",
        "2031-03-12",
    )
    moved = "the dentist is next Friday at 4pm (next Friday = 2031-03-21)", "2031-03-21"
    assert after("No, the dentist is next Friday, not tomorrow", 11) == moved
    assert after("The dentist moved to 2031-04-28", 11) == ("the dentist is 2031-04-28 at 4pm", "")
