import pytest

from hermes_memory_os import Scope
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.people import conversations, links, private_turns, slash_commands
from hermes_memory_os.people.slash_commands import SlashCommand

LIN, ZHOU, MEI = (Scope.direct("telegram", user) for user in "123")
ROOM = Scope.room("telegram", "-5", speaker="2")


@pytest.fixture
def allowed(core, configure):
    """Who may send the line: Lin is the owner, Zhou a member, and Mei is restricted."""
    configure(role_of={"telegram:2": "member"}, open_commands=["/Bus_Times"])
    links.link(core, LIN.account, "owner")

    def may(scope, command):
        try:
            slash_commands.check(core, scope, command)
        except MemoryOSError as error:
            assert error.code == "forbidden"
            return False
        return True

    def who(line, source="hermes", **facts):
        name, _, arguments = line.removeprefix("/").partition(" ")
        return [scope for scope in (LIN, ZHOU, MEI) if may(scope, SlashCommand(name, source, arguments, **facts))]

    return who


@pytest.mark.parametrize(
    "line",
    [
        *("/approvals off", "/pause", "/insights", "/login", "/usage reset", "/restart", "/personality pirate"),
        *("/fast", "/busy queue", "/learn a lesson", "/loop 5m /pause", "/heartbeat 5m hello", "/added-later"),
        *("/model big --global", "/model big \u2014global", "/model big--global", "/model big --added-later"),
        *("/reasoning high --global", "/reasoning show", "/reasoning"),
    ],
)
def test_what_concerns_everyone_or_is_unknown_is_the_owners(allowed, line):
    assert allowed(line) == [LIN]


@pytest.mark.parametrize("line", ["/diff", "/rollback 1", "/kanban list", "/init", "/yolo", "/goal Gate  add make"])
def test_what_does_a_terminals_work_needs_one(allowed, line):
    assert allowed(line) == [LIN, ZHOU]


@pytest.mark.parametrize(
    "line",
    [
        *("/new", "/resume Trip", "/btw why", "/goal gate the garden", "/review", "/reasoning HIGH", "/model"),
        *("/model big --provider relay --session", "/model global.vendor.big"),
    ],
)
def test_what_stays_in_ones_own_conversation_is_everyones(allowed, line):
    assert allowed(line) == [LIN, ZHOU, MEI]


def test_where_hermes_saves_a_model_switch_a_member_has_to_ask_it_not_to(allowed):
    for line in ("/model", "/model big", "/model big --provider --session"):
        assert allowed(line, saves_by_default=True) == [LIN]
    assert allowed("/model big --session", saves_by_default=True) == [LIN, ZHOU, MEI]


def test_a_listed_name_opens_nothing_that_someone_else_answers(allowed):
    for line, source in (("/plan", "plugin"), ("/mem", "quick"), ("/yes", "quick"), ("/plan", "nobody")):
        assert allowed(line, source) == [LIN]
    for line, source in (("/mem", "plugin"), ("/diff", "skill"), ("/yes", "nobody"), ("/bus_times", "quick")):
        assert allowed(line, source) == [LIN, ZHOU, MEI]


def test_a_command_reads_no_conversation_that_holds_anothers_turns_or_notes(core):
    def refusal(name, session, line=()):
        try:
            return slash_commands.check_reading(core, ROOM, SlashCommand(name), session, line)
        except MemoryOSError as error:
            return error.code

    assert [refusal(name, "party") for name in ("save", "undo")] == ["forbidden", None], "it may be older than we are"
    conversations.record(core, ROOM, "party")
    assert refusal("save", "party") is None
    private_turns.mark(core, ZHOU, "party")
    assert refusal("save", "party") == refusal("undo", "branch", ["party"]) == "continued_in_private"
