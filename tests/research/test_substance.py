"""A page that only holds the question's words does not earn "Verified working"."""

import pytest

from hermes_memory_os.research.web import PageText
from tests.rig.research import ANSWER, QUESTION, checked_items, failures, searching_plan
from tests.rig.web import html

CHINESE = "红隼水壶的保修期是多久？"


def statuses(result):
    lanes = result["search_as_code"].get("overall_status"), result["classic_smart_search"].get("status")
    return {result["overall_status"], *filter(None, lanes)}


@pytest.mark.parametrize(
    ("question", "text"),
    [
        (QUESTION, f"{QUESTION}\nVerify you are human to see the warranty of the Kestrel kettle."),
        (QUESTION, "We have noticed unusual traffic from your network. The Kestrel kettle warranty page is next."),
        (QUESTION, "Please solve the CAPTCHA before you read about the Kestrel X200 kettle warranty."),
        (QUESTION, "Slide the puzzle piece into place to open Kestrel X200 kettle warranty."),
        (QUESTION, "We think that you may be automated software. The Kestrel kettle warranty is for people."),
        (CHINESE, "系统检测到您可能是机器程序，红隼水壶保修期页面已被拦截。"),
        (CHINESE, "请完成安全验证后查看红隼水壶的保修期。"),
        (CHINESE, "您的访问过于频繁，红隼水壶保修页面暂时无法打开。"),
    ],
)
def test_a_bot_check_is_a_failure_and_no_evidence(research, site, question, text):
    url = site.page("/check", text, "text/plain; charset=utf-8")
    result = research(question)
    assert (statuses(result), checked_items(result), failures(result)) == (
        {"Partially verified"},
        [],
        {url: "bot_check"},
    )


def test_another_reader_is_tried_on_a_bot_check(research, site, web):
    url = site.page("/check", html("Just a moment", "Checking your browser before the Kestrel kettle warranty."))
    web.extracted = {url: PageText(url, "Support", ANSWER)}
    result = research()
    assert statuses(result) == {"Verified working"} and checked_items(result)[0]["quote"] == ANSWER


@pytest.mark.parametrize(
    ("question", "text"),
    [
        (QUESTION, "warranty kestrel kettle x200 long toaster blender cheap best buy review price"),
        (QUESTION, "how long is the warranty of the kestrel kettle toaster blender"),
        (QUESTION, "Kestrel, kettle, warranty, toaster, blender, X200, long, cheap."),
        (QUESTION, "a\nabout\nkestrel\nkettle\nlong\nof\nthe\nwarranty\nzebra"),
        (QUESTION, "a about and be kestrel kettle long of the to warranty with zebra"),
        (QUESTION, "1. kestrel\n2. kettle\n3. warranty\n4. toaster"),
        (QUESTION, QUESTION),
        (QUESTION, f"Hang on while we look into {QUESTION[:-1].lower()} for you."),
        (QUESTION, "Sign in to read about the warranty of the Kestrel kettle."),
        ("Kestrel kettle warranty", 'We have nothing on "Kestrel kettle warranty" at this time.'),
        (QUESTION, "Sorry, the Kestrel X200 kettle warranty page has been removed."),
        (QUESTION, "The article on the Kestrel kettle warranty is no longer available in your region."),
        (QUESTION, "Tap each picture of a bus to view the warranty of the Kestrel kettle."),
        (QUESTION, "Best kestrel kettle for sale, warranty of kettle, kettle with warranty, kestrel x200 in stock."),
        (CHINESE, "抱歉，红隼水壶保修期的文章已被作者删除。"),
        (CHINESE, "关注公众号即可查看红隼水壶的保修期。"),
        (CHINESE, "红隼水壶价格，红隼水壶保修期，红隼水壶官网，红隼水壶评测。"),
        (CHINESE, "红隼 水壶 保修期 电饭煲 烤箱 价格 评测"),
        (CHINESE, "红隼、水壶、保修期、电饭煲、烤箱。"),
        (CHINESE, "没有找到与红隼水壶保修期相关的结果。"),
    ],
)
def test_an_echo_or_a_word_list_does_not_match_the_question(research, site, question, text):
    site.page("/words", text, "text/plain; charset=utf-8")
    result = research(question)
    assert statuses(result) == {"Partially verified"} and len(checked_items(result)) == 1


@pytest.mark.parametrize(
    ("question", "text"),
    [
        (QUESTION, f"{QUESTION}\nIt lasts for 18 months."),
        (QUESTION, "Kestrel X200 kettle\nWarranty: 18 months\nColour: red"),
        (QUESTION, "Kestrel kettles carry lifetime warranties."),
        (QUESTION, f"{ANSWER} Sign in to see your orders."),
        ("Kestrel kettle warranty", "The Kestrel kettle warranty covers the lid, base, cord, filter, handle."),
        (
            "Kestrel Wasserkocher Garantie",
            "Für den Wasserkocher von Kestrel gilt ab dem Kauf eine Garantie von zwei Jahren.",
        ),
        ("What does a CAPTCHA test?", "A CAPTCHA is a test that asks you to prove you are human."),
        (QUESTION, f"{ANSWER} This site is protected by reCAPTCHA."),
        ("How do I open the Kestrel kettle?", "Press the button on the handle to open the Kestrel kettle."),
        (QUESTION, "Kestrel kettle, Kestrel X200 kettle, Kestrel kettle warranty: 18 months."),
        (CHINESE, "红隼水壶保修两年。本网站受 reCAPTCHA 保护。"),
        (CHINESE, "红隼水壶自购买之日起保修两年。"),
        (CHINESE, "红隼水壶\n保修期：18个月"),
    ],
)
def test_a_short_answer_in_any_form_does(research, site, question, text):
    site.page("/answer", text, "text/plain; charset=utf-8")
    assert statuses(research(question)) == {"Verified working"}


def test_each_lane_is_judged_by_its_own_pages(research, site, models):
    words, answer = (
        site.page("/words", "kestrel kettle warranty toaster", "text/plain"),
        site.page("/a", html("A", ANSWER)),
    )
    site.results = lambda query: [words] if query == "planned" else [answer]
    models.waiting = [searching_plan("planned")]
    result = research(mode="auto")
    lanes = [lane["status"] for lane in result["retrieval_lanes"].values()]
    assert (result["overall_status"], lanes) == ("Verified working", ["Partially verified", "Verified working"])
