"""deep_research in real Hermes, against a search server, pages, an extractor and a browser on loopback."""

import json
from pathlib import Path

import pytest

from hermes_memory_os.people.folders import make_folder
from hermes_memory_os.research.folder import RUNS
from tests.rig.research import (
    ANSWER,
    KEY,
    QUESTION,
    checked_items,
    failures,
    judged,
    plan,
    saved,
    searching_plan,
    stock_pages,
)
from tests.rig.script import call
from tests.rig.web import Site, html

PLANNER, REVIEWER = "You write a search plan", "You review claims"


@pytest.fixture
def site(hermes):
    with Site() as running:
        (hermes.home / ".env").write_text(f"SEARXNG_URL={running.url}\n")
        hermes.configure(web={"search_backend": "searxng"}, security={"allow_private_urls": True})
        yield running


def research(query=QUESTION, **arguments):
    return call("deep_research", query=query, **{"auto_browser": False, **arguments})


def test_each_mode_gives_verified_evidence_and_bad_plans_do_no_harm(hermes, site):
    pages = stock_pages(site)
    site.page("/leak", html("Forum", f"My kettle's app wants the key {KEY} again."))
    site.results = lambda query: [] if "nonesuch" in query else site.listed
    hermes.configure(memory_os={"research": {"reviewer_model": "judge"}})
    hermes.script.on_side_task(PLANNER, f"```python\n{searching_plan('the model planned this')}```")
    hermes.script.on_side_task(REVIEWER, judged("The warranty lasts 36 months.", ANSWER))
    bad_plans = [
        plan("return open('notes.txt').read()"),
        plan("import socket"),
        plan("while True: pass"),
        plan("x = []", "while True: x.append('a' * 10**6)"),
    ]
    steps = [
        *(research(mode=mode) for mode in ("code_plan", "classic", "auto")),
        research("nonesuch", mode="classic"),
        research(f"{QUESTION} My key is {KEY}", mode="classic", review=True),
        *(research(mode="code_plan", plan=source) for source in bad_plans),
    ]
    exchange = hermes.once("Look into the kettle.", model_calls=steps, then="All done.")
    assert "deep_research" in exchange.requests[0].tool_names
    planned, classic, auto, empty, reviewed, *stopped = exchange.tool_results

    for result in (planned, classic, auto):
        assert result["overall_status"] == "Verified working", result
        assert checked_items(result)[0]["url"] == pages[1] and ANSWER in result["evidence_preview"]
        assert all(Path(path).is_file() for path in result["files"].values())
    for result in (planned, auto):
        assert saved(result)["plan.py"] == searching_plan("the model planned this")
        assert json.loads(saved(result)["manifest.json"])["search_as_code"]["plan_origin"] == "model"
    assert site.queries[0] == "the model planned this" and QUESTION in site.queries

    assert (empty["overall_status"], checked_items(empty)) == ("Degraded", [])

    (claim,) = reviewed["reviewer"]["claims"]
    assert (claim["verdict"], reviewed["overall_status"]) == ("unsupported", "Partially verified")
    assert [request.body["model"] for request in exchange.all_requests if REVIEWER in str(request.messages)] == [
        "judge"
    ]
    assert KEY not in str([site.requests, *map(saved, exchange.tool_results), exchange.tool_results])
    assert {finding["where"] for finding in reviewed["privacy_findings"]} == {"question", "page"}

    errors = [result["search_as_code"]["attempts"][0]["error_type"] for result in stopped]
    assert errors == ["plan_forbidden", "plan_forbidden", "plan_timeout", "plan_memory"]
    assert {result["search_as_code"]["plan_origin"] for result in stopped} == {"repaired"}
    assert "All done." in exchange.reply


