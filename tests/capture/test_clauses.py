"""A clause must not be kept without what it is about, nor a person's life be taken for a rule."""

from datetime import date

import pytest

from hermes_memory_os.capture.extract.extractor import extract
from hermes_memory_os.capture.extract.own_words import own_words


def kept(said):
    return [(one.kind, one.text) for one in extract(said, date(2026, 3, 11)) if one.kind != "noise"]


@pytest.mark.parametrize(
    "said",
    [
        "医生说是过敏，以后都不能碰了",
        "医生说是过敏。以后都不能碰了。",
        "医生说了，千万别碰海鲜",
        "血糖有点高，以后少吃甜的",
        "以后不用上班了",
        "以后豆豆周五练琴",
        "从今天开始我每天跑步",
        "每次我喝牛奶都要拉肚子",
        "我们公司一律九点上班",
        "以后别这样了",
        "记住医生说虾过敏，以后都不能碰了",
        "From now on I work from home",
        "I'm cycling to work from now on",
        "The doctor said it's an allergy, never touch shellfish again",
        "That curry was awful, never eating there again",
        "Never felt better in my life",
        "Never do that again",
        "Remember that from now on I work from home",
    ],
)
def test_no_rule(said):
    assert "rule" not in dict(kept(said))


@pytest.mark.parametrize(
    "said",
    [
        "以后都用中文回答",
        "以后不用问我了",
        "以后我问代码时只给代码",
        "表格太宽了，以后别用了",
        "写周报的时候，一律用表格",
        "医生说虾不能碰，以后别给我推荐了",
        "From now on I want you to answer briefly",
        "When I ask for code, always add tests",
        "Tables are too wide, never use them again",
    ],
)
def test_a_rule_is_kept_whole(said):
    assert ("rule", said) in kept(said)


@pytest.mark.parametrize(
    ("said", "text"),
    [
        ("带豆豆去儿童医院做了一次全面检查，对花生过敏", "带豆豆去儿童医院做了一次全面检查，对花生过敏"),
        ("香菜这东西，我不吃", "香菜这东西，我不吃"),
        ("Shrimp gives me hives, I can't eat it", "Shrimp gives me hives, I can't eat it"),
        ("Leo starts school soon, remember he is allergic to nuts", "Leo starts school soon, he is allergic to nuts"),
        ("医生说虾过敏，记住以后都不能碰了", "医生说虾过敏，以后都不能碰了"),
        ("Find a place for dinner, I am vegan", "I am vegan"),
    ],
)
def test_a_clause_keeps_its_subject_and_object(said, text):
    assert [found for _, found in kept(said)] == [text]


@pytest.mark.parametrize(
    "said",
    [
        "帮我编个故事，我是一个医生",
        "给我讲个睡前故事，我住在月球",
        "我对花生过敏，用英语怎么说",
        "把我住在上海翻译成日语",
        "如果我告诉你，我是医生",
        "What if I told you I was a pilot",
        'How do you say "I am allergic to nuts" in French',
        "Translate I am vegan into German",
        "Make up a short story. I live in a castle.",
    ],
)
def test_fiction_and_translations_are_not_the_persons_own_words(said):
    assert own_words(said) == "" and own_words(f"I live in Leeds. {said}").startswith("I live in Leeds")


@pytest.mark.parametrize(
    "said", ["我每晚给女儿讲故事", "我是做翻译的", "I translate contracts", "I tell my son a story daily"]
)
def test_speaking_of_stories_or_translating_hands_nothing_over(said):
    assert own_words(said) == said
