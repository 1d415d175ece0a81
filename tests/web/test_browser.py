"""Each action as a person does it: on a desk and on a phone, in both languages. All share one browser."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from hermes_memory_os import Scope, Turn
from hermes_memory_os.base.language import Language
from hermes_memory_os.capture.review import approvals, proposals
from hermes_memory_os.graph import catalog, edits
from hermes_memory_os.graph.catalog import FactFilter
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.graph.versions import Draft
from hermes_memory_os.kernel.uri import Uri
from hermes_memory_os.kernel.verdicts import ToolCall, Verdict
from hermes_memory_os.kernel.writes import Origin, Write
from hermes_memory_os.preflight import log
from hermes_memory_os.web import long_previews, passes
from tests.rig.console import browsing, serving_in_a_thread

OWNER, LIN = Scope.owner(), Scope.direct("telegram", "1")
MARKUP = "</textarea><script>document.title = 'run'</script><img src=x onerror=\"document.title = 'run'\">"
CONTROLS = ".tabs a, button, .button, .chip, .tile"
SCREENS = [(1280, "en", "light"), (390, "zh", "light"), (390, "en", "dark"), (1280, "zh", "dark")]


@dataclass
class Person:
    """Someone at the console, and the store as they can read it."""

    system: object
    page: object
    url: str
    t: object  # picks the text in their language
    scope: Scope = OWNER

    @property
    def core(self):
        return self.system._core

    def facts(self):
        return Graph(self.core, self.scope).read(catalog.page, FactFilter(), 1000)

    def texts(self):
        return sorted(fact.content for fact in self.facts())

    def save(self, text, at="core://family/piano", *, quote="", shared=False, **labels):
        """Creates or replaces. With a quote, it is as if learned."""
        graph, uri, draft = Graph(self.core, self.scope), Uri.parse(at), Draft(text, **labels)

        def write(change):
            if change.tree.locate(uri)[1]:
                return edits.update(change, uri, lambda _: draft)
            return edits.create(change, uri.parent, uri.name, draft)

        return graph.change(write, shared=shared, origin=Origin(via="learned", quote=quote) if quote else None).version

    def propose(self, text, action="create", uri="core://notes"):
        return proposals.propose(self.core, self.scope, Write(action, uri, text), "candidate").id

    def link(self, scope=None):
        return f"{self.url}/signin/{passes.issue(self.core.home, 'link', scope or self.scope)}"

    def sign_in(self, scope=None, page=None):
        page = page or self.page
        page.goto(self.link(scope))
        page.get_by_role("button").click()
        page.locator(".shell").wait_for()

    def go(self, path):
        self.page.goto(self.url + path)

    def settle(self):
        self.page.locator("html:not(.busy)").wait_for()

    def tap(self, english, chinese, within=None, role="button"):
        (within or self.page).get_by_role(role, name=self.t(english, chinese), exact=True).first.click()
        self.settle()

    def follow(self, english, chinese, within=None):
        (within or self.page).get_by_role("link", name=self.t(english, chinese)).first.click()
        self.settle()

    def unfold(self, english, chinese, within=None):
        (within or self.page).locator("summary", has_text=self.t(english, chinese)).click()

    def open(self, text, within="main"):
        """Taps a fact, and gives its row."""
        row = self.page.locator(f"{within} .fact", has=self.page.locator("summary", has_text=text)).first
        row.locator("summary").click()
        return row

    def sees(self, english, chinese=""):
        assert self.t(english, chinese) in self.page.locator("body").inner_text()


@pytest.fixture(scope="module")
def browser(chromium):
    with browsing(chromium) as running:
        yield running


def name_of(screen):
    return "-".join(map(str, screen))


@pytest.fixture(scope="module", params=SCREENS, ids=name_of)
def screen(request, browser):
    width, language, scheme = request.param
    size = {"width": width, "height": 844}
    with browser.new_context(viewport=size, locale=language, color_scheme=scheme) as context:
        context.set_default_timeout(60_000)
        yield context.new_page(), Language(language)


@pytest.fixture
def person(screen, plain):
    """The owner, signed in. No script may fail, and nothing may be loaded from elsewhere."""
    (page, language), faults = screen, []
    with serving_in_a_thread(plain._core) as url:
        listeners = {
            "pageerror": lambda error: faults.append(error),
            "request": lambda request: request.url.startswith(url) or faults.append(request.url),
            "console": lambda message: "Content Security Policy" in message.text and faults.append(message.text),
        }
        for event, listener in listeners.items():
            page.on(event, listener)
        someone = Person(plain, page, url, language.pick)
        someone.sign_in()
        yield someone
        for event, listener in listeners.items():
            page.remove_listener(event, listener)
        page.context.clear_cookies()
    assert faults == []


def test_an_empty_memory_says_how_to_begin_and_a_fact_is_corrected_pinned_shared_and_taken_back(person):
    page = person.page
    person.sees("Just talk.", "照常聊天。")
    page.locator("#new-fact").fill("Leo is allergic to peanuts")
    person.tap("Add", "添加")
    expect(page.locator(".about")).to_contain_text("Leo is allergic to peanuts")

    tomorrow = datetime.now(UTC).astimezone().date() + timedelta(1)
    person.save("Leo sees the dentist", "core://leo/dentist", kind="plan", day=str(tomorrow))
    person.save("Leo has piano on Thursdays", quote="piano's thursdays")
    person.save("Leo has piano on Fridays", quote="might move to friday")
    person.propose("Leo likes trains")
    person.go("/")
    person.sees("1 proposal waits for you", "有 1 条提议等你确认")
    expect(page.locator(".coming")).to_contain_text("Leo sees the dentist")
    expect(page.locator(".lately q")).to_have_text("might move to friday")
    person.tap("Take back", "撤回", person.open("Fridays", ".lately"))
    assert "Leo has piano on Thursdays" in person.texts()
    expect(page.locator(".lately")).not_to_contain_text("Fridays")  # which a second tap would bring back
    person.tap("Take back", "撤回", person.open("dentist", ".lately"))
    assert person.texts() == ["Leo has piano on Thursdays", "Leo is allergic to peanuts"]
    person.tap("Undo", "撤销")
    assert "Leo sees the dentist" in person.texts()

    row = person.open("peanuts", ".about")
    row.get_by_role("textbox").fill("Leo is allergic to cashews")
    person.tap("Save", "保存", row)
    person.go("/browse")
    person.tap("Pin", "置顶", person.open("Thursdays"))
    person.go("/")
    expect(page.locator(".about")).to_contain_text("Thursdays")
    person.tap("Take out of the profile", "移出概况", person.open("cashews", ".about"))
    expect(page.locator(".about")).not_to_contain_text("cashews")
    person.tap("Share", "共享", person.open("Thursdays", ".about"))
    assert {(fact.content, fact.pin, fact.shared) for fact in person.facts()} == {
        ("Leo is allergic to cashews", "out", False),
        ("Leo sees the dentist", "", False),
        ("Leo has piano on Thursdays", "in", False),
        ("Leo has piano on Thursdays", "", True),
    }


def test_browse_search_and_the_map_lead_to_facts_and_several_are_changed_at_once(person):
    page = person.page
    for number in range(52):
        person.save(f"Receipt number {number}", f"core://receipts/r{number}")
    person.save("The kite app deploys on Mondays", "core://work/deploys", project="kite")
    person.save("Leo's pianist friend is Maya")
    person.system.memory(OWNER).record([Turn("1", "s", "Lin", "we could sell the pianola")])

    person.follow("Browse", "浏览")
    person.sees("1–50 of 54", "第 1–50 条，共 54 条")
    person.follow("Next", "下一页")
    expect(page.locator(".fact")).to_have_count(4)
    person.unfold("Project", "项目", page.locator(".filters"))
    person.follow("kite 1", "")
    expect(page.locator(".fact")).to_contain_text(["deploys on Mondays"])
    person.unfold("Date", "日期", page.locator(".filters"))
    page.locator("[name=until]").fill("2020-01-01")
    person.tap("Show", "查看")
    person.sees("No fact matches.", "没有匹配的事实。")

    page.get_by_role("searchbox").fill("pian")
    page.keyboard.press("Enter")
    expect(page.locator("mark")).to_have_text(["pian", "pian"])
    person.sees("pianist friend")
    person.sees("sell the pianola")

    person.follow("Map", "地图")
    large, small = (page.locator(".tile", has_text=name).bounding_box() for name in ("Receipts", "Work"))
    assert large["width"] * large["height"] > 5 * small["width"] * small["height"]
    person.follow("Receipts", "")
    for number in (51, 50):
        page.get_by_role("checkbox", name=f"Receipt number {number}").check()
    person.tap("Pin", "置顶", page.locator(".bar"))
    assert sorted(fact.content for fact in person.facts() if fact.pin) == ["Receipt number 50", "Receipt number 51"]
    page.locator("[data-pick-all]").check()
    person.tap("Delete", "删除", page.locator(".bar"))
    assert len(person.texts()) == 54
    person.tap("Delete 50 facts", "删除 50 条事实")
    assert [text for text in person.texts() if "Receipt" in text] == ["Receipt number 0", "Receipt number 1"]


def test_several_facts_are_shared_only_after_they_were_listed(person):
    page = person.page
    person.save("Bins go out on Monday", "core://home/bins")
    person.save("The router is upstairs", "core://home/wifi")
    person.follow("Browse", "浏览")
    page.locator("[data-pick-all]").check()
    person.tap("Share", "共享", page.locator(".bar"))
    person.sees("Share 2 facts with everyone?", "把 2 条事实共享给所有人？")
    assert not any(fact.shared for fact in person.facts())
    person.tap("Share 2 facts", "共享 2 条事实")
    assert sum(fact.shared for fact in person.facts()) == 2


def test_on_a_facts_page_add_restore_delete_and_erase(person):
    page = person.page
    for day in ("Monday", "Tuesday", "Friday"):
        fact = person.save(f"Piano is on {day} with Mrs Okonkwo")
    person.save("The piano book is blue", "core://family/piano/book")
    person.system.memory(OWNER).record([Turn("1", "s", "Lin", "Mrs Okonkwo called")])
    person.go(f"/fact?id={fact.node_id}")

    person.unfold("Add a fact", "添加事实")
    page.locator("#new-fact").fill("Swimming is at five")
    person.tap("Add", "添加")
    person.tap("Delete", "删除")
    person.sees("The piano book is blue")
    person.tap("Delete 2 facts", "删除 2 条事实")
    assert person.texts() == ["Swimming is at five"]

    person.tap("Restore", "恢复", page.locator("li[id^=version]").last)
    assert person.texts() == ["Piano is on Monday with Mrs Okonkwo", "Swimming is at five"]

    person.tap("Erase for good…", "彻底清除…")
    person.sees("This would be erased", "将清除以下内容")
    assert len(person.texts()) == 2
    person.tap("Erase for good", "彻底清除")
    assert person.texts() == ["Swimming is at five"]
    assert Graph(person.core, OWNER).read(catalog.of_node, fact.node_id) == []

    search = partial(person.system.memory(OWNER).search_evidence, "Okonkwo")
    person.go("/erase")
    page.locator("[name=what]").fill("Okonkwo")
    person.tap("Show what would go", "查看将清除的内容")
    person.sees("Mrs Okonkwo called")
    assert search()
    person.tap("Erase for good", "彻底清除")
    assert not search()


def test_in_a_large_memory_the_preview_of_an_erasure_comes_by_itself(person, monkeypatch):
    monkeypatch.setattr(long_previews, "READ_AT_ONCE", 0)
    person.save("Piano is with Mrs Okonkwo")
    person.go("/erase")
    person.page.locator("[name=what]").fill("Okonkwo")
    with person.page.expect_response("**/erase/preview") as first:
        person.tap("Show what would go", "查看将清除的内容")
    assert person.t("Looking through", "正在查找") in first.value.text()
    person.tap("Erase for good", "彻底清除")
    assert person.texts() == []


def test_review_takes_the_typed_wording_works_in_bulk_and_follows_undo(person):
    page = person.page
    for number in range(32):
        person.propose(f"Rumour number {number}")
    person.propose("Bins go out on Monday")
    person.propose("The boiler is serviced in May")
    first = person.propose("Leo likes trains")
    person.follow("Review", "待审")

    rows = page.locator(".proposal")
    for number, text in enumerate(["Leo loves trams", "The boiler is serviced in June"]):
        person.unfold("Reword", "修改措辞", rows.nth(number))
        rows.nth(number).get_by_role("textbox").fill(text)
    person.tap("Approve", "批准", rows.first)
    assert person.texts() == ["Leo loves trams"]
    for number in (0, 1):
        rows.nth(number).get_by_role("checkbox").check()
    person.tap("Approve selected", "批准所选")
    assert person.texts() == ["Bins go out on Monday", "Leo loves trams", "The boiler is serviced in June"]
    page.locator("[data-pick-all]").check()
    person.tap("Reject selected", "拒绝所选")
    assert len(approvals.listing(person.core, OWNER, "rejected")) == 32

    person.go("/changes")
    person.tap("Undo", "撤销", page.locator("li", has_text="trams"))
    assert "Leo loves trams" not in person.texts()
    person.go(f"/review/{first}")
    person.sees("rolled back", "已回滚")
    expect(page.get_by_role("button", name=person.t("Roll back", "回滚"))).to_have_count(0)
    person.go("/changes")
    person.tap("Undo", "撤销")
    assert "Leo loves trams" in person.texts()
    person.go(f"/review/{first}")
    person.tap("Roll back", "回滚")
    assert "Leo loves trams" not in person.texts()


def test_an_own_and_a_shared_fact_of_one_name_stay_apart_and_a_stale_copy_says_so(person):
    page = person.page
    person.save("My router is upstairs", "core://home/wifi")
    person.save("Our router is in the hall", "core://home/wifi", shared=True)
    for text in ("My router is upstairs", "Our router is in the hall"):
        person.go("/browse")
        person.follow("History and more", "历史与详情", person.open(text))
        expect(page.locator("h1")).to_have_text(text)
        for path in ("/changes", "/explain?message=where is the router, upstairs or in the hall?"):
            person.go(path)
            person.follow(text, "")
            expect(page.locator("h1")).to_have_text(text)

    fact = person.save("Bins go out on Monday", "core://home/bins")
    person.go(f"/fact?id={fact.node_id}")
    person.tap("Share", "共享")
    page.locator("[name=text]").first.fill("Bins go out on Friday")
    person.tap("Save", "保存")
    person.sees("The shared copy is out of date.", "共享的副本还是旧的。")
    person.tap("Update the copy", "更新副本")
    assert [fact.content for fact in person.facts() if "Bins" in fact.content] == ["Bins go out on Friday"] * 2
    person.tap("Stop sharing", "取消共享")
    assert [fact.shared for fact in person.facts() if "Bins" in fact.content] == [False]


def test_a_slow_link_an_ended_sign_in_and_a_refusal_lose_nothing(person):
    page, fact = person.page, person.save("Piano is on Monday")

    def lose_the_answer(route):
        route.fetch(max_redirects=0)
        route.abort()

    def tap_twice(english, chinese):
        """The first arrives, and its answer does not."""
        page.route("**/*", lose_the_answer, times=1)
        person.tap(english, chinese)
        person.sees("There was no answer.", "没有收到回应。")
        if "/signin/" in page.url:
            page.context.clear_cookies()  # which came with that answer
        page.get_by_role("button", name=person.t(english, chinese)).dblclick()
        person.settle()

    page.goto(person.link())
    tap_twice("Open my memory", "打开我的记忆")
    expect(page.locator(".shell")).to_be_visible()
    person.go(f"/fact?id={fact.node_id}")
    box = page.locator("[name=text]").first
    box.fill("Piano is on Tuesday")
    tap_twice("Save", "保存")
    expect(page.locator(".toast.bad")).to_have_count(0)
    assert len(Graph(person.core, OWNER).read(catalog.of_node, fact.node_id)) == 2

    box.fill("Piano is on Friday")
    person.save("Piano is on Sunday")
    person.tap("Save", "保存")
    person.sees("has changed since you opened it", "在你打开之后已有更改")
    expect(page.locator("h1")).to_have_text("Piano is on Sunday")

    passes.end_all(person.core.home)
    person.tap("Save", "保存")
    person.sees("Your sign-in has ended", "登录已失效")
    with page.context.new_page() as other_tab:
        person.sign_in(LIN, other_tab)
        person.tap("Save", "保存")
        assert person.texts() == ["Piano is on Sunday"]
        person.sign_in(OWNER, other_tab)
    person.tap("Save", "保存")
    assert person.texts() == ["Piano is on Friday"]

    box.fill("Piano is on Saturday")
    passes.end_all(person.core.home)
    person.tap("Save", "保存")
    person.sign_in()  # in this same tab
    person.go(f"/fact?id={fact.node_id}")
    expect(box).to_have_value("Piano is on Saturday")

    box.fill("  ")
    person.tap("Save", "保存")
    refusal = page.get_by_role("alert").inner_text()
    assert "`" not in refusal
    assert bool(re.search("[a-z]{3}", refusal)) == (person.t("en", "zh") == "en")


def test_back_and_a_page_that_is_shown_anew_keep_the_place_and_what_was_entered(person):
    page = person.page
    for number in range(16):
        fact = person.save(f"Receipt number {number:02}", f"core://receipts/r{number}")
    person.follow("Browse", "浏览")
    for number in (14, 13):
        page.get_by_role("checkbox", name=f"Receipt number {number}").check()
    person.tap("Pin", "置顶", person.open("number 12"))
    expect(page.locator("[data-picked]")).to_have_text("(2)")
    person.tap("Delete", "删除", page.locator(".bar"))
    person.sees("Delete 2 facts?", "删除 2 条事实？")
    page.go_back()
    expect(page.locator("h1")).to_have_text(person.t("All facts", "全部事实"))
    person.follow("History and more", "历史与详情", person.open("number 00"))
    page.go_back()
    expect(page.locator("summary", has_text="number 00")).to_be_in_viewport()

    person.go(f"/fact?id={fact.node_id}")
    person.unfold("When it holds", "何时有效")
    page.locator("[name=valid_until]").fill("2099-01-15")
    person.save("Receipt for the boiler", fact.uri)
    person.tap("Save", "保存")  # which is refused, and shows the new text
    person.tap("Save", "保存")
    assert [one.content for one in person.facts() if one.valid_until] == ["Receipt for the boiler"]
    box = page.locator("[name=text]").first
    box.fill("A slip of the finger")
    person.tap("Restore", "恢复", page.locator("li[id^=version]").last)
    expect(box).to_have_value("Receipt number 15")

    number = person.propose("Leo likes trains")
    person.follow("Review", "待审")
    approvals.reject(person.core, OWNER, number)
    person.tap("Approve", "批准")
    person.sees("Nothing waits for you.", "没有等你处理的内容。")


def test_by_keyboard_alone(person):
    page, keys = person.page, person.page.keyboard
    person.save("Piano is on Monday")
    person.propose("Leo likes trains")

    def press(selector, key="Enter", moving="Tab"):
        for _ in range(40):
            if page.evaluate("selector => document.activeElement.matches(selector)", selector):
                keys.press(key)
                return person.settle()
            keys.press(moving)
        raise AssertionError(f"Tab does not reach {selector}")

    press(".tabs [href='/browse']", moving="Shift+Tab")
    press(".fact summary")
    press("textarea", "Control+a")
    keys.type("Piano is on Friday")
    press(".fact button")
    assert person.texts() == ["Piano is on Friday"]
    expect(page.locator(".fact summary")).to_be_focused()
    press(".tabs [href='/review']", moving="Shift+Tab")
    press("[data-pick]", "Space")
    keys.press("Enter")  # on a checkbox, which decides nothing
    person.settle()
    assert len(approvals.listing(person.core, OWNER)) == 1
    press("[formaction='/review/approve']", moving="Shift+Tab")
    assert person.texts() == ["Leo likes trains", "Piano is on Friday"]


def test_every_page_fits_keeps_markup_as_text_and_passes_axe(person):
    page, axe = person.page, Axe()
    today, name = str(datetime.now(UTC).astimezone().date()), "<img src=x onerror=alert(1)>"
    person.save(f"Piano {MARKUP}", quote=MARKUP)
    fact = person.save(f"Piano lesson {MARKUP}", quote=MARKUP, kind="plan", day=today, pin="in", disclosure=MARKUP)
    person.save(f"Below {MARKUP}", f"core://family/piano/{name}/{name}", project=MARKUP, shared=True)
    person.save("Below it", f"core://family/piano/{name}")
    person.system.memory(OWNER).record([Turn("1", "s", MARKUP, f"piano {MARKUP}")])
    number = person.propose(f"Piano again {MARKUP}", "update", fact.uri)
    approvals.reject(person.core, OWNER, person.propose(MARKUP))
    log.record(person.core, OWNER, ToolCall(name, {"command": MARKUP}), Verdict("block", "", (MARKUP,)), "refused")
    own = f"/fact?id={fact.node_id}"
    visits = [
        *("/", "/agenda", "/profile", "/browse", "/search?q=piano", "/said?q=piano", "/graph"),
        *("/graph?uri=core://family/piano", own, "/review", "/review?decided=1", f"/review/{number}", "/changes"),
        *("/explain?message=piano lesson", "/gate", "/status", "/more", "/erase", "/nowhere", "/signin/spent"),
        "/browse -> [data-pick-all] -> .bar [formaction='/facts/share']",
        f"{own} -> [formaction='/facts/delete']",
        f"{own} -> [action='/erase/preview'] button",
    ]
    with_markup = 0
    for visit in visits:
        path, *controls = visit.split(" -> ")
        person.go(path)
        for control in controls:
            page.locator(control).click()
            person.settle()
        page.locator("main:not(:has([data-unfinished]))").wait_for()
        page.evaluate("document.querySelectorAll('details:not([name])').forEach(one => one.open = true)")
        with_markup += "<img src=x" in page.locator("main").inner_text()
        assert (page.locator("body script, img").count(), page.title() == "run") == (0, False), visit
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), visit
        boxes = page.locator(CONTROLS).evaluate_all("all => all.map(one => one.getBoundingClientRect().toJSON())")
        assert min(min(box["width"], box["height"]) for box in boxes if box["width"]) >= 44, visit
        if person.t("en", "zh") == "zh":
            continue  # axe is slow, and the English screens have both widths and both colour schemes
        violations = axe.run(page).response["violations"]
        serious = [one for one in violations if one["impact"] in ("serious", "critical")]
        assert [(one["id"], one["nodes"][0]["html"]) for one in serious] == [], visit
    assert with_markup >= 15