def test_the_command_uses_hermes_policy_extractor_and_browser(hermes, site):
    stock_pages(site)
    troubles = site.troubles()
    guarded = site.page("/guarded", "", status=403)
    blocked = f"http://localhost:{site.server_port}/blocked"
    site.listed.append(blocked)
    long_text = "The kettle's manual, as the extractor read it.\n" + "A line of the manual.\n" * 1500 + "The end."

    def extract(request):
        found = [{"url": guarded, "title": "Manual", "raw_content": long_text}] if guarded in request.body else []
        request.answer({"results": found})

    site.serve("/extract", extract, listed=False)
    app = site.page("/app", "<html><body><div id='app'></div></body></html>", listed=False)
    rendered = json.dumps({"url": app, "title": "Shop", "text": "The kettle, as the browser shows it."})
    site.page("/tabs/t/evaluate", {"result": rendered}, "application/json", listed=False)
    with (hermes.home / ".env").open("a") as keys:
        keys.write(f"TAVILY_API_KEY=none\nTAVILY_BASE_URL={site.url}\nCAMOFOX_URL={site.url}\n")
    hermes.configure(
        web={"extract_backend": "tavily"}, security={"website_blocklist": {"enabled": True, "domains": ["localhost"]}}
    )
    # Only /app may be rendered, so the mock refuses a tab for any other page.
    site.serve(
        "/tabs", lambda request: request.answer({"tabId": "t"}, status=200 if app in request.body else 400), False
    )

    options = ("--mode", "classic", "--browser-url", app, "--timeout", 60, "--json")
    done = hermes.run("hermes-memory-os", "research", QUESTION, *options)
    result = json.loads(done.stdout)
    items = {item["url"]: item for item in checked_items(result)}
    assert (result["overall_status"], result["browser_ok_count"]) == ("Verified working", 1), result
    assert saved(result)[items[guarded]["page"]] == long_text
    assert items[app]["quote"] == "The kettle, as the browser shows it."
    fetched = failures({"failures": [failure for failure in result["failures"] if failure["source"] == "fetch"]})
    assert fetched == troubles | {guarded: "http_403", app: "no_text", blocked: "website_policy"}
    assert "/blocked" not in str(site.requests) and any(path.startswith("/sessions/") for path in site.requests)
    assert f"read: {site.url}/warranty" in done.stderr and f"searched: {QUESTION}" in done.stderr


@pytest.mark.newest_hermes
def test_the_tool_is_not_offered_without_a_search_backend(hermes):
    hermes.configure(web={"keyless_fallback": False})
    tools = hermes.once("hello").requests[0].tool_names
    assert "deep_research" not in tools and "memory_graph_read" in tools


def test_doctor_exercises_research(hermes, site):
    checks = {check["name"]: check for check in hermes.command("doctor", check=False)["checks"]}
    assert (checks["research"]["state"], site.requests) == ("verified", [])


def ask_the_web_port(hermes, expression):
    program = (
        "import os, pathlib; from hermes_memory_os.kernel.core import Core;"
        "from hermes_memory_os.research.web import Web;"
        f"web = Core(pathlib.Path(os.environ['HERMES_HOME'])).port(Web); print({expression})"
    )
    return hermes.run("python", "-c", program).stdout.strip()


def test_stock_hermes_allows_no_private_address_and_has_an_extractor_only_by_its_keyless_fallback(stock):
    abilities = "web.abilities().private_addresses, web.abilities().extractor"
    assert ask_the_web_port(stock, abilities) == f"False {stock.install.at_least('0.21.0')}"
    stock.configure(web={"keyless_fallback": False})
    assert ask_the_web_port(stock, abilities) == "False False"


# Stands in for the program through which Hermes drives Chromium. It has one answer to every command.
AGENT_BROWSER = """#!/bin/sh
echo '{"success": true, "data": {"url": "URL", "title": "Shop", "snapshot": "An outline of the kettle"}}'
"""


def test_a_page_is_rendered_by_hermes_default_browser_once_that_is_installed(hermes, site):
    if hermes.install.at_least("0.22.0"):  # earlier ones make do with this machine's npx and Chromium
        assert ask_the_web_port(hermes, "web.has_browser()") == "False"
    (program := hermes.folder / "bin" / "agent-browser").parent.mkdir()
    program.write_text(AGENT_BROWSER.replace("URL", site.url))
    program.chmod(0o755)
    hermes.environment["PATH"] = f"{program.parent}:{hermes.environment['PATH']}"
    hermes.environment["AGENT_BROWSER_EXECUTABLE_PATH"] = str(program)
    assert ask_the_web_port(hermes, f"web.browse({site.url!r}).text") == "An outline of the kettle"


@pytest.mark.newest_hermes
def test_a_turn_deletes_the_runs_that_are_past_their_retention(hermes):
    runs = make_folder(hermes.home, "owner", RUNS)
    for name in ("20200101_000000_old", "29990101_000000_new"):
        (runs / name).mkdir()
    hermes.configure(memory_os={"research": {"retention_days": 30}})
    hermes.once("hello")
    assert [run.name for run in runs.iterdir()] == ["29990101_000000_new"]
