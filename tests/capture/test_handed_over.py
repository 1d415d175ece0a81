import pytest

from hermes_memory_os.capture.extract.own_statements import hands_over_a_text, own_statements


@pytest.mark.parametrize(
    "said",
    [
        "帮我润色一下 我叫王磊今年35岁在华为工作我对花生过敏",
        "帮我看看这段 我叫王磊今年35岁在华为工作",
        "can you proofread this my friend wrote it I have been diagnosed with epilepsy and I work at Tesco",
        "please fix the grammar in this I has two childrens",
        "这是我同事发的 我下周五要去成都出差",
        "房东发来的消息 我下个月要涨房租了",
        "my landlord sent this\n\nHi, I am going to Spain on 15 March and my new number is 0777123",
        "Sam just texted me this I am moving to York in May",
        "got this from my boss\nI am away all of next week",
    ],
)
def test_a_text_that_is_handed_over_without_a_colon_is_not_the_speakers(said):
    assert own_statements(said) == "" and hands_over_a_text(said)
    assert own_statements(f"I live in Leeds. {said}") == "I live in Leeds."
    assert own_statements(f"我住在杭州，{said}") == "我住在杭州，"


def test_a_text_can_stand_before_the_request():
    assert own_statements("我叫王磊，在华为工作，帮我润色一下") == ""


@pytest.mark.parametrize(
    "said",
    [
        "The school says: no lessons on Friday",
        "my landlord sent this\n\nthe water is off on Friday",
        "这是学校发的 周五停课一天",
        "my sister sent me this mug and I love it",
        "I got this from my dad, I am colour blind too",
        "I wrote this I am a nurse in Leeds",
        "I proofread these reports for a living",
        "can you summarise this file, I prefer bullet points",
        "Can you rewrite this shorter? Also remember I use British spelling",
        "这是我写的 我在华为工作",
        "这是公司发的电脑，我平时用它写代码",
        "工资是15号发的 我一般当天还房贷",
        "帮我改一下 我的地址是文三路8号",
    ],
)
def test_ones_own_words_and_short_news_are_kept(said):
    assert own_statements(said) == said and not hands_over_a_text(said)
