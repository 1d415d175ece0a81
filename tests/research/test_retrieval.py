"""The gate, the website policy, and the readers that stand in for one another."""

import gzip
import time

import pytest

from hermes_memory_os import dispatch
from hermes_memory_os.dispatch import features
from hermes_memory_os.hookspecs import hookimpl
from hermes_memory_os.kernel.verdicts import Verdict
from hermes_memory_os.research.web import PageText
from tests.rig.research import ANSWER, QUESTION, checked_items, failures, plan, stock_pages
from tests.rig.web import html

APP = '<html><body><div id="app"></div><noscript>Turn on JavaScript to use this page.</noscript></body></html>'


@pytest.fixture
def verdicts():
    """Maps a text to the gate's verdict on any call that holds it."""
    table = {}

    class Rules:
        @hookimpl
        def check_tool_call(self, call):
            return next((verdict for text, verdict in table.items() if text in f"{call.name} {call.arguments}"), None)

    features().register(rules := Rules())
    yield table
    features().unregister(rules)


@pytest.mark.parametrize("decision", ["block", "ask"])
def test_the_gate_judges_each_search_page_and_redirect(research, site, web, verdicts, decision):
    review, _ = stock_pages(site)
    hop = site.redirect("/hop", "/review")
    web.extracted = {}
    verdicts |= dict.fromkeys(("/review", QUESTION), Verdict(decision, "Not there."))
    verdicts["/warranty"] = Verdict("warn", "Mind the date.")
    result = research()
    assert failures(result) == dict.fromkeys((QUESTION, review, hop), "gate")
    assert (sorted(site.requests), web.handed_over) == (["/hop", "/warranty"], [])
    assert QUESTION not in site.queries and site.queries
    assert result["warnings"] == ["Mind the date."] and "Not there." in result["failures"][0]["error"]


def test_the_question_is_among_the_first_searches_however_slowly_it_is_judged(research, site, core, monkeypatch):
    judge = dispatch.check_tool_call

    def slowly(core, call, scope):
        time.sleep(0.3 * (call.arguments.get("query") == QUESTION))
        return judge(core, call, scope)

    def results(query):
        while QUESTION not in site.queries and len(site.queries) < 3:
            time.sleep(0.01)
        return []

    monkeypatch.setattr(dispatch, "check_tool_call", slowly)
    site.results = results
    research()
    assert QUESTION in site.queries[:3]


def test_the_policy_files_rules_reach_a_plans_searches_and_pages(research, site, plain_home):
    review, _ = stock_pages(site)
    rules = "{no-reviews: {url: 127.0.0.1/review}, quiet: {tools: web_search, contains: rival}}"
    (plain_home / "memory_policy.yaml").write_text(f"rules: {rules}")
    source = plan("return await sdk.search_web('the rival') + await sdk.search_web('kettle')")
    assert failures(research(mode="code_plan", plan=source)) == {"the rival": "gate", review: "gate"}
    assert (site.queries, site.requests) == (["kettle"], ["/warranty"])


def test_the_website_policy_holds_after_a_redirect(research, site, web):
    review, _ = stock_pages(site)
    hop = site.redirect("/hop", "/review")
    web.blocked = ["/review"]
    assert failures(research()) == dict.fromkeys((review, hop), "website_policy")
    assert sorted(site.requests) == ["/hop", "/warranty"]


def test_the_extractor_gets_a_page_that_turns_us_away_but_not_one_that_is_gone(research, site, web):
    guarded, _ = site.page("/guarded", "", status=403), site.page("/gone", "", status=404)
    web.extracted = {guarded: PageText(guarded, "Support", ANSWER)}
    assert [item["metadata"]["via"] for item in checked_items(research())] == ["extractor"]
    assert web.handed_over == [("extractor", guarded)]


@pytest.mark.parametrize(("options", "count"), [({}, 3), ({"max_browser_urls": 1}, 1), ({"auto_browser": False}, 0)])
def test_the_browser_is_tried_on_a_few_pages_without_text(research, site, web, options, count):
    urls = [site.page(f"/app/{number}", APP) for number in range(4)]
    web.rendered = {url: PageText(url, "App", f"Kettle {url}") for url in urls}
    result = research(**options)
    assert result["browser_ok_count"] == result["source_count"] == len(web.handed_over) == count


def test_browser_urls_are_rendered_where_the_gate_allows_and_otherwise_fetched(research, site, web, verdicts):
    url = site.page("/live", html("Kettle", "The warranty terms are loading."), listed=False)
    web.rendered = {url: PageText(url, "Kettle", ANSWER)}
    assert checked_items(research(browser_urls=[url]))[0]["quote"] == ANSWER
    verdicts["browser_navigate"] = Verdict("block", "No browser here.")
    result = research(browser_urls=[url])
    assert (checked_items(result)[0]["metadata"]["via"], failures(result)) == ("fetch", {url: "gate"})


def test_a_short_wait_and_a_cookie_are_honoured(research, site):
    def answer(request):
        if len(site.requests) == 1:
            request.answer("", status=429, Retry_After=0)
        elif "seen=1" in request.headers.get("Cookie", ""):
            request.answer(ANSWER, "text/plain")
        else:
            request.answer("", status=302, Location="/shy", Set_Cookie="seen=1")

    site.serve("/shy", answer)
    assert ANSWER in research()["evidence_preview"]


def test_a_page_is_read_whole_or_not_at_all(research, site):
    packed = gzip.compress(f"{ANSWER} {list(range(500))}".encode())
    cut = site.page("/cut", packed[:-100], "text/plain", Content_Encoding="gzip")
    partial = site.page("/partial", ANSWER, "text/plain", status=206)
    members = gzip.compress(ANSWER[:20].encode()) + gzip.compress(ANSWER[20:].encode())
    site.page("/members", members, "text/plain", Content_Encoding="gzip")
    result = research()
    assert failures(result) == dict.fromkeys((cut, partial), "connection_failed")
    assert ANSWER in result["evidence_preview"]


def test_a_refresh_is_followed_as_a_redirect_and_judged_as_one(research, site, verdicts):
    def moved(path, target):
        return site.page(path, f'<meta http-equiv="Refresh" content="0; URL={target}"><p>This page has moved.</p>')

    site.page("/new", html("Warranty", ANSWER), listed=False)
    moved("/old", "new")
    to_forbidden, ping, pong = moved("/hop", "/forbidden"), moved("/ping", "/pong"), moved("/pong", "/ping")
    verdicts["/forbidden"] = Verdict("block", "Not there.")
    result = research()
    assert failures(result) == {to_forbidden: "gate", ping: "redirect_loop", pong: "redirect_loop"}
    assert ANSWER in result["evidence_preview"] and "/forbidden" not in site.requests


def test_a_packed_page_is_limited_by_its_unpacked_size(research, site):
    site.page("/small", gzip.compress(ANSWER.encode()), "text/plain", Content_Encoding="gzip")
    huge = site.page("/huge", gzip.compress(b"a" * 30_000_000, 1), "text/plain", Content_Encoding="gzip")
    broken = site.page("/broken", b"not gzip", "text/plain", Content_Encoding="gzip")
    unasked = site.page("/br", bytes(range(1, 256)), Content_Encoding="br")
    result = research()
    assert failures(result) == {huge: "too_large", broken: "connection_failed", unasked: "unreadable"}
    assert ANSWER in result["evidence_preview"]
