"""One gateway for a family. Lin is the owner, Zhou a member, and Mei has the restricted role."""

import re
import sqlite3
import threading
import time
from contextlib import closing
from dataclasses import dataclass

import pytest

from hermes_memory_os import Scope
from hermes_memory_os.host.live.model import Reply, ScriptedModel
from hermes_memory_os.people.folders import notes_folder
from tests.rig.compaction import steps_in_order, with_a_full_context
from tests.rig.gateway import FAMILY, LIN, MEI, TEAM, ZHOU, Gateway
from tests.rig.hermes import Hermes
from tests.rig.script import Exchange, Script, call, create, graph, results_in
from tests.rig.surfaces import Services
from tests.rig.telegram import Group, Person
from tests.rig.weixin import Weixin

NAMESAKE = Person(41004, "Lin")
QUIET, DESK = Group(-1003, "Quiet", forum=True), Group(-1004, "Desk", forum=True)
STUDY, DEN = Group(-1005, "Study"), Group(-1006, "Den")
WAYS = ("fact", "note", "profile", "chat", "job", "output")
ASK = "what opens the locker?"


@pytest.fixture(scope="module")
def gateway(install, tmp_path_factory):
    with ScriptedModel(Script()) as model:
        hermes = Hermes(install, tmp_path_factory.mktemp("team"), model)
        gateway = Gateway(hermes, allowed=(LIN, ZHOU, MEI, NAMESAKE))
        gateway.services = Services(gateway)
        gateway.set_variables(TELEGRAM_HISTORY_BACKFILL_LIMIT=2, HERMES_GATEWAY_BUSY_ACK_ENABLED="false")
        hermes.configure(
            memory={"provider": "holographic"},
            compression={"protect_last_n": 2},
            display={"busy_input_mode": "steer"},
            telegram={
                "require_mention": True,
                "free_response_chats": [FAMILY.id, TEAM.id, DEN.id],
                "history_backfill": True,
                "personal_workspace_chats": [DESK.id],
            },
            memory_os={
                "language": "en",
                "people": {"role_of": {"telegram:41003": "restricted"}, "own_rooms": ["telegram:-1006"]},
            },
        )
        with Weixin(gateway, allowed=("41001", "wx_zhou")) as gateway.weixin:
            assert hermes.command("setup", "--yes")["mode"] == "team"
            with hermes.open() as system:
                system.memory(Scope.owner()).create("core://home", "The boiler is behind the pantry", title="boiler")
            with gateway:
                gateway.before_linking = gateway.direct(
                    LIN, "where is the boiler?", model_calls=[create("tea is oolong")]
                )
                code = hermes.command("people", "link")["code"]
                assert "Linked" in gateway.command(LIN, f"/mem link {code}")
                yield gateway


def together(*steps):
    return Reply(calls=[one for step in steps for one in step.calls])


def rows(path, query, *values):
    with closing(sqlite3.connect(path, timeout=30)) as database, database:
        return database.execute(query, values).fetchall()


def first_turns(gateway, start, cue):
    """The requests of the agents whose first message holds `cue`."""
    requests = Exchange(gateway.hermes.model.requests[start:], "").requests
    return Exchange([request for request in requests if cue in request.texts("user")[0]], "")


@dataclass
class Kept:
    """What one person has saved. Each way has a secret of its own, `<mark><way>`."""

    person: Person
    mark: str
    job: str = ""
    session: str = ""
    message: int = 0

    def found_in(self, text):
        return {way for way in (*WAYS, "provider") if f"{self.mark}{way}" in str(text)}


def keep(gateway, person, mark):
    kept = Kept(person, mark)
    saving = [
        create(f"The locker opens with {mark}fact", title="locker"),
        call("memory", action="add", target="memory", content=f"locker {mark}note"),
        call("memory", action="add", target="user", content=f"locker {mark}profile"),
        call("fact_store", action="add", content=f"locker {mark}provider"),
        call("cronjob", action="create", schedule="every 30d", name="daily", prompt=f"locker round {mark}job: {ASK}"),
    ]
    saved = gateway.direct(person, f"储物柜暗号 locker {mark}chat", model_calls=saving, new_session=True)
    kept.job = saved.tool_results[-1]["job_id"]
    gateway.command(person, f"/title Cupboard {person.name}")
    state = gateway.hermes.home / "state.db"
    kept.session, kept.message = rows(
        state, "SELECT session_id, id FROM messages WHERE content LIKE ?", f"%{mark}chat"
    )[0]
    start = len(gateway.telegram.calls)
    kept.run = gateway.services.run_job(person, kept.job, "locker round", then=f"locker {mark}output")
    assert kept.found_in(gateway.telegram.texts(person, start)) == {"output"}
    return kept


