import json
import threading

import pytest

from hermes_memory_os.research.urls import authority
from tests.rig.research import ANSWER, checked_items, plan, saved, searching_plan, stock_pages


@pytest.fixture(autouse=True)
def pages(site):
    return stock_pages(site)


def attempts(result):
    return [(attempt["origin"], attempt["error_type"]) for attempt in result["search_as_code"]["attempts"]]


def test_the_models_plan_runs_and_is_saved(research, site, models):
    models.waiting = [f"Here it is:\n\n```python\n{searching_plan('planned')}```\nGood luck."]
    result = research(mode="code_plan")
    assert (result["overall_status"], site.queries) == ("Verified working", ["planned"])
    assert saved(result)["plan.py"] == searching_plan("planned")
    assert json.loads(saved(result)["manifest.json"])["search_as_code"]["plan_origin"] == "model"


def test_the_example_that_the_model_is_shown_runs(research, site, models):
    research(mode="code_plan")
    models.waiting = [models.requests[0].instructions]
    assert attempts(research(mode="code_plan")) == [("model", None)]
    assert sorted(site.queries[-2:]) == ["first query", "second query"]


def test_a_callers_plan_needs_no_model_and_can_follow_what_it_reads(research, site, models, pages):
    source = plan(
        "import re",
        f"first = (await sdk.extract_pages([{pages[1]!r}], max_chars=500))[0]",
        "hits = await sdk.search_web(re.search(r'X\\d+', first['content']).group(0), limit=1)",
        "return sdk.evidence_pack([first] + hits, sdk.question)",
    )
    result = research(mode="code_plan", plan=source)
    assert (attempts(result), site.queries, models.requests) == ([("caller", None)], ["X200"], [])
    assert {item["url"] for item in checked_items(result)} == set(pages)


def test_a_failing_plan_gets_one_repair_that_sees_the_error(research, models):
    models.waiting = [plan("hits = []", "return hits[3]"), searching_plan("mended")]
    result = research(mode="code_plan")
    assert attempts(result) == [("model", "plan_error"), ("repaired", None)]
    assert "line 3: IndexError" in models.requests[1].text and "hits[3]" in models.requests[1].text
    assert "mended" in saved(result)["plan.py"] and "hits[3]" in saved(result)["plan.model.py"]


def test_then_the_built_in_plan_runs(research, models):
    models.waiting = ["I cannot do that.", plan("return 1 / 0"), searching_plan("never asked for")]
    result = research(mode="code_plan")
    assert attempts(result) == [("model", "plan_invalid"), ("repaired", "plan_error"), ("built_in", None)]
    assert (result["search_as_code"]["plan_origin"], result["overall_status"]) == ("built_in", "Verified working")


def test_a_model_that_fails_is_not_asked_again(research):
    assert attempts(research(mode="code_plan")) == [("model", "model_failed"), ("built_in", None)]


@pytest.mark.parametrize(
    ("source", "code", "says"),
    [
        (plan("return open('notes.txt').read()"), "plan_forbidden", "line 2: a plan cannot open files"),
        (plan("open('notes.txt', 'w').write('x')"), "plan_forbidden", "cannot open files"),
        (plan("import socket"), "plan_forbidden", "socket is outside the sandbox"),
        (plan("from os import environ"), "plan_forbidden", "os is outside the sandbox"),
        (plan("exec('import socket')"), "plan_error", "socket"),
        (plan("while True: pass"), "plan_timeout", "more than 3 s"),
        (plan("x = []", "while True: x.append('a' * 10**6)"), "plan_memory", "more than 64 MB"),
        (plan("return ['a' * 10**7] * 1000"), "plan_memory", "more than 64 MB"),
        (plan("return ['a' * 10**6]"), "plan_error", "at most 200000 characters"),
        (plan("while True: await sdk.search_web('again')"), "plan_error", "may search 8 times"),
        (plan("while True: sdk.dedupe([])"), "plan_error", "2000"),
        (plan("return ("), "plan_invalid", "line 2"),
        (plan("return await plan(sdk)"), "plan_error", "RecursionError"),
        (plan("return 'done'"), "plan_error", "must return sdk.evidence_pack"),
        (plan("return []"), "plan_empty", "neither searched nor read"),
        ("def plan(sdk): pass", "plan_invalid", "async def plan(sdk)"),
        ("#" * 20_001, "plan_invalid", "longer than 20000"),
    ],
    ids=lambda value: value[20:60],
)
def test_a_plan_that_misbehaves_ends_with_a_clear_error(research, tmp_path, monkeypatch, source, code, says):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.txt").write_text("private notes")
    result = research(mode="code_plan", plan=source)
    assert attempts(result) == [("caller", code), ("repaired", "model_failed"), ("built_in", None)]
    assert says in result["search_as_code"]["error"] and says in result["stderr_preview"]
    assert result["overall_status"] == "Partially verified" and ANSWER in result["evidence_preview"]
    assert (tmp_path / "notes.txt").read_text() == "private notes" and "private notes" not in str(result)


def test_a_plan_scores_authority_as_the_evidence_does(research, site):
    items = [
        {"url": "https://docs.a.test/x", "content": "x" * 2000},
        "http://a.test/.gov",
        {"url": "x", "error": "404"},
    ]
    research(mode="code_plan", plan=plan(f"await sdk.search_web(str(list(map(sdk.authority_score, {items!r}))))"))
    assert json.loads(site.queries[0]) == [authority("https://docs.a.test/x", 2000), 1, -2]


def test_a_plans_searches_run_side_by_side(research, site, pages):
    both = threading.Barrier(2, timeout=10)
    site.results = lambda query: [pages[both.wait()]]
    source = plan("a, b = await asyncio.gather(sdk.search_web('a'), sdk.search_web('b'))", "return a + b")
    result = research(mode="code_plan", plan=source)
    assert (attempts(result), result["source_count"]) == ([("caller", None)], 2)


def test_a_plan_cannot_make_up_evidence(research, site, pages):
    items = [{"url": url, "content": "The warranty is 99 years."} for url in (pages[1], f"{site.url}/nowhere")]
    result = research(mode="code_plan", plan=plan(f"return sdk.evidence_pack({items!r}, 'q')"))
    assert [item["url"] for item in checked_items(result)] == [pages[1]]
    assert "99 years" not in saved(result)["evidence.json"] + result["evidence_preview"]


def test_a_plan_reads_no_more_pages_than_its_budget(research, site):
    urls = [site.page(f"/{number}", f"Kettle number {number}.", "text/plain") for number in range(9)]
    research(mode="code_plan", budget="quick", plan=plan(f"return await sdk.extract_pages({urls!r})"))
    assert len(site.requests) == 5
