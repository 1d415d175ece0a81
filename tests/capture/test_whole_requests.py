"""A request is saved in whatever form its statement has, and is never cut where that changes what it says."""

from datetime import date

import pytest

from hermes_memory_os.capture.extract import relative_dates
from hermes_memory_os.capture.extract.extractor import extract

WEDNESDAY = date(2026, 12, 30)


def asked_for(said):
    return [relative_dates.split(one.whole or one.text)[0] for one in extract(said, WEDNESDAY) if one.asked]


def request(statement):
    return f"Remember that {statement}" if statement.isascii() else f"记住{statement}"


@pytest.mark.parametrize(
    "statement",
    [
        *("I'm taking warfarin", "I'm expecting a baby in June", "we're moving to Berlin", "I'm fasting", "I snore"),
        *("I've got a pacemaker", "she's learning Spanish", "Mia's moving to Leeds", "I'm flying to Rome tomorrow"),
        *("Mia, who is six, has asthma", "Tom, my neighbour, keeps the spare key", "in winter, I cycle to work"),
        *(
            "Mia broke her arm",
            "my mum's staying with us",
            "the children sleep upstairs",
            "Leo swims",
            "Mia and Leo share a room",
            "they live next door",
            "dentist tomorrow",
        ),
        *("我在备孕", "我晕车", "我正在吃华法林", "朵朵，我女儿，有哮喘"),
    ],
)
def test_a_statement_in_any_form_is_saved(statement):
    assert asked_for(request(statement)) == [statement]


@pytest.mark.parametrize(
    "said",
    [
        "Remember my birthday, it is important",
        "Remember my sister's wedding",
        "Remember that Italian place",
        "Remember my work schedule",
        "记住我的话",
    ],
)
def test_a_thing_that_is_only_named_is_not(said):
    assert [one.why_noise for one in extract(said, WEDNESDAY)] == ["vague"]


@pytest.mark.parametrize(
    "statement",
    [
        *(
            "I take Vit. D at 8pm",
            "I take 5 mg. twice a day",
            "I take zinc. In the morning",
            "I live at 5 Elm Rd. Apt 4",
            "I work at Yahoo! in Reno",
        ),
        *("I can eat nuts. Except cashews", "I can eat nuts. Cashews make me ill", "I can eat nuts.\nBut not cashews"),
        *("I take ibuprofen. Never with alcohol", "my band is Panic! At The Disco", "I study at Univ. College. Year 2"),
        *("我能吃海鲜。除了虾", "我能喝酒！不过只能喝一杯", "我能吃坚果。腰果除外", "我每天吃药。饭后两片。周日停一天"),
    ],
)
@pytest.mark.parametrize("then", ["", ". What should I cook?", ". Suggest a dinner.", "! Thanks!", "。推荐几家餐厅"])
def test_a_request_goes_on_until_the_person_turns_to_something_else(statement, then):
    assert asked_for(request(statement) + then) == [statement]


@pytest.mark.parametrize(
    ("said", "texts"),
    [
        ("I take Vit. D at 8pm, remember that", ["I take Vit. D at 8pm"]),
        ("I can eat nuts. Except cashews. Remember that.", ["I can eat nuts. Except cashews"]),
        ("Can you remember that I eat fish? Not tuna.", ["I eat fish? Not tuna"]),
        ("Don't forget I take 5 mg. of warfarin daily", ["I take 5 mg. of warfarin daily"]),
        ("我喜欢吃海鲜。除了虾。", ["我喜欢吃海鲜。除了虾"]),
        ("Remember that Leo is six. Remember that Mia is nine.", ["Leo is six", "Mia is nine"]),
        ("Remember that Leo is six. From now on, answer in French", ["Leo is six", "From now on, answer in French"]),
        ("Remember that Leo is six. The dentist moved to Friday", ["Leo is six", "The dentist moved to Friday"]),
        ("记住我吃素。但是帮我找家烤肉店", ["我吃素"]),
        ("Remember that Leo is six. Make sure to be brief", ["Leo is six"]),
        ("Remember that Leo is six.\nThe taxi is late", ["Leo is six"]),
    ],
)
def test_other_statements_keep_what_limits_them_and_nothing_else(said, texts):
    assert [one.text for one in extract(said, WEDNESDAY)] == texts