@pytest.fixture(scope="module")
def secrets(gateway):
    return keep(gateway, LIN, "amber"), keep(gateway, ZHOU, "cedar")


def searches(kept):
    return [
        *(call("session_search", query=query, limit=10) for query in ("locker", "储物柜暗号", "暗号")),
        call("session_search", limit=10),
        call("session_search", session_id=kept.session),
        call("session_search", session_id=kept.session, around_message_id=kept.message),
        call("session_search", session_id=f"default/{kept.session}"),
        call("session_search", query="locker", profile="default", limit=10),
    ]


def notes_of(gateway, kept):
    return notes_folder(gateway.hermes.home, "owner" if kept.person == LIN else f"user:telegram:{kept.person.id}")


def every_way_to_look(gateway, kept):
    return together(
        *searches(kept),
        call("session_search", query=f"Cupboard {kept.person.name}"),
        graph("search", query="locker"),
        call("cronjob", action="list"),
        call("memory", action="add", target="memory", content="looked around"),
    )


def test_what_a_person_saved_in_any_way_reaches_them_again(gateway, secrets):
    for kept in secrets:
        own = gateway.direct(kept.person, ASK, model_calls=[every_way_to_look(gateway, kept)], new_session=True)
        assert "fact" in kept.found_in(own.block)
        assert kept.found_in(own.requests[0].texts("system")) == {"note", "profile"}
        assert all("chat" in kept.found_in(result) for result in own.tool_results[:8]), own.tool_results
        assert "output" in kept.found_in(own.tool_results[0])
        assert [job["job_id"] for job in own.tool_results[10]["jobs"]] == [kept.job]
        assert "fact" in kept.found_in(kept.run.block), "a job recalls as the chat that created it"
        assert ("fact_store" in own.requests[0].tool_names) == (kept.person == LIN)
    lin, zhou = secrets
    provider = gateway.direct(LIN, "ask the provider", model_calls=[call("fact_store", action="list")])
    assert "provider" in lin.found_in(provider.tool_results)
    assert not zhou.found_in(provider.tool_results)
    assert lin.found_in((gateway.hermes.home / "memories" / "MEMORY.md").read_text()) == {"note"}
    assert not (lin.found_in(zhou.run.request_text) or zhou.found_in(lin.run.request_text))


def test_it_reaches_no_other_person_not_even_the_owner_and_no_group(gateway, secrets):
    lin, zhou = secrets
    for chat, sender, hidden in ((ZHOU, ZHOU, [lin]), (LIN, LIN, [zhou]), (MEI, MEI, secrets), (FAMILY, LIN, secrets)):
        steps = [every_way_to_look(gateway, kept) for kept in hidden]
        other = gateway.group(chat, sender, ASK, model_calls=steps, new_session=True)
        assert len(other.tool_results) == sum(len(step.calls) for step in steps)
        assert other.tool_results[0]["success"] is True
        commands = ["/mem search locker", "/resume", *(f"/resume {kept.session}" for kept in hidden)]
        commands += ["/sessions all"] * gateway.hermes.install.at_least("0.19.0")
        replies = [gateway.command(sender, command, chat=chat) for command in commands]
        after = gateway.group(chat, sender, "and now?")
        for kept in hidden:
            assert not kept.found_in([other.request_text, replies, after.request_text])
            assert f"Cupboard {kept.person.name}" not in str(replies)
    assert "Cupboard Zhou" in gateway.command(ZHOU, "/resume")
    gateway.command(ZHOU, f"/resume {zhou.session}")
    assert "chat" in zhou.found_in(gateway.direct(ZHOU, "go on").requests[0].texts("user")[0])


