# audit: ignore-file[secret]
"""/mem profile, pin, unpin and agenda, and the quotations of a search."""

from datetime import UTC, datetime, timedelta
from functools import partial

import pytest

from hermes_memory_os import Scope, Turn
from hermes_memory_os.chat.answer import answer
from hermes_memory_os.graph import browsing, sources, writes
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.kernel.writes import Origin, Write

OWNER, LIN, ZHOU = Scope.owner(), Scope.direct("telegram", "1"), Scope.direct("telegram", "2")
ROOM = Scope.room("telegram", "-5", speaker=LIN.speaker)
ALLERGY, BOILER = "I am allergic to penicillin", "The boiler is behind the pantry"


@pytest.fixture
def mem(system):
    return lambda line, scope=OWNER: answer(system._core, scope, line)


@pytest.fixture
def save(system):
    def create(text, scope=OWNER, parent="core://notes", **fields):
        return writes.save(Graph(system._core, scope), Write("create", parent, text, **fields)).version

    return create


@pytest.fixture
def greeted(system):
    """What a new conversation is told."""
    return lambda scope=OWNER: system.memory(scope).context_for("hello", first_turn=True)


def in_days(number):
    return (datetime.now().astimezone() + timedelta(number)).date().isoformat()


def plan(days):
    return {"kind": "plan", "day": in_days(days)}


def test_help_lists_them(mem):
    assert all(f"`/mem {name}" in mem("help") for name in ("profile", "pin <", "unpin <", "agenda [period]"))


def test_the_profile_is_what_a_new_conversation_gets_and_an_empty_one_says_how_to_begin(mem, save, greeted):
    assert "/mem pin" in mem("profile") and "个人概况还是空的" in mem("profile 看看")
    texts = [ALLERGY, "My wife is Ana", "I prefer window seats"]
    for text in (BOILER, *reversed(texts)):
        save(text)
    for shown in (mem("profile"), greeted()):
        assert sorted(texts, key=shown.index) == texts and BOILER not in shown
    assert "禁忌与限制" in mem("profile 看看")


def test_the_profile_says_what_did_not_fit_and_when_it_is_off(mem, save, configure):
    configure(recall={"profile_chars": 70})
    save(ALLERGY)
    save("I am allergic to latex")
    save(BOILER)
    fitting, left_out = mem("profile").split("Did not fit")
    assert "latex" in fitting and ALLERGY in left_out and "constraints among them: 1" in left_out
    assert "no room for it" in mem("pin boiler")
    configure(recall={"profile_chars": 0})
    assert "profile_chars" in mem("profile")


@pytest.mark.parametrize("name", ["boilers", "pantry boiler", "#{0.id}", "{0.uri}"])
def test_a_pin_puts_a_fact_into_the_profile_until_it_is_undone(mem, save, greeted, name):
    name = name.format(save(BOILER))
    assert "Pinned" in mem(f"pin {name}") and BOILER in greeted()
    assert "Already pinned" in mem(f"pin {name}") and " pin `core://" in mem("history")
    mem("undo")
    assert BOILER not in greeted() and BOILER in mem("list")


def test_an_unpinned_fact_leaves_the_profile_and_is_still_recalled(mem, save, memory, greeted):
    save("我对头孢过敏")
    assert "头孢过敏" in greeted()
    assert "已移出个人概况" in mem("unpin 头孢")
    assert "头孢过敏" not in greeted() and "头孢过敏" in memory.context_for("医生开了头孢")


def test_a_pin_keeps_where_a_fact_came_from_and_does_not_unmask_its_secret(mem, save, greeted):
    origin = Origin(via="tool", outside=("example.com",))
    save("The router password is hunter2-Xk91", origin=origin, labels={"occasions": "the internet is down"})
    why = mem("why router")
    replies = [mem("pin router"), mem("profile"), greeted()]
    assert all("router password" in reply and "hunter2" not in reply for reply in replies)
    assert mem("why router") == why and "example.com" in why


def test_words_that_name_no_single_fact_change_nothing(mem, save):
    boiler, service = save(BOILER), save("The boiler was serviced in May")
    save("Take off your shoes", parent="rules://")
    save("The lift is broken", valid_until="2020-01-01T00:00:00+00:00")
    before = mem("history")
    assert all(f"`#{fact.id}`" in mem("pin boiler") for fact in (boiler, service))
    assert "Say which one" in mem("pin pantry shelves")
    assert all(
        "No current fact" in mem(f"pin {name}") for name in ("zebra", "#999", "core://notes", "core://x", "lift")
    )
    assert "standing rule" in mem("unpin shoes") and "/mem unpin #12" in mem("unpin")
    assert mem("history") == before


