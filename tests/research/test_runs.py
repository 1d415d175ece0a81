"""Whole runs: modes, statuses, files and failures."""

import asyncio
import json
import re
import threading
from pathlib import Path

import pytest

from hermes_memory_os import Scope, dispatch
from hermes_memory_os.base import extras
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Language
from hermes_memory_os.base.scope import NOBODY
from hermes_memory_os.people.folders import folder_of
from hermes_memory_os.research import feature, tool
from hermes_memory_os.research.classic import variants
from hermes_memory_os.research.reading import READER
from hermes_memory_os.research.web import Abilities, Network
from hermes_memory_os.storage.erasure import Erasure
from tests.rig.research import ANSWER, QUESTION, checked_items, failures, plan, saved, searching_plan, stock_pages
from tests.rig.web import OwnServers, Replies, Site, html


def test_classic_saves_checkable_evidence_without_a_model(research, site, models):
    _, warranty = stock_pages(site)
    result = research()
    assert (result["ok"], result["overall_status"], result["status_reasons"]) == (True, "Verified working", [])
    best = checked_items(result)[0]
    assert (best["url"], best["title"], best["query"] in site.queries) == (warranty, "Kestrel support", True)
    assert ANSWER in best["quote"] and ANSWER in result["evidence_preview"]
    assert "Sign in" not in result["evidence_preview"]
    assert re.fullmatch(r"\d{8}_\d{6}_how-long-is-the-warranty-[a-z0-9-]+", Path(result["run_dir"]).name)
    assert json.loads(saved(result)["manifest.json"])["overall_status"] == "Verified working"
    assert (result["reviewer"]["ok"], result["reviewer"]["status"]) == (False, "not reviewed")
    assert (len(set(site.queries)), sorted(site.requests), models.requests) == (4, ["/review", "/warranty"], [])


def test_auto_merges_both_lanes_and_reads_each_page_once(research, site, models):
    review, warranty = stock_pages(site)
    site.results = lambda query: [review] if query == "planned" else [review, warranty]
    models.waiting = [searching_plan("planned")]
    result = research(mode="auto")
    assert {item["url"]: item["metadata"]["lanes"] for item in checked_items(result)} == {
        review: ["code_plan", "classic"],
        warranty: ["classic"],
    }
    assert (result["smart_search_mode"], site.queries[0]) == ("unified_auto", "planned")
    assert [lane["ok"] for lane in result["retrieval_lanes"].values()] == [True, True]
    assert sorted(site.requests) == ["/review", "/warranty"]


@pytest.mark.parametrize(("found", "skipped"), [(2, True), (0, None)])
def test_a_quick_auto_run_falls_back_on_classic_only_if_the_plan_found_little(research, site, models, found, skipped):
    pages = stock_pages(site)
    site.results = lambda query: pages[:found] if query == "planned" else pages
    models.waiting = [searching_plan("planned")]
    result = research(mode="auto", budget="fast")
    assert (result["overall_status"], result["classic_smart_search"].get("skipped")) == ("Verified working", skipped)


@pytest.mark.parametrize("mode", ["classic", "code_plan", "auto"])
def test_an_empty_search_is_degraded(research, models, mode):
    models.waiting = [searching_plan("planned")]
    result = research(mode=mode)
    assert (result["ok"], result["overall_status"], result["source_count"]) == (False, "Degraded", 0)
    assert (checked_items(result), result["evidence_preview"]) == ([], "")
    assert "found nothing" in result["error"]


def test_a_failed_search_is_not_called_empty(research, site):
    def fail(query):
        raise MemoryOSError("search_failed", "HTTP 500")

    site.results = fail
    result = research()
    assert (result["overall_status"], failures(result)[QUESTION]) == ("Degraded", "search_failed")
    assert "search failed" in result["error"]


