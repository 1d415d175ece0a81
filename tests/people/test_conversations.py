import pytest

from hermes_memory_os import Scope
from hermes_memory_os.errors import MemoryOSError
from hermes_memory_os.people import conversations, links
from hermes_memory_os.people.conversations import Session
from hermes_memory_os.scope import NOBODY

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
    check = conversations.check_not_continued_in_private
    for scope in (ROOM, ZHOU):
        conversations.record(core, scope, "restored")
        conversations.record(core, scope, scope.audience)
        check(core, scope, scope.audience)
        conversations.record(core, Scope.owner(), scope.audience)
    check(core, ZHOU, "restored")
    for scope, session in ((ROOM, "restored"), (ROOM, "room"), (ZHOU, "direct")):
        with pytest.raises(MemoryOSError, match="Send /new"):
            check(core, scope, session)
    configure(own_rooms=["telegram:-5"])
    check(core, ROOM, "room")
