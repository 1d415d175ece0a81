import re
import time
from urllib.parse import urlsplit

import pytest
import yaml
from fastapi.testclient import TestClient

from hermes_memory_os import MemoryOSError, Scope, Turn
from hermes_memory_os.base.discovery import modules_of
from hermes_memory_os.capture.review import approvals, proposals
from hermes_memory_os.kernel.verdicts import ToolCall, Verdict
from hermes_memory_os.kernel.writes import Write
from hermes_memory_os.preflight import log
from hermes_memory_os.web import passes
from hermes_memory_os.web.app import console

LIN, ZHOU, OWNER = Scope.direct("telegram", "1"), Scope.direct("telegram", "2"), Scope.owner()
URI = "core://health/checkup"
OPEN = {("GET", path) for path in ("/health", "/console.css", "/language/{language}", "/signin/{token}")} | {
    ("POST", "/signin/{token}")
}
ROUTES = {
    (method, route.path)
    for module in modules_of("hermes_memory_os.web.pages")
    for route in module.router.routes
    for method in route.methods
}


class Browser(TestClient):
    def __init__(self, core, scope=None):
        super().__init__(console(core), "http://127.0.0.1:8900")
        self.key = ""
        if scope:
            home_page = self.post(urlsplit(passes.link_for(core, scope)).path)
            self.key = re.search(r'name="key" value="(\w+)"', home_page.text)[1]

    def submit(self, path, **fields):
        return self.post(path, data={"key": self.key, **fields})


@pytest.fixture
def core(system):
    return system._core


@pytest.fixture
def lins(system, core, tool):
    """Lin's data, and a request for each private route that shows it or changes it."""
    version = tool("create", LIN, parent_uri="core://health", title="checkup", content="Thyroid scan on Friday")
    waiting, approved = (
        proposals.propose(core, LIN, Write("create", "core://drugs", f"Thyroid {text}"), "candidate").id
        for text in ("pills at eight", "diet sheet")
    )
    approvals.approve(core, LIN, approved)
    system.memory(LIN).record([Turn("t1", "s1", "Lin", "Thyroid results came")])
    log.record(core, LIN, ToolCall("terminal", {"command": "git push -f Thyroid"}), Verdict("block"), "refused")
    edit = {"uri": URI, "version": version["memory_id"], "text": "Scan moved", "priority": "0"}
    return [
        ("GET", "/", "/", {}),
        ("GET", "/fact", f"/fact?uri={URI}", {}),
        ("GET", "/search", "/search?q=scan", {}),
        ("GET", "/changes", "/changes", {}),
        ("GET", "/graph", "/graph", {}),
        ("GET", "/explain", "/explain", {}),
        ("GET", "/explain", "/explain?message=When is the scan on Friday?", {}),
        ("GET", "/gate", "/gate", {}),
        ("GET", "/status", "/status", {}),
        ("GET", "/review", "/review", {}),
        ("GET", "/review/{number}", f"/review/{waiting}", {}),
        *(
            ("POST", "/review/{number}/{decision}", f"/review/{waiting}/{decision}", {"text": "Pills at nine"})
            for decision in ("edit", "approve", "keep-both", "reject")
        ),
        ("POST", "/review/{number}/{decision}", f"/review/{approved}/roll-back", {}),
        ("POST", "/fact/edit", "/fact/edit", edit),
        ("POST", "/fact/delete", "/fact/delete", {"uri": URI}),
        ("POST", "/changes/undo", "/changes/undo?number=1", {}),
        ("POST", "/fact/add", "/fact/add", {"parent": "core://shopping", "text": "Buy plasters"}),
        ("POST", "/signout", "/signout", {}),
    ]


def all_of_lins(core, tool):
    hits = tool("search", LIN, query="thyroid plasters")["results"]
    return [hit["snippet"] for hit in hits], approvals.listing(core, LIN, None)


def test_every_route_is_open_on_purpose_or_tested_below(lins):
    assert {(method, route) for method, route, _, _ in lins} == ROUTES - OPEN


