"""What forgetting and sharing make of a name that nobody chose."""

from hermes_memory_os import Scope
from hermes_memory_os.graph import edits
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.graph.versions import Draft
from hermes_memory_os.kernel.uri import Uri
from tests.erase.test_forgetting import rows_holding

LIN, ZHOU = (Scope.direct("telegram", user) for user in "12")


def test_a_fact_outlives_a_forgotten_word_that_only_its_outdated_name_holds(core, tool, mem, facts):
    uri = tool("create", parent_uri="notes", content="Biscuit is our dog")["uri"]
    tool("update", uri=uri, content="Our dog is Rex")
    tool("update", uri=uri, content="Our dog is Max")
    assert uri in mem("forget Biscuit") and rows_holding(core, "biscuit")
    mem("forget yes")
    assert facts() == {"core://notes/dog": "Our dog is Max"} and not rows_holding(core, "biscuit")
    assert "core://notes/dog" in mem("search Max") and "Rex" in mem("undo")


def test_a_running_number_takes_no_fact_but_a_title_does(tool, mem, facts):
    for colour in "abcdefghijkl":
        tool("create", parent_uri="notes", content=f"The kettle is {colour}")
    tool("create", parent_uri="notes", title="locker-12", content="By the stairs")
    mem("forget 12")
    mem("forget yes")
    assert len(facts()) == 12 and "core://notes/kettle-12" in facts()
    assert "kettle-12" in mem("history")


def test_sharing_replaces_only_the_same_persons_copy_of_the_same_fact(tool, mem, facts):
    for number, title in enumerate(["", "car"], 1):
        saved = tool("create", LIN, parent_uri="notes", title=title, content=f"I live in Oslo {number}")
        mem(f"share {saved['uri']}", LIN)
        mem(f"ok {number}")
    for title, text in [("", "I live in Lisbon"), ("car", "The car is red")]:
        mem(f"share {tool('create', parent_uri='notes', title=title, content=text)['uri']}")
    tool("update", uri="notes/home", content="I live in Porto")
    mem("share core://notes/home")
    assert facts(ZHOU) == {
        "core://notes/home": "I live in Oslo 1",
        "core://notes/car": "I live in Oslo 2",
        "core://notes/home-2": "I live in Porto",
        "core://notes/car-2": "The car is red",
    }


def test_a_shared_fact_has_its_labels_without_project_and_pin(core, mem):
    labels = {"kind": "routine", "day": "2027-01-07", "repeats": "weekly:thu", "occasions": "plans", "keywords": "练琴"}
    draft = Draft("Leo has piano on Thursdays", project="kite", pin="in", **labels)
    saved = Graph(core, LIN).change(lambda change: edits.create(change, Uri("core"), "", draft))
    mem(f"share {saved.version.uri}", LIN)
    mem("ok 1")
    assert Graph(core, ZHOU).find(Uri.stored(saved.version.uri)).version.draft == Draft(draft.content, **labels)
