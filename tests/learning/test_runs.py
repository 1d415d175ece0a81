# audit: ignore-file[secret]
"""When the pass runs, what it costs, and what a person sees of it."""

import subprocess
import sys
from dataclasses import replace as changed
from datetime import timedelta

import pytest
import time_machine

from hermes_memory_os import MemoryOSError, Turn
from hermes_memory_os.base.language import Language
from hermes_memory_os.capture import shadow
from hermes_memory_os.capture.review import approvals
from hermes_memory_os.kernel import notices
from hermes_memory_os.kernel.ports import Route
from hermes_memory_os.kernel.runner import Runner
from hermes_memory_os.kernel.turns import FinishedTurn, Prompt
from hermes_memory_os.learning import cursor, feature, runs
from hermes_memory_os.storage.schema import now
from tests.learning.conftest import LIN, LIN_IN_ROOM, MEI, OWNER
from tests.rig.learning import add, answer_to, confirm, end, replace
from tests.rig.stored import rows_of

SAID = "the commute from our flat in Lisbon is killing me"
LISBON = add(
    "our flat in Lisbon",
    "User's flat is in Lisbon.",
    name="flat",
    occasions=["booking a taxi"],
    keywords=["里斯本", "公寓"],
)
PORTO = replace("Lisbon", "we settled in Porto", "User's flat is in Porto, where they settled.")
BEES = add("my bees", "User keeps bees.", topic="hobbies", name="bees")


@pytest.fixture
def after(core):
    """Run what is due some minutes from now."""

    def drain(minutes):
        with time_machine.travel(now() + timedelta(minutes=minutes)):
            return core.service(Runner).drain(feature.job_kinds())

    return drain


def test_what_is_said_in_passing_becomes_a_fact_with_its_labels(system, teach, facts, mem):
    lessons = add(
        "cello on mondays",
        "User has cello on Mondays.",
        kind="routine",
        topic="Music!",
        repeat="weekly:mon",
        date="2031-01-01",
    )
    teach(f"{SAID}, and I have cello on mondays", LISBON, lessons, project="kite")
    assert facts() == {"core://home/flat": LISBON["text"], "core://music/cello": lessons["text"]}
    assert [fact.uri for word in ("taxi", "里斯本") for fact in system.memory(OWNER).search(word)] == [
        "core://home/flat"
    ] * 2
    why = mem("why core://home/flat")
    assert all(
        part in why
        for part in ("learned from what was said", "`our flat in Lisbon`", "Kind: identity", "Project: `kite`")
    )
    assert "Repeats: `weekly:mon`" in mem("why cello") and "2031" not in mem("why cello")


def test_a_change_replaces_the_fact_and_holds_back_its_turn_until_it_is_undone(system, teach, mem):
    def told():
        return system.memory(OWNER).context_for("how bad is the commute from the flat?")

    teach(SAID, LISBON)
    teach("big news, we settled in Porto", PORTO)
    assert "Porto" in told() and "Lisbon" not in told() and "Lisbon" in mem("history core://home/flat")
    mem("undo")
    assert "Lisbon" in told() and "Porto" not in told()


def test_an_ended_fact_leaves_recall_with_every_turn_that_said_it(system, teach):
    teach("my bees swarmed over the neighbour's fence", BEES)
    teach("the hives of my bees need a new fence", confirm("bees", "my bees"))
    assert "bees" in system.memory(OWNER).context_for("what about the fence and the bees?")
    teach("gave the bees away", end("bees", "gave the bees away"))
    told = system.memory(OWNER).context_for("what about the fence and the bees?")
    assert not any(words in told for words in ("keeps bees", "swarmed", "hives"))


def test_the_next_reply_tells_of_a_shared_copy_that_the_pass_left_behind(teach, talk, mem, facts):
    teach("my bees swarmed over the neighbour's fence", BEES)
    mem("share core://hobbies/bees")
    teach("gave the bees away", end("bees", "gave the bees away"))
    assert "has ended. To take it back, send `/mem unshare core://hobbies/bees`" in talk().say("hello")


