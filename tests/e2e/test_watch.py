"""One gateway with a profile for each way in which Hermes can leave the plugin out, and one in which it runs."""

import shlex
import shutil
from contextlib import ExitStack

import pytest

from hermes_memory_os.host.live.model import ScriptedModel
from tests.rig.gateway import FAMILY, LIN, ZHOU, Gateway
from tests.rig.hermes import Hermes
from tests.rig.script import Script, call
from tests.rig.watch import EVICT, NOTICE, commands_in

pytestmark = pytest.mark.since_hermes("0.22.0", lacking="a package manager, and plugins in another process")

OWNERS_NOTE = "Lin's safe opens with 7314"
CAUSES = {
    "slow": "took longer to load",
    "evicted": "`plugins.disabled`",
    "isolated": "`plugins.isolation: host`",
    "never-set-up": "`plugins.isolation: host`",
}

# Holds up the last step of our `register`, in its own profile alone.
BRAKE = """
import time

def register(ctx):
    original = type(ctx).register_cli_command

    def slowly(self, name, *arguments):
        if self._manager is ctx._manager and name == "memory-os":
            time.sleep(6)
        return original(self, name, *arguments)

    type(ctx).register_cli_command = slowly
"""


def slow_down(hermes):
    (folder := hermes.home / "plugins" / "brake").mkdir()
    (folder / "plugin.yaml").write_text("name: brake\n")
    (folder / "__init__.py").write_text(BRAKE)
    hermes.configure(plugins={"enabled": ["brake", "memory-os", "memory-os-watch"], "load_timeout_seconds": 5})


def isolate_before_any_setup(hermes):
    for folder in ("plugins/memory-os-watch", "memory-os"):
        shutil.rmtree(hermes.home / folder)
    hermes.configure(plugins={"enabled": ["memory-os"], "isolation": "host"})


PROFILES = {
    "default": lambda hermes: None,
    "slow": slow_down,
    "evicted": lambda hermes: hermes.run("python", "-c", EVICT),
    "isolated": lambda hermes: hermes.configure(plugins={"isolation": "host"}),
    "never-set-up": isolate_before_any_setup,
    "disabled": lambda hermes: hermes.configure(plugins={"enabled": ["memory-os-watch"], "disabled": ["memory-os"]}),
}


@pytest.fixture(scope="module")
def bots(install, tmp_path_factory):
    """By profile name. Lin owns each, and Zhou may write to each."""
    folder = tmp_path_factory.mktemp("watch")
    with ExitStack() as stack:
        found = {}
        for number, (name, befall) in enumerate(PROFILES.items()):
            hermes = Hermes(install, folder, stack.enter_context(ScriptedModel(Script())), name if number else None)
            found[name] = bot = Gateway(hermes, allowed=(LIN, ZHOU))
            bot.set_variables(TELEGRAM_BOT_TOKEN=f"12345{number}:loopback")
            hermes.setup().command("people", "link", "telegram:41001", "--yes")
            (hermes.home / "memories").mkdir(exist_ok=True)
            (hermes.home / "memories" / "USER.md").write_text(OWNERS_NOTE)
            befall(hermes)
            if number:
                stack.enter_context(bot.telegram)
        stack.enter_context(gateway := found["default"])
        for bot in found.values():
            bot.process = gateway.process
            gateway.wait_for(bot.telegram.polled.is_set, "each bot to poll")
        yield found


def test_the_profile_in_which_the_plugin_runs_is_left_alone(bots):
    own, other = bots["default"].direct(LIN, "hello"), bots["default"].direct(ZHOU, "hello")
    assert OWNERS_NOTE in own.request_text and OWNERS_NOTE not in other.request_text
    assert NOTICE not in own.reply


@pytest.mark.parametrize("name", CAUSES)
def test_others_are_refused_through_the_bot_that_they_wrote_to(bots, name):
    bot, sent_by_default = bots[name], len(bots["default"].telegram.texts(ZHOU, 0))
    assert "not loaded" in bot.command(ZHOU, "/sessions")
    for chat, sender in ((ZHOU, ZHOU), (FAMILY, LIN)):
        start = len(bot.telegram.calls)
        bot.post(chat, sender, "how does the safe open?", mention=chat is FAMILY)
        [refusal] = bot.wait_for(lambda chat=chat, start=start: bot.telegram.texts(chat, start), "a refusal")
        assert "not loaded" in refusal
        bot.settle()
    assert bot.hermes.model.requests == []
    assert len(bots["default"].telegram.texts(ZHOU, 0)) == sent_by_default


@pytest.mark.parametrize("name", ["slow", "evicted", "isolated"])
def test_the_owner_is_told_why_once_and_keeps_hermes_own_memory_and_tools(bots, name):
    first = bots[name].direct(LIN, "hello", model_calls=[call("terminal", command="echo $((6 * 7))")])
    assert NOTICE in first.reply and CAUSES[name] in first.reply
    assert OWNERS_NOTE in first.request_text
    assert first.tool_results[0]["output"] == "42"
    assert NOTICE not in bots[name].direct(LIN, "hello again").reply


def test_a_plugin_that_the_owner_disabled_leaves_hermes_as_it_comes(bots):
    assert NOTICE not in bots["disabled"].direct(LIN, "hello").reply
    assert OWNERS_NOTE in bots["disabled"].direct(ZHOU, "hello").request_text


def test_doctor_names_the_isolation(bots):
    checks = {check["name"]: check for check in bots["isolated"].hermes.command("doctor", check=False)["checks"]}
    assert checks["plugin"]["state"] == "degraded" and "plugins.isolation: host" in checks["plugin"]["detail"]
    assert checks["plugin"]["fix"] == "hermes -p isolated config set plugins.isolation in_process"


@pytest.mark.parametrize("name", ["slow", "never-set-up"])
def test_the_command_in_the_notice_brings_the_plugin_back(bots, name):
    """The commands that go through Hermes' package manager are tried in test_managed.py."""
    hermes = bots[name].hermes
    told = hermes.once("hello").reply
    assert CAUSES[name] in told
    hermes.run(*shlex.split(commands_in(told)[0]))
    after = hermes.once("hello")
    assert NOTICE not in after.reply and "memory_graph_read" in after.requests[0].tool_names
