import json

import pytest

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.research.quantities import unbacked
from tests.rig.research import ANSWER, judged, saved, stock_pages

TRUE, FALSE = "The X200 has an 18-month warranty.", "The X200 has a warranty of 36 months."


@pytest.fixture
def reviewed(research, site, models, plain_home):
    stock_pages(site)
    (plain_home / "config.yaml").write_text("memory_os: {research: {reviewer_model: judge, reviewer_provider: other}}")

    def run(reply, **arguments):
        models.waiting = [reply]
        return research(review=True, **arguments)

    return run


def test_a_true_claim_is_supported_by_the_pages_own_words(reviewed, models):
    result = reviewed("Sure [1].\n```json\n" + judged(TRUE, "a WARRANTY of\n18 months") + "\n```")
    assert (result["overall_status"], result["reviewer"]["status"]) == ("Verified working", "supported")
    assert result["reviewer"]["claims"][0]["quote"] == "a warranty of 18 months"
    (request,) = models.requests
    assert (request.provider, request.model, ANSWER in request.text) == ("other", "judge", True)
    assert json.loads(saved(result)["reviewer.json"]) == result["reviewer"] and TRUE in saved(result)["reviewer.md"]


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (judged(FALSE, ANSWER), "does not say 36 months"),
        (judged(FALSE, ANSWER.replace("18", "36")), "in no saved page"),
        (judged(FALSE, ANSWER, "contradicted"), "says otherwise"),
        (judged(FALSE, ""), "in no saved page"),
        (judged("It is covered for 8 months.", "8 months from the day"), "in no saved page"),
        (judged("The X300 is covered for 18 months.", ANSWER), "does not say 300"),
        (judged("保修期是三十六个月。", ANSWER), "does not say 三十六个月"),
        (judged(TRUE, ANSWER, "probably"), "no support"),
    ],
)
def test_the_reviewers_approval_alone_supports_nothing(reviewed, reply, reason):
    result = reviewed(reply)
    (claim,) = result["reviewer"]["claims"]
    assert (claim["verdict"], result["overall_status"]) == ("unsupported", "Partially verified")
    assert reason in claim["reason"]


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("The Kestrel 2 is covered for 18 months.", "supported"),
        ("The Kestrel 3 is covered for 18 months.", "unsupported"),
        ("Roughly 36 months are covered.", "unsupported"),
        ("In 2019 it was covered for 18 months.", "unsupported"),
    ],
)
def test_only_a_names_digits_may_come_from_elsewhere_on_the_page(reviewed, site, claim, verdict):
    site.listed = [
        site.page("/2", "In 2019 the Kestrel 2 came to roughly 36 lands. Warranty: 18 months.", "text/plain")
    ]
    assert reviewed(judged(claim, "Warranty: 18 months"))["reviewer"]["status"] == verdict


@pytest.mark.parametrize(
    ("page", "quote", "true", "false"),
    [
        ("保修期为十八个月，从购买当天算起。", "八个月，从购买当天算起", None, "保修八个月"),
        ("It is covered for thirty-six months from purchase.", "six months from purchase", None, "It has 6 months"),
        ("The warranty runs for 18 months.", "warranty runs for 18", "It runs 18 months", "It runs 18 years"),
        ("So far we sold about 5 million.", "we sold about 5", None, "They sold 5"),
        ("Sold from March 2021. Made from March 2019.", "Sold from March 2021", "In March 2021", "In March 2019"),
    ],
)
def test_a_quotation_cannot_change_a_number_by_where_it_is_cut(reviewed, site, page, quote, true, false):
    site.listed = [site.page("/cut", page, "text/plain; charset=utf-8")]
    assert "does not say" in reviewed(judged(false, quote))["reviewer"]["claims"][0]["reason"]
    assert not true or reviewed(judged(true, quote))["reviewer"]["status"] == "supported"