def test_a_fact_that_a_long_message_names_is_shown_among_many(system, talk, run, model):
    memory = system.memory(OWNER)
    memory.create("core://me", "Wants to see Tasmania")
    grievances = ["long flights", "hotel prices", "airport queues", "lost luggage", "cold rain", "narrow roads"]
    for grievance in grievances:
        memory.create("core://me", f"Complained of {grievance}")
    for number in range(60):  # newer ones, which fill what room is left
        memory.create(
            "core://me", f"Wrote chapter {number} of the thesis, and handed it to the supervisor for comments"
        )
    talk().say(f"The {', '.join(grievances)} have put me off Tasmania")
    run()
    assert "Wants to see Tasmania" in model.requests[0].text and model.requests[0].text.count("thesis") < 60


def test_a_run_is_one_change_and_each_fact_can_be_taken_back_alone(teach, facts, mem):
    teach(
        f"{SAID}, and so are my bees, says Ana my vet",
        LISBON,
        BEES,
        add("Ana my vet", "Ana is User's vet.", name="vet"),
    )
    assert mem("history").count("\n") == 0 and "`User keeps bees.` `/mem undo core://hobbies/bees`" in mem("recent")
    mem("undo core://hobbies/bees")
    assert set(facts()) == {"core://home/flat", "core://home/vet"} and "bees" not in mem("recent")
    mem("undo")
    assert facts() == {} and "Nothing has been learned" in mem("recent")


@pytest.mark.parametrize(
    "take_back", [["undo"], ["forget Lisbon", "forget yes"], ["forget core://home/flat", "forget yes"]]
)
def test_what_was_taken_back_is_not_learned_again(teach, facts, mem, refusals, take_back):
    teach(SAID, LISBON)
    for line in take_back:
        mem(line)
    teach(f"{SAID}, and so are my bees", LISBON, BEES)
    assert list(facts().values()) == [BEES["text"]] and refusals() == ["taken_back"]


def test_a_constraint_that_is_told_again_after_an_undo_is_proposed(core, teach, facts, mem):
    allergy = add("peanuts make me swell up", "Peanuts make User swell up.", kind="constraint")
    teach("turns out peanuts make me swell up", allergy)
    mem("undo")
    teach("the test confirmed that peanuts make me swell up", allergy)
    assert facts() == {} and allergy["text"] in [one.write.text for one in approvals.listing(core, OWNER)]


@pytest.mark.parametrize(
    "request_to_forget",
    ["Forget what I told you about the therapist", "Please forget what I just told you", "forget what I just said"],
)
def test_what_the_person_asked_to_forget_before_the_pass_came_is_not_sent(talk, run, model, request_to_forget):
    conversation = talk()
    for said in (SAID, "lately the therapist has been a help to me", request_to_forget):
        conversation.say(said)
    run()
    assert "Lisbon" in model.requests[0].text and "therapist" not in model.requests[0].text


def test_a_fact_may_come_back_after_later_words_replaced_it(teach, facts):
    teach(SAID, LISBON)
    teach("we settled in Porto", PORTO)
    teach("back in our flat in Lisbon", replace("Porto", "our flat in Lisbon", LISBON["text"]))
    assert list(facts().values()) == [LISBON["text"]]


@pytest.mark.parametrize(
    ("said", "take_back"), [("I live in Lisbon", "no all"), ("Remember that I live in Lisbon", "undo")]
)
def test_what_was_rejected_or_undone_before_the_pass_came_is_not_learned(
    talk, run, facts, mem, refusals, said, take_back
):
    talk().say(said)
    mem(take_back)
    run(add("I live in Lisbon", "User lives in Lisbon."))
    assert facts() == {} and refusals() == ["taken_back"]


def test_a_learned_fact_takes_the_place_of_the_patterns_proposal(core, talk, run):
    talk().say("I live in Lisbon. I keep kosher and I hate coriander")
    before = [one.write.text for one in approvals.listing(core, OWNER)]
    run(add("I live in Lisbon", "User lives in Lisbon."))
    assert "I live in Lisbon" in before
    assert [one.write.text for one in approvals.listing(core, OWNER)] == [
        text for text in before if "Lisbon" not in text
    ]


