"""Any version of a fact can be brought back from its history."""

import pytest

from hermes_memory_os import MemoryOSError, Scope
from hermes_memory_os.graph import edits, restoring
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.graph.versions import Draft
from hermes_memory_os.kernel.uri import Uri
from hermes_memory_os.kernel.writes import Origin
from tests.capture.conftest import core, facts, mem, talk

__all__ = ["core", "facts", "mem", "talk"]

OWNER, LIN = Scope.owner(), Scope.direct("telegram", "1")
URI = "core://home/kettle"


@pytest.fixture
def kettle(tool):
    """Saves each text in turn, and returns the ids of the versions."""

    def save(first, *later, scope=None, **options):
        ids = [tool("create", scope, parent_uri="home", title="kettle", content=first, **options)["memory_id"]]
        return ids + [tool("update", scope, uri=URI, content=text, **options)["memory_id"] for text in later]

    return save


@pytest.fixture
def restore(core):
    return lambda version_id, scope=OWNER: restoring.restore(Graph(core, scope), version_id)


def test_an_old_version_comes_back_as_a_change_that_can_be_undone(core, kettle, restore, facts, mem, tool):
    red, *_ = kettle("The kettle is red", "The kettle is blue", "The kettle is green")
    graph = Graph(core, OWNER)
    node_id = graph.find(Uri.stored(URI)).version.node_id
    graph.change(lambda change: edits.pin(change, node_id, "in"))
    assert [restoring.is_restorable(graph, one) for one in graph.history(Uri.stored(URI))] == [False, True, True, True]
    saved = restore(red)
    assert saved.changed and saved.version.pin == "in" and facts() == {URI: "The kettle is red"}
    assert [hit["uri"] for hit in tool("search", query="red")["results"]] == [URI]
    assert not restore(red).changed and len(graph.history(Uri.stored(URI))) == 5
    assert "restore" in mem("undo") and facts() == {URI: "The kettle is green"}


def test_a_deleted_fact_comes_back_with_its_names_and_without_its_neighbours(kettle, restore, facts, mem, tool):
    red, _ = kettle("The kettle is red", "The kettle is blue")
    tool("create", parent_uri=URI, title="lid", content="The lid is loose")
    tool("glossary_add", node_uri=URI, keyword="bubbles")
    for alias in ("core://pot", "core://boiler"):
        tool("alias", uri=URI, alias_uri=alias)
    tool("delete", uri="core://home")
    tool("create", parent_uri="", title="boiler", content="The boiler is new")
    restore(red)
    assert facts() == {URI: "The kettle is red", "core://boiler": "The boiler is new"}
    assert tool("read", uri="core://pot")["content"] == "The kettle is red"
    assert [hit["uri"] for hit in tool("search", query="bubbles")["results"]] == [URI]
    mem("undo")
    assert list(facts()) == ["core://boiler"]


def test_an_ended_fact_holds_again(kettle, restore):
    (ended,) = kettle("The kettle is on loan", valid_until="2001-01-01")
    assert restore(ended).version.valid_until is None


def test_where_a_new_fact_took_the_name_it_gets_the_text(kettle, restore, facts, mem, tool):
    (red,) = kettle("The kettle is red")
    tool("delete", uri=URI)
    kettle("The kettle is steel")
    restore(red)
    assert facts() == {URI: "The kettle is red"}
    mem("undo")
    assert facts() == {URI: "The kettle is steel"}


def test_where_an_alias_took_the_name_it_comes_back_beside_it(kettle, restore, facts, tool):
    (red,) = kettle("The kettle is red")
    tool("delete", uri=URI)
    tool("create", parent_uri="", title="urn", content="The urn is tall")
    tool("alias", uri="core://urn", alias_uri=URI)
    restore(red)
    assert facts() == {"core://urn": "The urn is tall", f"{URI}-2": "The kettle is red"}


def test_neither_erased_text_nor_another_persons_comes_back(kettle, restore, facts, mem, tool):
    red, blue, green, _ = kettle(*(f"The kettle is {colour}" for colour in ("red", "blue", "green", "black")))
    shared, _ = kettle("Our kettle is old", "Our kettle is new", shared=True)
    lins, _ = kettle("Lin's kettle is pink", "Lin's kettle is grey", scope=LIN)
    mem("forget red")
    mem("forget yes")
    tool("purge", memory_id=blue)
    for version_id, scope in [(red, OWNER), (blue, OWNER), (lins, OWNER), (green, LIN), (shared, LIN), (2**70, OWNER)]:
        with pytest.raises(MemoryOSError) as raised:
            restore(version_id, scope)
        assert raised.value.code == "not_found"
    assert restore(green).changed and restore(shared).version.shared and restore(lins, LIN).changed


def test_a_secret_that_was_masked_stays_masked(core, kettle, restore, tool):
    graph = Graph(core, OWNER)
    stray = graph.change(
        lambda change: edits.create(
            change, Uri("core", ("home",)), "kettle", Draft("The app's password is Tr0ub4dor&3")
        ),
        origin=Origin(via="import"),
    )
    tool("update", uri=URI, content="The kettle has an app")
    assert "Tr0ub4dor" not in graph.for_model(restore(stray.version.id).version).content
