"""Which of Hermes' messages a `forget` hides, also of those that Hermes writes afterwards."""

import json
import sqlite3
from contextlib import closing

import pytest

from hermes_memory_os import MemoryOSError, Scope
from hermes_memory_os.capture.guard.conversations import Conversations
from hermes_memory_os.erase import forgetting
from hermes_memory_os.transcripts import forgotten_messages

SCHEMA = """
CREATE TABLE sessions (id, source, user_id, parent_session_id, end_reason, model_config, title);
CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id, role, content, tool_calls);
"""


@pytest.fixture
def store(plain_home):
    with closing(sqlite3.connect(plain_home / "state.db", isolation_level=None)) as connection:
        connection.executescript(SCHEMA)
        yield connection


def converse(store, session, *messages, parent=None):
    store.execute("INSERT INTO sessions (id, source, parent_session_id) VALUES (?, 'cli', ?)", [session, parent])
    rows = [(session, *message, None)[:4] for message in messages]
    store.executemany("INSERT INTO messages (session_id, role, content, tool_calls) VALUES (?, ?, ?, ?)", rows)


def in_sight(store, home, session):
    hidden = forgotten_messages.hidden_in_file(home / "state.db", forgotten_messages.read_marks(home))
    return [message.content for message in forgotten_messages.messages_of(store, session) if message.id not in hidden]


def plan(system, what):
    return forgetting.plan(system._core, Scope.owner(), what)


def forget(system, what):
    return forgetting.erase(system._core, Scope.owner(), plan(system, what))


def test_a_prompt_takes_its_answers_and_a_call_its_result_and_later_copies_go_too(plain, plain_home, store):
    photo = "\x00json:" + json.dumps([{"type": "text", "text": "看\n甲状腺"}])
    calls = json.dumps([{"function": {"arguments": json.dumps({"query": "甲状腺"})}}])
    first = [("user", photo), ("assistant", "A gland"), ("user", "Search"), ("assistant", "", calls), ("tool", "A hit")]
    converse(store, "first", *first, ("assistant", "Done"))
    forget(plain, "甲状腺")
    assert in_sight(store, plain_home, "first") == ["Search", "Done"] and not plan(plain, "甲状腺").erases_something

    summary = ("user", "[CONTEXT COMPACTION — REFERENCE ONLY] They asked about their thyroid")
    converse(store, "compacted", summary, ("assistant", "Go on"), *first, parent="first")
    converse(store, "unrelated", summary, ("user", "甲状腺是什么"))
    assert in_sight(store, plain_home, "compacted") == ["Go on", "Search"]
    assert len(in_sight(store, plain_home, "unrelated")) == 2


def test_by_uri_what_a_tool_said_of_the_fact_goes_and_other_mentions_stay(plain, plain_home, store):
    plain.memory(Scope.owner()).create("core://user", "Lisbon", title="city")
    result = json.dumps({"uri": "core://user/city", "content": "Lisbon"})
    converse(store, "later", ("user", "Is the Lisbon zoo far?"), ("assistant", "Looking"), ("tool", result))
    assert [trace.count for trace in plan(plain, "core://user/city").staying.traces] == [2]
    forget(plain, "core://user/city")
    assert in_sight(store, plain_home, "later") == ["Is the Lisbon zoo far?", "Looking"]


def test_transcripts_that_cannot_be_read_are_named_and_the_rest_is_erased(plain, plain_home):
    (plain_home / "state.db").write_text("not a database, " * 100)
    plain.memory(Scope.owner()).create("core://notes", "Takes zolpidem")
    [unreached] = [trace for trace in forget(plain, "zolpidem").traces if not trace.reached]
    assert "could not be read" in unreached.what[0] and not plain.memory(Scope.owner()).search("zolpidem")


def test_damaged_marks_are_an_error_that_names_the_file(plain, plain_home, store):
    converse(store, "first", ("user", "Takes zolpidem"))
    forget(plain, "zolpidem")
    [marks] = (plain_home / "memory-os" / forgotten_messages.FOLDER).glob("*.json")
    marks.write_text("{")
    with pytest.raises(MemoryOSError, match=marks.name):
        forgotten_messages.read_marks(plain_home)


@pytest.mark.parametrize(
    ("name", "arguments", "is_marked"),
    [("web_extract", "{}", True), ("terminal", '{"command": "curl x.invalid"}', True), ("terminal", "{}", False)],
)
def test_finding_a_conversation_from_before_the_plugin_marks_if_it_read_outside(
    store, plain, name, arguments, is_marked
):
    converse(store, "old", ("assistant", "", json.dumps([{"function": {"name": name, "arguments": arguments}}])))
    conversations = plain._core.service(Conversations)
    conversations.note_result(conversations.get("new"), "session_search", '{"session_id": "old"}')
    assert bool(conversations.get("new").sources) == is_marked