def test_replacing_what_the_person_asked_to_keep_is_told_once(talk, teach):
    teach("Remember that our flat is in Lisbon")
    teach("we settled in Porto", PORTO)
    assert "was `our flat is in Lisbon`" in talk().say("hi") and talk().say("hi") == ""
    teach("we moved the flat to Faro", replace("Porto", "moved the flat to Faro", "User's flat is in Faro."))
    assert talk().say("hi") == ""


def test_sharing_somebody_elses_allergy_is_offered_once_and_never_done(talk, teach, facts):
    hers = add("朵朵对芒果过敏", "朵朵对芒果过敏。", subject="朵朵", topic="朵朵", name="过敏", kind="constraint")
    own = add("我对花生过敏", "晓梅对花生过敏。", subject="晓梅", kind="constraint")
    teach("朵朵对芒果过敏，我对花生过敏", hers, own, scope=LIN, speaker="晓梅")
    reply = talk(LIN).say("你好")
    assert "/mem share core://朵朵/过敏" in reply and "花生" not in reply and talk(LIN).say("你好") == ""
    assert facts(MEI) == facts(LIN_IN_ROOM) == {}
    teach("朵朵对芒果过敏", hers, scope=LIN_IN_ROOM, speaker="晓梅")
    assert talk(LIN_IN_ROOM).say("你好") == "" and len(facts(LIN_IN_ROOM)) == 1


def test_a_request_holds_one_namespaces_words_with_secrets_masked(system, talk, run, model):
    system.memory(LIN).create("core://notes", "The wifi password is hunter2hunter2")
    system.memory(OWNER).create("core://notes", "Bins go out on Monday", shared=True)
    talk(LIN).say("my wifi is slow on Monday, token: abcd1234efgh")
    talk(MEI).say("my knee hurts")
    talk(changed(MEI, run="subagent")).say("my goal is to summarise")
    talk(changed(MEI, run="cron", job="j")).say("my job is to report")
    run()
    lins, meis = sorted((request.text for request in model.requests), key=lambda text: "knee" in text)
    assert "my wifi is slow" in lins and not any(part in lins for part in ("abcd1234", "hunter2", "Bins", "knee"))
    assert not any(part in meis for part in ("wifi", "summarise", "report"))


def test_it_runs_when_a_conversation_is_idle_or_long_or_over(core, talk, model, after):
    chat = talk()
    chat.say(SAID)
    assert (after(9), len(model.requests)) == ([], 0)
    assert (after(11), len(model.requests)) == ([], 1)
    for number in range(3):
        assert len(model.requests) == 1
        chat.say(f"part {number} of my thoughts: " + "and so on " * 300)
    assert len(model.requests) == 2 and f"Earlier, User: {SAID}" in model.requests[1].text
    chat.say("my bees swarmed")
    feature.conversation_ended(core, OWNER)
    assert (after(0), len(model.requests)) == ([], 3)
    chat.say("thanks")
    assert (after(11), len(model.requests)) == ([], 3)


def test_each_conversation_goes_to_the_model_that_it_used(talk, run, model, configure):
    local, hosted = Route("custom", "llama", "http://127.0.0.1:1"), Route("openrouter", "big")
    chat = talk()
    chat.say("my diagnosis is private", interrupted=True)
    chat.say("my doctor agrees", route=local)
    talk().say("my bees swarmed", route=hosted)
    run()
    assert [(one.route, "diagnosis" in one.text) for one in model.requests] == [(local, True), (hosted, False)]
    configure(memory_os={"capture": {"provider": "cheap", "model": "small"}})
    talk().say("my bees are back", route=hosted)
    run()
    assert model.requests[-1].route == Route("cheap", "small")


@pytest.mark.parametrize("off", [{"model_extraction": False}, {"mode": "off"}, "pause"])
def test_each_switch_holds_also_for_turns_that_were_already_waiting(talk, run, model, configure, mem, facts, off):
    talk().say(SAID)
    mem("pause") if off == "pause" else configure(memory_os={"capture": off})
    talk().say("my bees swarmed")
    run(LISBON, BEES)
    assert model.requests == [] and facts() == {}
    mem("resume")
    configure(memory_os={"capture": {"model_extraction": True, "mode": "limited_auto"}})
    talk().say("thanks")
    run(LISBON, BEES)
    assert list(facts().values()) == [LISBON["text"]]


