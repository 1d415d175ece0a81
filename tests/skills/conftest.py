from functools import partial

import pytest
import yaml

from hermes_memory_os import Scope
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.skills import selector
from tests.rig.skills import write_skill


@pytest.fixture
def core(plain_home):
    opened = Core(plain_home)
    yield opened
    opened.close()


@pytest.fixture
def skill(plain_home):
    return partial(write_skill, plain_home)


@pytest.fixture
def configure(plain_home):
    return lambda **keys: (plain_home / "config.yaml").write_text(yaml.safe_dump(keys))


@pytest.fixture
def choose(core):
    """The names for a message, with `!` after a mandatory one."""

    def names(message, scope=None, limit=5):
        return [
            choice.name + "!" * choice.mandatory
            for choice in selector.select(core, scope or Scope.owner(), message, limit)
        ]

    return names


@pytest.fixture
def suggesting_among(core, skill):
    """Writes skills from their descriptions by name, and gives a function from a message to the likely ones."""

    def write(descriptions):
        for name, description in descriptions.items():
            skill(name, description)
        return lambda message: [one.name for one in selector.select(core, Scope.owner(), message, 5) if one.likely]

    return write
