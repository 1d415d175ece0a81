# audit: ignore-file[secret]
"""The shapes of ``state.db`` that are slow to get from real Hermes. tests/e2e/test_transfer.py imports a real one."""

import json
import os
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest

from hermes_memory_os import Scope, Turn
from hermes_memory_os.people import conversations

LIN, MEI, FAMILY = Scope.direct("telegram", "1"), Scope.direct("telegram", "2"), Scope.room("telegram", "-100")
MAY = datetime(2026, 5, 1, tzinfo=UTC).timestamp()
_SESSION = "id, source, user_id, chat_id, chat_type, parent_session_id, started_at, ended_at"


def write(home, sessions):
    with closing(sqlite3.connect(home / "state.db")) as state, state:
        state.execute(f"CREATE TABLE sessions ({_SESSION})")
        state.execute(
            "CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id, role, content, tool_calls, timestamp, active)"
        )
        for name, (details, *texts) in sessions.items():
            row = dict.fromkeys(_SESSION.split(", ")) | {"id": name, "started_at": MAY} | details
            state.execute(f"INSERT INTO sessions VALUES ({', '.join('?' * len(row))})", list(row.values()))
            for place, text in enumerate(texts):
                message = name, "assistant" if place % 2 else "user", text, MAY + place, "taken back" not in text
                state.execute("INSERT INTO messages VALUES (NULL, ?, ?, ?, NULL, ?, ?)", message)


def said(profile, scope):
    return sorted(
        turn.text for turn in profile.system.memory(scope).search_evidence("kettle", 50) if "kettle" in turn.text
    )


def test_each_conversation_goes_to_its_person_or_room_and_holds_only_their_words(profile):
    direct = {"source": "telegram", "user_id": "1", "chat_type": "dm"}
    image = "\x00json:" + json.dumps([{"type": "text", "text": "kettle photo"}, {"type": "image_url"}])
    write(
        profile.home,
        {
            "cli": ({"source": "cli", "ended_at": MAY + 9}, "my kettle", "a kettle reply\n\n[memory-os] Saved."),
            "compacted": (
                {"source": "cli", "parent_session_id": "cli", "started_at": MAY + 9},
                "my kettle",
                "a kettle reply",
                image,
            ),
            "subagent": ({"source": "cli", "parent_session_id": "cli", "started_at": MAY + 1}, "a subagent's kettle"),
            "cron": ({"source": "cron"}, "a job's kettle"),
            "dm": (direct, '[Replying to: "a quoted kettle"]\n\nLin\'s kettle', "ok", "kettle, taken back"),
            "group": (direct | {"chat_type": "group", "chat_id": "-100"}, "[林] the family's kettle"),
            "listed": (
                {"source": "telegram", "user_id": "2"},
                "Mei's kettle key is sk-abcdefghijklmnopqrstuvwxyz123456",
            ),
            "unmarked": ({"source": "telegram", "user_id": "2"}, "a kettle in some chat"),
            "spanning": (direct, "kettle before the plugin", "ok", "kettle while paused"),
        },
    )
    (profile.home / "sessions").mkdir()
    listed = {"key": {"session_id": "listed", "origin": {"chat_type": "dm", "user_id": "2"}}}
    (profile.home / "sessions" / "sessions.json").write_text(json.dumps(listed))
    profile.system.memory(LIN).record([Turn("live", "spanning", "", "hello", datetime.fromtimestamp(MAY + 1.5, UTC))])

    assert sorted(profile("import", "conversations")["left_out"].values()) == [1, 1, 2]
    assert said(profile, Scope.owner()) == ["a kettle reply", "kettle photo", "my kettle"]
    assert said(profile, LIN) == ["Lin's kettle", "kettle before the plugin"]
    assert said(profile, FAMILY) == ["the family's kettle"]
    (masked,) = said(profile, MEI)
    assert "sk-abc" not in masked
    assert profile("import", "conversations", "--assume-direct")["counts"]["turns"]["new"] == 1
    assert "a kettle in some chat" in said(profile, MEI)


def test_words_that_were_forgotten_before_the_first_import_stay_out(profile):
    write(profile.home, {"cli": ({"source": "cli"}, "Andrea's kettle", "her kettle", "my kettle", "ok")})
    with closing(sqlite3.connect(profile.home / "state.db")) as state:
        for column in ("title", "end_reason", "model_config"):
            state.execute(f"ALTER TABLE sessions ADD COLUMN {column}")
    assert profile("forget", "Andrea", "--yes")["erased"]
    profile("import", "conversations")
    assert said(profile, Scope.owner()) == ["my kettle"]
    profile("import", "conversations", "--also-forgotten")
    assert "Andrea's kettle" in said(profile, Scope.owner())


@pytest.mark.parametrize("sign", ["setup", "another session"])
def test_a_forgotten_first_turn_does_not_come_back(profile, sign):
    texts = "kettle before the plugin", "ok", "kettle, forgotten", "ok", "hello"
    write(profile.home, {"chat": ({"source": "telegram", "user_id": "1", "chat_type": "dm"}, *texts)})

    def saw(scope, session, second):
        conversations.record(profile.system._core, scope, session)
        profile.system.memory(scope).record([Turn("live", session, "", "hi", datetime.fromtimestamp(second, UTC))])

    saw(LIN, "chat", MAY + 4)
    if sign == "setup":
        (profile.data / "setup.json").write_text("{}")
        os.utime(profile.data / "setup.json", (MAY + 1.5, MAY + 1.5))
    else:
        saw(MEI, "other", MAY + 1.5)
    profile("import", "conversations")
    assert said(profile, LIN) == ["kettle before the plugin"]
