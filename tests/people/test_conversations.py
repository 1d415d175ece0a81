import sqlite3
from contextlib import closing

import pytest

from hermes_memory_os import Scope
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.scope import NOBODY
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.people import conversations, links, private_turns
from hermes_memory_os.transcripts.sessions import Session, line_of

LIN, ZHOU, ROOM = Scope.direct("telegram", "1"), Scope.direct("telegram", "2"), Scope.room("telegram", "-5")
SESSIONS = [
    Session("terminal", platform="cli"),
    Session("unknown", platform="api_server"),
    Session("earlier", platform="telegram", user_id="2"),
    Session("compacted", parent="earlier", platform="telegram"),
    Session("same digits", platform="discord", user_id="2"),
    Session("group", platform="telegram", user_id="2", chat_type="group", chat_id="-5"),
    Session("topic", platform="telegram", user_id="2"),
    Session("mixed", platform="telegram", user_id="1"),
    Session("loop", parent="loop", platform="Not a platform", user_id="2"),
]


def test_a_conversation_shows_to_whoever_had_all_its_turns_and_one_of_unknown_origin_only_at_the_machine(system):
    core = system._core
    links.link(core, LIN.account, "owner")
    for scope, session in ((ROOM, "topic"), (ROOM, "topic"), (LIN, "mixed"), (ZHOU, "mixed")):
        conversations.record(core, scope, session)
    assert [conversations.visible(core, scope, SESSIONS) for scope in (Scope.owner(), LIN, ZHOU, ROOM, NOBODY)] == [
        {"terminal", "unknown", "loop"},
        {"terminal"},
        {"earlier", "compacted"},
        {"group", "topic"},
        set(),
    ]
    links.link(core, ZHOU.account, "owner")
    assert conversations.visible(core, LIN, SESSIONS) == {"terminal", "earlier", "compacted", "mixed"}


def test_a_chat_does_not_go_on_after_private_turns_unless_it_is_the_owners_own_room(core, configure):
    (core.home / "memory-os" / "memory.db").write_bytes(b"the store has no part in this")
    for scope in (ROOM, ZHOU):
        private_turns.mark(core, scope, "restored")
        private_turns.mark(core, scope, scope.audience)
        private_turns.check(core, scope, [scope.audience])
        private_turns.mark(core, Scope.owner(), scope.audience)
    private_turns.check(core, ZHOU, ["restored"])
    for scope, session in ((ROOM, "restored"), (ROOM, "room"), (ZHOU, "direct")):
        with pytest.raises(MemoryOSError, match="Send /new"):
            private_turns.check(core, scope, ["branch", session])
    configure(own_rooms=["telegram:-5"])
    private_turns.check(core, ROOM, ["room"])


def test_a_private_turn_that_the_store_missed_hides_the_conversation_and_its_branch_from_the_room(core):
    sessions = [Session("party"), Session("branch", parent="party")]
    conversations.record(core, ROOM, "party")
    assert conversations.visible(core, ROOM, sessions) == {"party", "branch"}
    private_turns.mark(core, ZHOU, "party")
    assert conversations.visible(core, ROOM, sessions) == set()


def test_a_mark_that_our_folder_cannot_take_outlasts_the_process(core):
    (core.home / "memory-os" / private_turns.FOLDER).write_text("in the folder's way")
    private_turns.mark(core, ZHOU, "party")
    with closing(Core(core.home)) as later:
        assert private_turns.closed_to(later, ROOM, ["party", "other"]) == {"party"}


def test_a_mark_that_cannot_be_written_anywhere_still_holds_in_this_process(core):
    for folder in (core.home / "memory-os" / private_turns.FOLDER, core.home / "memory-os-private-turns"):
        folder.write_text("in the folder's way")
    assert private_turns.closed_to(core, ROOM, ["party"]) == set()
    with pytest.raises(MemoryOSError, match="Cannot write"):
        private_turns.mark(core, ZHOU, "party")
    assert private_turns.closed_to(core, ROOM, ["party"]) == {"party"}


def test_a_conversation_continues_those_it_was_compacted_or_branched_from_but_none_that_was_reset(plain_home):
    with closing(sqlite3.connect(plain_home / "state.db")) as state:
        state.executescript("""
            CREATE TABLE sessions (id, source, parent_session_id, end_reason, model_config);
            INSERT INTO sessions VALUES
                ('first', 'telegram', NULL, 'compression', NULL),
                ('second', 'telegram', 'first', 'session_reset', NULL),
                ('fresh', 'telegram', 'second', NULL, NULL),
                ('branch', 'cli', 'second', NULL, '{"_branched_from": 1}');
        """)
    assert line_of(plain_home, "branch") == {"branch": "cli", "second": "telegram", "first": "telegram"}
    assert line_of(plain_home, "fresh") == {"fresh": "telegram"}
