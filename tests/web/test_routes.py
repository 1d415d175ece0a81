import re
import time
from html import unescape
from urllib.parse import urlsplit

import pytest
import yaml
from fastapi.testclient import TestClient

from hermes_memory_os import MemoryOSError, Scope, Turn, dispatch
from hermes_memory_os.base.discovery import modules_of
from hermes_memory_os.base.language import Language
from hermes_memory_os.capture.review import approvals, proposals
from hermes_memory_os.evidence import leafing
from hermes_memory_os.graph import catalog, edits
from hermes_memory_os.graph.catalog import FactFilter
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.graph.versions import Draft
from hermes_memory_os.kernel.uri import Uri
from hermes_memory_os.kernel.verdicts import ToolCall, Verdict
from hermes_memory_os.kernel.writes import Write
from hermes_memory_os.learning import costs
from hermes_memory_os.preflight import descriptions, log, never_rules
from hermes_memory_os.web import passes, phrasing
from hermes_memory_os.web.app import console

LIN, ZHOU, OWNER = Scope.direct("telegram", "1"), Scope.direct("telegram", "2"), Scope.owner()
URI = "core://health/checkup"
WITHOUT_FACTS = ("/more", "/erase", "/profile")
OPEN = {
    *(("GET", path) for path in ("/health", "/console.css", "/console.js", "/language/{language}", "/signin/{token}")),
    ("POST", "/signin/{token}"),
}
ROUTES = {
    (method, route.path)
    for module in modules_of("hermes_memory_os.web.pages")
    for route in module.router.routes
    for method in route.methods
}


class Browser(TestClient):
    def __init__(self, core, scope=None, *, restarted=False):
        super().__init__(console(core) if restarted else core.service(console), "http://127.0.0.1:8900")
        self.key = ""
        if scope:
            home_page = self.post(urlsplit(passes.link_for(core, scope)).path)
            self.key = re.search(r'name="key" value="(\w+)"', home_page.text)[1]

    def submit(self, path, **fields):
        return self.post(path, data={"key": self.key, **fields})


@pytest.fixture
def core(system):
    return system._core


def saved(tool, text, scope=LIN, parent="core://health", **more):
    """The fields by which a form names the new fact."""
    result = tool("create", scope, parent_uri=parent, content=text, **more)
    return {"id": result["node_uuid"], "version": result["memory_id"]}


def texts_in(core, scope):
    return sorted(fact.content for fact in Graph(core, scope).read(catalog.page, FactFilter(), 1000))


@pytest.fixture
def lins(system, core, tool):
    """Lin's data, and a request for each private route that shows it or changes it."""
    fact = saved(tool, "Thyroid scan tomorrow", title="checkup", priority=2)
    other = saved(tool, "Thyroid leaflet is in the drawer")
    saved(tool, "Thyroid " + "notes " * 50, parent="core://user")
    waiting, second, third, approved = (
        proposals.propose(core, LIN, Write("create", "core://drugs", f"Thyroid {text}"), "candidate").id
        for text in ("pills at eight", "drops at noon", "salt with iodine", "diet sheet")
    )
    approvals.approve(core, LIN, approved)
    system.memory(LIN).record([Turn("t1", "s1", "Lin", "Thyroid scan results came")])
    log.record(core, LIN, ToolCall("terminal", {"command": "git push -f Thyroid"}), Verdict("block"), "refused")
    never_rules.never(core, LIN, "example.com because Thyroid adverts", Language.EN)
    seen = re.search(r'name="seen" value="(\w+)"', Browser(core, LIN).submit("/erase/preview", id=other["id"]).text)[1]
    shown = [
        *("/", "/agenda", "/browse", "/browse?topic=core://health", "/search?q=sca", "/said?q=sca", "/changes"),
        *("/graph", "/graph?uri=core://health", f"/fact?uri={URI}", f"/fact?id={fact['id']}", "/gate", "/status"),
        *("/explain", "/explain?message=When is the scan?", "/review", "/review?decided=1", *WITHOUT_FACTS),
    ]
    changes = {
        "/erase/preview": other,
        "/erase": {"id": other["id"], "seen": seen},
        "/facts/share": fact,
        "/facts/unshare": fact,
        "/fact/edit": {**fact, "text": "Scan moved"},
        "/facts/delete": {**fact, "version": [*range(100)]},  # whichever version that edit made
        "/fact/restore": {"restore": fact["version"]},
        "/fact/add": {"topic": "shopping", "text": "Buy plasters"},
    }
    deciding = "/review/{number}/{decision}"
    return [
        *(("GET", urlsplit(path).path, path, {}) for path in shown),
        ("GET", "/review/{number}", f"/review/{waiting}", {}),
        *(("POST", path, path, fields) for path, fields in changes.items()),
        ("POST", "/facts/profile/{choice}", "/facts/profile/in", fact),
        ("POST", deciding, f"/review/{waiting}/approve", {f"text-{waiting}": "Pills at nine"}),
        ("POST", deciding, f"/review/{second}/reject", {}),
        ("POST", deciding, f"/review/{approved}/roll-back", {}),
        ("POST", "/review/{decision}", "/review/approve", {"number": third, f"text-{third}": "Salt"}),
        ("POST", "/review/{decision}", "/review/reject", {"number": third}),
        ("POST", "/review/{decision}", "/review/reject-all", {"newest": 99}),
        ("POST", "/changes/undo", "/changes/undo", {"own": 3}),
        ("POST", "/signout", "/signout", {}),
    ]


