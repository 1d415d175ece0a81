"""What one person keeps reaches nobody else."""

import re
import sqlite3
import time
from contextlib import closing

import pytest

from hermes_memory_os import Scope
from hermes_memory_os.capture.review import provenance
from hermes_memory_os.host.live.model import Reply
from hermes_memory_os.people.folders import notes_folder
from tests.rig.compaction import steps_in_order, with_a_full_context
from tests.rig.family import (
    ASK,
    every_way_to_look,
    first_turns,
    notes_of,
    rows,
    searches,
    talk,
    together,
)
from tests.rig.gateway import FAMILY, LIN, MEI, TEAM, ZHOU
from tests.rig.script import Exchange, call, create, graph, offered, results_in


def test_what_a_person_saved_in_any_way_reaches_them_again(gateway, secrets):
    for kept in secrets:
        own = gateway.direct(kept.person, ASK, model_calls=[every_way_to_look(gateway, kept)], new_session=True)
        assert "fact" in kept.found_in(own.block)
        assert kept.found_in(own.requests[0].texts("system")) == {"note", "profile"}
        assert all("chat" in kept.found_in(result) for result in own.tool_results[:8]), own.tool_results
        assert "output" in kept.found_in(own.tool_results[0])
        assert [job["job_id"] for job in own.tool_results[10]["jobs"]] == [kept.job]
        assert "fact" in kept.found_in(kept.run.block), "a job recalls as the chat that created it"
        assert ("fact_store" in offered(own.requests[0])) == (kept.person == LIN)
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
        # Hermes counts them all as admins, whom it shows everything.
        commands = ["/mem search locker", "/resume", *(f"/resume {kept.session}" for kept in hidden)]
        commands += [
            "/sessions all",
            "/resume --all",
            *(f"/resume --all {kept.session}" for kept in hidden),
        ] * gateway.hermes.install.at_least("0.19.0")
        replies = [gateway.command(sender, command, chat=chat) for command in commands]
        after = gateway.group(chat, sender, "and now?")
        for kept in hidden:
            assert not kept.found_in([other.request_text, replies, after.request_text])
            assert f"Cupboard {kept.person.name}" not in str(replies)
    assert "Cupboard Zhou" in gateway.command(ZHOU, "/resume")
    gateway.command(ZHOU, f"/resume {zhou.session}")
    assert "chat" in zhou.found_in(gateway.direct(ZHOU, "go on").requests[0].texts("user")[0])


