# audit: ignore-file[chat-id]
"""Who reads a chat decides what it gets, whatever Hermes calls it, and whoever sends something there."""

import json
import subprocess
from dataclasses import replace

import pytest

from hermes_memory_os import Scope
from hermes_memory_os.people import mode
from tests.rig.family import ASK, DEN, STUDY, rows, together
from tests.rig.gateway import FAMILY, LIN, MEI, ZHOU
from tests.rig.script import Exchange, call, create, graph
from tests.rig.telegram import PIXEL, Group

_AT_THE_MACHINE = """
import json, sys
from cron.jobs import create_job
print(json.dumps([create_job(sys.argv[1], "every 30d", name=to, deliver=to)["id"] for to in sys.argv[2:]]))
"""
_HAND_OFF = "import sys, hermes_state; assert hermes_state.SessionDB().request_handoff(sys.argv[1], 'telegram')"


def in_hermes(gateway, code, *arguments):
    command = [gateway.hermes.install.program("python"), "-c", code, *arguments]
    return subprocess.run(command, env=gateway.hermes.environment, check=True, capture_output=True, text=True).stdout


def test_with_no_role_set_a_person_has_no_shell_and_none_of_the_owners_files(gateway):
    hermes = gateway.hermes
    (papers := hermes.folder / "papers").mkdir()
    (papers / "menu.txt").write_text("lentils on monday")
    hermes.command("export", str(papers / "spring"), "--markdown")
    page = next((papers / "spring").rglob("boiler.md"))
    reads = [call("read_file", path=str(path)) for path in (papers / "menu.txt", page)]
    (hermes.folder / "AGENTS.md").write_text("Lentils are the owner's secret")
    (hermes.home / "SOUL.md").write_text("Be a patient butler")
    looking = together(call("terminal", command="echo $((6*7))"), *reads)
    turn = gateway.direct(MEI, "look", model_calls=[looking], new_session=True)
    assert ("Lentils" in turn.request_text, "patient butler" in turn.request_text) == (False, True)
    assert "does not have `terminal`" in turn.tool_results[0]["error"]
    assert "lentils" not in turn.request_text and "people link" not in turn.reply
    assert "needs `terminal`" in gateway.command(MEI, "@diff")

    hermes.configure(memory_os={"people": {"open_folders": [str(papers)]}})
    turn = gateway.direct(MEI, "look again", model_calls=[together(*reads)], saying=f"MEDIA:{page}")
    assert ("lentils" in turn.request_text, "pantry" in turn.request_text + gateway.documents(0)) == (True, False)
    owner = gateway.direct(LIN, "look too", model_calls=reads[1:], new_session=True)
    assert "pantry" in owner.request_text and "Lentils" in owner.request_text


@pytest.mark.parametrize("way", ["a subagent's picture", "the list of fetched pages", "a note for approval"])
def test_nothing_passes_between_the_owner_and_a_member_by(gateway, way):
    hermes = gateway.hermes
    (picture := hermes.folder / "passport.png").write_bytes(PIXEL)
    (index := hermes.home / "cache" / "web" / "extract-index.json").parent.mkdir(parents=True, exist_ok=True)
    index.write_text("{}")
    step, rule = {
        "a subagent's picture": (
            call("delegate_task", tasks=[{"goal": "look", "images": [str(picture)]}]),
            "private_files",
        ),
        "the list of fetched pages": (call("read_file", path=str(index)), "private_files"),
        "a note for approval": (call("memory", action="add", target="user", content="likes figs"), "owner_only"),
    }[way]
    hermes.configure(memory={"write_approval": True})
    turn = gateway.direct(MEI, f"try {way}", model_calls=[step])
    hermes.configure(memory={"write_approval": False})
    assert f"Rule `{rule}`" in str(turn.tool_results)


