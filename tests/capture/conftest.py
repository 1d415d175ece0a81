import pytest

from hermes_memory_os import Scope
from hermes_memory_os.graph import browsing
from hermes_memory_os.graph.graph import Graph


@pytest.fixture
def core(system):
    return system._core


@pytest.fixture
def facts(core):
    """The current facts that a scope reads, by URI."""

    def read(scope=None):
        found = Graph(core, scope or Scope.owner()).read(lambda c, names: browsing.descendants(c, names, None, 1000))
        return {entry.version.uri: entry.version.content for entry in found if entry.version}

    return read