def all_of_lins(core, tool):
    return Graph(core, LIN).read(catalog.page, FactFilter(), 100), approvals.listing(core, LIN, None)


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
            page = browser.get(path)
            assert page.is_success and (path in WITHOUT_FACTS or re.search("Thyroid|can read 4", page.text)), path
        else:
            assert browser.submit(path, **fields).status_code == (401 if route == "/signout" else 200), path
    statuses = [proposal.status for proposal in approvals.listing(core, LIN, None)]
    assert statuses == ["rejected", "rolled_back", "approved", "rejected", "approved"]  # the first is the share
    assert texts_in(core, LIN) == ["Buy plasters", "Pills at nine", "Salt", "Thyroid scan tomorrow"]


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
    browser = Browser(core, restarted=True)
    response = browser.post(link, headers={"origin": "https://memory.example"}, follow_redirects=False)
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


def test_one_sign_in_page_sent_twice_gives_one_session_and_another_page_none(core):
    link = passes.link_for(core, LIN)
    mine, another = (re.search(r'name="attempt" value="(\w+)"', Browser(core).get(link).text)[1] for _ in range(2))
    assert [Browser(core).post(link, data={"attempt": one}).status_code for one in (mine, mine, another, "")] == [
        *(200, 200, 401, 401)
    ]
    assert passes.end_all(core.home) == 1
    assert Browser(core).post(link, data={"attempt": mine}).status_code == 401


def test_without_the_script_a_refused_edit_names_the_cause_and_gives_the_text_back(core, tool):
    browser, edit = Browser(core, LIN), {**saved(tool, "Scan on Friday", title="checkup"), "text": "Scan on Monday"}
    bad_date = browser.submit("/fact/edit", **edit, valid_until="soon")
    assert (bad_date.status_code, "date" in bad_date.text) == (400, True)
    tool("update", LIN, uri=URI, content="Scan on Sunday")
    stale = browser.submit("/fact/edit", **edit)
    assert (stale.status_code, "has changed since" in stale.text) == (409, True)
    assert "Scan on Monday</textarea>" in stale.text
    assert browser.submit("/facts/share", id=edit["id"], version=edit["version"]).status_code == 409
    passes.end_all(core.home)
    assert "Scan on Monday</textarea>" in browser.submit("/fact/edit", **edit).text
    assert (texts_in(core, LIN), approvals.listing(core, LIN)) == (["Scan on Sunday"], [])


def test_bad_input_gets_an_error_and_no_way_to_another_site(core):
    browser = Browser(core, LIN)
    for path in (
        *("/fact?uri=%00", "/fact", "/review/x", f"/review/{2**70}", "/search?q=%00", "/browse?page=0"),
        *("/browse?since=2026-13-45", "/browse?only=x", "/browse?topic=a//b", "/graph?uri=..", "/fact?uri=core://x"),
    ):
        assert browser.get(path).status_code in (400, 404), path
    for path in ("/browse?page=999&until=9999-12-31&since=0001-01-01&path=a&self=b", "/search?q=%25_(", "/said"):
        assert browser.get(path).is_success, path
    for _, path in ROUTES - OPEN - {("POST", "/signout")}:
        for value in ("", "x", "9" * 30):
            fields = dict.fromkeys(("id", "number", "own", "restore", "newest", "page", "version"), value)
            assert browser.submit(path.format(choice="in", number=1, decision="approve"), **fields).status_code < 500
    for back in ("//other.example", "https://other.example", "/\\other.example", "/\t/other.example"):
        assert browser.submit("/fact/add", text="Buy plasters", back=back).url == "http://127.0.0.1:8900/"