def test_the_reviewer_is_shown_the_passage_that_a_claim_is_about(reviewed, site, models):
    site.listed = [site.page("/terms", f"{ANSWER * 3}\nShipping to Norway takes nine days by ferry.", "text/plain")]
    for claims, shown in (([], False), (["Shipping to Norway takes nine days."], True)):
        reviewed(judged(TRUE, ANSWER), claims=claims)
        assert ("by ferry" in models.requests[-1].text) == shown


@pytest.mark.parametrize("ctrl_c", [False, True])
def test_a_run_that_is_stopped_during_the_review_is_saved_unreviewed(reviewed, site, web, models, ctrl_c):
    def interrupted():
        if ctrl_c and web.stop.is_set():
            raise KeyboardInterrupt
        return web.stop.is_set()

    web.interrupted = interrupted
    models.complete = lambda request: (web.stop.set(), site.closing.wait(60))
    result = reviewed("")
    assert (result["reviewer"]["status"], result["reviewer"]["error_type"]) == ("not reviewed", "interrupted")
    assert ANSWER in saved(result)["evidence.md"]


def test_the_callers_claims_are_judged_in_the_callers_words_and_none_is_dropped(reviewed):
    claims = reviewed(judged(TRUE, ANSWER), claims=[FALSE, "It is blue."])["reviewer"]["claims"]
    assert [(claim["claim"], claim["verdict"]) for claim in claims] == [
        (FALSE, "unsupported"),
        ("It is blue.", "unsupported"),
    ]


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        ("Approved!", "bad_review"),
        ('{"claims": []}', "bad_review"),
        (MemoryOSError("model_timed_out", "Slow."), "timeout"),
    ],
)
def test_a_review_that_fails_is_no_review(reviewed, reply, code):
    result = reviewed(reply)
    assert (result["reviewer"]["status"], result["reviewer"]["error_type"]) == ("not reviewed", code)
    assert result["overall_status"] == "Partially verified"


def test_without_a_reviewer_the_main_model_does_not_stand_in(research, site, models):
    stock_pages(site)
    result = research(review=True)
    assert (result["reviewer"]["status"], result["reviewer"]["error_type"]) == ("not reviewed", "missing_reviewer")
    assert (result["overall_status"], models.requests) == ("Partially verified", [])


@pytest.mark.parametrize(
    ("claim", "quote", "missing"),
    [
        ("18 months", "eighteen months", []),
        ("十八個月", "18 months", []),
        ("1.5 million people", "1,500,000 people", []),
        ("1.5万元", "一万五千元", []),
        ("一亿二千万人", "120 million", []),
        ("two hundred and five days", "２０５天", []),
        ("百分之二十", "20.0%", []),
        ("二〇二四年", "in 2024", []),
        ("2024年", "in 2024, after 3 years", []),
        ("5千米", "5 km", []),
        ("One of them is 统一 and 十分好", "no number", []),
        ("$5 million", "500万美元", []),
        ("£20", "20 pounds", []),
        ("2.5 years", "两年半", []),
        ("一个半小时", "one and a half hours", []),
        ("2024年", "2024年半年报", []),
        ("€500", "$500", ["€500"]),
        ("两年", "两年半", ["两年"]),
        ("two years", "two and a half years", ["two years"]),
        ("18 years", "18 months", ["18 years"]),
        ("36 months", "18 months in 36 countries", ["36 months"]),
        ("one year", "two years", ["one year"]),
        ("3 billion", "3 million", ["3 billion"]),
        ("-5 degrees", "5 degrees", ["-5"]),
        ("1.8 kg", "18 kg", ["1.8 kg"]),
    ],
)
def test_numbers_are_compared_by_value_and_unit(claim, quote, missing):
    assert unbacked(claim, quote) == missing


@pytest.mark.parametrize(
    ("claim", "same", "other"),
    [
        ("1.5 years", "18 months", "15 months"),
        ("保修一年半", "保修 18 个月", "保修 18 天"),
        ("two weeks", "14 days", "14 hours"),
        ("1.2 kg", "1,200 grams", "1,200 mg"),
    ],
)
def test_an_amount_is_backed_by_the_same_in_another_unit(claim, same, other):
    assert not unbacked(claim, same) and not unbacked(same, claim) and unbacked(claim, other)
