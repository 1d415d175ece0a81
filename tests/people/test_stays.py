"""What a person recalls of the rooms that they were in."""

from dataclasses import replace
from datetime import timedelta

import pytest
from sqlalchemy import insert

from hermes_memory_os import MemoryOS, Scope, Turn
from hermes_memory_os.dispatch import gather
from hermes_memory_os.evidence import searching as evidence
from hermes_memory_os.evidence.tables import turns
from hermes_memory_os.graph import searching as facts
from hermes_memory_os.graph import writes
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.kernel.turns import Prompt
from hermes_memory_os.kernel.uri import Uri
from hermes_memory_os.kernel.writes import Write
from hermes_memory_os.people import jobs, links, presence, stays
from hermes_memory_os.people.stays import stays_of
from hermes_memory_os.search.query import Query
from hermes_memory_os.storage import claims, migrate
from hermes_memory_os.storage.database import EVERYONE
from hermes_memory_os.storage.schema import now
from hermes_memory_os.transfer import exporting, restoring

LIN, ZHOU, MEI = (Scope.direct("telegram", number) for number in "123")
ROOM = "room:telegram:-5"
START = now() - timedelta(days=30)


def at(second):
    return START + timedelta(seconds=second)


def in_room(person, chat="-5"):
    return Scope.room("telegram", chat, speaker=person.speaker)


def say(system, person, text, second, chat="-5", **fields):
    turn = Turn(f"{second}", "s", person.speaker, text, at(second), **fields)
    system.memory(in_room(person, chat)).record([turn])


def save(system, text, second, uri="core://a", action="create", **fields):
    """A fact of the room, stated at that second."""

    def edit(change):
        change.said_at = at(second)
        return writes.apply(Write(action, uri, text, **fields), change)

    return Graph(system._core, in_room(LIN)).change(edit)


def leave(system, person, second):
    system._core.database.write(lambda c: stays.note_departure(c, ROOM, person.account, at(second)), ROOM)


def heard(system, scope, words="kettle", limit=50):
    graph = Graph(system._core, scope)
    hits, _ = evidence.search(graph.core, graph.access.readable, Query.parse(words), limit, stays=graph.stays)
    return {hit.row.text for hit in hits}


def known(system, scope, words="kettle", limit=50):
    return {hit.version.content for hit in Graph(system._core, scope).search(words, limit, with_rooms=True)}


def rooms(system, scope):
    return [stay.namespace for stay in stays_of(system._core, scope)]


def test_a_person_gets_what_was_said_from_their_first_message_to_the_reply_to_their_last(system):
    say(system, LIN, "kettle before", 0)
    say(system, ZHOU, "kettle hello", 1)
    say(system, LIN, "kettle during", 2)
    say(system, ZHOU, "kettle goodbye", 3)
    say(system, ZHOU, "kettle reply", 4, role="assistant")
    say(system, LIN, "kettle after", 5)
    assert heard(system, ZHOU) == {"kettle hello", "kettle during", "kettle goodbye", "kettle reply"}
    assert (len(heard(system, LIN)), heard(system, MEI)) == (6, set())
    assert stays_of(system._core, ZHOU) == (stays.Stay(ROOM, "telegram:-5", at(1), at(4)),)


def test_hits_are_ranked_together_and_tell_their_namespace(plain):
    plain.memory(ZHOU).record([Turn("1", "own", "Zhou", "the kettle leaks")])
    say(plain, ZHOU, "the copper kettle", 1)
    graph = Graph(plain._core, ZHOU)
    hits, _ = evidence.search(graph.core, graph.access.readable, Query.parse("copper kettle"), 5, stays=graph.stays)
    assert [hit.namespace for hit in hits] == [ROOM, "user:telegram:2"]


def test_what_is_outside_a_stay_crowds_nothing_out_and_leaves_no_trace_in_the_ranking(plain):
    plain.memory(in_room(LIN)).record([Turn(f"old{n}", "s", "Lin", "kettle kettle", at(-n - 1)) for n in range(300)])
    for number in range(30):
        save(plain, f"kettle {number}", -1)
    say(plain, ZHOU, "someone should descale the old kettle this week", 1)
    save(plain, "The old kettle needs descaling every week", 1)
    say(plain, LIN, "a surprise party", 2)
    assert heard(plain, ZHOU, limit=1) == {"someone should descale the old kettle this week"}
    assert known(plain, ZHOU, limit=1) == {"The old kettle needs descaling every week"}
    assert heard(plain, ZHOU, "party") == set(), "not even the turn beside it"
    graph = Graph(plain._core, ZHOU)
    _, found = facts.search(graph.core, graph.access.readable, Query.parse("kettle"), 5, stays=graph.stays)
    assert (found.records, max(found.frequencies.values())) == (1, 1)