def test_a_proposal_that_only_ends_a_fact_shows_the_date(core, tool):
    tool("create", LIN, parent_uri="core://health", title="checkup", content="Scan on Friday")
    write = Write("update", URI, "Scan on Friday", valid_until="2020-01-15T12:00:00+00:00")
    number = proposals.propose(core, LIN, write, "outside").id
    for path in ("/review", f"/review/{number}"):
        assert "Valid until 2020-01-1" in Browser(core, LIN).get(path).text


def test_a_member_reads_a_shared_fact_but_neither_changes_it_nor_sees_what_it_said_before(core, tool):
    saved(tool, "The router is in the safe", OWNER, "core://home", title="wifi", shared=True)
    result = tool("update", uri="core://home/wifi", content="The router is in the hall", shared=True)
    fact, browser = {"id": result["node_uuid"], "version": result["memory_id"]}, Browser(core, LIN)
    assert "safe" in Browser(core, OWNER).get(f"/fact?id={fact['id']}").text
    for path in ("/", "/browse", "/fact?uri=core://home/wifi", f"/fact?id={fact['id']}"):
        page = browser.get(path).text
        assert ("in the hall" in page, "safe" in page, "/fact/edit" in page) == (True, False, False), path
    assert "router" not in browser.get("/changes").text
    for path in ("/fact/edit", "/facts/delete", "/facts/profile/in", "/facts/unshare", "/erase/preview"):
        assert browser.submit(path, **fact, text="Mine now").status_code in (403, 404), path
    assert browser.submit("/fact/restore", restore=fact["version"] - 1).status_code in (403, 404)
    assert browser.submit("/changes/undo", shared=2).status_code == 403
    assert texts_in(core, LIN) == ["The router is in the hall"]


def test_a_members_share_waits_for_the_owner(core, tool):
    assert "waits for the owner" in Browser(core, LIN).submit("/facts/share", **saved(tool, "Scan on Friday")).text
    (proposal,) = approvals.listing(core, LIN)
    assert ["waits for you" in Browser(core, scope).get("/").text for scope in (LIN, OWNER)] == [False, True]
    assert Browser(core, LIN).submit(f"/review/{proposal.id}/approve").status_code == 403
    assert texts_in(core, ZHOU) == []
    Browser(core, OWNER).submit("/review/approve", number=proposal.id)
    assert texts_in(core, ZHOU) == ["Scan on Friday"]


def test_search_finds_a_groups_fact_and_browse_says_that_it_is_left_out(system, core, tool):
    room = Scope.room("telegram", "-5", speaker="1")
    system.memory(room).record([Turn("1", "s", "Lin", "hello")])
    saved(tool, "The kettle is under warranty", room)
    system.memory(room).record([Turn("2", "s", "Lin", "goodbye")])
    lin, zhou = Browser(core, LIN), Browser(core, ZHOU)
    found, listed = lin.get("/search?q=kettle").text, lin.get("/browse").text
    assert ("under warranty" in found, "From your groups" in found, "No fact has" in found) == (True, True, False)
    assert ("under warranty" in listed, "your groups are not listed" in listed) == (False, True)
    assert not re.search("warranty|your groups", zhou.get("/search?q=kettle").text)


def test_the_language_follows_the_browser_until_it_is_chosen(core):
    browser = Browser(core, LIN)
    browser.headers["accept-language"] = "zh-CN,zh;q=0.9"
    assert "添加事实" in browser.get("/").text
    back = browser.get("/language/en?back=1", headers={"referer": "http://127.0.0.1:8900/search?q=a"})
    assert (str(back.url), "No fact matches" in back.text) == ("http://127.0.0.1:8900/search?q=a", True)
    assert browser.get("/language/en?back=1", headers={"referer": "http://a//other.example"}).url.host == "127.0.0.1"


def test_a_fact_is_never_added_below_another(core, tool):
    fact, browser = saved(tool, "Scan on Friday", title="checkup"), Browser(core, LIN)
    browser.submit("/fact/add", topic=URI, text="Buy plasters")
    browser.submit("/fact/add", topic=f"{URI}/costs", text="Parking is free")
    browser.submit("/facts/delete", **fact)
    assert texts_in(core, LIN) == ["Buy plasters", "Parking is free"]