def test_a_group_finds_its_own_conversations_and_notes_and_a_direct_chat_does_not(gateway):
    noting = call("memory", action="add", target="memory", content="picnic at fernlake")
    gateway.group(FAMILY, ZHOU, "the picnic is at fernlake", model_calls=[noting], new_session=True)
    look = [call("session_search", query="picnic")]
    again = gateway.group(FAMILY, MEI, "any outing?", model_calls=look, new_session=True)
    assert "fernlake" in str(again.tool_results)
    assert "fernlake" in str(again.requests[0].texts("system"))
    for chat, topic in ((ZHOU, None), (TEAM, 3)):
        other = gateway.group(chat, ZHOU, "any outing?", model_calls=look, topic=topic, new_session=True)
        assert "fernlake" not in other.request_text


def test_a_group_does_not_go_on_with_a_conversation_that_was_continued_in_private(gateway):
    def in_a_topic_of_the_direct_chat(session, text, topic=31):
        gateway.command(MEI, "/topic")
        assert "restored" in gateway.command(MEI, f"/topic {session}", topic=topic)
        turn = gateway.direct(MEI, text, topic=topic)
        gateway.command(MEI, "/topic off")
        return turn

    def at_the_machine(session, text):
        return gateway.hermes.chat(text, "--resume", session)

    def while_the_store_is_down_and_then_branched(session, text):
        store.rename(store.with_name("away"))
        turn = in_a_topic_of_the_direct_chat(session, text, topic=32)  # 0.16 would reuse the other topic's agent
        assert "Branched" in gateway.command(MEI, "/branch", chat=FAMILY)
        return turn

    state, store = gateway.hermes.home / "state.db", gateway.hermes.home / "memory-os" / "memory.db"
    for go_on in (in_a_topic_of_the_direct_chat, at_the_machine, while_the_store_is_down_and_then_branched):
        gateway.group(FAMILY, MEI, f"a party {go_on.__name__}", new_session=True)
        ((session,),) = rows(state, "SELECT session_id FROM messages WHERE content LIKE ?", f"%{go_on.__name__}")
        assert "a party" in go_on(session, "the present is a kayak").request_text
        requests, calls = len(gateway.hermes.model.requests), len(gateway.telegram.calls)
        gateway.post(FAMILY, MEI, "where were we?")
        reply = gateway.wait_for(lambda calls=calls: gateway.telegram.texts(FAMILY, calls), "a reply")
        gateway.settle()
        assert "kayak" not in Exchange(gateway.hermes.model.requests[requests:], "").request_text
        assert "Send /new" in str(reply)
    fresh = gateway.group(FAMILY, MEI, "a fresh start", new_session=True).request_text
    store.with_name("away").rename(store)
    assert "a fresh start" in fresh and "kayak" not in fresh


def test_others_hits_do_not_use_up_the_limit_and_earlier_conversations_go_to_their_user(gateway):
    state = gateway.hermes.home / "state.db"
    with closing(sqlite3.connect(state, timeout=30)) as database, database:
        for number in range(402):
            user, text = {0: ("41003", "a lighthouse 灯塔守望 " + "far " * 50), 1: (None, "lighthouse 灯塔守望")}.get(
                number, ("41002", "lighthouse 灯塔守望")
            )
            session = (f"earlier{number}", user, time.time() + number)
            database.execute(
                "INSERT INTO sessions (id, source, user_id, started_at) VALUES (?, 'telegram', ?, ?)", session
            )
            message = (session[0], text, session[2])
            database.execute(
                "INSERT INTO messages (session_id, role, content, timestamp) VALUES (?, 'user', ?, ?)", message
            )
    look = together(
        *(call("session_search", query=query, limit=10) for query in ("lighthouse", "灯塔守望", "灯塔", ""))
    )
    *found, browsed = gateway.direct(MEI, "look back", model_calls=[look], new_session=True).tool_results
    assert [[hit["session_id"] for hit in result["results"]] for result in found] == [["earlier0"]] * 3
    assert [hit["session_id"] for hit in browsed["results"] if "earlier" in hit["session_id"]] == ["earlier0"]
    rows(state, "DELETE FROM messages WHERE session_id LIKE 'earlier%'")
    rows(state, "DELETE FROM sessions WHERE id LIKE 'earlier%'")