def test_a_fact_is_open_only_if_its_first_and_current_texts_were_stated_within_one_stay(system):
    say(system, ZHOU, "hello", 10)
    say(system, ZHOU, "goodbye", 20)
    for name, first, last in (("inside", 11, 19), ("older", 5, 15), ("later", 15, 25)):
        uri = save(system, f"kettle {name} at first", first)
        assert known(system, ZHOU) >= ({f"kettle {name} at first"} if first > 10 else set())
        save(system, f"kettle {name}", last, uri, "update")
    save(system, "kettle rule", 15, "rules://")
    save(system, "kettle note", 15, "cron://ab12")
    aliased = save(system, "kettle made a rule", 15)
    assert "kettle made a rule" in known(system, ZHOU)
    system.call_tool("memory_graph_alias", {"uri": aliased, "alias_uri": "rules://tea"}, in_room(LIN))
    assert known(system, ZHOU) == {"kettle inside"}

    room = Graph(system._core, in_room(LIN))
    every = [old for hit in room.search("kettle", 50) for old in room.history(Uri.stored(hit.version.uri))]
    assert [fact.content for fact in Graph(system._core, ZHOU).may_recall(every)] == ["kettle inside"]
    assert (Graph(system._core, MEI).may_recall(every), room.may_recall(every)) == ([], every)


def test_somebody_who_came_back_gets_nothing_from_in_between(system):
    say(system, ZHOU, "kettle first", 1)
    leave(system, ZHOU, 5)
    say(system, LIN, "kettle between", 6)
    say(system, ZHOU, "kettle back", 9)
    say(system, ZHOU, "kettle recorded late", 2)
    assert heard(system, ZHOU) == {"kettle first", "kettle recorded late", "kettle back"}


def test_only_a_scope_that_nobody_else_reads_has_stays(plain, configure):
    configure(own_rooms=["telegram:-7"])
    links.link(plain._core, LIN.account, "owner")
    say(plain, LIN, "kettle", 1)

    def job(*chats):
        return jobs.scope_of_job(plain._core, {"id": "ab12"}, chats)

    private = [LIN, Scope.owner(), replace(LIN, chat="-9"), replace(LIN, run="subagent"), job(), job("telegram:1")]
    assert all(rooms(plain, scope) == [ROOM] for scope in private)
    to_own_room = job("telegram:1", "telegram:-7")
    assert plain._core.access(to_own_room).readable[1] == "owner"
    overheard = [in_room(LIN, chat) for chat in ("-5", "-6", "-7")] + [job("telegram:-6"), job("telegram:2")]
    overheard += [to_own_room, replace(to_own_room, run="subagent"), Scope(audience="nobody")]
    assert not any(rooms(plain, scope) for scope in overheard)


def test_a_job_that_runs_in_a_room_does_not_show_its_creator_to_be_there(plain):
    plain.memory(replace(in_room(ZHOU), run="cron", job="ab12")).record([Turn("1", "s", "", "kettle")])
    assert rooms(plain, ZHOU) == []


def test_a_stay_follows_its_account_through_links_and_its_room_to_a_new_id(system):
    core, laptop = system._core, Scope.direct("discord", "9")
    say(system, ZHOU, "kettle", 1)
    links.link(core, laptop.account, ZHOU.account)
    links.move_room(core, "telegram:-5", "telegram:-1005")
    assert (rooms(system, laptop), heard(system, laptop)) == (["room:telegram:-1005"], {"kettle"})
    links.unlink(core, ZHOU.account)
    assert (heard(system, laptop), heard(system, ZHOU)) == (set(), {"kettle"})


@pytest.mark.parametrize(("erased", "left"), [("user:telegram:2", [LIN]), (ROOM, [])])
def test_erasing_a_person_or_a_room_erases_their_stays(system, erased, left):
    for second, person in enumerate((LIN, ZHOU)):
        say(system, person, "kettle", second)
    system._core.database.write(lambda c: claims.erase(c, gather("claims"), erased), EVERYONE)
    assert [person for person in (LIN, ZHOU) if rooms(system, person)] == left


@pytest.mark.parametrize(("holder", "expected"), [("", [ROOM]), ("room:telegram:-6", [])])
def test_an_export_of_a_room_opens_no_other_room_to_its_members(plain, tmp_path, holder, expected):
    say(plain, ZHOU, "kettle", 1)
    exporting.export(plain._core, tmp_path / "room.zip", ROOM)
    (tmp_path / "other").mkdir()
    with MemoryOS.open(tmp_path / "other") as other:
        restoring.import_export(other._core, tmp_path / "room.zip", holder=holder)
        assert rooms(other, ZHOU) == expected


def test_an_older_store_gets_its_stays_from_the_recorded_turns(system):
    said = [("a", ROOM, ZHOU, 1), ("b", ROOM, ZHOU, 7), ("import:1", ROOM, MEI, 3), ("c", "user:telegram:1", LIN, 4)]
    same = {"session": "s", "role": "person", "speaker": "", "text": "kettle", "outside": False}

    def upgrade(connection):
        connection.exec_driver_sql("DROP TABLE stays")
        for turn_id, namespace, person, second in said:
            row = {"turn_id": turn_id, "namespace": namespace, "author": person.account, "said_at": at(second)}
            connection.execute(insert(turns).values(same | row))
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '0008'")
        migrate.apply(connection, "0009")

    system._core.database.bulk(upgrade, writes=True)
    assert stays_of(system._core, ZHOU) == (stays.Stay(ROOM, "telegram:-5", at(1), at(7)),)
    assert rooms(system, MEI) == rooms(system, LIN) == []