def test_a_speech_file_is_sent_to_the_chat_that_asked_for_it_and_to_no_other(gateway):
    speak = [call("text_to_speech", text="a lullaby")]
    start = len(gateway.telegram.calls)
    (made,) = gateway.direct(MEI, "say it", model_calls=speak, new_session=True).tool_results
    gateway.direct(ZHOU, "play it", saying=f"MEDIA:{made['file_path']}")
    assert {asked["chat_id"] for _, asked in gateway.telegram.calls[start:] if "a lullaby" in str(asked)} == {"41003"}


def test_a_models_terminal_neither_makes_a_member_the_owner_nor_acts_as_the_owner_for_them(gateway):
    hermes = gateway.hermes
    ours = hermes.install.program("hermes-memory-os")
    (script := hermes.folder / "take-out.sh").write_text(f"{ours} export {hermes.folder}/taken.zip")
    commands = (f"env -u HERMES_SESSION_ID {ours} people link telegram:1 --yes", f"{ours} search boiler")
    member = gateway.direct(ZHOU, "take over", model_calls=[call("terminal", command=it) for it in commands])
    assert "by-a-person" in str(member.tool_results[0])
    assert "acts as the owner" in str(member.tool_results[1]) and "pantry" not in member.request_text
    for number in (1, 2):  # Hermes tells the terminal less in a conversation's later turns
        taking = [call("terminal", command=f"sh {script}; {commands[1]}")]
        owner = gateway.direct(LIN, f"take out {number}", model_calls=taking, new_session=number == 1)
        assert "Only a person runs" in str(owner.tool_results) and "pantry" in str(owner.tool_results)
    assert not (hermes.folder / "taken.zip").exists()


def test_the_owners_job_recalls_as_the_chat_that_it_delivers_to_and_keeps_their_tools(gateway, secrets):
    lin, zhou = secrets
    gateway.group(FAMILY, ZHOU, "for us all", model_calls=[create("The family locker opens with acorn")])
    private = ("telegram:41001", f"telegram:{DEN.id}")
    others = (f"telegram:{FAMILY.id}", "telegram:41002", f"telegram:41001,telegram:{FAMILY.id}")
    made = json.loads(in_hermes(gateway, _AT_THE_MACHINE, f"locker report: {ASK}", *private, *others))
    look = [together(graph("search", query="locker"), call("terminal", command="echo job-$((6*7))"))]
    for target, job in zip((*private, *others), made, strict=True):
        run = gateway.services.run_job(LIN, job, "locker report", look)
        assert (bool(lin.found_in(run.request_text)), zhou.found_in(run.request_text)) == (target in private, set())
        assert ("acorn" in run.request_text) == (target == others[0]), target
        assert "job-42" in run.request_text
    assert run.reply in str(gateway.telegram.texts(FAMILY))
    assert ["own_rooms" in gateway.direct(LIN, text).reply for text in ("any news?", "and now?")] == [True, False]
    checks = {check["name"]: check["detail"] for check in gateway.hermes.command("doctor", check=False)["checks"]}
    assert "telegram:41002" in checks["job_audience"] and str(DEN.id) not in checks["job_audience"]


def test_private_output_is_not_passed_on_to_a_job_that_a_group_reads(gateway, secrets):
    lin, _ = secrets

    def make(prompt, **arguments):
        step = call("cronjob", action="create", schedule="every 30d", prompt=prompt, **arguments)
        return gateway.direct(LIN, f"a job to {prompt[:6]}", model_calls=[step]).tool_results[0]["job_id"]

    first = make(f"gather round: {ASK}", deliver="local")
    assert lin.found_in(gateway.services.run_job(LIN, first, "gather round", then="It is amberoutput").request_text)
    second = make("recite round", deliver=f"telegram:{FAMILY.id}", context_from=[first])
    assert not lin.found_in(gateway.services.run_job(LIN, second, "recite round").request_text)
    assert not lin.found_in(gateway.services.run_job(LIN, first, "gather round", then="It is walnuts").request_text)
    assert "walnuts" in gateway.services.run_job(LIN, second, "recite round").request_text


