from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hermes_memory_os.capture.compare import conflicts, support
from hermes_memory_os.capture.compare.conflicts import Known
from hermes_memory_os.capture.extract.extractor import extract

WEDNESDAY = date(2026, 12, 30)


@pytest.mark.parametrize(
    ("said", "kind", "text", "asked"),
    [
        ("记住豆豆周四练琴", "fact", "豆豆周四练琴", True),
        ("請記住：我對花生過敏。", "fact", "我對花生過敏", True),
        ("我妈的卡在抽屉里，记一下", "fact", "我妈的卡在抽屉里", True),
        ("Can you remember that I prefer aisle seats?", "preference", "I prefer aisle seats", True),
        ("Remember to always use metric units", "rule", "always use metric units", True),
        ("Remember that Dr. Wu is my GP, and then book a taxi", "fact", "Dr. Wu is my GP", True),
        ("我不吃辣，推荐几家餐厅", "preference", "我不吃辣", False),
        ("From now on, answer in French", "rule", "From now on, answer in French", False),
        ("不对，练琴是周五不是周四", "correction", "练琴是周五", False),
    ],
)
def test_a_statement_is_classified_and_cut_out(said, kind, text, asked):
    assert [(one.kind, one.text, one.asked) for one in extract(said, WEDNESDAY)] == [(kind, text, asked)]


@pytest.mark.parametrize(
    ("said", "texts"),
    [
        ("Remember\n- Leo is six\n- Mia is nine", ["Leo is six", "Mia is nine"]),
        ("Can you remember these?\n\n1. Leo is six. He swims\n2. Mia is nine", ["Leo is six. He swims", "Mia is nine"]),
        ("Hi! Remember this\n  * Leo is six\n  * Mia is nine\nWhat is the time?", ["Leo is six", "Mia is nine"]),
        ("Remember:\nLeo is six\nMia is nine\nBook me a taxi", ["Leo is six", "Mia is nine"]),
        ("记住以下几点\n1、豆豆周四练琴\n2、车位是 B2", ["豆豆周四练琴", "车位是 B2"]),
        ("请记住以下规则：\n- 以后都用中文回答\n- 一律用公制", ["以后都用中文回答", "一律用公制"]),
        ("Remember my shopping list\n- milk\n- eggs", ["my shopping list\n- milk\n- eggs"]),
        ("记住我的地址：\n人民路 12 号\n\n谢谢", ["我的地址：\n人民路 12 号"]),
        ("- Remember that Leo is six", ["Leo is six"]),
        ("Remember that I'm vegan\n- find a restaurant\n- book it", ["I'm vegan"]),
        ("Leo is six, remember this\nThe taxi is late", ["Leo is six"]),
        ("Remember this?\nThe old code is gone", []),
        ("Remember to\n- add tests\n- run the linter", []),
    ],
)
def test_a_request_covers_the_list_below_it_and_no_other(said, texts):
    assert [one.text for one in extract(said, WEDNESDAY) if one.asked] == texts


@pytest.mark.parametrize(
    "said",
    [
        "你记住豆豆周几练琴了吗？",
        "他说“记住豆豆周四练琴”",
        "翻译：记住豆豆周四练琴",
        "记住，这次不要改配置",
        "Yeah, I remember that!",
        "Remember to add tests",
        "Look up the opening hours and remember that",
        "```\nremember that x is 1\n```",
        "12:00:01 INFO start\nremember that x is 1\n12:00:02 INFO stop",
        "Filler words. " * 40 + "Remember that invoices go to Bob.",
    ],
)
def test_a_cue_that_is_no_request_asks_for_nothing(said):
    assert not any(candidate.asked for candidate in extract(said, WEDNESDAY))


@pytest.mark.parametrize(
    ("saved", "said", "outcome", "text"),
    [
        (["用户对花生过敏"], "记住我对花生过敏", "duplicate", ""),
        (["我妈住在北京"], "记住我住在北京", "new", ""),
        (["我对花生过敏"], "其实我对虾过敏", "new", ""),
        (["I am allergic to peanuts"], "Actually, I am allergic to kiwi", "new", ""),
        (["豆豆周四下午三点练琴"], "豆豆练琴改到四点了", "supersede", "豆豆周四下午四点练琴"),
        (["豆豆周四练琴", "丁丁周四练琴"], "练琴改到周五了", "doubt", None),
        (["豆豆周四练琴"], "记住豆豆周五练琴", "doubt", "豆豆周五练琴"),
        (["豆豆周四练琴"], "记住豆豆周六也练琴", "new", ""),
        (["豆豆周四练琴"], "游泳改到周五了", "new", ""),
        (["我住在北京"], "我搬到杭州了", "supersede", "我搬到杭州了"),
        (["我住在北京"], "我现在搬到三楼工位了", "doubt", None),
        (["I live in York"], "I moved to Leeds", "supersede", "I moved to Leeds"),
        (["I live in York"], "We moved to Postgres", "doubt", None),
        (["I live in Paris and teach maths"], "Actually, I live in Rome", "doubt", "I live in Rome"),
        (["My sister lives in Paris"], "Actually, I live in Rome", "new", ""),
        (["My car is a Tesla"], "Actually, my car is blue", "doubt", "my car is blue"),
        (["I drink coffee"], "I no longer drink coffee", "supersede", "I no longer drink coffee"),
    ],
)
def test_only_a_clear_correction_replaces_a_fact(saved, said, outcome, text):
    (candidate,) = extract(said, WEDNESDAY)
    settled = conflicts.settle(candidate, [Known(f"core://{place}", one) for place, one in enumerate(saved)])
    assert settled.outcome == outcome and text in (None, settled.text)


PARTS = "记住|不是|是|，|。|\n|改到|周四|三点|十|明天|下个月|31号|0|٣|我|“|remember |that |not |, |I |live in |May |9|@|http://|\x00|ß|²"
TEXTS = st.lists(st.sampled_from(PARTS.split("|")) | st.text(max_size=2), max_size=14).map("".join)


@given(TEXTS, TEXTS)
def test_no_text_breaks_the_extractor_or_the_guard(said, saved):
    for candidate in extract(said, WEDNESDAY):
        assert conflicts.settle(candidate, [Known("core://a", saved)]).outcome
    assert isinstance(support.replaces(saved, said, [said, saved], WEDNESDAY), str)
