from dataclasses import replace

import pytest

from hermes_memory_os import MemoryOSError, Scope
from hermes_memory_os.capture import notes
from hermes_memory_os.capture.review import approvals, bulk, lists, provenance
from hermes_memory_os.capture.review.proposals import add, propose
from hermes_memory_os.graph import undo
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.kernel.writes import Origin, Write
from tests.rig.stored import rows_of

OWNER, LIN, ZHOU = Scope.owner(), Scope.direct("telegram", "1"), Scope.direct("telegram", "2")
JOB = replace(LIN, run="cron", job="digest")


def refusal(action, *arguments, **options):
    with pytest.raises(MemoryOSError) as raised:
        action(*arguments, **options)
    return raised.value.code


def graph_rows(core):
    rows = rows_of(core)
    return {name: rows[name] for name in ("nodes", "versions", "paths", "changesets", "glossary")}


def test_a_proposal_is_shown_edited_approved_read_back_and_rolled_back(core, tool, facts):
    tool("create", parent_uri="family", title="piano", content="豆豆周四练琴")
    origin = Origin(via="capture", conversation="c1", turn="t1", quote="豆豆周五练琴")
    number = propose(core, OWNER, Write("update", "core://family/piano", "豆豆周五练琴", origin=origin), "conflict").id

    shown = approvals.details(core, OWNER, number)
    assert shown.diff == [("same", "豆豆周"), ("removed", "四"), ("added", "五"), ("same", "练琴")]
    assert (shown.obstacle, shown.can_roll_back, shown.proposal.origin.quote) == (None, False, "豆豆周五练琴")
    approvals.edit(core, OWNER, number, "豆豆周六练琴")
    assert facts() == {"core://family/piano": "豆豆周四练琴"}

    approved = approvals.approve(core, OWNER, number)
    assert (approved.status, approved.readback.ok, approved.readback.rank) == ("approved", True, 1)
    assert facts() == {"core://family/piano": "豆豆周六练琴"}
    assert provenance.why(core, OWNER, "family/piano")[0].origin == replace(origin, proposal=number, approver="owner")
    assert refusal(approvals.approve, core, OWNER, number) == "already_decided"

    assert approvals.roll_back(core, OWNER, number).status == "rolled_back"
    assert facts() == {"core://family/piano": "豆豆周四练琴"}
    assert refusal(approvals.roll_back, core, OWNER, number) == "nothing_to_undo"


@pytest.mark.parametrize("write", [Write("create", "core://new/place", "it is"), Write("update", "core://x", "it is")])
def test_a_failed_readback_changes_nothing(core, tool, write):
    tool("create", parent_uri="", title="x", content="kettle")
    before = graph_rows(core)
    number = propose(core, OWNER, write, "candidate").id
    assert refusal(approvals.approve, core, OWNER, number) == "readback_failed"
    assert graph_rows(core) == before
    assert tool("search", query="kettle")["count"] == 1
    waiting = approvals.get(core, OWNER, number)
    assert (waiting.status, waiting.readback.ok) == ("pending", False)
    approvals.edit(core, OWNER, number, "it is a teapot")
    assert approvals.approve(core, OWNER, number).readback.ok


def test_a_proposal_does_not_overwrite_a_text_that_its_reviewer_never_saw(core, tool, facts):
    tool("create", parent_uri="", title="car", content="red car")
    number = propose(core, OWNER, Write("update", "core://car", "blue car"), "conflict").id
    tool("update", uri="car", content="green car")
    assert (
        approvals.details(core, OWNER, number).obstacle.code
        == refusal(approvals.approve, core, OWNER, number)
        == "stale"
    )
    approvals.approve(core, OWNER, number, keep_both=True)
    assert sorted(facts().values()) == ["blue car", "green car"]


def test_a_members_share_waits_for_the_owner_and_no_other_member_sees_it(core, tool, facts):
    result = tool("create", LIN, parent_uri="home", title="bins", content="Bins go out on Monday", shared=True)
    number = result["proposal"]
    assert result["saved"] is False and facts(ZHOU) == {}
    assert [len(approvals.listing(core, scope)) for scope in (OWNER, LIN, ZHOU)] == [1, 1, 0]
    assert refusal(approvals.approve, core, LIN, number) == "forbidden"
    assert refusal(approvals.reject, core, ZHOU, number) == "not_found"
    assert refusal(approvals.edit, core, LIN, number, "A text that the owner has not seen") == "forbidden"
    assert [approvals.details(core, scope, number).can_edit for scope in (OWNER, LIN)] == [True, False]
    approvals.approve(core, OWNER, number)
    assert facts(ZHOU) == {"core://home/bins": "Bins go out on Monday"}
    assert provenance.why(core, ZHOU, "home/bins")[0].version.author == "telegram:1"


def test_a_cron_job_keeps_its_notes_and_proposes_the_rest_to_its_creator_alone(core, tool, facts):
    assert tool("create", JOB, parent_uri="cron://digest", content="last seen: item 7")["created"]
    numbers = {tool("create", JOB, parent_uri="news", title="rate", content="Rates rose")["proposal"] for _ in "ab"}
    assert tool("update", JOB, uri="core://missing", content="x")["code"] == "not_found"
    (number,) = numbers
    assert facts(LIN) == {} and approvals.listing(core, OWNER) == []
    assert refusal(approvals.approve, core, JOB, number) == "not_found"
    approvals.approve(core, LIN, number)
    assert facts(LIN) == {"core://news/rate": "Rates rose"}


