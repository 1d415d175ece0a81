"""Where people meet: rights, rooms, linked accounts and workspaces."""

import re
import threading
import time

import pytest
import yaml

from hermes_memory_os import Scope
from tests.rig.family import (
    ASK,
    DEN,
    DESK,
    NAMESAKE,
    QUIET,
    STUDY,
    first_turns,
    rows,
    together,
)
from tests.rig.gateway import FAMILY, LIN, MEI, TEAM, ZHOU
from tests.rig.script import Exchange, call, create, graph
from tests.rig.telegram import Group, Person


def test_commands_that_concern_everyone_or_that_we_do_not_know_are_the_owners(gateway):
    config, later = gateway.hermes.home / "config.yaml", gateway.hermes.install.at_least("0.21.0")
    # What the owner is answered. The last three are a plugin's command and two quick commands.
    owners = {
        "/tasks": "agents",
        "/insights": "insights",
        "/bus_times": "nine",
        "/sum": "sum-42",
        "/totals": "insights",
    }
    if later:
        owners |= {"/egress": "egress", "/approvals manual": "manual", "/pause": "pause", "/pause off": "resume"}
    before = config.read_text()
    for command in (*owners, "/sethome", "/personality pirate", "/model other --global", "/reasoning show"):
        assert "Only the owner" in gateway.command(MEI, command), command
    assert "Only the owner" in gateway.command(ZHOU, "/insights", chat=FAMILY)
    assert config.read_text() == before
    assert "still there?" in gateway.direct(ZHOU, "still there?").user_text, "nothing was paused"
    for command, answer in owners.items():
        reply = gateway.command(LIN, command)
        assert answer in reply.lower() and "Only the owner" not in reply, command
    for command in ("/kanban list", *["/diff"] * later):
        assert ["needs `terminal`" in gateway.command(who, command) for who in (MEI, ZHOU, LIN)] == [True, False, False]


def test_a_restricted_member_has_skills_memory_and_text_that_starts_with_a_slash(gateway):
    start, calls = len(gateway.hermes.model.requests), len(gateway.telegram.calls)
    gateway.hermes.script.on("about a heron", then="A verse")
    gateway.post(MEI, MEI, "/limerick about a heron")
    gateway.wait_for(lambda: "A verse" in gateway.telegram.texts(MEI, calls), "the skill's turn")
    gateway.settle()
    assert "Use five lines" in Exchange(gateway.hermes.model.requests[start:], "").user_text
    assert "/etc/hosts is odd" in gateway.direct(MEI, "/etc/hosts is odd").user_text
    assert "telegram:41003" in gateway.command(MEI, "/mem whoami")
    assert "Unknown command /limerik" in gateway.command(MEI, "/limerik")
    assert "Only the owner" not in gateway.command(MEI, "/reasoning reset")


def test_a_tool_that_a_role_is_refused_is_not_offered_unless_others_share_the_conversation(gateway):
    def tools(chat, person, **options):
        return gateway.group(chat, person, "what can be done here?", **options).requests[0].tool_names

    restricted = tools(MEI, MEI, new_session=True)
    assert "terminal" not in restricted and "memory_graph_create" in restricted
    assert tools(MEI, MEI) == restricted
    assert "terminal" in tools(ZHOU, ZHOU)
    assert "terminal" not in tools(FAMILY, MEI)
    assert tools(TEAM, MEI, topic=77) == tools(TEAM, LIN, topic=77)


def test_a_command_is_checked_while_a_turn_is_running_too(gateway):
    begun, refused = threading.Event(), threading.Event()
    gateway.hermes.script.on(
        "take your time", [lambda _: begun.set() or (refused.wait(120) and graph("recall"))], "Over"
    )
    calls = len(gateway.telegram.calls)
    gateway.post(MEI, MEI, "take your time")
    assert begun.wait(120)
    reply = gateway.command(MEI, "/tasks")
    refused.set()
    gateway.wait_for(lambda: "Over" in gateway.telegram.texts(MEI, calls), "the turn")
    gateway.settle()
    assert "Only the owner" in reply


def test_only_the_owners_always_is_saved_for_everyone(gateway):
    def saved():
        config = yaml.safe_load((gateway.hermes.home / "config.yaml").read_text())
        return bool(config.get("command_allowlist")), not config["approvals"]["destructive_slash_confirm"]

    gateway.hermes.configure(approvals={"destructive_slash_confirm": True})
    for person in (ZHOU, LIN):
        (file := gateway.hermes.folder / f"open-{person.id}").touch()
        gateway.hermes.script.on("open it up", [call("terminal", command=f"chmod 777 {file}")], then="Opened")
        calls = len(gateway.telegram.calls)
        gateway.post(person, person, "open it up")
        gateway.wait_for(lambda: "chmod" in str(gateway.telegram.texts(person, calls)), "the question")  # noqa: B023
        gateway.command(person, "/approve always")
        gateway.wait_for(lambda: "Opened" in gateway.telegram.texts(person, calls), "the turn")  # noqa: B023
        gateway.settle()
        assert file.stat().st_mode & 0o777 == 0o777
        gateway.command(person, "/new")
        gateway.command(person, "/always")
        assert "open it up" not in gateway.direct(person, "a new matter").request_text
        assert saved() == (person == LIN,) * 2