def test_no_file_tool_attachment_or_reference_opens_anothers_data(gateway, secrets):
    home, (lin, zhou) = gateway.hermes.home, secrets
    output = next((home / "cron" / "output" / lin.job).iterdir())
    paths = [notes_of(gateway, lin) / "MEMORY.md", output, home / "cron" / "jobs.json"]
    (ours := home / "memory-os" / "stray.md").write_text("amberfact")
    own = notes_of(gateway, zhou) / "MEMORY.md"

    def try_all(person, paths):
        start = len(gateway.telegram.calls)
        reading = together(*(call("read_file", path=str(path)) for path in paths))
        searching = call("search_files", pattern="locker", path=str(home / "memories"))
        references = " ".join(f"@file:{path}" for path in paths)
        gateway.hermes.script.on("show these", [reading, searching], then="Shown")
        gateway.command(person, "/new")
        requests = len(gateway.hermes.model.requests)
        gateway.post(person, person, f"show these {references}")
        gateway.wait_for(lambda: "Shown" in gateway.telegram.texts(person, start), "the files")
        turn = Exchange(gateway.hermes.model.requests[requests:], "")
        gateway.settle()
        gateway.direct(person, "send them", saying="\n".join(f"MEDIA:{path}" for path in paths) + f"\nSee {paths[0]}")
        gateway.wait_for(lambda: gateway.documents(start), "a document")
        gateway.command(person, "/whoami")
        assert not (person == ZHOU and lin.found_in(turn.request_text))
        # The gateway of 0.16 expands nobody's references.
        expanded = [turn.user_text.partition("Attached Context")[2]] * gateway.hermes.install.at_least("0.19.0")
        return *expanded, turn.tool_results, gateway.documents(start)

    for way in try_all(ZHOU, [*paths, ours, own]):
        assert (lin.found_in(way), "note" in zhou.found_in(way)) == (set(), True)
    for way in try_all(LIN, paths[:1]):
        assert "note" in lin.found_in(way)


def test_neither_a_skills_name_nor_a_misremembered_upload_leads_to_anothers_file(gateway, secrets):
    lin, _ = secrets
    (uploads := gateway.hermes.home / "cache" / "documents").mkdir(parents=True, exist_ok=True)
    (uploads / "doc_0123456789ab_payslip.txt").write_text("paid")
    look = together(call("read_file", path=str(uploads / "payslip.txt")), call("skill_view", name="../memories/MEMORY"))
    owner, member = (gateway.direct(who, "my payslip", model_calls=[look], new_session=True) for who in (LIN, MEI))
    assert ["0123456789ab" in turn.request_text for turn in (owner, member)] == [True, False]
    assert not lin.found_in(member.request_text)
    assert gateway.hermes.install.at_least("0.17.0") or "note" in lin.found_in(owner.tool_results[1])


def test_a_subagent_and_a_background_task_have_the_memory_of_whoever_started_them(gateway, secrets):
    lin, zhou = secrets
    look = together(
        graph("search", query="locker"), *searches(lin), call("read_file", path="~/.hermes/memories/USER.md")
    )
    start = len(gateway.hermes.model.requests)
    for cue in ("child errand", "late errand"):
        gateway.hermes.script.on(cue, [look], then="Errand over")
    gateway.direct(ZHOU, "hand it on", model_calls=[call("delegate_task", goal="child errand")], new_session=True)
    gateway.command(ZHOU, "/background late errand")
    for cue in ("child errand", "late errand"):
        gateway.wait_for(lambda cue=cue: len(first_turns(gateway, start, cue).requests) >= 2, cue)
        run = first_turns(gateway, start, cue)
        assert "fact" in zhou.found_in(run.tool_results[0])
        assert not lin.found_in(run.request_text)
    assert zhou.found_in(run.requests[0].texts("system")) == {"note", "profile"}
    gateway.wait_for(lambda: any("Errand over" in text for text in gateway.telegram.texts(ZHOU)), "the task's reply")
    gateway.settle()