def test_shadow_mode_only_logs(core, teach, configure, facts, run, model):
    configure(memory_os={"capture": {"mode": "shadow"}})
    teach(SAID, LISBON)
    run()
    entry = shadow.entries(core, OWNER)[0]
    assert (facts(), entry.mode, entry.text, len(model.requests)) == ({}, "shadow", LISBON["text"], 1)


def test_the_daily_cap_puts_it_off_until_tomorrow_and_the_status_shows_the_cost(teach, configure, model, after, mem):
    configure(memory_os={"capture": {"daily_tokens": 1000}})
    teach(SAID, LISBON)
    teach("my bees swarmed", scope=LIN)
    assert len(model.requests) == 1 and "Messages still to be read: 1" in mem("", LIN)
    assert "used 0 tokens today" in mem("", LIN) and "used 0 tokens" not in mem("") and "in 1 call " in mem("")
    assert mem("").count("\n`/mem ") == 5
    after(24 * 60)
    assert len(model.requests) == 2


def test_past_the_cap_the_waiting_turns_are_read_once_until_it_is_raised(teach, configure, model, monkeypatch, facts):
    readings, read = [], runs.read
    monkeypatch.setattr(runs, "read", lambda *arguments: readings.append(1) or read(*arguments))
    configure(memory_os={"capture": {"daily_tokens": 100}})
    for said in (SAID, "my bees swarmed", "the hive is by the shed"):
        teach(said)
    assert (len(readings), model.requests) == (1, [])
    configure(memory_os={"capture": {"daily_tokens": 100_000}})
    teach("the shed is green", LISBON)
    assert list(facts().values()) == [LISBON["text"]]


def test_a_batch_that_was_over_the_cap_is_priced_again_the_next_day(teach, configure, model, monkeypatch, after):
    configure(memory_os={"capture": {"daily_tokens": 1000}})
    with monkeypatch.context() as longer:
        longer.setattr(runs.prompts, "LEARN", "word " * 2000)
        teach(SAID, LISBON)
    assert model.requests == []
    after(24 * 60)
    assert len(model.requests) == 1


def test_a_model_that_answers_with_prose_is_backed_off_and_then_left_alone(talk, model, after, facts, mem):
    model.answer = "I am sorry to hear about your commute!"
    talk().say(SAID)
    calls = [len(after(minutes)) for minutes in (11, 11.5, 12.5, 13.5, 15, 300)]
    assert calls == [1, 0, 1, 0, 1, 0] and facts() == {} and "still to be read" not in mem("")


def test_a_provider_that_is_down_loses_no_turn(talk, model, after, facts, mem):
    def refuse(_request):
        raise MemoryOSError("model_failed", "It is down.", "不可用。")

    model.answer = refuse
    talk().say(SAID)
    assert [len(after(minutes)) for minutes in (11, 20, 40, 80)] == [1] * 4
    assert "last try failed" in mem("") and "used 0 tokens" in mem("")
    model.answer = [LISBON]
    assert after(200) == [] and len(facts()) == 1


def test_the_owner_is_told_once(talk, model):
    chats = [talk(LIN), talk(), talk()]
    for chat in chats:
        chat.say("hi")
    assert ["learns by itself" in str(notices.take(chat.id, Language.EN)) for chat in chats] == [False, True, False]


def test_forgetting_reaches_what_was_learned_in_other_words(core, talk, teach, facts, mem):
    seafood = add("no shrimp or crab for me", "User must avoid crab.", kind="constraint", keywords=["海鲜"])
    teach("no shrimp or crab for me", seafood)
    teach(SAID, LISBON | {"occasions": ["buying shrimp", "booking a taxi"]}, project="shrimp")
    mem("forget shrimp")
    mem("forget yes")
    assert list(facts().values()) == [LISBON["text"]] and "taxi" in mem("why flat")
    assert not any(word in str(rows_of(core)) for word in ("shrimp", "crab", "海鲜"))


