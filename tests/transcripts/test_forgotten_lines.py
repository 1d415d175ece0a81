"""What a conversation that goes on is sent after a `forget`, in the forms that Hermes gives its messages."""

import json
import sqlite3
from contextlib import closing

import pytest

from hermes_memory_os import Scope
from hermes_memory_os.erase import forgetting
from hermes_memory_os.transcripts.forgotten_lines import PLACEHOLDER, marks_for, without_forgotten

SCHEMA = """
CREATE TABLE sessions (id, source, user_id, parent_session_id, end_reason, model_config, title);
CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id, role, content, tool_calls, api_content, reasoning);
INSERT INTO sessions (id, source, parent_session_id)
    VALUES ('s', 'cli', NULL), ('next', 'cli', 's'), ('other', 'cli', NULL);
"""
PHOTO = [{"type": "text", "text": "This is Andrea"}, {"type": "image_url", "image_url": {"url": "data:AAAA"}}]
BLOCK = "<memory-os>\n- core://user/city [#1, 2026-01-01] Lisbon\n- core://pets [#2, 2026-01-01] A cat\n</memory-os>"


def user(content):
    return {"role": "user", "content": content}


@pytest.fixture
def forget(plain, plain_home):
    """Store rows of role, content and further columns, forget, and return the conversation's marks."""

    def run(what, *rows):
        with closing(sqlite3.connect(plain_home / "state.db", isolation_level=None)) as store:
            store.executescript(SCHEMA)
            padded = [(*row, None, None, None)[:5] for row in rows]
            store.executemany("INSERT INTO messages VALUES (NULL, 's', ?, ?, ?, ?, ?)", padded)
        forgetting.erase(plain._core, Scope.owner(), forgetting.plan(plain._core, Scope.owner(), what))
        return marks_for(plain_home, "s")

    return run


@pytest.mark.parametrize(
    ("what", "stored", "sent"),
    [
        ("Andrea", "Andrea is ill", "[Tue 2026-04-28 13:40] [Lin] Andrea is ill\n\nAnother plugin's text"),
        ("Andrea", "\x00json:" + json.dumps(PHOTO), PHOTO),
        ("Andrea", "This is Andrea\n[screenshot]", PHOTO),
        ("Andrea Rossi", "I met Andrea\nRossi", "I met Andrea\nRossi"),
        ("甲狀腺", "周五复查甲状腺", "周五复查甲状腺"),
    ],
)
def test_a_message_goes_with_its_answer_and_the_next_turn_stays(forget, plain_home, what, stored, sent):
    marks = forget(what, ("user", stored))
    later = [user("Thanks"), {"role": "assistant", "content": "OK"}]
    shown = without_forgotten([user(sent), {"role": "assistant", "content": "Poor her"}, *later], marks)
    assert shown == [user(PLACEHOLDER), {"role": "assistant", "content": PLACEHOLDER}, *later]
    assert marks_for(plain_home, "next") == marks and not marks_for(plain_home, "other")


@pytest.mark.parametrize(("query", "thought"), [("甲状腺", "Look"), ("it", "About 甲状腺")])
def test_a_call_or_a_thought_goes_and_still_has_its_result(forget, query, thought):
    def calls(**style):
        return [{"id": "c1", "function": {"name": "web_search", "arguments": json.dumps({"q": query}, **style)}}]

    marks = forget("甲状腺", ("assistant", "", json.dumps(calls()), None, thought))
    asking = {"role": "assistant", "tool_calls": calls(ensure_ascii=False), "reasoning_content": thought}
    result = {"role": "tool", "tool_call_id": "c1", "content": "A gland"}
    call, answer = without_forgotten([asking | {"reasoning_details": [{"text": thought}]}, result], marks)
    assert "甲状腺" not in str(call) and call["tool_calls"][0]["id"] == answer["tool_call_id"]
    assert answer["content"] == PLACEHOLDER


def test_a_fact_leaves_what_was_recalled_and_a_summary_line_by_line(plain, forget):
    plain.memory(Scope.owner()).create("core://user", "Lisbon", title="city")
    summary = "[CONTEXT SUMMARY]\nSaved core://user/city: Lisbon\nThe build is green"
    marks = forget("core://user/city", ("user", summary), ("user", "Hi", None, f"Hi\n\n{BLOCK}"))
    shown = str(without_forgotten([user(summary), user(f"Hi\n\n{BLOCK}")], marks))
    assert "Lisbon" not in shown and all(kept in shown for kept in ("build is green", "Hi", "A cat"))


def test_the_running_turn_keeps_what_is_said_anew_but_not_an_unanswered_message_joined_to_it(forget):
    marks = forget("Andrea", ("user", "Andrea is ill"))
    assert without_forgotten([user("Andrea is ill\n\nHello")], marks, "Hello") == [user("\nHello")]
    assert without_forgotten([user("Andrea is ill")], marks, "Andrea is ill") == [user("Andrea is ill")]