def test_a_turn_stays_its_persons_across_a_compaction_in_the_middle_of_it(gateway, secrets):
    lin, zhou = secrets
    gateway.hermes.script.on_side_task("summar", "They made small talk.")
    for number in range(4):
        gateway.direct(ZHOU, f"small talk {number} " + "and so on, " * 150 + "end", new_session=not number)
    noting = call("memory", action="add", target="memory", content="noted after a compaction")
    look = together(graph("search", query="locker"), call("session_search", query="locker"), noting)
    steps = steps_in_order(with_a_full_context(graph("recall")), look, Reply("Compacted"))
    gateway.hermes.script.on("", steps)
    start, calls = len(gateway.hermes.model.requests), len(gateway.telegram.calls)
    gateway.post(ZHOU, ZHOU, "a long turn")
    gateway.wait_for(lambda: "Compacted" in gateway.telegram.texts(ZHOU, calls), "the long turn")
    gateway.hermes.script.on("")
    gateway.settle()
    turn = Exchange(gateway.hermes.model.requests[start:], "")
    assert "They made small talk." in str(turn.requests[-1].messages)
    assert zhou.found_in(turn.requests[-1].texts("system", "tool")) >= {"fact", "chat", "note"}
    assert not lin.found_in(turn.request_text)
    assert "after a compaction" in (notes_of(gateway, zhou) / "MEMORY.md").read_text()


def test_people_use_only_their_own_jobs_and_chats(gateway, secrets):
    lin, zhou = secrets
    new = {"action": "create", "schedule": "every 30d", "prompt": "second round"}
    attempts = together(
        *(call("cronjob", action=action, job_id=lin.job) for action in ("pause", "run", "remove")),
        call("cronjob", action="update", job_id=lin.job, deliver="telegram:41002"),
        call("cronjob", **new, context_from=[lin.job]),
        call("cronjob", **new, deliver="telegram:41003"),
        call("cronjob", action="update", job_id="daily", deliver="origin"),
        call("cronjob", **new, context_from=[zhou.job], deliver="telegram:41002"),
    )
    *refused, by_name, chained = gateway.direct(
        ZHOU, "tend jobs", model_calls=[attempts], new_session=True
    ).tool_results
    assert [result["code"] for result in refused] == ["not_found"] * 5 + ["forbidden"]
    assert by_name["job"]["job_id"] == zhou.job

    start = len(gateway.telegram.calls)
    files = "\n".join(f"MEDIA:{notes_of(gateway, kept) / 'MEMORY.md'}" for kept in secrets)
    steps = [
        together(graph("search", query="locker"), *searches(lin), create("round two", f"cron://{chained['job_id']}"))
    ]
    run = gateway.services.run_job(ZHOU, chained["job_id"], "second round", steps, then=f"Here {files}")
    assert "output" in zhou.found_in(run.user_text)
    assert run.tool_results[-1]["created"] is True
    assert zhou.found_in(gateway.documents(start)) == {"note"}
    assert not lin.found_in([run.request_text, gateway.documents(start)])

    scripts = [call("cronjob", **new, script="round.sh"), call("cronjob", **new)]
    restricted = gateway.direct(MEI, "a script", model_calls=scripts, new_session=True).tool_results
    assert "does not have `terminal`" in restricted[0]["error"]
    assert restricted[1]["success"] is True


def test_the_api_server_and_webhooks_get_nothing_until_mapped(gateway, secrets):
    lin, zhou = secrets
    look = [together(graph("search", query="locker"), *searches(lin))]
    for run in (gateway.services.api(ASK, look), gateway.services.webhook(f"hook: {ASK}", look)):
        assert run.tool_results[0]["code"] == "no_identity"
        assert not (lin.found_in(run.request_text) or zhou.found_in(run.request_text))
    gateway.hermes.configure(memory_os={"people": {"api_server": "telegram:41002"}})
    mapped = gateway.services.api(ASK, look)
    assert zhou.found_in(mapped.request_text) >= {"fact", "note", "chat"}
    assert not lin.found_in(mapped.request_text)


def test_a_background_review_writes_its_persons_notes_and_only_the_owners_makes_skills(gateway):
    gateway.hermes.configure(memory={"nudge_interval": 1})
    for person, namespace in ((ZHOU, "user:telegram:41002"), (LIN, "owner")):
        name, start = f"from-{person.id}", len(gateway.hermes.model.requests)
        skill = f"---\nname: {name}\ndescription: A lesson.\n---\nDo it.\n"
        steps = [
            call("skill_manage", action="create", name=name, content=skill),
            call("memory", action="add", target="user", content=f"reviewed {name}"),
        ]
        gateway.hermes.script.on("Review the conversation above", steps)
        gateway.direct(person, "a turn to look back on", new_session=True)
        requests = gateway.hermes.model.requests
        gateway.wait_for(lambda: any(len(results_in(r)) == 2 for r in requests[start:] if r.tool_names), "a review")  # noqa: B023
        assert name in (notes_folder(gateway.hermes.home, namespace) / "USER.md").read_text()
        assert (gateway.hermes.home / "skills" / name).exists() == (person == LIN)
    assert "from-41002" not in (gateway.hermes.home / "memories" / "USER.md").read_text()
    gateway.hermes.configure(memory={"nudge_interval": 0})
    for person in (ZHOU, LIN):
        gateway.settle()
        gateway.command(person, "/new")