def test_hits_that_cannot_be_read_are_no_evidence(research, site):
    site.page("/gone", "", status=404)
    result = research()
    assert (result["overall_status"], checked_items(result)) == ("Partially verified", [])
    assert "unchecked" in result["evidence_preview"] and "A summary" in result["evidence_preview"]


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("Bees", "Bees dance to show where flowers are."),
        ("Just a moment", "This will not take long."),
        ("Bees", "The official documentation on bees is long."),
        ("Kestrel X200 kettle warranty", "Please sign in."),
    ],
)
def test_pages_about_something_else_do_not_earn_verified(research, site, title, text):
    site.page("/other", html(title, text))
    result = research()
    assert (result["overall_status"], result["status_reasons"]) == (
        "Partially verified",
        ["No passage matches the question."],
    )


def test_a_page_in_the_language_of_the_plans_searches_earns_verified(research, site):
    stock_pages(site)
    result = research("红隼水壶的保修期是多久？", mode="code_plan", plan=searching_plan("Kestrel kettle warranty"))
    assert result["overall_status"] == "Verified working"


def test_a_plan_that_filters_out_all_that_it_read_still_gives_evidence(research, site):
    stock_pages(site)
    source = plan("await sdk.extract_pages(await sdk.search_web('kettle'))", "return sdk.evidence_pack([])")
    assert ANSWER in research(mode="code_plan", plan=source)["evidence_preview"]


def test_bad_pages_are_listed_and_the_rest_arrives(research, site):
    troubles = site.troubles()
    stock_pages(site)
    result = research(timeout=30)
    assert (result["overall_status"], failures(result)) == ("Verified working", troubles)
    assert ANSWER in result["evidence_preview"]
    assert all(url in saved(result)["evidence.md"] for url in troubles)


@pytest.fixture
def other_site(core, site):
    with Site() as running:
        core.provide(Network, OwnServers(site, running))
        yield running


def test_the_deadline_holds_when_the_model_a_search_and_pages_all_hang(core, site, other_site, models):
    stock_pages(site)
    # On a host of their own, or they could take that host's few places before the good pages do.
    hangs = [other_site.serve(f"/hang/{number}", lambda _: site.closing.wait(300)) for number in range(10)]
    site.listed += hangs
    models.complete = lambda request: (site.closing.wait(request.seconds), Replies().complete(request))
    site.results = lambda query: site.listed if query == QUESTION else site.closing.wait(300) and []
    READER.warm_up()
    # Shorter than a caller may ask for, to keep the test short.
    asked = tool.TOOL.parse({"query": QUESTION}).model_copy(update={"timeout": 10})
    result = tool.research(core, Scope.owner(), asked, Language.EN, lambda _: None)
    assert ANSWER in result["evidence_preview"]
    assert failures(result) == dict.fromkeys([*hangs, *variants(QUESTION, 4)[1:]], "timeout")


def test_a_page_that_raises_the_unexpected_costs_only_itself(research, site, web):
    review, _ = stock_pages(site)
    web.blocking_rule = lambda url: {}[url] if url == review else ""
    result = research()
    assert (failures(result), site.requests) == ({review: "internal_error"}, ["/warranty"])
    assert ANSWER in result["evidence_preview"]


def test_a_failed_page_is_replaced_by_the_next_hit(research, site):
    for number in range(5):
        site.page(f"/gone/{number}", "", status=404)
    stock_pages(site)
    assert ANSWER in research(budget="quick")["evidence_preview"]


def test_a_stopped_run_keeps_what_it_has_read(core, site, web):
    stock_pages(site)
    hang = site.serve("/hang", lambda _: site.closing.wait(120))

    def progress(line):
        if line == f"read: {site.url}/warranty":
            web.stop.set()

    result = tool.research(core, Scope.owner(), tool.TOOL.parse({"query": QUESTION}), Language.EN, progress)
    assert (result["overall_status"], failures(result)[hang]) == ("Partially verified", "timeout")
    assert ANSWER in result["evidence_preview"] and "stopped" in result["status_reasons"][0]


def test_each_namespace_has_its_own_runs_and_a_stranger_has_none(research, site, plain_home):
    stock_pages(site)
    assert (research(scope=NOBODY)["code"], site.queries) == ("no_identity", [])
    for scope, namespace in ((Scope.owner(), "owner"), (Scope.direct("telegram", "1"), "user:telegram:1")):
        assert Path(research(scope=scope)["run_dir"]).is_relative_to(folder_of(plain_home, namespace))