@pytest.mark.parametrize(
    ("language", "typed", "folder"),
    [
        ("en", "Job Search", "core://job-search"),
        ("en", "job search/Offers", "core://job-search/offers"),
        ("en", "About you", "core://user"),
        ("zh", "关于你", "core://user"),
        ("en", "Garden", "core://Garden"),
    ],
)
def test_a_topic_that_is_typed_as_the_pages_show_it_makes_no_second_topic(core, tool, language, typed, folder):
    saved(tool, "Halcyon has made an offer", parent="core://job-search/offers")
    browser = Browser(core, LIN)
    browser.headers["accept-language"] = language
    browser.submit("/fact/add", topic=typed, text="Buy plasters")
    (added,) = Graph(core, LIN).read(catalog.page, FactFilter(words="plasters"), 10)
    assert str(Uri.stored(added.uri).parent) == folder


def test_a_bad_topic_is_refused_in_a_persons_words(core):
    refusal = Browser(core, LIN).submit("/fact/add", topic="a//b", text="Buy plasters")
    assert (refusal.status_code, "cannot be a topic" in refusal.text, texts_in(core, LIN)) == (400, True, [])


def test_delete_and_take_back_spare_a_text_that_the_page_did_not_show(core, tool):
    first, browser = saved(tool, "Scan on Monday", title="checkup"), Browser(core, LIN)
    shown = {**first, "version": tool("update", LIN, uri=URI, content="Scan on Friday")["memory_id"]}
    fresh = {**first, "version": tool("update", LIN, uri=URI, content="Scan on Sunday")["memory_id"]}
    assert browser.submit("/facts/delete", **shown).status_code == 409
    assert browser.submit("/fact/restore", **shown, restore=first["version"]).status_code == 409
    assert texts_in(core, LIN) == ["Scan on Sunday"]
    for _ in range(2):
        assert browser.submit("/fact/restore", **fresh, restore=first["version"]).is_success
    assert texts_in(core, LIN) == ["Scan on Monday"]
    browser.submit("/facts/profile/in", **first)
    browser.submit("/facts/delete", **first)
    assert texts_in(core, LIN) == []


def test_no_more_is_deleted_or_erased_than_was_shown(core, tool):
    fact, browser = saved(tool, "Scan at Okonkwo's", title="checkup"), Browser(core, LIN)
    saved(tool, "Bring the card", parent=URI)
    assert "Delete 2 facts?" in browser.submit("/facts/delete", **fact).text
    seen = re.search(r'name="seen" value="(\w+)"', browser.submit("/erase/preview", what="Okonkwo").text)[1]
    saved(tool, "Park behind Okonkwo's", parent=URI)
    assert "Delete 3 facts?" in browser.submit("/facts/delete", **fact, confirmed=2).text
    assert "Park behind" in browser.submit("/erase", what="Okonkwo", seen=seen).text
    assert len(texts_in(core, LIN)) == 3


def test_erasing_a_shared_fact_leaves_ones_own_of_that_name(core, tool):
    saved(tool, "Mine is upstairs", OWNER, title="wifi")
    ours, browser = saved(tool, "Ours is in the hall", OWNER, title="wifi", shared=True), Browser(core, OWNER)
    preview = browser.submit("/erase/preview", id=ours["id"]).text
    browser.submit("/erase", **dict(re.findall(r'name="(what|seen)" value="([^"]+)"', preview)))
    assert texts_in(core, OWNER) == ["Mine is upstairs"]


def test_every_fact_is_reached_from_the_map(plain):
    core = plain._core
    folders = ["core://", "rules://", "work://a/b", *["core://big"] * 55, *(f"core://t{n}/deep" for n in range(62))]

    def fill(change):
        for number, folder in enumerate(folders):
            edits.add(change, Uri.parse(folder), f"f{number}", Draft(f"Thing {number}"))
        edits.add(change, Uri.parse("core://big/f5"), "below", Draft("Thing below another"))
        change.record("import", "core://")

    Graph(core, LIN).change(fill)
    browser, visited, to_visit, listed = Browser(core, LIN), set(), {"/graph"}, set()
    while to_visit:
        visited.add(path := to_visit.pop())
        page = browser.get(path).text
        listed.update(re.findall(r'<span class="text">([^<]+)</span>', page))
        to_visit |= {unescape(link) for link in re.findall(r'href="(/graph[^"]*)"', page)} - visited
    assert sorted(listed) == texts_in(core, LIN)


