from contextlib import closing

import pytest

from hermes_memory_os import Scope, dispatch
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.ports import Models
from hermes_memory_os.research.web import Network, Web
from tests.rig.research import QUESTION
from tests.rig.web import OwnServers, Replies, Site, SiteWeb


@pytest.fixture
def site():
    with Site() as running:
        yield running


@pytest.fixture
def web(site):
    return SiteWeb(site)


@pytest.fixture
def models():
    return Replies()


@pytest.fixture
def core(plain_home, site, web, models):
    with closing(Core(plain_home)) as opened:
        opened.provide(Web, web)
        opened.provide(Network, OwnServers(site))
        opened.provide(Models, models)
        yield opened


@pytest.fixture
def research(core):
    def call(query=QUESTION, scope=None, mode="classic", **arguments):
        return dispatch.call_tool(
            core, "deep_research", {"query": query, "mode": mode, **arguments}, scope or Scope.owner()
        )

    return call