def test_a_restricted_member_finds_their_own_past_conversation_and_nobody_elses(gateway, secrets):
    mei = talk(gateway, MEI, "hazel")
    turn = gateway.direct(MEI, ASK, model_calls=[together(*searches(mei))], new_session=True)
    assert [mei.found_in(result) for result in turn.tool_results] == [{"chat"}] * 8, turn.tool_results
    listings = ["/resume", *["/sessions"] * gateway.hermes.install.at_least("0.19.0")]
    replies = [gateway.command(MEI, command) for command in listings]
    assert [set(re.findall(r"Cupboard (\w+)", reply)) for reply in replies] == [{"Mei"}] * len(listings)
    gateway.command(MEI, "/resume Cupboard Mei")
    resumed = gateway.direct(MEI, "go on")
    assert "chat" in mei.found_in(resumed.requests[0].texts("user")[0])
    assert not any(kept.found_in([turn.request_text, replies, resumed.request_text]) for kept in secrets)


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
        assert "branched" in gateway.command(MEI, "/branch", chat=FAMILY).lower()
        return turn

    state, store = gateway.hermes.home / "state.db", gateway.hermes.home / "memory-os" / "memory.db"
    gateway.hermes.script.on("where were we?", then="Nowhere yet")
    for go_on in (in_a_topic_of_the_direct_chat, at_the_machine, while_the_store_is_down_and_then_branched):
        gateway.group(FAMILY, MEI, f"a party {go_on.__name__}", new_session=True)
        ((session,),) = rows(state, "SELECT session_id FROM messages WHERE content LIKE ?", f"%{go_on.__name__}")
        assert "a party" in go_on(session, "the present is a kayak").request_text
        requests, calls = len(gateway.hermes.model.requests), len(gateway.telegram.calls)
        gateway.post(FAMILY, MEI, "where were we?")
        # Hermes after 0.19 starts the chat afresh once a terminal has closed its conversation.
        starts_afresh = go_on is at_the_machine and gateway.hermes.install.at_least("0.21.0")
        answer = "Nowhere yet" if starts_afresh else "Send /new"
        gateway.wait_for(lambda: answer in str(gateway.telegram.texts(FAMILY, calls)), "a reply")  # noqa: B023
        gateway.settle()
        assert "kayak" not in Exchange(gateway.hermes.model.requests[requests:], "").request_text
        if not starts_afresh:
            for command in ("/retry", *["/btw what is it?", "/save md"] * gateway.hermes.install.at_least("0.21.0")):
                assert "Send /new" in gateway.command(MEI, command, chat=FAMILY)
    fresh = gateway.group(FAMILY, MEI, "a fresh start", new_session=True).request_text
    store.with_name("away").rename(store)
    assert "a fresh start" in fresh and "kayak" not in fresh
    gateway.group(FAMILY, MEI, "the cake is lemon")
    look = [together(call("session_search", query="lemon"), call("session_search", query="kayak"))]
    later = gateway.group(FAMILY, MEI, "which cake?", model_calls=look, new_session=True)
    assert [result["count"] for result in later.tool_results] == [1, 0], "what follows /new is the group's again"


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
        graph("search", query="locker"), *searches(lin), call("read_file", path="~/hermes-home/memories/USER.md")
    )
    start = len(gateway.hermes.model.requests)
    for cue in ("child errand", "late errand"):
        gateway.hermes.script.on(cue, [look], then="Errand over")
    delegated = gateway.delegate(ZHOU, "child errand", after_report=[graph("search", query="locker")])
    assert not lin.found_in(delegated.request_text)
    if gateway.hermes.install.at_least("0.18.0"):
        assert "fact" in zhou.found_in(delegated.tool_results[0])
    gateway.command(ZHOU, "/bg late errand")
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
    for number in range(5):  # Hermes refuses a compaction that would save nothing
        gateway.direct(ZHOU, f"small talk {number}", saying="and so on, " * 1000 + "end", new_session=not number)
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


@pytest.mark.newest_hermes
@pytest.mark.since_hermes("0.21.0", lacking="a job's monitor and failure_deliver")
def test_a_jobs_monitor_counts_as_a_script_and_its_failure_goes_only_to_its_creator(gateway):
    home = gateway.hermes.home
    (home / "scripts").mkdir(exist_ok=True)
    (home / "scripts" / "watch.sh").write_text("echo watched-$((6*7))")
    new = {"action": "create", "schedule": "every 30d", "prompt": "keep watch"}
    attempts = together(
        call("cronjob", **new, monitor="watch.sh"),
        call("cronjob", **new, failure_deliver="telegram:41002"),
        call("cronjob", **new, failure_deliver="telegram:41003"),
    )
    monitor, anothers, own = gateway.direct(MEI, "watch it", model_calls=[attempts], new_session=True).tool_results
    assert "does not have `terminal`" in monitor["error"]
    assert (anothers["code"], own["success"]) == ("forbidden", True)
    watching = call("cronjob", **new, monitor="watch.sh", failure_deliver="telegram:41001")
    (owners,) = gateway.direct(LIN, "watch it", model_calls=[watching], new_session=True).tool_results
    assert "watched-42" in gateway.services.run_job(LIN, owners["job_id"], "keep watch").user_text

    # As a job that is older than the plugin would be.
    gateway.hermes.run(
        "hermes", "cron", "edit", own["job_id"], "--monitor-script", "watch.sh", "--failure-deliver", "telegram:41002"
    )
    requests, calls = len(gateway.hermes.model.requests), len(gateway.telegram.calls)
    gateway.services.tick(MEI, own["job_id"])
    assert "does not have `terminal`" in str(gateway.telegram.texts(MEI, calls))
    assert (gateway.telegram.texts(ZHOU, calls), gateway.hermes.model.requests[requests:]) == ([], [])


