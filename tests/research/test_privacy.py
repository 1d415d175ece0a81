import pytest

from hermes_memory_os.research.journal import Journal, WebPage
from tests.rig.research import ANSWER, KEY, QUESTION, checked_items, failures, saved, searching_plan, stock_pages
from tests.rig.web import html


def places(result):
    return {finding["where"] for finding in result["privacy_findings"]}


def everything(result, site, models):
    return str([result, saved(result), site.queries, site.requests, models.requests])


@pytest.mark.parametrize(
    ("typed", "secret"),
    [(KEY, KEY), ("password: hunter2x9", "hunter2x9"), ("密码是hunter2x9", "hunter2x9"), ("9f8e7d6c5b4a",) * 2],
)
def test_a_secret_in_the_question_reaches_no_server_model_or_file(research, site, models, monkeypatch, typed, secret):
    monkeypatch.setenv("SHOP_API_KEY", "9f8e7d6c5b4a")
    stock_pages(site)
    result = research(f"{typed} v2.1 {QUESTION}", mode="auto")
    assert secret.lower() not in everything(result, site, models).lower()
    assert "Kestrel" in site.queries[0] and "Kestrel" in models.requests[0].text
    assert (result["overall_status"], result["privacy_scan"], places(result)) == (
        "Verified working",
        "PASS",
        {"question"},
    )


def test_a_question_that_is_only_a_key_searches_for_nothing(research, site):
    assert (research(KEY)["code"], site.queries) == ("empty_query", [])


def test_a_key_on_a_page_reaches_no_file(research, site, models):
    site.page("/leak", html(f"Kettle {KEY}", f"{ANSWER} Register it with {KEY} or {KEY[:9]}\u200b{KEY[9:]}."))
    result = research()
    assert KEY[9:] not in everything(result, site, models)
    assert "Register it with [REDACTED] or [REDACTED]" in checked_items(result)[0]["quote"]
    assert (result["privacy_scan"], result["privacy_findings"]) == (
        "PASS",
        [{"where": "page", "kind": "api_key", "count": 1}],
    )


def test_a_url_with_a_secret_is_not_requested(research, site, models):
    stock_pages(site)
    site.listed += [f"{site.url}/a?k={KEY}", f"{site.url}/b?k={KEY.replace('-', '%2D')}"]
    site.redirect("/hop", f"/c?k={KEY}")
    result = research(browser_urls=[f"{site.url}/d?k={KEY}"])
    assert list(failures(result).values()) == ["secret_in_url"] * 4
    assert KEY[3:] not in everything(result, site, models) and "/warranty" in site.requests


@pytest.mark.parametrize(
    ("source", "where"),
    [
        (searching_plan(f"kettle {KEY}"), {"query", "plan.py"}),
        (searching_plan(f"kettle {KEY}").replace(KEY, "' + '".join(KEY)), {"query"}),
    ],
    ids=["written", "assembled"],
)
def test_a_key_in_a_plan_is_stopped_and_fails_the_scan(research, site, models, source, where):
    stock_pages(site)
    result = research(mode="code_plan", plan=source)
    assert (result["privacy_scan"], places(result), site.queries) == ("FAIL", where, ["kettle"])
    assert (result["overall_status"], result["search_as_code"]["overall_status"]) == ("Partially verified", "Degraded")
    assert KEY not in everything(result, site, models)


def test_a_key_that_slips_in_is_stopped_at_the_files_and_kept_from_the_result(research, site, models, monkeypatch):
    def unscanned(self, url, document, via):
        return WebPage(url=url, asked_as=url, title="", text=document.text, via=via, fetched_at="")

    monkeypatch.setattr(Journal, "page", unscanned)
    site.page("/leak", f"{ANSWER} {KEY}", "text/plain")
    result = research()
    assert (result["privacy_scan"], result["overall_status"]) == ("FAIL", "Partially verified")
    assert "pages/01.txt" in places(result) and KEY not in everything(result, site, models)
