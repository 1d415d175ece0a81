"""What the model is told before anybody asks: the profile, the agenda, and the current project's facts."""

from datetime import datetime, timedelta

import pytest

from hermes_memory_os import Scope
from hermes_memory_os.graph import writes
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.host.live.model import ScriptedModel
from hermes_memory_os.kernel.writes import Write
from hermes_memory_os.recall.block import PROFILE
from tests.rig.compaction import chatter, compress
from tests.rig.gateway import LIN, Gateway
from tests.rig.hermes import Hermes
from tests.rig.script import Script, call, graph
from tests.rig.surfaces import Services

ALLERGY, SEAT, BOILER = "I am allergic to penicillin", "I prefer window seats", "The boiler is behind the pantry"
STEPS = {"shop": "Deploy with make ship", "blog": "Deploy by copying the public folder with rsync"}


def save(hermes, text, **labels):
    with hermes.open() as system:
        writes.save(Graph(system._core, Scope.owner()), Write("create", "core://notes", text, labels=labels))


def times_sent(text, exchange):
    """In each of the turn's requests."""
    return ["\n".join(request.texts("system", "user", "assistant")).count(text) for request in exchange.requests]


@pytest.fixture(scope="module")
def gateway(install, tmp_path_factory):
    """Lin is the owner."""
    with ScriptedModel(Script()) as model:
        hermes = Hermes(install, tmp_path_factory.mktemp("anticipation"), model)
        hermes.configure(compression={"protect_last_n": 2, "protect_first_n": 0})
        gateway = Gateway(hermes, allowed=[LIN])
        gateway.services = Services(gateway)
        hermes.setup()
        for text in (ALLERGY, SEAT, BOILER):
            save(hermes, text)
        with gateway:
            yield gateway


def test_the_profile_is_in_every_request_once_and_comes_again_after_a_compaction(gateway):
    gateway.direct(LIN, "Hello")  # an older Hermes adds a note to the system prompt of its very first turn
    turns = [
        gateway.direct(LIN, "Good morning", new_session=True),
        gateway.direct(LIN, "What is 17 times 23?", model_calls=[graph("list")]),
        gateway.direct(LIN, "The doctor suggests penicillin"),
    ]
    for text in (PROFILE, ALLERGY, SEAT):
        assert [times_sent(text, turn) for turn in turns] == [[1], [1, 1], [1]], text
    first, *others = (request for turn in turns for request in turn.requests)
    for request in others:
        assert request.texts("system") == first.texts("system")
        assert request.body["tools"] == first.body["tools"]
    assert ALLERGY not in str(first.texts("system"))

    gateway.hermes.script.on_side_task("summar", "They talked about the weather.")
    chatter(gateway, LIN, "weather")
    compress(gateway, LIN)
    after = gateway.direct(LIN, "Carry on now")
    assert "They talked about the weather." in after.request_text
    assert ALLERGY in after.block and times_sent(ALLERGY, after) == [1]
    assert times_sent(ALLERGY, gateway.direct(LIN, "And some more")) == [1]


def test_pin_and_unpin_change_the_next_conversations_profile(gateway):
    before = gateway.direct(LIN, "Good evening", new_session=True).block
    assert (BOILER in before, SEAT in before) == (False, True)
    assert "Pinned" in gateway.command(LIN, "/mem pin boiler")
    assert "Kept out" in gateway.command(LIN, "/mem unpin window seats")
    for after in (gateway.command(LIN, "/mem profile"), gateway.direct(LIN, "Good night", new_session=True).block):
        assert (BOILER in after, SEAT in after, ALLERGY in after) == (True, False, True)
    for _ in range(2):
        gateway.command(LIN, "/mem undo")


def test_a_morning_briefing_gets_the_agenda(gateway):
    for text, days in (("Dentist with Dr Okafor", 2), ("Passport renewal", 40)):
        save(gateway.hermes, text, kind="plan", day=f"{datetime.now().astimezone() + timedelta(days):%Y-%m-%d}")
    job = call("cronjob", action="create", schedule="every 30d", prompt="Write my morning briefing")
    (made,) = gateway.direct(LIN, "Set up a job", model_calls=[job]).tool_results
    run = gateway.services.run_job(LIN, made["job_id"], "morning briefing")
    for agenda in (run.block.partition("Agenda, ")[2], gateway.command(LIN, "/mem agenda")):
        assert "Dr Okafor" in agenda and "Passport" not in agenda
    assert run.reply in str(gateway.telegram.texts(LIN))


def test_what_the_system_prompt_holds_from_the_notes_is_not_sent_again(gateway):
    note = "User is allergic to latex gloves"
    gateway.direct(LIN, note, model_calls=[call("memory", action="add", target="memory", content=note)])
    assert "latex gloves" in gateway.command(LIN, "/mem profile"), "the note has become a fact"
    turn = gateway.direct(LIN, "Are latex gloves fine for me?", new_session=True)
    assert note in str(turn.requests[0].texts("system")) and times_sent(note, turn) == [1]
    assert ALLERGY in turn.block


def test_deploy_this_gets_the_steps_of_the_repository_that_it_is_typed_in(gateway, monkeypatch):
    hermes, home = gateway.hermes, gateway.hermes.folder
    for name, steps in STEPS.items():
        (home / name / ".git").mkdir(parents=True)
        save(hermes, steps, kind="project", project=name)
    for name, steps in STEPS.items():
        monkeypatch.setattr(hermes, "folder", home / name)
        sent = hermes.once("Deploy this").request_text
        assert [text for text in STEPS.values() if text in sent] == [steps]