def test_signed_out_every_private_route_is_refused(core, tool, lins):
    before, stranger = all_of_lins(core, tool), Browser(core)
    stranger.cookies.set(next(iter(Browser(core, LIN).cookies.keys())), "0" * 48)
    for method, _, path, fields in lins:
        response = stranger.request(method, path, data=fields)
        assert (response.status_code, "Thyroid" in response.text) == (401, False), path
    assert all_of_lins(core, tool) == before
    assert stranger.get("/health").json() == {"status": "healthy", "service": "memory-graph"}
    assert [stranger.get(path).status_code for path in ("/docs", "/openapi.json", "/console.css")] == [404, 404, 200]


@pytest.mark.parametrize("other", [ZHOU, OWNER], ids=["a member", "the owner"])
def test_another_person_sees_and_changes_nothing_on_any_route(core, tool, lins, other):
    before, browser = all_of_lins(core, tool), Browser(core, other)
    for method, route, path, fields in lins:
        response = browser.get(path) if method == "GET" else browser.submit(path, **fields)
        assert "Thyroid" not in response.text, path
        assert route.startswith("/fact") or "checkup" not in response.text, path
    assert all_of_lins(core, tool) == before


def test_the_same_requests_work_for_the_person_whose_memory_it_is(core, tool, lins):
    browser = Browser(core, LIN)
    for method, route, path, fields in lins:
        if method == "GET":
            assert re.search("Thyroid|checkup|can read: 2", browser.get(path).text), path
        elif not re.search("keep-both|reject|undo", path):  # what comes before them leaves them nothing to do
            assert browser.submit(path, **fields).status_code == (401 if route == "/signout" else 200), path
    assert [proposal.status for proposal in approvals.listing(core, LIN, None)] == ["rolled_back", "approved"]
    assert tool("read", LIN, uri=URI)["code"] == "not_found"

    browser = Browser(core, LIN)
    undo_delete = re.findall(r'action="(/changes/undo[^"]*)"', browser.get("/changes").text)[1]
    browser.submit(undo_delete)
    assert tool("read", LIN, uri=URI)["content"] == "Scan moved"


def test_a_change_needs_the_form_key_of_this_session_and_our_own_origin(core, tool, lins):
    before, browser, others_key = all_of_lins(core, tool), Browser(core, LIN), Browser(core, ZHOU).key
    for _, _, path, fields in (request for request in lins if request[0] == "POST"):
        for key in ("", others_key, "钥匙"):
            assert browser.post(path, data={**fields, "key": key}).status_code == 403, path
        for origin in ("https://other.example", "http://127.0.0.1:3000", "null"):
            response = browser.post(path, data={**fields, "key": browser.key}, headers={"origin": origin})
            assert response.status_code == 403, path
    assert all_of_lins(core, tool) == before


def test_a_foreign_host_is_refused_unless_it_is_the_configured_proxy(core, home):
    for host in ("memory.example", "127.0.0.1.example", "localhost.example:8900"):
        assert Browser(core).get("/health", headers={"host": host}).status_code == 421
    assert "未知的主机名" in Browser(core).get("/", headers={"host": "memory.example", "accept-language": "zh"}).text
    config = yaml.safe_load((home / "config.yaml").read_text())
    config["memory_os"]["console"] = {"url": "https://memory.example"}
    (home / "config.yaml").write_text(yaml.safe_dump(config))
    link = passes.link_for(core, LIN)
    assert link.startswith("https://memory.example/signin/")
    response = Browser(core).post(link, headers={"origin": "https://memory.example"}, follow_redirects=False)
    assert {"Secure", "HttpOnly", "SameSite=strict"} <= set(response.headers["set-cookie"].split("; "))


def test_a_link_survives_a_preview_works_once_and_expires(core, home, monkeypatch):
    link, late = passes.link_for(core, LIN), passes.link_for(core, LIN)
    browser = Browser(core)
    assert browser.get(link).status_code == 200
    assert browser.get("/").status_code == 401
    assert "telegram:1" in browser.post(link).text
    assert Browser(core).post(link).status_code == 401
    assert not any(late[-48:] in f"{path}{path.read_text()}" for path in (home / "memory-os/console").iterdir())

    now = time.time()
    monkeypatch.setattr(passes.time, "time", lambda: now + 601)
    assert Browser(core).post(late).status_code == 401
    assert browser.get("/").status_code == 200
    passes.end_all(home)
    assert browser.get("/").status_code == 401


