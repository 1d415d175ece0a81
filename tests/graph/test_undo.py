import pytest

from hermes_memory_os import MemoryOSError, Scope
from hermes_memory_os.graph import undo
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.kernel.uri import Uri


@pytest.fixture
def take_back(system):
    return lambda scope=None, **which: Graph(system._core, scope or Scope.owner()).change(
        lambda c: undo.undo(c, **which)
    )


def test_an_older_change_can_be_undone_while_later_ones_stay(tool, take_back):
    tool("create", parent_uri="a", title="b", content="first")
    tool("create", parent_uri="a/b", title="c", content="child")
    take_back(uri=Uri.parse("a/b"))
    assert tool("read", uri="a/b")["content"] == ""
    assert tool("read", uri="a/b/c")["content"] == "child"


def test_a_change_that_a_later_one_builds_on_is_not_undone(tool, take_back):
    tool("create", parent_uri="", title="a", content="first")
    tool("update", uri="a", content="second")
    with pytest.raises(MemoryOSError, match="core://a has changed since"):
        take_back(number=1)
    assert tool("read", uri="a")["content"] == "second"


def test_undoing_an_undo_redoes_and_history_keeps_every_step(tool, take_back):
    tool("create", parent_uri="", title="a", content="first")
    tool("update", uri="a", content="second")
    take_back()
    take_back(number=3)
    assert take_back().action == "update"
    history = tool("read", uri="a", history=True)["history"]
    assert [version["content"] for version in history] == ["first", "second", "first", "second", "first"]


def test_nobody_can_undo_another_persons_change(tool, take_back):
    tool("create", parent_uri="", title="a", content="first")
    with pytest.raises(MemoryOSError, match="left to undo"):
        take_back(Scope.direct("telegram", "1"), number=1)
    assert take_back(number=1).uri == "core://a"


def test_a_subtree_comes_back_without_the_fact_that_was_purged(tool, take_back):
    purged, _ = (tool("create", parent_uri="top", title=name, content=name) for name in "ab")
    tool("delete", uri="top")
    tool("purge", memory_id=purged["memory_id"])
    take_back()
    assert [child["name"] for child in tool("list", uri="top")["children"]] == ["b"]
