"""A shared copy changes only on a person's say, and they are told when it has fallen behind their fact."""

from dataclasses import replace

import pytest

from hermes_memory_os import MemoryOSError, Scope
from hermes_memory_os.capture.review import approvals, shares
from hermes_memory_os.capture.review.proposals import propose
from hermes_memory_os.graph import edits, restoring, shared_copies
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.kernel.uri import Uri
from hermes_memory_os.kernel.writes import Write

OWNER, LIN, ZHOU = Scope.owner(), Scope.direct("telegram", "1"), Scope.direct("telegram", "2")
ROOM = Scope.room("telegram", "-5", speaker="1")
URI, OLD, NEW = "core://family/piano", "Leo has piano on Thursday", "Leo has piano on Friday"
STILL = f"The shared copy still says `{OLD}`"


@pytest.fixture
def shared(tool, mem):
    """Save the fact and share it. Returns its node."""

    def share(scope=OWNER, *, approve=True):
        node_id = tool("create", scope, parent_uri="family", title="piano", content=OLD)["node_uuid"]
        mem(f"share {URI}", scope)
        if scope != OWNER and approve:
            mem("ok 1")
        return node_id

    return share


@pytest.fixture
def states(core):
    return lambda scope=OWNER: [one.state for one in shared_copies.of(Graph(core, scope)).values()]


def by_approval(core, mem, **_):
    return mem(f"ok {propose(core, OWNER, Write('update', URI, NEW), 'conflict').id}")


def outside_a_chat(tool, talk, **_):
    tool("update", uri=URI, content=NEW)
    return talk().say("hello")


@pytest.mark.parametrize(
    "correct",
    [
        lambda talk, **_: talk().say(NEW, ("memory_graph_update", {"uri": URI, "content": NEW})),
        lambda talk, **_: talk().say("Correction: Leo has piano on Friday, not Thursday"),
        by_approval,
        outside_a_chat,
    ],
)
def test_a_correction_gets_one_hint_and_reaches_nobody_unasked(core, shared, talk, mem, tool, facts, states, correct):
    shared()
    assert states() == ["current"] and talk().say("hello") == ""
    reply = correct(core=core, talk=talk, mem=mem, tool=tool)
    assert STILL in reply and f"`/mem share {URI}`" in reply and states() == ["outdated"]
    assert talk().say("hello") == "" and talk(ZHOU).say("hello") == "" and facts(ZHOU) == {URI: OLD}
    assert "still says" not in mem(f"share {URI}") and "Friday" in facts(ZHOU)[URI] and len(facts(ZHOU)) == 1
    assert "The shared copy still says" in mem(f"undo {URI}")


@pytest.mark.parametrize(
    ("remove", "state"),
    [
        (lambda tool: tool("delete", uri="core://family"), "deleted"),
        (lambda tool: tool("update", uri=URI, content=OLD, valid_until="2001-01-01"), "ended"),
    ],
)
def test_the_copy_of_a_fact_that_is_gone_can_be_taken_back_alone(shared, talk, mem, tool, facts, states, remove, state):
    shared()
    tool("create", parent_uri=URI, title="fee", content="A lesson is 30 euros", shared=True)
    assert "shared_copy" in remove(tool) and states() == [state]
    assert f"要收回，请发送 `/mem unshare {URI}`" in talk().say("你好")
    assert "已不再共享" in mem(f"unshare {URI}") and list(facts(ZHOU)) == [f"{URI}/fee"] and states() == []
    assert "已经收回" in mem(f"unshare {URI}")
    mem("undo shared")
    assert facts(ZHOU)[URI] == OLD


@pytest.mark.parametrize("scope", [LIN, ROOM])
def test_for_anyone_else_an_update_and_a_taking_back_wait_for_the_owner(core, shared, talk, mem, tool, facts, scope):
    shared(scope)
    tool("update", scope, uri=URI, content=NEW)
    assert STILL in talk(scope).say("hello") and talk().say("hello") == "" and approvals.listing(core, OWNER) == []
    mem(f"share {URI}", scope)
    assert facts(ZHOU) == {URI: OLD}
    mem("ok 2")
    assert facts(ZHOU) == {URI: NEW} and "not shared from here" in mem(f"unshare {URI}", ZHOU)
    assert "proposal 3" in mem(f"unshare {URI}", scope) and facts(ZHOU) == {URI: NEW}
    mem("ok 3")
    assert facts(ZHOU) == {} and facts(scope) == {URI: NEW}