@pytest.mark.newest_hermes
@pytest.mark.since_hermes("0.22.0", lacking="connected accounts")
def test_a_member_reaches_none_of_the_owners_accounts_nor_their_rights_through_a_review(gateway):
    look = [call("manage_connections", action="status")]
    results = [str(gateway.direct(who, "my accounts", model_calls=look).tool_results) for who in (ZHOU, LIN)]
    assert ["only the owner uses it" in result for result in results] == [True, False]

    gateway.group(TEAM, LIN, "the work is done", topic=7)
    gateway.hermes.script.on("check the sums", [call("terminal", command="echo sums-$((6*7))")], then="Checked")
    gateway.hermes.script.on("[ASYNC DELEGATION", then="Review told")
    start, calls = len(gateway.hermes.model.requests), len(gateway.telegram.calls)
    gateway.command(MEI, "/review check the sums", chat=TEAM, topic=7)
    gateway.wait_for(lambda: "Review told" in gateway.telegram.texts(TEAM, calls), "the review")
    gateway.settle()
    assert "does not have `terminal`" in first_turns(gateway, start, "check the sums").tool_results[0]["error"]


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


def test_a_corrected_fact_reaches_the_others_only_when_the_person_shares_it_again(gateway):
    uri, question = "core://home/recycling", "when is the recycling collected?"
    old, new = "The recycling is collected at daybreak", "The recycling is collected at dusk"
    gateway.direct(LIN, old, model_calls=[create(old, "core://home", title="recycling")])
    gateway.command(LIN, f"/mem share {uri}")
    corrected = gateway.direct(LIN, new, model_calls=[graph("update", uri=uri, content=new)])
    assert "shared_copy" in corrected.tool_results[0]
    assert "The shared copy still says" in corrected.reply and f"/mem share {uri}" in corrected.reply
    told = gateway.direct(ZHOU, question, new_session=True).request_text
    assert "daybreak" in told and "dusk" not in told
    gateway.command(LIN, f"/mem share {uri}")
    assert "dusk" in gateway.direct(ZHOU, question, new_session=True).request_text
    assert "No longer shared" in gateway.command(LIN, f"/mem unshare {uri}")
    assert new not in gateway.direct(ZHOU, question, new_session=True).request_text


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
    status = gateway.command(MEI, "/status", chat=TEAM, topic=5)
    assert "status" in status.lower(), "a command that adds no words does not wait"
    written.set()
    for reply in ("Second over", "Steered late"):
        gateway.wait_for(lambda reply=reply: reply in str(gateway.telegram.texts(TEAM, calls)), "Mei's replies")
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


def test_a_direct_chat_recalls_a_group_for_the_time_that_its_person_was_in_it(gateway):
    club, telegram = Group(-1031, "Allotment"), gateway.telegram

    def say(person, text, **options):
        return gateway.group(club, person, text, mention=True, **options)

    def ask(person, question):
        """What recall adds, and all that the model is sent once it has searched too."""
        turn = gateway.direct(person, question, model_calls=[graph("search", query=question)], new_session=True)
        return turn.block, turn.request_text

    say(LIN, "The shed padlock was hidden under the marigolds")
    say(ZHOU, "Hello from my plot")
    say(MEI, "Hello from mine")
    say(LIN, "The shed padlock now hangs behind the trellis", model_calls=[create("The compost comes from Harrow")])
    block, sent = ask(ZHOU, "where is the shed padlock?")
    assert ("trellis" in block, "Allotment" in block, "marigolds" in sent) == (True, True, False)
    found = gateway.command(MEI, "/mem search compost")
    assert "Harrow" in found and "Allotment" in found
    assert "trellis" not in ask(NAMESAKE, "where is the shed padlock?")[1]

    telegram.statuses[club.id, ZHOU.id] = "left"  # of which Telegram sends no notice
    telegram.post(club, MEI, left_chat_member=MEI.as_user())
    say(LIN, "The shed padlock has moved into the wheelbarrow")
    block, sent = ask(ZHOU, "so where is the shed padlock?")
    assert ("trellis" in block, "wheelbarrow" in sent) == (True, False)
    assert "wheelbarrow" in ask(LIN, "and where is the shed padlock?")[0]

    gateway.direct(MEI, "My spare shed padlock is in the birdbath")
    turn = say(MEI, "I am back. Where is the spare shed padlock?", model_calls=[graph("search", query="shed padlock")])
    assert ("wheelbarrow" in turn.request_text, "birdbath" in turn.request_text) == (True, False)
    say(LIN, "The shed padlock is on the gatepost from today")
    found = gateway.command(MEI, "/mem search gatepost wheelbarrow")
    assert ("gatepost" in found, "moved into" in found) == (True, False)