class Platform:
    """Gives `answer` about everyone. None is a failure."""

    def __init__(self, system):
        self.answer, self.questions = True, 0
        system._core.provide(presence.Rooms, self)

    def title(self, _scope):
        return "Family chat\n"

    def platforms(self):
        return ["telegram"]

    def are_there(self, members, _seconds):
        self.questions += len(members)
        return {} if self.answer is None else dict.fromkeys(members, self.answer)


@pytest.mark.parametrize(("answer", "at_once", "later"), [(True, 2, 2), (None, 1, 3), (False, 1, 1)])
def test_a_stay_grows_only_when_the_platform_confirms_it_and_never_after_a_departure(system, answer, at_once, later):
    platform = Platform(system)
    say(system, ZHOU, "kettle one", 1)
    say(system, LIN, "kettle two", 2)
    platform.answer = answer
    presence.confirm(system._core, ZHOU)
    assert len(heard(system, ZHOU)) == at_once
    if not answer:
        say(system, LIN, "kettle three", 3)
    platform.answer = True
    presence.confirm(system._core, ZHOU)
    assert len(heard(system, ZHOU)) == later


def test_an_answer_is_reused_only_while_nothing_is_said_in_the_room(plain):
    platform = Platform(plain)
    say(plain, ZHOU, "kettle one", 1)
    for scope in (ZHOU, ZHOU, in_room(ZHOU), MEI):
        presence.confirm(plain._core, scope)
    assert platform.questions == 1
    plain.memory(in_room(LIN)).record([Turn("2", "s", "Lin", "kettle two")])
    platform.answer = False
    presence.confirm(plain._core, ZHOU)
    assert (platform.questions, heard(plain, ZHOU)) == (2, {"kettle one"})


def test_a_turn_of_hermes_gives_the_title_and_takes_in_the_fact_that_it_saved(plain):
    Platform(plain)
    prompt = Prompt("remember the kettle", said="remember the kettle")
    plain.memory(in_room(ZHOU)).create("core://home", "The kettle is new")
    presence.note_turn(plain._core, in_room(ZHOU), prompt)
    presence.note_turn(plain._core, in_room(MEI), replace(prompt, said=""))  # Hermes wrote the prompt
    assert (known(plain, ZHOU), known(plain, MEI)) == ({"The kettle is new"}, set())
    assert stays_of(plain._core, ZHOU)[0].name == "Family chat"


@pytest.fixture
def of_the_room(system):
    say(system, ZHOU, "the kettle whistles", 1)
    save(system, "The kettle is blue", 2, title="kettle", disclosure="on tea")
    save(system, "The kettle is red", 3, "core://a/kettle", "update")
    say(system, ZHOU, "goodbye", 4)
    save(system, "The kettle is a present", 5, title="present")
    return Graph(system._core, in_room(LIN))


def test_both_searches_mark_what_is_from_a_room(of_the_room, tool, mem):
    found = tool("search", ZHOU, query="kettle")
    assert [(hit["snippet"], hit["room"]) for hit in found["results"]] == [("The kettle is red", "telegram:-5")]
    assert (found["quotations"][0]["quotation"], found["quotations"][0]["room"]) == (
        "the kettle whistles",
        "telegram:-5",
    )
    reply = mem(ZHOU, "search kettle")
    assert ("is red" in reply, "whistles" in reply, "`telegram:-5`" in reply) == (True, True, True)
    assert "present" not in reply and "kettle" not in mem(MEI, "search kettle")
    assert "room" not in tool("search", in_room(ZHOU), query="kettle")["results"][0]


def test_a_rooms_fact_can_be_read_but_not_changed_and_its_history_stays_closed(of_the_room, tool):
    (hit,) = tool("search", ZHOU, query="kettle")["results"]
    red, blue = of_the_room.history(Uri.parse(hit["uri"]))
    (present,) = of_the_room.history(Uri.parse("a/present"))
    for name in (hit["id"], hit["uri"], red.node_id, f"#{blue.id}"):
        read = tool("read", ZHOU, uri=name)
        assert (read["content"], read["room"], read["disclosure"]) == ("The kettle is red", "telegram:-5", None)
        assert tool("read", MEI, uri=name)["code"] == "not_found"
        assert all(
            "code" in tool("read", ZHOU, uri=name, **past) for past in ({"history": True}, {"as_of": "2999-01-01"})
        )
    for name in (f"#{present.id}", present.node_id, present.uri):
        assert tool("read", ZHOU, uri=name)["code"] == "not_found"
    assert tool("update", ZHOU, uri=hit["uri"], content="The kettle is green")["code"] == "forbidden"
    assert tool("delete", ZHOU, uri=hit["uri"])["code"] == "forbidden"
    assert of_the_room.history(Uri.parse(hit["uri"])) == [red, blue]