def test_a_share_that_still_waits_is_replaced_or_withdrawn(core, shared, talk, mem, tool):
    shared(LIN, approve=False)
    assert talk(LIN).say("hello") == ""
    tool("update", LIN, uri=URI, content=NEW)
    assert f"waits for the owner still says `{OLD}`" in talk(LIN).say("hello")
    mem(f"share {URI}", LIN)
    assert [one.write.text for one in approvals.listing(core, OWNER)] == [NEW]
    assert "Withdrew" in mem(f"unshare {URI}", LIN) and approvals.listing(core, OWNER) == []


def test_a_copy_that_the_owner_reworded_is_stale_only_once_the_fact_changes(shared, mem, tool, facts, states):
    shared(LIN, approve=False)
    mem("edit 1 Piano is on Thursday")
    mem("ok 1")
    assert states(LIN) == ["edited"] and states() == []
    tool("update", LIN, uri=URI, content=NEW)
    assert states(LIN) == ["outdated"]


def test_an_untrusted_room_is_not_shown_what_the_owner_wrote(shared, talk, tool, states):
    shared(ROOM)
    tool("update", uri=URI, content="Leo has piano at Mrs Okafor's", shared=True)
    tool("update", ROOM, uri=URI, content=NEW)
    assert states(ROOM) == [] and talk(ROOM).say("hello") == ""


def test_a_pin_a_move_or_a_restore_leaves_the_copy_current(core, shared, tool, states):
    node_id, graph = shared(), Graph(core, OWNER)
    pinned = graph.change(lambda change: edits.pin(change, node_id, "in")).version
    assert "shared_copy" not in tool("update", uri=URI, content=OLD, priority=3)
    tool("update", uri=URI, content=NEW)
    restoring.restore(graph, pinned.id)
    assert states() == ["current"]
    tool("create", parent_uri="music", content=OLD)
    assert "shared_copy" not in tool("delete", uri=URI) and states() == ["current"]


def test_a_copy_that_does_not_name_its_fact_is_known_by_its_text_and_its_person(tool, states):
    for scope in (OWNER, LIN):
        tool("create", scope, parent_uri="family", title="piano", content=OLD)
    tool("create", parent_uri="lessons", content=OLD, shared=True)
    for scope in (OWNER, LIN):
        tool("update", scope, uri=URI, content=NEW)
    assert (states(), states(LIN)) == (["outdated"], [])


def test_the_copy_of_a_forgotten_fact_can_still_be_taken_back(shared, mem, facts):
    shared(LIN)
    mem(f"forget {URI}", LIN)
    mem("forget yes", LIN)
    mem(f"unshare {URI}", LIN)
    mem("ok 2")
    assert facts(ZHOU) == {}


def test_only_the_person_shares_and_only_what_they_saw(core, shared, tool, facts):
    node_id, graph = shared(), Graph(core, OWNER)
    seen, copy = graph.find(Uri.stored(URI)).version.id, shared_copies.of(graph)[node_id].copy
    latest = tool("update", uri=URI, content=NEW)["memory_id"]
    for action, code in [
        (lambda: shares.share(graph, node_id, seen=seen), "stale"),
        (lambda: shares.share(Graph(core, LIN), node_id), "not_found"),
        (lambda: shares.take_back(Graph(core, LIN), node_id), "not_found"),
        (lambda: shares.take_back(Graph(core, LIN), copy.node_id), "not_found"),
        (lambda: shares.share(Graph(core, replace(OWNER, run="subagent")), node_id), "forbidden"),
    ]:
        with pytest.raises(MemoryOSError) as raised:
            action()
        assert raised.value.code == code and facts(ZHOU) == {URI: OLD}
    assert shares.share(graph, node_id, seen=latest).node_id == copy.node_id and facts(ZHOU) == {URI: NEW}