def test_forgetting_a_text_removes_the_callers_runs_that_hold_it(research, site, core):
    stock_pages(site)
    runs = [research("Kettle for Mirabel"), research(), research("Kettle for Mirabel", Scope.direct("telegram", "1"))]
    for preview, left in ((True, [True, True, True]), (False, [False, True, True])):
        (trace,) = feature.forget(core, Erasure(("owner",), ("mirabel",), preview=preview))
        assert (trace.count, [Path(run["run_dir"]).exists() for run in runs]) == (1, left)


@pytest.mark.parametrize("after", ["turn", "run"])
def test_runs_stay_unless_a_retention_is_set_and_then_anybodys_old_ones_go(research, core, configure, after):
    def left_after(**settings):
        configure(research=settings)
        feature.after_turn(core) if after == "turn" else research()
        return [path.exists() for path in (old, recent, renamed)]

    old, recent, renamed = (Path(research(scope=Scope.direct("telegram", "1"))["run_dir"]) for _ in range(3))
    old = old.rename(old.with_name("20010101_120000_kettle"))
    renamed = renamed.rename(renamed.with_name("2001 keep this"))
    assert left_after() == left_after(retention_days="soon") == [True, True, True]
    assert left_after(retention_days=30) == [False, True, True]


def test_runs_overlap_and_may_start_inside_an_event_loop(research, site):
    stock_pages(site)
    results = []

    async def in_a_loop():
        results.append(research())

    threads = [threading.Thread(target=asyncio.run, args=(in_a_loop(),)) for _ in range(3)]
    for step in (threading.Thread.start, threading.Thread.join):
        for thread in threads:
            step(thread)
    assert len({result["run_dir"] for result in results if len(checked_items(result)) == 2}) == 3


def test_a_chinese_question_is_answered_in_chinese(research, site):
    page = html("售后政策", "水壺請每月除垢。", "紅隼水壺的保修期為十八個月。")
    site.page("/zh", page.encode("big5"), "text/html; charset=big5")
    result = research("红隼水壶的保修期是多久？")
    assert "保修期為十八個月" in checked_items(result)[0]["quote"]
    assert saved(result)["evidence.md"].startswith("# 证据") and result["run_dir"].endswith("_research")


def test_bad_options_are_clamped_or_defaulted():
    given = {"budget": "huge", "mode": "Code-Plan", "timeout": "9e9", "max_browser_urls": -1, "review": "maybe"}
    asked = tool.TOOL.parse({"query": "q", "browser_urls": '["http://a.test", 4]', "claims": "one", **given})
    assert (asked.budget, asked.mode, asked.timeout, asked.max_browser_urls) == ("standard", "code_plan", 600, 0)
    assert (asked.review, asked.browser_urls, asked.claims) == (False, ["http://a.test"], ["one"])
    assert tool.TOOL.parse({"query": "q", "timeout": "nan"}).timeout == 180


def test_what_is_missing_is_named(research, core, web, monkeypatch):
    for empty in (research(" "), dispatch.call_tool(core, "deep_research", {}, Scope.owner())):
        assert (empty["ok"], empty["code"], "overall_status" in empty) == (False, "empty_query", False)
    assert feature.check_health(core, Language.EN).state == "verified"

    web.abilities = lambda: Abilities(search=False)
    assert "hermes tools" in research()["error"]
    found = feature.check_health(core, Language.EN)
    assert (found.state, found.fix) == ("off", "hermes tools")

    monkeypatch.setitem(extras.MODULES, "research", ("a_package_that_is_not_installed",))
    assert research()["overall_status"] == "Degraded"
    fix = feature.check_health(core, Language.EN).fix
    assert fix in research()["error"] and "pydantic-monty" in fix


def test_variants_begin_with_the_question_and_its_keywords():
    assert variants("What does the WHO say about C++?", 3)[:2] == ["What does the WHO say about C++?", "WHO say C++"]
    assert variants("请问红隼水壶的保修期是多久？", 3)[1:] == ["红隼水壶的保修期", "红隼水壶的保修期 官方"]
