"""Every feature at once, in one gateway."""

import re
from fnmatch import fnmatch

import httpx
import pytest

from hermes_memory_os.dispatch import gather
from tests.rig import skills
from tests.rig.console import serving
from tests.rig.gateway import FAMILY, LIN, ZHOU, Gateway
from tests.rig.hermes import Hermes
from tests.rig.relay import SECRET, Relay, with_token
from tests.rig.research import ANSWER, QUESTION, stock_pages
from tests.rig.script import call, create, graph
from tests.rig.web import Site


@pytest.fixture
def family(install, tmp_path):
    """Lin owns the bot, which runs on a relay that wants a header. Zhou was let in later."""
    with Relay() as relay, Site() as site:
        hermes = Hermes(install, tmp_path, relay)
        (hermes.home / ".env").write_text(f"RELAY_TOKEN={SECRET}\nSEARXNG_URL={site.url}\n")
        hermes.configure(
            model={"provider": "custom:office"},
            custom_providers=[with_token("office", relay)],
            web={"search_backend": "searxng"},
            security={"allow_private_urls": True},
        )
        skills.fill(hermes.home, 40)
        routing = {"load_policy": "mandatory_if_triggered", "triggers": ["报销"]}
        skills.write_skill(hermes.home, "expenses", body="Staple the receipt to form B7.", **routing)
        stock_pages(site)
        Gateway(hermes, allowed=[LIN])
        hermes.setup()
        with Gateway(hermes, allowed=[LIN, ZHOU]) as gateway, serving(hermes.home) as console:
            yield gateway, console


@pytest.mark.newest_hermes
def test_a_familys_day(family):
    gateway, console = family
    hermes = gateway.hermes

    # Each person's request is saved without the model, and comes back to them alone.
    gateway.direct(LIN, "记住我周五复查甲状腺")
    gateway.direct(ZHOU, "Remember that my locker number is 4417")
    assert "甲状腺" in gateway.direct(LIN, "我哪天复查？", new_session=True).block
    zhous = gateway.direct(ZHOU, "What is my locker number? 哪天复查？", model_calls=[graph("search", query="复查")])
    assert "4417" in zhous.request_text and "甲状腺" not in zhous.request_text
    assert "甲状腺" not in gateway.group(FAMILY, LIN, "我哪天复查？", mention=True).request_text

    # A rule from the chat binds the model, here in the group.
    gateway.command(LIN, "/mem never touch")
    touching = gateway.group(
        FAMILY, LIN, "make the file", mention=True, model_calls=[call("terminal", command="touch x")]
    )
    assert "touch" in touching.tool_results[0]["error"]
    assert not (hermes.folder / "x").exists()

    assert "form B7" in gateway.direct(ZHOU, "帮我报销这张发票").user_text
    assert "vineyard-permit" in gateway.direct(ZHOU, "Prepare the permit of our vineyard").user_text

    # What the model takes from the web waits for Zhou, who approves it in the console.
    steps = [call("deep_research", query=QUESTION, mode="classic", auto_browser=False), create(ANSWER, "core://home")]
    found, held = gateway.direct(ZHOU, "Look into it", model_calls=steps, new_session=True).tool_results
    assert found["overall_status"] == "Verified working"
    assert "18 months" not in gateway.direct(ZHOU, QUESTION, new_session=True).block
    assert "18 months" not in gateway.command(LIN, "/mem review")
    token = re.search("/signin/([0-9a-f]+)", gateway.command(ZHOU, "/mem console"))[1]
    assert "/signin/" not in gateway.command(ZHOU, "/mem console", chat=FAMILY)
    with httpx.Client(base_url=console, trust_env=False, follow_redirects=True, timeout=60) as browser:
        overview = browser.post(f"/signin/{token}").text
        assert "4417" in overview and "甲状腺" not in overview
        key = re.search(r'name="key" value="(\w+)"', overview)[1]
        assert browser.post(f"/review/{held['proposal']}/approve", data={"key": key}).is_success
    assert "18 months" in gateway.direct(ZHOU, QUESTION, new_session=True).block

    assert {hit.status for hit in hermes.model.take_calls()} == {200}
    patterns = [pattern for claim in gather("claims") for pattern in claim.files]
    names = [path.name for path in (hermes.home / "memory-os").iterdir()]
    assert [name for name in names if not any(fnmatch(name, pattern) for pattern in patterns)] == []
