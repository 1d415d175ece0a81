from dataclasses import replace

import pytest

from hermes_memory_os import Scope
from hermes_memory_os.people import roles
from hermes_memory_os.people.offered_tools import never_usable

TOOLS = ("memory_graph_read", "memory_graph_purge", "deep_research", "terminal", "skill_manage", "cronjob")
MEI = Scope.direct("telegram", "3")


@pytest.fixture
def left_out(core):
    return lambda scope, speaks_alone=True: never_usable(core, scope, TOOLS, speaks_alone=speaks_alone)


@pytest.fixture
def owner_is_linked(monkeypatch):
    monkeypatch.setattr(roles, "how_to_link", lambda *_: None)


def test_a_run_without_a_memory_gets_none_of_our_tools_and_a_sole_users_keeps_hermes_own(left_out):
    assert left_out(Scope(audience="nobody", platform="webhook")) == set(TOOLS[:3])
    assert left_out(Scope.owner()) == set()


def test_a_role_goes_without_what_it_is_always_refused(left_out, configure, owner_is_linked):
    assert left_out(MEI) == left_out(replace(MEI, run="review")) == {"terminal", "skill_manage"}
    configure(default_role="careful", roles={"careful": {"deny": ["*_purge"]}})
    assert left_out(MEI) == {"memory_graph_purge", "skill_manage"}


def test_a_conversation_that_people_share_has_the_same_tools_for_each(left_out, owner_is_linked):
    room = Scope.room("telegram", "-100", speaker="3")
    assert (left_out(room, speaks_alone=False), left_out(room)) == (set(), {"terminal", "skill_manage"})


def test_hermes_tools_stay_while_their_refusal_tells_the_owner_how_to_link(left_out, configure):
    configure(default_role="reader", roles={"reader": {"allow": ["memory_graph_*"]}})
    assert left_out(MEI) == {"deep_research"}