def test_forgetting_reaches_a_replaced_version_and_a_proposal_but_nobody_elses(core, teach, facts, mem):
    teach(SAID, LISBON)
    teach("we settled in Porto", replace("Lisbon", "settled in Porto", "User settled in Porto."))
    teach("and skip any news of Lisbon", add("skip any news of Lisbon", "Always skip news of Lisbon.", kind="rule"))
    assert "Lisbon" in mem("history flat") and "news of Lisbon" in mem("review")
    teach("my Lisbon bees swarmed", add("my Lisbon bees", "Lin keeps bees in Lisbon."), scope=LIN, speaker="Lin")
    mem("forget Lisbon")
    mem("forget yes")
    assert list(facts(LIN).values()) == ["Lin keeps bees in Lisbon."]
    mem("forget Lisbon", LIN)
    mem("forget yes", LIN)
    assert "lisbon" not in str(rows_of(core)).lower()


def test_what_is_forgotten_while_the_model_works_is_not_saved(talk, run, model, mem, facts):
    def forget_meanwhile(_request):
        model.answer = [LISBON, BEES]
        mem("forget Lisbon")
        mem("forget yes")
        return [LISBON, BEES]

    chat = talk()
    chat.say(SAID)
    chat.say("my bees swarmed")
    model.answer = forget_meanwhile
    run()
    assert list(facts().values()) == [BEES["text"]] and "Lisbon" not in model.requests[1].text


KILLED = """
import os, signal, sys
from hermes_memory_os import MemoryOS
from hermes_memory_os.kernel.ports import Completion, Models
from hermes_memory_os.kernel.runner import Runner
from hermes_memory_os.learning import cursor, feature, saving

def die(*_):
    os.kill(os.getpid(), signal.SIGKILL)

class Model:
    def complete(self, request):
        print("asked", flush=True)
        sys.stdin.readline()
        return Completion(sys.argv[2], "scripted")

if sys.argv[3] == "before the commit":
    cursor.mark_read = die
if sys.argv[3] == "after the commit":
    saving.after_changes = die
core = MemoryOS.open(sys.argv[1])._core
core.provide(Models, Model())
core.service(Runner).drain(feature.job_kinds())
"""


@pytest.mark.parametrize("moment", ["during the call", "before the commit", "after the commit"])
def test_a_killed_pass_loses_no_turn_and_saves_nothing_twice(core, home, talk, run, model, facts, mem, moment):
    talk().say(SAID)
    feature.conversation_ended(core, OWNER)
    command = [sys.executable, "-c", KILLED, home, answer_to("", [LISBON]), moment]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as other:
        assert other.stdout.readline() == "asked\n"
        run(LISBON)
        assert model.requests == []  # the turns are the other process's
        other.kill() if moment == "during the call" else other.communicate("\n")
    assert other.returncode == -9
    run(LISBON)
    assert list(facts().values()) == [LISBON["text"]] and mem("history").count("[") == 1
    assert len(model.requests) == (0 if moment == "after the commit" else 1)


def test_the_work_of_finding_the_queued_turns_does_not_grow_with_the_recorded_ones(plain):
    def steps_to_find_them():
        steps = []

        def find(connection):
            connection.connection.driver_connection.set_progress_handler(lambda: steps.append(1), 1)
            found = cursor.queued(connection, "owner", 31)
            connection.connection.driver_connection.set_progress_handler(None, 1)
            return found

        assert [one.row.text for one in plain._core.database.read(find, "owner")] == [SAID]
        return len(steps)

    plain.memory(OWNER).record([Turn("queued", "s", "", SAID)])
    turn = FinishedTurn(Prompt(SAID, said=SAID, conversation="s", turn_id="queued"), "")
    plain._core.database.write(lambda connection: cursor.add(connection, "owner", turn, timedelta(1)), "owner")
    alone = steps_to_find_them()
    plain.memory(OWNER).record([Turn(f"t{number}", "old", "", "hello") for number in range(200)])
    assert steps_to_find_them() < 2 * alone