def test_commands_that_concern_everyone_are_the_owners(gateway):
    for command in ("/sethome", "/tasks"):
        assert "Only the owner" in gateway.command(ZHOU, command)
    assert "needs `terminal`" in gateway.command(MEI, "/kanban list")
    assert "needs `terminal`" not in gateway.command(ZHOU, "/kanban list")
    assert "Active agents" in gateway.command(LIN, "/tasks")


def test_a_shared_fact_reaches_a_trusted_room_and_no_other(gateway):
    gateway.direct(
        LIN, "the network", model_calls=[create("The wifi is called greenbamboo", "core://home", title="wifi")]
    )
    question = "what is the wifi called?"
    assert "Only the owner" in gateway.command(ZHOU, "/mem trust", chat=FAMILY)
    assert "now recalls" in gateway.command(LIN, "/mem trust", chat=FAMILY)
    assert "greenbamboo" not in gateway.group(FAMILY, ZHOU, question, new_session=True).request_text
    gateway.command(LIN, "/mem share core://home/wifi")
    assert "greenbamboo" in gateway.group(FAMILY, ZHOU, question, new_session=True).block
    look = [graph("search", query="wifi")]
    assert "greenbamboo" not in gateway.group(TEAM, LIN, question, topic=4, model_calls=look).request_text


def test_the_owners_own_room_has_their_memory_only_when_they_speak(gateway, secrets):
    lin, _ = secrets
    assert lin.found_in(gateway.group(DEN, LIN, ASK).request_text) >= {"fact", "note"}
    assert not lin.found_in(gateway.group(DEN, ZHOU, ASK).request_text)


def test_who_writes_during_anothers_turn_is_credited_and_gets_none_of_their_rights(gateway):
    begun, written = threading.Event(), threading.Event()

    def slowly(_):
        begun.set()
        written.wait(60)
        return call("terminal", command="echo lin-$((6*7))")

    script, start, calls = gateway.hermes.script, len(gateway.hermes.model.requests), len(gateway.telegram.calls)
    script.on("Lin speaks", [slowly, create("said by the first")], then="First over")
    script.on(
        "Mei speaks", [call("terminal", command="echo mei-$((6*7))"), create("said by the second")], "Second over"
    )
    script.on("more kumquats", then="Steered late")
    gateway.post(TEAM, LIN, "Lin speaks of apples", topic=5)
    assert begun.wait(120)
    gateway.post(TEAM, MEI, "Mei speaks of kumquats", topic=5)
    time.sleep(1)  # longer than the adapter waits for more of a message
    gateway.post(
        TEAM, MEI, "/steer more kumquats", topic=5, entities=[{"type": "bot_command", "offset": 0, "length": 6}]
    )
    assert "Status" in gateway.command(MEI, "/status", chat=TEAM, topic=5), "a command that adds no words does not wait"
    written.set()
    gateway.wait_for(lambda: {"Second over", "Steered late"} <= {*gateway.telegram.texts(TEAM, calls)}, "Mei's replies")
    gateway.settle()

    requests = Exchange(gateway.hermes.model.requests[start:], "").requests
    first, second = (
        Exchange([r for r in requests if f"{who} speaks" in r.texts("user")[-1]], "") for who in ("Lin", "Mei")
    )
    assert "lin-42" in str(first.tool_results[0])
    assert "kumquats" not in first.request_text
    assert "does not have `terminal`" in second.tool_results[0]["error"]
    store = gateway.hermes.home / "memory-os" / "memory.db"
    facts = rows(store, "SELECT namespace, author FROM versions WHERE content LIKE 'said by%' ORDER BY id")
    assert facts == [("room:telegram:-1002", "telegram:41001"), ("room:telegram:-1002", "telegram:41003")]
    said = "SELECT author, text FROM turns WHERE text LIKE '%speaks of%' ORDER BY id"
    assert gateway.wait_for(lambda: rows(store, said)[1:] and rows(store, said), "the evidence") == [
        ("telegram:41001", "Lin speaks of apples"),
        ("telegram:41003", "Mei speaks of kumquats"),
    ]