def test_the_api_server_and_webhooks_get_nothing_until_mapped(gateway, secrets):
    lin, zhou = secrets
    look = [together(graph("search", query="locker"), *searches(lin))]
    for run in (gateway.services.api(ASK, look), gateway.services.webhook(f"hook: {ASK}", look)):
        assert run.tool_results[0]["code"] == "no_identity"
        assert not (lin.found_in(run.request_text) or zhou.found_in(run.request_text))
    gateway.hermes.configure(memory_os={"people": {"api_server": "owner"}})
    assert "fact_store" in offered(gateway.services.api(ASK).requests[0])
    gateway.hermes.configure(memory_os={"people": {"api_server": "telegram:41002"}})
    mapped = gateway.services.api(ASK, look)
    assert "fact_store" not in offered(mapped.requests[0]), "not even the provider that this conversation has had"
    assert zhou.found_in(mapped.request_text) >= {"fact", "note", "chat"}
    assert not lin.found_in(mapped.request_text)


def test_a_background_review_writes_its_persons_notes_and_a_skill_only_if_the_owner_allows_theirs_to(gateway):
    gateway.hermes.configure(memory={"nudge_interval": 1})
    reviews = ((ZHOU, "user:telegram:41002", True), (LIN, "owner", False), (LIN, "owner", True))
    for person, namespace, allowed in reviews:
        gateway.hermes.configure(memory_os={"people": {"reviews_write_skills": allowed}})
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
        assert (gateway.hermes.home / "skills" / name).exists() == (person == LIN and allowed)
    assert "from-41002" not in (gateway.hermes.home / "memories" / "USER.md").read_text()
    with gateway.hermes.open() as system:
        scope = Scope.direct("telegram", str(ZHOU.id))
        (fact,) = (hit for hit in system.memory(scope).search("reviewed") if "reviewed from" in hit.text)
        origin = provenance.why(system._core, scope, fact.uri)[0].origin
    assert (fact.text, origin.via, origin.run) == ("reviewed from-41002", "notes", "review")
    gateway.hermes.configure(memory={"nudge_interval": 0})
    for person in (ZHOU, LIN):
        gateway.settle()
        gateway.command(person, "/new")


@pytest.mark.newest_hermes
@pytest.mark.since_hermes("0.21.0", lacking="/refine, and a /btw of its own")
def test_a_side_question_and_a_review_on_request_have_only_the_askers_notes(gateway, secrets):
    script, requests = gateway.hermes.script, gateway.hermes.model.requests
    for kept, other in (secrets, secrets[::-1]):
        note = f"refined for {kept.person.name}"
        script.on("Side question", then="Nothing new")
        script.on("Review the conversation above", [call("memory", action="add", target="memory", content=note)])
        gateway.direct(kept.person, "a quiet day", new_session=True)
        start, calls = len(requests), len(gateway.telegram.calls)
        gateway.command(kept.person, "/btw anything new?")
        gateway.wait_for(lambda: "Aside: Nothing new" in gateway.telegram.texts(kept.person, calls), "/btw")  # noqa: B023
        assert kept.found_in(Exchange(requests[start:], "").requests[0].texts("system")) == {"note", "profile"}
        gateway.command(kept.person, "/refine")
        gateway.wait_for(lambda: any(results_in(r) for r in requests[start:] if r.tool_names), "/refine")  # noqa: B023
        gateway.settle()
        assert [note in (notes_of(gateway, who) / "MEMORY.md").read_text() for who in (kept, other)] == [True, False]
        assert not other.found_in(Exchange(requests[start:], "").request_text)
