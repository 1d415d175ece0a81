from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hermes_memory_os import MemoryOS, Scope, Turn
from hermes_memory_os.search import feed
from hermes_memory_os.search.documents import Document
from hermes_memory_os.search.query import Query
from hermes_memory_os.search.scoring import find
from hermes_memory_os.search.shelf import Shelf
from tests.rig.sentences import sentences

MAY = datetime(2023, 5, 8, 12, tzinfo=UTC)


@pytest.fixture
def memory(plain):
    return plain.memory(Scope.owner())


def ids(memory, query):
    return [hit.id for hit in memory.search_evidence(query)]


@pytest.mark.parametrize(
    ("session", "hours", "found"), [("s", 0, True), ("other", 0, False), ("", 0, False), ("s", 48, False)]
)
def test_an_answer_is_found_by_its_question_only_within_one_conversation(memory, session, hours, found):
    memory.record([Turn("question", "s", "Lin", "Which ferry did you take?", MAY)])
    memory.record([Turn("answer", session, "Mei", "The early one", MAY + timedelta(hours=hours))])
    assert ids(memory, "ferry") == ["question"] + ["answer"] * found


def test_the_speaker_and_the_days_that_a_query_names_come_first(memory):
    said = {"lin": ("Lin", "", 0), "mei": ("Mei", "", 60), "told": ("周宁", " two weeks ago", 130)}
    memory.record(
        Turn(name, name, speaker, f"Went hiking{when}", MAY + timedelta(days))
        for name, (speaker, when, days) in said.items()
    )
    expected = {
        "Lin": "lin",
        "Mei": "mei",
        "周宁": "told",
        "in May 2023": "lin",
        "7月": "mei",
        "on 1 September": "told",
    }
    assert {words: ids(memory, f"go hike {words}")[0] for words in expected} == expected


def test_a_large_store_loads_in_pages_and_ranks_as_the_process_that_wrote_it(memory, plain_home, monkeypatch):
    turns = [Turn(str(n), str(n // 7), "", text, MAY) for n, text in enumerate(sentences(300))]
    for start in range(0, 300, 20):
        memory.record(turns[start : start + 20])
        expected = memory.search_evidence("王芳在宁波订了车票")
    monkeypatch.setattr(feed, "PAGE", 50)
    monkeypatch.setattr(feed, "_PAGE", feed._PAGE.limit(50))
    with MemoryOS.open(plain_home) as later:
        assert later.memory(Scope.owner()).search_evidence("王芳在宁波订了车票") == expected


WORDS = st.lists(st.sampled_from(["red", "green", "blue"]), max_size=4).map(" ".join)
EDITS = st.tuples(st.integers(1, 9).map(str), st.none() | st.tuples(WORDS, st.sampled_from(["", "a", "b"])))


@settings(max_examples=40)
@given(st.lists(EDITS, min_size=10, max_size=40))
def test_a_shelf_ranks_after_any_edits_as_one_that_is_built_at_once(edits):
    edited, whole, records = Shelf(), Shelf(), {}
    for key, record in edits:
        records.pop(key, None)
        if record:
            records[key] = Document(record[0], session=record[1], time=MAY).encode()
        edited.update([key], [(key, records[key])] if record else [])
    whole.update([], list(records.items()))
    found = [find({"": shelf}, Query.parse("red green"), 99).matches for shelf in (edited, whole)]
    assert {m.key: m.score for m in found[0]} == pytest.approx({m.key: m.score for m in found[1]}, rel=1e-4)
