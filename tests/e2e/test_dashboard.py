"""The Memory tab, in Hermes' own dashboard."""

import re
import shutil
import sys

import httpx
import pytest
from playwright.sync_api import expect

from hermes_memory_os import Scope
from hermes_memory_os.base.discovery import modules_of
from tests.rig.console import browsing, dashboard
from tests.rig.hermes import Hermes

pytestmark = pytest.mark.newest_hermes

API = "/api/plugins/memory-os"
ZHOU = Scope.direct("telegram", "2")
ROUTES = [
    (method, re.sub(r"\{\w+\}", "1", route.path))
    for module in modules_of("hermes_memory_os.web.pages")
    for route in module.router.routes
    for method in route.methods
]


def remember(hermes, text, scope=None):
    with hermes.open() as system:
        system.memory(scope or Scope.owner()).create("core://family", text)


def recalled(hermes, words):
    with hermes.open() as system:
        return [hit.text for hit in system.memory(Scope.owner()).search(words)]


def assert_every_route_is_refused(client):
    for method, path in ROUTES:
        assert client.request(method, API + path).status_code == 401, path


def test_the_owner_corrects_a_fact_in_the_tab_and_nobody_else_gets_in(hermes, chromium):
    remember(hermes, "Doudou has piano on Thursdays")
    remember(hermes, "Zhou's piano is out of tune", ZHOU)
    work = Hermes(hermes.install, hermes.folder, hermes.model, "work")
    work.configure(plugins={"enabled": ["memory-os"]})
    remember(work, "The office piano is in room 4")
    Hermes(hermes.install, hermes.folder, hermes.model, "bare")

    with dashboard(hermes) as url, httpx.Client(base_url=url, trust_env=False, timeout=120) as client:
        assert_every_route_is_refused(client)
        client.headers["X-Hermes-Session-Token"] = "guessed"
        assert_every_route_is_refused(client)
        client.headers["X-Hermes-Session-Token"] = re.search(r'SESSION_TOKEN__="([^"]+)"', client.get("/").text)[1]
        found = client.get(f"{API}/search?q=piano").text
        assert ("Thursdays" in found, "out of tune" in found, "room 4" in found) == (True, False, False)
        found = client.get(f"{API}/search?q=piano&profile=work").text
        assert ("Thursdays" in found, "room 4" in found) == (False, True)
        assert "not turned on" in client.get(f"{API}/?profile=bare").text
        assert client.get(f"{API}/?profile=../work").status_code in (400, 404)
        assert client.post(f"{API}/fact/add", data={"text": "Without the form's key"}).status_code == 403

        with browsing(chromium) as browser:
            page = browser.new_page()
            page.set_default_timeout(120_000)
            page.goto(f"{url}/logs")
            page.get_by_role("link", name="Memory", exact=True).click()
            tab = page.frame_locator("iframe[title=Memory]")
            tab.get_by_role("link", name="Browse").click()
            expect(tab.get_by_role("heading", name="All facts", level=1)).to_be_visible()
            tab.locator("summary", has_text="Thursdays").click()
            tab.get_by_role("textbox", name="Text").fill("Doudou has piano on Saturdays")
            tab.get_by_role("button", name="Save").click()
            expect(tab.locator("summary", has_text="Saturdays")).to_be_visible()
            expect(tab.get_by_role("button", name="Sign out")).to_have_count(0)
            expect(tab.locator("html")).to_have_css("color-scheme", "dark")  # as the dashboard's own theme is
            page.go_back()
            expect(tab.get_by_role("heading", name="What Hermes knows")).to_be_visible()
        assert recalled(hermes, "piano") == ["Doudou has piano on Saturdays"]

        hermes.command("uninstall")
        assert "memory-os" not in [tab["name"] for tab in client.get("/api/dashboard/plugins").json()]
        assert "Saturdays" not in client.get(f"{API}/browse").text
        assert list(hermes.home.glob("plugins/*/dashboard")) == []


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has 127.0.0.2")
@pytest.mark.since_hermes("0.19.0", "a password for the dashboard")
def test_as_a_plugin_folder_and_behind_a_password(stock):
    """The folder is what `hermes plugins install` leaves. Hermes asks for a password on any address but 127.0.0.1."""
    shutil.copytree(stock.install.site_packages / "hermes_memory_os", stock.home / "plugins" / "memory-os")
    account = {"username": "lin", "password": "an invented password"}
    stock.configure(plugins={"enabled": ["memory-os"]}, dashboard={"basic_auth": account})
    with dashboard(stock, "127.0.0.2") as url, httpx.Client(base_url=url, trust_env=False, timeout=120) as client:
        assert_every_route_is_refused(client)
        assert client.post("/auth/password-login", json={"provider": "basic", **account}).is_success
        assert "consoleHost" in client.get("/dashboard-plugins/memory-os/tab.js").text
        key = re.search(r'data-key="(\w+)"', client.get(f"{API}/").text)[1]
        added = client.post(f"{API}/fact/add", data={"key": key, "text": "Bins go out on Tuesday"})
        assert added.status_code == 303
    assert recalled(stock, "bins") == ["Bins go out on Tuesday"]