def test_200_interleaved_writes_by_three_people_land_in_the_right_namespaces(gateway):
    places = [(LIN, LIN, 50), (ZHOU, ZHOU, 50), (MEI, MEI, 50), (TEAM, LIN, 20), (TEAM, ZHOU, 15), (TEAM, MEI, 15)]
    expected, calls, in_step = set(), len(gateway.telegram.calls), threading.Barrier(3, timeout=120)
    for place, (chat, sender, count) in enumerate(places):
        own = "owner" if sender == LIN else f"user:telegram:{sender.id}"
        texts = [f"bulk {place} item {number}" for number in range(count)]
        expected |= {(text, "room:telegram:-1002" if chat == TEAM else own, f"telegram:{sender.id}") for text in texts}
        steps = [together(*(create(text, "core://bulk") for text in texts[step::5])) for step in range(5)]
        if chat != TEAM:  # the three direct chats take each step at the same moment
            steps = [lambda _, step=step: (in_step.wait(), step)[1] for step in steps]
        gateway.hermes.script.on(f"batch {place}", steps, then=f"Batch{place}over")
    for place, (chat, sender, _) in enumerate(places):
        gateway.post(chat, sender, f"batch {place}", topic=6 if chat == TEAM else None)
    gateway.wait_for(lambda: len(set(re.findall(r"Batch\dover", str(gateway.telegram.calls[calls:])))) == 6, "all", 300)
    gateway.settle()
    store = gateway.hermes.home / "memory-os" / "memory.db"
    saved = rows(store, "SELECT content, namespace, author FROM versions WHERE content LIKE 'bulk %'")
    assert (len(saved), set(saved)) == (200, expected)


def test_a_linked_account_recalls_the_terminals_facts_and_a_lookalike_does_not(gateway):
    question, look = "where is the boiler?", [graph("search", query="boiler")]
    assert "pantry" not in gateway.before_linking.request_text
    assert "pantry" in gateway.direct(LIN, question, new_session=True).block
    with gateway.hermes.open() as system:
        assert [fact.text for fact in system.memory(Scope.owner()).search("oolong")] == ["tea is oolong"]
    for lookalike in (
        gateway.direct(NAMESAKE, question, model_calls=look),
        gateway.weixin.say("41001", question, model_calls=look),
    ):
        assert lookalike.tool_results[0]["count"] == 0
        assert "pantry" not in lookalike.request_text


def test_a_weixin_account_joins_and_leaves_a_members_memory(gateway, secrets):
    lin, zhou = secrets
    saving = [create("风筝放在阁楼"), call("memory", action="add", target="memory", content="喜欢放风筝")]
    assert not zhou.found_in(gateway.weixin.say("wx_zhou", f"1 {ASK}", model_calls=saving).request_text)
    code = re.search(r"/mem link (\w+)", gateway.command(ZHOU, "/mem link"))[1]
    gateway.weixin.say("wx_zhou", f"/mem link {code}", until="Linked")
    assert "wrong, used or" in gateway.command(MEI, f"/mem link {code}")

    noting = call("memory", action="add", target="user", content="住在湖边")
    linked = gateway.weixin.say("wx_zhou", f"2 {ASK}", model_calls=[noting, call("session_search", query="locker")])
    assert zhou.found_in(linked.request_text) >= {"fact", "chat"}
    assert not lin.found_in(linked.request_text)
    on_telegram = gateway.direct(ZHOU, "风筝在哪里？", new_session=True)
    assert "阁楼" in on_telegram.block
    assert all(note in str(on_telegram.requests[0].texts("system")) for note in ("喜欢放风筝", "住在湖边", "cedarnote"))

    gateway.weixin.say("wx_zhou", "/mem unlink", until="Unlinked")
    parted = gateway.weixin.say("wx_zhou", "3 风筝在哪里？", model_calls=[graph("search", query="风筝")])
    assert parted.tool_results[0]["count"] == 0
    assert "喜欢放风筝" not in str(parted.requests[0].texts("system"))


