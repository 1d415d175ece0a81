"""A profile in which the plugin was enabled without `setup`, and the package's folder as the plugin."""

import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

from tests.rig import installs, managed
from tests.rig.gateway import LIN, ZHOU, Gateway
from tests.rig.hermes import Hermes
from tests.rig.script import create

NEWS = "has set itself up"
BOILER = "When was the boiler serviced?"


@pytest.fixture
def enabled(stock):
    stock.configure(plugins={"enabled": ["memory-os"]})
    return stock


def config_of(hermes):
    return yaml.safe_load((hermes.home / "config.yaml").read_text())


def test_processes_that_start_together_set_up_once_and_leave_a_toolset_off(enabled):
    enabled.configure(agent={"disabled_toolsets": ["deep_research"]})
    with ThreadPoolExecutor() as pool:
        replies = [exchange.reply for exchange in pool.map(enabled.once, ["hello", "good morning"])]
    assert sorted(NEWS in reply for reply in replies) == [False, True]
    assert not any("could not" in reply for reply in replies)
    assert config_of(enabled)["plugins"]["enabled"] == ["memory-os", "memory-os-watch"]
    assert config_of(enabled)["agent"]["disabled_toolsets"] == ["deep_research"]
    assert len(list((enabled.home / "memory-os/config-backups").iterdir())) == 1


@pytest.mark.newest_hermes
@pytest.mark.parametrize(("flags", "has_ours"), [((), True), (("--toolsets", "file"), False)])
def test_the_first_terminal_session_in_a_home_that_was_used_before_has_our_tools(stock, flags, has_ours):
    """Hermes after 0.19 picks toolsets from the last start's list while plugins load. Here they load slowly."""
    stock.chat("hello")
    (slow := stock.home / "plugins/a-slow-one").mkdir(parents=True)
    (slow / "plugin.yaml").write_text("name: a-slow-one\n")
    (slow / "__init__.py").write_text("import time\ndef register(ctx):\n    time.sleep(4)\n")
    stock.configure(plugins={"enabled": ["a-slow-one", "memory-os"]})
    assert ("memory_graph_create" in stock.chat("hello", *flags).requests[0].tool_names) == has_ours


def test_a_sole_users_first_message_to_the_gateway_is_already_the_owners(enabled):
    (enabled.home / "memories").mkdir()
    (enabled.home / "memories/USER.md").write_text("Lin keeps bees")
    with Gateway(enabled, allowed=[LIN]) as gateway:
        if not enabled.install.at_least("0.20.0"):
            assert (enabled.home / "memory-os/setup.json").exists(), "it loads before any message can arrive"
        first = gateway.direct(LIN, "note this", model_calls=[create("The boiler was serviced in March")])
    assert "Lin keeps bees" in first.request_text
    assert NEWS in first.reply
    assert enabled.command("search", "boiler")["count"] == 1


@pytest.mark.newest_hermes
def test_with_several_people_the_news_waits_for_the_owner(enabled):
    with Gateway(enabled, allowed=[LIN, ZHOU]) as gateway:
        assert NEWS not in gateway.direct(ZHOU, "hello").reply
    assert config_of(enabled)["memory_os"]["people"]["mode"] == "team"
    done = enabled.run("hermes", "memory-os", "tree")
    assert NEWS in done.stderr and "Team mode" in done.stderr


def test_with_the_folder_and_the_pip_package_one_of_them_loads(hermes):
    managed.copy_plugin(hermes.home)
    hermes.command("add", "core://home/boiler", "The boiler was serviced in March")
    exchange = hermes.once(BOILER)
    assert exchange.user_text.count("serviced in March") == 1
    assert "[memory-os]" not in exchange.reply
    assert "memory-os" not in hermes.whole_log("errors")


@pytest.mark.newest_hermes
def test_a_folder_without_its_packages_says_how_to_install_them(install, model, tmp_path):
    """As on Hermes up to 0.19. The printed command leaves out research, so that tool is then not offered."""
    installs.put_hermes(install.choice, tmp_path / "venv")
    hermes = Hermes(installs.Install(install.version, tmp_path / "venv"), tmp_path, model)
    hermes.environment["PATH"] += f":{installs.ROOT / '.venv/bin'}"  # for uv, since this venv has no pip
    hermes.configure(plugins={"enabled": ["memory-os"]})
    managed.copy_plugin(hermes.home)

    assert "Memory is off" in hermes.once("hello").reply
    with Gateway(hermes, allowed=[LIN]) as gateway:
        told, again = (gateway.direct(LIN, words).reply for words in ("good morning", "good night"))
    assert "Memory is off" in told and tmp_path.name not in told.replace("\\", "")
    assert "Memory is off" not in again
    refused = hermes.run("hermes", "memory-os", "doctor", "--live", check=False)
    assert refused.returncode == 1
    subprocess.run(re.search("`(.*)`", refused.stderr)[1], shell=True, check=True, capture_output=True, env=os.environ)

    saving = hermes.once("note this", model_calls=[create("The boiler was serviced in March")])
    assert NEWS in saving.reply
    assert "memory_graph_read" in saving.requests[0].tool_names and "deep_research" not in str(saving.requests[0].body)
    assert "March" in hermes.once(BOILER).block