def test_a_proposed_delete_shows_all_that_would_go(core, tool, facts):
    for name in ("kettle", "teapot"):
        tool("create", parent_uri="kitchen", title=name, content=f"a {name}")
    number = propose(core, OWNER, Write("delete", "core://kitchen"), "outside").id
    assert approvals.details(core, OWNER, number).diff == [("removed", "a kettle\na teapot")]
    assert refusal(approvals.edit, core, OWNER, number, "text") == "bad_argument"
    assert refusal(approvals.approve, core, OWNER, number, keep_both=True) == "bad_argument" and len(facts()) == 2
    assert refusal(approvals.approve, core, replace(OWNER, run="subagent"), number) == "forbidden"
    approvals.approve(core, OWNER, number)
    assert facts() == {}
    approvals.roll_back(core, OWNER, number)
    assert len(facts()) == 2


def test_a_change_to_hermes_own_notes_is_approved_and_rolled_back_in_the_file(core):
    notes.rewrite(core.home, "owner", "MEMORY.md", lambda _: ["Pays by card", "Likes tea"])
    number = propose(core, OWNER, Write("update", "MEMORY.md", "Pays in cash"), "outside", before="Pays by card").id
    approvals.approve(core, OWNER, number)
    assert (core.home / "memories" / "MEMORY.md").read_text() == "Pays in cash\n§\nLikes tea"
    approvals.roll_back(core, OWNER, number)
    assert notes.entries(core.home, "owner", "MEMORY.md") == ["Pays by card", "Likes tea"]

    number = propose(core, OWNER, Write("update", "MEMORY.md", "Pays in cash"), "outside", before="Pays by card").id
    approvals.approve(core, OWNER, number, keep_both=True)
    assert notes.entries(core.home, "owner", "MEMORY.md") == ["Pays by card", "Likes tea", "Pays in cash"]
    approvals.roll_back(core, OWNER, number)
    assert notes.entries(core.home, "owner", "MEMORY.md") == ["Pays by card", "Likes tea"]


def latest_change(core, scope=OWNER, namespace="owner"):
    return Graph(core, scope).read(lambda connection, _: undo.recent(connection, namespace, 1))[0].id


@pytest.mark.parametrize("first", ["undo", "rollback 1"])
@pytest.mark.parametrize("write", [Write("update", "core://kettle", "It is blue"), Write("delete", "core://kettle")])
def test_review_follows_every_undo_and_redo(core, tool, mem, facts, write, first):
    tool("create", parent_uri="", title="kettle", content="It is red")
    before = facts()
    approvals.approve(core, OWNER, propose(core, OWNER, write, "conflict").id)
    after = facts()
    mem(first)
    for is_in_force in (False, True, False, True, False, True):
        status, details = "approved" if is_in_force else "rolled_back", approvals.details(core, OWNER, 1)
        assert (details.proposal.status, details.can_roll_back) == (status, is_in_force)
        assert facts() == (after if is_in_force else before) and len(approvals.listing(core, OWNER, status)) == 1
        mem(f"undo {latest_change(core)}")
    mem(f"undo {latest_change(core)}")
    assert approvals.roll_back(core, OWNER, 1).status == "rolled_back" and facts() == before


def test_a_member_sees_that_their_share_was_undone(core, mem):
    mem("share The bins go out on Monday", LIN)
    mem("ok 1")
    assert approvals.get(core, LIN, 1).status == "approved"
    mem("undo shared")
    assert approvals.get(core, LIN, 1).status == "rolled_back"


def test_a_rollback_is_not_offered_while_a_later_change_is_in_the_way(core, tool, mem):
    approvals.approve(core, OWNER, propose(core, OWNER, Write("create", "core://", "red kettle", title="k"), "rule").id)
    tool("update", uri="core://k", content="blue kettle")
    assert not approvals.details(core, OWNER, 1).can_roll_back
    mem("undo")
    assert approvals.details(core, OWNER, 1).can_roll_back


def test_long_lists_come_in_pages_and_are_decided_in_bulk(core):
    def file(connection):
        for number in range(260):
            add(connection, "owner", "owner", Write("create", "core://notes", f"Jar {number} is full"), "import")

    core.database.write(file, "owner")
    lins = propose(core, LIN, Write("create", "core://notes", "Lin keeps bees"), "candidate").id
    assert all(one.proposal.status == "rejected" for one in bulk.reject(core, OWNER, [*range(11, 41), 1]))
    waiting = [lists.page(core, OWNER, offset=offset, limit=100) for offset in (0, 100, 200, 300)]
    assert [one.id for page in waiting for one in page.proposals] == [*range(260, 40, -1), *range(10, 1, -1)]
    assert {(page.total, page.waiting, page.decided) for page in waiting} == {(229, 229, 31)}
    decided = lists.page(core, OWNER, decided=True, limit=2)
    assert ([one.id for one in decided.proposals], decided.total) == ([1, 40], 31)
    assert len(approvals.listing(core, OWNER)) == 229 and refusal(lists.page, core, OWNER, offset=-1) == "bad_argument"

    results = bulk.approve(core, OWNER, [2, 1, lins, 3, 2])
    assert [(one.number, one.error.code if one.error else one.proposal.status) for one in results] == [
        (2, "approved"),
        (1, "already_decided"),
        (lins, "not_found"),
        (3, "approved"),
    ]
    assert [(page.waiting, page.decided) for page in [lists.page(core, LIN)]] == [(1, 0)]