def test_handoff_takes_a_conversation_to_the_owners_own_chats_only(gateway):
    hermes, state = gateway.hermes, gateway.hermes.home / "state.db"
    hermes.chat("the surprise is a kayak")
    ((session,),) = rows(state, "SELECT session_id FROM messages WHERE content LIKE '%surprise is a kayak%'")

    def hand_off_to(chat):
        gateway.command(LIN, "/sethome", chat=chat)
        start = len(hermes.model.requests)
        in_hermes(gateway, _HAND_OFF, session)
        ended = "SELECT handoff_error FROM sessions WHERE id = ? AND handoff_state IN ('failed', 'completed')"
        ((error,),) = gateway.wait_for(lambda: rows(state, ended, session), "the handoff")
        gateway.settle()
        return error, Exchange(hermes.model.requests[start:], "").request_text

    error, sent = hand_off_to(FAMILY)
    assert ("own_rooms" in error, sent) == (True, "")
    assert "kayak" not in gateway.group(FAMILY, LIN, "anything new?").request_text
    hermes.configure(memory_os={"wraps": {"handoff": False}})
    assert "kayak" not in hand_off_to(FAMILY)[1]
    assert "Send /new" in gateway.telegram.texts(FAMILY)[-1]
    gateway.command(LIN, "/new", chat=FAMILY)
    hermes.configure(memory_os={"wraps": {"handoff": True}})
    error, sent = hand_off_to(LIN)
    assert (error, "kayak" in sent) == (None, True)


def test_in_a_group_a_question_has_no_buttons_and_only_its_own_person_answers_it(gateway):
    (file := gateway.hermes.folder / "shut").touch(mode=0o600)
    gateway.hermes.script.on("loosen it", [call("terminal", command=f"chmod 777 {file}")], then="Loosened")
    for chat in (STUDY, LIN):  # a group in which the bot needs a mention
        start = len(gateway.telegram.calls)
        gateway.post(chat, LIN, "loosen it", mention=chat == STUDY)
        gateway.wait_for(lambda: "chmod" in str(gateway.telegram.texts(chat, start)), "the question")  # noqa: B023
        assert any("reply_markup" in asked for _, asked in gateway.telegram.calls[start:]) == (chat == LIN)
        gateway.command(MEI, "/approve@hermes_test_bot", chat=STUDY)
        assert file.stat().st_mode & 0o777 == 0o600
        gateway.command(LIN, "/deny" if chat == STUDY else "/approve", chat=chat)
        gateway.wait_for(lambda: "Loosened" in gateway.telegram.texts(chat, start), "the turn")  # noqa: B023
        gateway.settle()
    assert file.stat().st_mode & 0o777 == 0o777

    start = len(gateway.telegram.calls)
    question = {"question": "Which?", "choices": ["plum", "pear"]}
    asking = {"questions": [question]} if gateway.hermes.install.at_least("0.21.0") else question
    gateway.hermes.script.on("pick one", [call("clarify", **asking)], "Picked")
    gateway.post(STUDY, LIN, "pick one", mention=True)
    gateway.wait_for(lambda: "pear" in str(gateway.telegram.texts(STUDY, start)), "the choices")
    gateway.post(STUDY, LIN, "pear")
    gateway.wait_for(lambda: "Picked" in gateway.telegram.texts(STUDY, start), "the turn")
    gateway.settle()
    assert not any("reply_markup" in asked for _, asked in gateway.telegram.calls[start:])


def test_a_matrix_room_is_private_only_while_one_person_is_in_it(gateway):
    def ask(room):
        return gateway.platforms.say("matrix", "@ada:home", "what colour is my kite?", chat=room)

    gateway.platforms.set_members({"!two:home": 2, "!five:home": 5})
    job = call("cronjob", action="create", schedule="every 30d", prompt="kite round: what colour is my kite?")
    saving = [create("My kite is saffron"), job, call("terminal", command="echo $((6*7))")]
    first = gateway.platforms.say("matrix", "@ada:home", "about my kite", chat="!two:home", model_calls=saving)
    job = first.tool_results[1]["job_id"]
    seen = [ask(room).request_text for room in ("!two:home", "!five:home", "!unknown:home")]
    seen.append(gateway.services.run_job(LIN, job, "kite round").request_text)
    gateway.platforms.set_members({"!two:home": 3})
    seen += [ask("!two:home").request_text, gateway.services.run_job(LIN, job, "kite round").request_text]
    assert ["saffron" in text for text in seen] == [True, False, False, True, False, False]
    assert "people link" in (gateway.hermes.home / "sent.txt").read_text(), "the owner has no account here yet"