@pytest.mark.parametrize(
    ("typed", "found"),
    [("PIAN", [0]), ("ano", [1]), ("pian thurs", [0]), ("pian another", []), ("琴", [2]), ("ipho", [2]), ("моск", [3])],
)
def test_search_finds_the_beginnings_of_words(system, core, tool, typed, found):
    texts = ["Piano on Thursdays", "Another lesson", "用iPhone录钢琴课", "Живёт в Москве"]
    for number, text in enumerate(texts):
        saved(tool, text)
        system.memory(LIN).record([Turn(str(number), "s", "Lin", text)])
    facts = Graph(core, LIN).read(catalog.page, FactFilter(words=typed), 10)
    assert [fact.content for fact in facts] == [texts[number] for number in found]
    assert [row.text for row in leafing.with_words(core, LIN, typed, 10)] == [texts[number] for number in found]


def test_review_lists_all_of_more_than_200_and_rejects_only_those_that_were_there(plain):
    core = plain._core
    numbers = [
        proposals.propose(core, LIN, Write("create", "core://notes", f"Rumour {number}."), "candidate").id
        for number in range(203)
    ]
    browser = Browser(core, LIN)
    assert "Rumour 0." in (page := browser.get("/review?page=5").text) and "201–203 of 203" in page
    browser.submit("/review/reject-all", newest=numbers[-2])
    assert [proposal.id for proposal in approvals.listing(core, LIN)] == numbers[-1:]
    assert "201–202 of 202" in browser.get("/review?decided=1&page=5").text


def test_a_rewording_that_is_refused_holds_back_only_its_own_proposal(plain):
    core = plain._core
    blank, good = (
        proposals.propose(core, LIN, Write("create", "core://notes", text), "candidate").id
        for text in ("The ferry leaves at six", "The key is with Noor")
    )
    page = Browser(core, LIN).submit("/review/approve", number=[blank, good], **{f"text-{blank}": " "}).text
    assert "Approved 1. Not done: 1." in page
    assert ([one.id for one in approvals.listing(core, LIN)], texts_in(core, LIN)) == (
        [blank],
        ["The key is with Noor"],
    )


def test_the_gate_gives_each_refusal_its_reason_and_keeps_the_owners_words_from_a_member(plain):
    core = plain._core
    never_rules.never(core, OWNER, "casino.example because of my debts", Language.EN)
    for scope in (OWNER, LIN):
        for command in ("git push --force", "curl https://casino.example"):
            call = ToolCall("terminal", {"command": command})
            log.record(core, scope, call, dispatch.check_tool_call(core, call, scope), "refused")
    owners, members = (Browser(core, scope).get("/gate").text for scope in (OWNER, LIN))
    assert (owners.count("because of my debts"), owners.count("A force push")) == (2, 2)  # the rule, and the refusal
    assert ("debts" in members, members.count("A rule that the owner has set")) == (False, 2)
    built_in = [rule.name for rule in descriptions.rules_for(core, OWNER, Language.ZH) if rule.is_built_in]
    assert built_in == list(descriptions.BUILT_IN)


def test_health_opens_with_one_verdict_and_shows_the_cost(plain, configure):
    def page(scope):
        browser = Browser(plain._core, scope)
        while "data-unfinished" in (text := browser.get("/status").text):
            time.sleep(0.1)
        return re.findall("<h1>(.*)</h1>", text), text

    assert page(OWNER)[0] == page(LIN)[0] == ["Memory is off"]
    configure(hermes={"plugins": {"enabled": ["memory-os"]}})
    costs.begin_call(plain._core, "owner", 12345, asked=False)
    assert page(OWNER)[0] == page(LIN)[0] == ["Memory is working"]
    assert ("12,345" in page(OWNER)[1], "12,345" in page(LIN)[1]) == (True, False)
    (plain._core.home / "memory-os").chmod(0o755)
    assert page(OWNER)[0] == ["Memory needs attention"]


def test_the_recall_page_explains_a_first_turn_in_a_project(core, tool):
    tool("create", parent_uri="core://health", content="I am allergic to penicillin")
    browser = Browser(core, OWNER)
    assert "penicillin" not in browser.get("/explain?message=hello&project=").text
    page = browser.get("/explain?message=hello&first_turn=true&project=shop").text
    assert "Part of the profile" in page and "sent in the project shop" in page
    assert "It matches “allergic”" in browser.get("/explain?message=What am I allergic to?").text


def test_a_diff_is_shown_in_whole_phrases():
    diff = phrasing.in_phrases(approvals.diff("Kai takes the bus to work daily", "Kai drives a car to work weekly"))
    assert [text for _, text in diff] == ["Kai ", "takes the bus", "drives a car", " to work ", "daily", "weekly"]
