import pytest
from sqlalchemy import event

from hermes_memory_os import Scope
from hermes_memory_os.graph import edits
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.graph.naming import name_for
from hermes_memory_os.graph.versions import Draft
from hermes_memory_os.kernel.uri import Uri

NOTES = Uri("core", ("notes",))


@pytest.fixture
def graph(system):
    return Graph(system._core, Scope.owner())


@pytest.mark.parametrize(
    ("name", "texts"),
    [
        ("leo-piano", ["Leo has piano on Thursdays", "Leo has piano Fridays at 5pm"]),
        ("favourite-colour", ["My favourite colour is blue", "Favourite colour: green"]),
        ("home", ["I live in Lisbon", "User lives in Porto", "[Lin] I now live in Oslo"]),
        ("leo-allergy", ["Leo is allergic to nuts"]),
        ("work-laptop", ["My work laptop is a ThinkPad"]),
        ("wifi", ["The wifi password is sunshine", "WiFi密码是sunshine"]),
        ("门锁", ["门锁密码在抽屉里"]),
        ("豆豆练琴", ["豆豆周四练琴", "豆豆每周五下午三点练琴"]),
        ("住址", ["我住在上海", "我搬到了深圳"]),
        ("老婆工作", ["我老婆在华为上班"]),
        ("手机号", ["我的手机号13800138000"]),
        ("note", ["kettle", "🙂", "4411 2468", "a/b ../c", "x" * 500 + " y", "Sunshine! The password is Sunshine"]),
    ],
)
def test_a_name_says_what_a_fact_is_about_whatever_its_value(name, texts):
    assert {name_for(text) for text in texts} == {name}


def test_names_are_numbered_in_few_queries_and_a_deleted_one_is_not_given_out_again(graph):
    def fill(change):
        saved = [edits.add(change, NOTES, "", Draft(f"The code is {number}")) for number in range(300)]
        change.record("import", NOTES)
        return [Uri.stored(one.version.uri).name for one in saved]

    def next_name(change):
        queries = []
        event.listen(change.connection, "before_execute", lambda *_: queries.append(1))
        return edits.unused_name(change, NOTES, "code"), len(queries)

    assert graph.change(fill) == ["code", *(f"code-{number}" for number in range(2, 301))]
    graph.change(lambda change: edits.delete(change, NOTES.child("code-300")))
    name, queries = graph.change(next_name)
    assert name == "code-301" and queries < 10


def test_a_made_up_name_adds_nothing_to_search_but_a_title_does(graph):
    for title, text in [("", "Leo has piano on Mondays"), ("", "Leo has piano on Fridays"), ("room-7", "It is cold")]:
        graph.change(lambda change, title=title, text=text: edits.create(change, NOTES, title, Draft(text)))
    graph.change(lambda change: edits.create(change, NOTES, "node-9", Draft("Leo has piano on Sundays")))
    scores = [hit.score for hit in graph.search("piano", 5)]
    assert scores == pytest.approx([scores[0]] * 3)
    assert not graph.search("2", 5) and graph.search("room 7", 5)