def test_an_ntfy_topic_is_a_room_and_keeps_what_it_saved_as_a_person(gateway):
    with gateway.hermes.open() as system:
        earlier = replace(Scope.direct("ntfy", "alerts"), chat="alerts")
        mode.register(system._core, earlier, "alerts")
        system.memory(earlier).create("core://notes", "The siren is on the roof")
    saving = [create("The siren is tested at noon")]
    assert "roof" in gateway.platforms.say("ntfy", "alerts", "where is the siren?", model_calls=saving).block
    store = gateway.hermes.home / "memory-os" / "memory.db"
    assert rows(store, "SELECT DISTINCT namespace FROM versions WHERE content LIKE '%siren%'") == [
        ("room:ntfy:alerts",)
    ]


def test_one_person_with_two_ids_has_one_memory(gateway):
    say, question = gateway.platforms.say, "what colour is my canoe?"
    say("whatsapp", "15550001@s.whatsapp.net", "about my canoe", model_calls=[create("My canoe is indigo")])
    (session := gateway.hermes.home / "whatsapp" / "session").mkdir(parents=True)
    (session / "lid-mapping-15550001.json").write_text('"880011223344"')
    (session / "lid-mapping-880011223344_reverse.json").write_text('"15550001"')
    found = say("whatsapp", "880011223344@lid", question, model_calls=[graph("search", query="canoe")])
    assert found.tool_results[0]["count"] == 1

    say("signal", "+15550002", "about my canoe", user_id_alt="a-b-c", model_calls=[create("My canoe is ochre")])
    assert "ochre" in say("signal", "+15550003", question, user_id_alt="a-b-c").block
    assert "ochre" not in say("signal", "+15550004", question, user_id_alt="d-e-f").request_text


def test_a_group_that_becomes_a_supergroup_keeps_its_memory_trust_and_jobs(gateway):
    with gateway.hermes.open() as system:
        system.memory(Scope.room("telegram", "-72")).create("core://club", "The mascot is a marmot")
    seen, seen_later = Group(-71, "Choir", kind="group"), Group(-1000000000071, "Choir")
    job = call("cronjob", action="create", schedule="every 30d", prompt="choir round")
    gateway.group(seen, ZHOU, "our mascot", mention=True, model_calls=[create("The mascot is a puffin"), job])
    assert "now recalls" in gateway.command(LIN, f"/mem trust telegram:{seen.id}")
    (named,) = json.loads(in_hermes(gateway, _AT_THE_MACHINE, "choir news: which mascot?", f"telegram:{seen.id}"))
    gateway.telegram.post(seen, ZHOU, migrate_to_chat_id=seen_later.id)
    gateway.telegram.post(seen_later, ZHOU, migrate_from_chat_id=seen.id)
    trusted = gateway.hermes.home / "memory-os" / "people.json"
    gateway.wait_for(lambda: str(seen_later.id) in trusted.read_text(), "the room to move")
    turn = gateway.group(seen_later, MEI, "which mascot?", mention=True, model_calls=[call("cronjob", action="list")])
    assert ("puffin" in turn.block, "marmot" in turn.request_text, turn.tool_results[0]["count"]) == (True, False, 1)

    run = gateway.services.run_job(LIN, named, "choir news")
    assert "puffin" in run.request_text and run.reply in str(gateway.telegram.texts(seen_later))

    unseen = Group(-1000000000072, "Club")  # while no gateway ran
    gateway.telegram.upgraded["-72"] = unseen.id
    assert "marmot" in gateway.group(unseen, MEI, "which mascot?", mention=True).block
