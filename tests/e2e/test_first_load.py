"""The very first load fails, in a profile that has no watch yet."""

import pytest

from tests.rig.gateway import ZHOU, Gateway
from tests.rig.surfaces import add_plugin
from tests.rig.watch import NOTICE, commands_in

# Loads before the plugin, by its name, and gets in the way of one of its imports.
OBSTACLE = """
import sys, threading
from importlib.machinery import ModuleSpec

class Obstacle:
    def find_spec(self, name, *_):
        return ModuleSpec(name, self) if name == "hermes_memory_os.host.turn_end" else None

    def create_module(self, spec):
        return None

    def exec_module(self, module):
        {action}

def register(ctx):
    sys.meta_path.insert(0, Obstacle())
"""


def enable_behind(hermes, action, **settings):
    add_plugin(hermes, "an-obstacle", OBSTACLE.format(action=action))
    hermes.configure(plugins={"enabled": ["an-obstacle", "memory-os"], **settings})


def test_after_a_crash_others_are_refused_and_the_terminal_says_why(stock):
    enable_behind(stock, "raise OSError('a bad disk')")
    with Gateway(stock) as gateway:
        gateway.post(ZHOU, ZHOU, "what do you know?")
        assert "not loaded" in gateway.wait_for(lambda: gateway.telegram.texts(ZHOU), "a refusal")[-1]
    assert stock.model.requests == []
    told = stock.once("hello").reply
    assert NOTICE in told and "a bad disk" in told


@pytest.mark.since_hermes("0.22.0", lacking="a time limit on loading")
def test_a_load_that_never_ends_is_told_of_in_the_same_process(stock):
    enable_behind(stock, "threading.Event().wait()", load_timeout_seconds=3)
    told = stock.once("hello").reply
    assert NOTICE in told and "took longer to load" in told
    assert commands_in(told)[-1] == "hermes plugins disable memory-os"