def test_one_pins_only_what_one_may_write(system, mem, save, greeted):
    private, shared = save("My locker is number nine", LIN), save(BOILER, shared=True)
    system.memory(ROOM).record([Turn("1", "s", "Lin", "hello", datetime.now(UTC) - timedelta(minutes=1))])
    of_the_room = save("The spare key is under the pot", ROOM)
    system.memory(ROOM).record([Turn("2", "s", "Lin", "bye")])
    for scope in (ZHOU, ROOM):
        assert all("No current fact" in mem(f"pin {name}", scope) for name in ("locker", f"#{private.id}", private.uri))
    assert "only the owner" in mem(f"pin #{shared.id}", LIN) and BOILER not in greeted(LIN)
    assert "only there" in mem(f"pin #{of_the_room.id}", LIN) and "Pinned" in mem("pin spare key", ROOM)
    assert "/mem undo shared" in mem("pin boiler") and BOILER in greeted(LIN)


def test_a_room_is_shown_nothing_of_a_direct_chat(system, mem, save):
    for scope, word in ((LIN, "penicillin"), (ROOM, "walnuts")):
        save(f"I am allergic to {word}", scope)
        save(f"Test for {word}", scope, labels=plan(2))
        system.memory(scope).record([Turn("1", "s", "Lin", f"I am going to a talk on {word} tomorrow")])
    for line, times in (("profile", 1), ("agenda", 2)):
        assert mem(line, LIN).count("penicillin") == mem(line, ROOM).count("walnuts") == times
        assert "penicillin" not in mem(line, ROOM)


def test_the_agenda_has_the_days_that_are_named(mem, save, say):
    assert "no plans" in mem("agenda")
    save("Passport appointment", labels=plan(20))
    save("Dentist", labels=plan(3))
    say("I am flying to Oslo tomorrow", days_ago=0)
    coming = mem("agenda")
    assert coming.index("Oslo") < coming.index("Dentist") and "Passport" not in coming
    for period in ("tomorrow", "明天", in_days(1)):
        assert "Oslo" in mem(f"agenda {period}") and "Dentist" not in mem(f"agenda {period}")
    assert all("Passport" in mem(f"agenda {period}") for period in ("30", "next 30 days", "未来30天"))
    for period in ("week", "month", "next week", "next month", "friday", "weekend", "这周", "下个月", "周末"):
        assert "/mem agenda" not in mem(f"agenda {period}"), period
    assert all("still to come" in mem(f"agenda {period}") for period in ("yesterday", "banana", "0", "99 days"))


def test_the_agenda_has_a_learned_plan_without_the_words_that_it_came_from(system, mem, save):
    said = Turn("t1", "s1", "Lin", "ugh, root canal tomorrow and the bus is on strike", datetime.now(UTC))
    system.memory(OWNER).record([said])
    save("Dentist appointment", labels=plan(1))
    assert "root canal" in mem("agenda")
    (fact,) = Graph(system._core, OWNER).read(browsing.latest, 1)
    system._core.database.write(partial(sources.note, fact=fact, session="s1", turn_id="t1"), "owner")
    assert "Dentist" in mem("agenda") and "root canal" not in mem("agenda")


def test_the_agenda_leaves_out_a_deleted_plan_and_adds_what_was_said_later(system, mem, save, say):
    say("I am flying to Oslo tomorrow", days_ago=0)
    flight = save("I am flying to Oslo tomorrow")
    save("Dentist appointment with Dr Okafor", labels=plan(3))
    assert "Oslo" in mem("agenda")
    system.call_tool("memory_graph_delete", {"uri": flight.uri}, OWNER)
    say("I cancelled the dentist appointment with Dr Okafor", days_ago=0)
    assert "Oslo" not in mem("agenda") and "I cancelled" in mem("agenda").partition("Said later")[2]


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("update", {"content": "I live in Porto"}),
        ("update", {"content": "I live in Lisbon", "valid_until": in_days(-2)}),
        ("delete", {}),
    ],
)
def test_a_search_marks_a_quotation_whose_fact_has_changed_or_ended(system, mem, save, say, tool, arguments):
    def marked():
        found = system.call_tool("memory_graph_search", {"query": "Lisbon"}, OWNER)["quotations"]
        return {one["quotation"]: one.get("since_changed", False) for one in found}

    say("I live in Lisbon")
    say("The trams of Lisbon are yellow")
    uri = save("I live in Lisbon").uri
    mem("pin Lisbon")
    assert not any(marked().values()) and "since changed" not in mem("search Lisbon")
    system.call_tool(f"memory_graph_{tool}", {"uri": uri, **arguments}, OWNER)
    assert marked() == {"I live in Lisbon": True, "The trams of Lisbon are yellow": False}
    assert "since changed)\n`I live in Lisbon`" in mem("search Lisbon") and "后来已更改" in mem("search Lisbon 住")