def test_no_link_is_given_in_a_room(core):
    with pytest.raises(MemoryOSError, match="direct chat"):
        passes.link_for(core, Scope.room("telegram", "-1", speaker="1"))


def test_a_refused_edit_names_the_cause_and_gives_the_text_back(core, tool):
    first = tool("create", LIN, parent_uri="core://health", title="checkup", content="Scan on Friday")["memory_id"]
    browser, edit = Browser(core, LIN), {"uri": URI, "version": first, "text": "Scan on Monday"}
    bad_date = browser.submit("/fact/edit", **edit, valid_until="soon")
    assert (bad_date.status_code, "must be a date" in bad_date.text) == (400, True)
    tool("update", LIN, uri=URI, content="Scan on Sunday")
    stale = browser.submit("/fact/edit", **edit)
    assert (stale.status_code, "has changed since" in stale.text) == (409, True)
    assert "Scan on Monday</textarea>" in stale.text
    assert tool("read", LIN, uri=URI)["content"] == "Scan on Sunday"
    for path in ("/fact?uri=%00", "/fact", "/review/x", f"/review/{2**70}", "/search?q=%00"):
        assert browser.get(path).status_code in (400, 404), path


def test_a_proposal_that_only_ends_a_fact_shows_the_date(core, tool):
    tool("create", LIN, parent_uri="core://health", title="checkup", content="Scan on Friday")
    write = Write("update", URI, "Scan on Friday", valid_until="2020-01-15T12:00:00+00:00")
    number = proposals.propose(core, LIN, write, "outside").id
    assert "<dt>Valid until</dt><dd>2020-01-1" in Browser(core, LIN).get(f"/review/{number}").text


def test_a_member_reads_a_shared_fact_but_cannot_change_it(core, tool):
    tool("create", parent_uri="core://home", title="wifi", content="The router is in the hall", shared=True)
    browser = Browser(core, LIN)
    assert "in the hall" in (page := browser.get("/fact?uri=core://home/wifi").text)
    assert "/fact/edit" not in page
    browser.submit("/fact/delete", uri="core://home/wifi", shared="True")
    assert browser.submit("/changes/undo?number=1&shared=1").status_code == 403
    assert tool("read", LIN, uri="core://home/wifi")["content"] == "The router is in the hall"


def test_the_language_follows_the_browser_until_it_is_chosen(core):
    browser = Browser(core, LIN)
    browser.headers["accept-language"] = "zh-CN,zh;q=0.9"
    assert "添加事实" in browser.get("/").text
    back = browser.get("/language/en?back=1", headers={"referer": "http://127.0.0.1:8900/search?q=a"})
    assert (str(back.url), "No fact matches" in back.text) == ("http://127.0.0.1:8900/search?q=a", True)
    assert browser.get("/language/en?back=1", headers={"referer": "http://a//other.example"}).url.host == "127.0.0.1"


def test_a_folder_that_is_also_shared_is_listed_once_and_a_taken_name_is_explained(core, tool):
    tool("create", LIN, parent_uri="core://home", title="wifi", content="Mine is upstairs")
    tool("create", parent_uri="core://home", title="wifi", content="Ours is in the hall", shared=True)
    browser = Browser(core, LIN)
    assert browser.get("/fact?uri=core://").text.count(">home/</a>") == 1
    assert "upstairs" in (page := browser.get("/fact?uri=core://home").text) and "in the hall" in page
    taken = browser.submit("/fact/add", parent="core://home", title="wifi", text="Another")
    assert "Edit that fact" in taken.text and "Another</textarea>" in taken.text


def test_the_recall_page_explains_a_first_turn_in_a_project(core, tool):
    tool("create", parent_uri="core://health", content="I am allergic to penicillin")
    browser = Browser(core, OWNER)
    assert "penicillin" not in browser.get("/explain?message=hello&project=").text
    page = browser.get("/explain?message=hello&first_turn=true&project=shop").text
    assert "part of the profile" in page and "sent in the project shop" in page
