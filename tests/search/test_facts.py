import pytest
from sqlalchemy import select, update

from hermes_memory_os import MemoryOS, Scope
from hermes_memory_os.search import feed
from hermes_memory_os.search.documents import ENCODING
from hermes_memory_os.storage.database import EVERYONE
from tests.rig.sentences import fill, sentences

FACT = "周宁把NAS备份改到了周六"
LIN = Scope.direct("telegram", "1")


def test_a_fact_is_found_among_a_thousand_however_the_query_is_written(system):
    fill(system, Scope.owner(), sentences(1000))
    memory = system.memory(Scope.owner())
    memory.create("", FACT)
    for query in ("周宁", "nas", "ＮＡＳ", "備份", "备份是哪天来着？"):
        assert FACT in [hit.text for hit in memory.search(query, limit=3)], query


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("C++", ["I write C++ 🙂"]),
        ("c#", ["She writes C#"]),
        ("🙂", ["I write C++ 🙂"]),
        ("a-b", ["run the a-b test at the Café"]),
        ("running cafe", ["run the a-b test at the Café"]),
        *((query, []) for query in ('"', "'", "", "  ", "%", "the", "\x00", "\ud800")),
    ],
)
def test_odd_queries_raise_nothing_and_find_what_they_should(plain, query, expected):
    fill(plain, Scope.owner(), ["I write C++ 🙂", "She writes C#", "run the a-b test at the Café"])
    assert [hit.text for hit in plain.memory(Scope.owner()).search(query)] == expected


def test_one_persons_words_never_affect_anothers_scores_but_shared_ones_do(system, tool):
    def score():
        return system.memory(LIN).search("kettle")[0].score

    fill(system, LIN, ["kettle", "teapot"])
    alone = score()
    fill(system, Scope.owner(), [f"kettle {number}" for number in range(20)])
    assert score() == alone
    tool("create", parent_uri="", content="an old kettle that is shared", shared=True)
    assert score() != alone


def test_records_of_another_analyser_are_analysed_again_and_stored(system, home):
    system.memory(LIN).create("", "kettle")
    database = system._core.database
    assert b"kettle" not in database.read(lambda connection: connection.scalar(select(feed.records.c.terms)), EVERYONE)
    database.write(
        lambda connection: connection.execute(update(feed.records).values(analyser=0, terms=b"junk")), EVERYONE
    )
    with MemoryOS.open(home) as later:
        assert len(later.memory(LIN).search("kettle")) == 1
    assert database.read(lambda connection: connection.scalar(select(feed.records.c.analyser)), EVERYONE) == ENCODING


def test_idle_indexes_leave_memory_and_come_back_when_needed(plain_home):
    (plain_home / "config.yaml").write_text("memory_os: {search: {memory_mb: 0}}")
    with MemoryOS.open(plain_home) as system:
        people = [system.memory(Scope.direct("telegram", str(number))) for number in range(5)]
        for memory in people * 2:
            memory.create("", "kettle")
            assert len(memory.search("kettle")) == 1
        assert len(system._core.indexes._cache) == 2
