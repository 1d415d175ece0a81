import pytest
from playwright.sync_api import expect, sync_playwright

from hermes_memory_os import MemoryOS, Scope
from hermes_memory_os.capture.review import proposals
from hermes_memory_os.kernel.writes import Origin, Write
from hermes_memory_os.web import passes
from tests.rig.console import serving

SCRIPT = "<script>document.title = 'run'</script><img src=x onerror=\"document.title = 'run'\">"
PAGES = (
    "/",
    "/fact?uri=core://family",
    "/search?q=piano",
    "/changes",
    "/graph",
    "/review",
    "/review/1",
    "/status",
    "/gate",
    "/explain?message=piano",
)


@pytest.fixture
def page(chromium):
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        stay_here = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=chromium, args=[stay_here, "--no-proxy-server"]).new_page()


def test_sign_in_search_edit_approve_and_roll_back(plain_home, page):
    with MemoryOS.open(plain_home) as system, serving(plain_home) as url:
        memory = system.memory(Scope.owner())
        memory.create("core://family", "Doudou has piano on Thursdays", title="piano")
        memory.create("core://family", f"The piano teacher's page says {SCRIPT}", title="teacher")
        origin = Origin(via="tool", outside=("https://shop.example/faq",))
        write = Write("create", "core://billing", "Invoices are copied to billing@example.invalid", origin=origin)
        proposals.propose(system._core, Scope.owner(), write, "outside")
        loaded = []
        page.on("request", lambda request: loaded.append(request.url))

        page.goto(url)
        expect(page.get_by_text("/mem console")).to_be_visible()
        page.goto(passes.link_for(system._core, Scope.owner()))
        page.get_by_role("button", name="Open my memory").click()

        page.get_by_role("searchbox").fill("piano")
        page.keyboard.press("Enter")
        expect(page.get_by_role("heading", name="Facts")).to_be_visible()
        expect(page.get_by_text(SCRIPT)).to_be_visible()
        assert page.locator("script, img").count() == 0
        assert page.title() != "run"

        page.get_by_role("link", name="core://family/piano").click()
        page.get_by_text("Edit", exact=True).click()
        page.get_by_label("Text").fill("Doudou has piano on Saturdays")
        page.get_by_role("button", name="Save").click()
        expect(page.locator("del")).to_have_text("Thursdays")
        expect(page.locator("ins")).to_have_text("Saturdays")
        assert memory.search("Doudou")[0].text == "Doudou has piano on Saturdays"

        page.get_by_role("link", name="Review").click()
        page.get_by_role("link", name="Open").click()
        expect(page.get_by_text("https://shop.example/faq")).to_be_visible()
        assert memory.search("invoices") == []
        page.get_by_role("button", name="Approve").click()
        expect(page.get_by_role("status")).to_contain_text("search found it, at rank 1")
        assert len(memory.search("invoices")) == 1
        page.get_by_role("button", name="Roll back").click()
        expect(page.get_by_text("rolled back")).to_be_visible()
        assert memory.search("invoices") == []

        page.set_viewport_size({"width": 360, "height": 740})
        for path in PAGES:
            assert page.goto(url + path).ok, path
            assert page.locator("script, img").count() == 0, path
            assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
        assert all(address.startswith(url) for address in loaded)