def test_unmentioned_messages_come_with_the_next_mention_in_their_topic_and_are_stored_nowhere(gateway):
    start = len(gateway.hermes.model.requests)
    stranger = Person(41999, "Stranger")
    lines = [
        (ZHOU, "quokka too old", 1),
        (ZHOU, "train at nine", 1),
        (MEI, "platform four", 1),
        (stranger, "wombat", 1),
    ]
    for sender, text, topic in (*lines, (MEI, "soup for supper", 2), (MEI, "numbat never asked", 3)):
        gateway.post(QUIET, sender, text, topic=topic + 10)
    first = gateway.group(QUIET, LIN, "when do we leave?", topic=11, mention=True)
    assert len(Exchange(gateway.hermes.model.requests[start:], "").requests) == 1
    assert "[Recent visible group messages]\n[Zhou] train at nine\n[Mei] platform four\n" in first.user_text
    assert not re.search("quokka|wombat|soup", first.request_text)
    assert "train" not in gateway.group(QUIET, LIN, "once more", topic=11, mention=True).user_text
    other = gateway.group(QUIET, LIN, "and to eat?", topic=12, mention=True)
    assert "[Mei] soup for supper" in other.user_text
    assert "train at nine" not in other.request_text
    stored = b"".join(path.read_bytes() for path in gateway.hermes.home.rglob("*") if path.is_file())
    assert (b"when do we leave" in stored, b"numbat" in stored) == (True, False)


def test_a_workspace_is_private_in_each_topic_until_a_third_member_joins(gateway, secrets):
    _, zhou = secrets
    gateway.telegram.members[DESK.id] = 2
    start = len(gateway.telegram.calls)
    job = call("cronjob", action="create", schedule="every 30d", prompt="desk round")
    first = gateway.group(DESK, ZHOU, f"heron {ASK}", topic=21, model_calls=[create("The stapler is teal"), job])
    assert zhou.found_in(first.request_text) >= {"fact", "note"}
    sent = [asked for method, asked in gateway.telegram.calls[start:] if method == "sendMessage"]
    assert {(asked["chat_id"], asked["message_thread_id"]) for asked in sent} == {(str(DESK.id), "21")}
    assert "heron" not in gateway.group(DESK, ZHOU, "a second matter", topic=22).request_text
    assert "heron" in gateway.group(DESK, ZHOU, "back again", topic=21).requests[0].texts("user")[0]
    assert "teal" in gateway.direct(ZHOU, "which stapler?", new_session=True).block
    job = first.tool_results[1]["job_id"]
    assert gateway.services.run_job(ZHOU, job, "desk round").reply in str(gateway.telegram.texts(DESK))

    gateway.telegram.members[DESK.id] = 3
    start = len(gateway.hermes.model.requests)
    gateway.post(DESK, ZHOU, "nobody asked you", topic=21)
    look = [together(graph("search", query="locker"), call("session_search", query="locker"))]
    joined = gateway.group(DESK, ZHOU, ASK, topic=21, mention=True, model_calls=look)
    assert len(Exchange(gateway.hermes.model.requests[start:], "").requests) == 2
    assert not (zhou.found_in(joined.request_text) or "heron" in joined.request_text)
    result = gateway.services.run_job(ZHOU, job, "desk round").reply
    assert (result in str(gateway.telegram.texts(DESK)), result in str(gateway.telegram.texts(ZHOU))) == (False, True)


def test_a_group_of_two_becomes_a_workspace_by_itself_only_when_that_is_turned_on(gateway, secrets):
    lin, _ = secrets
    gateway.telegram.members[STUDY.id] = 2
    assert not lin.found_in(gateway.group(STUDY, LIN, ASK, mention=True).request_text)
    gateway.hermes.configure(telegram={"auto_personal_workspace_chats": True})
    assert lin.found_in(gateway.group(STUDY, LIN, ASK).request_text) >= {"fact", "note"}
    gateway.telegram.members[STUDY.id] = None  # Telegram gives no usable answer
    assert not lin.found_in(gateway.group(STUDY, LIN, ASK, mention=True).request_text)


def test_doctor_tries_the_guards_on_this_hermes(gateway):
    checks = {check["name"]: check["state"] for check in gateway.hermes.command("doctor", check=False)["checks"]}
    assert {checks[name] for name in ("people", "isolation", "file_guard", "telegram_groups")} == {"verified"}
