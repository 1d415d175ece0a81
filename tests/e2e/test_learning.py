"""The background pass, in real Hermes."""

import re
import threading

import pytest

from hermes_memory_os import Scope
from hermes_memory_os.host.live.model import Reply, ScriptedModel
from tests.rig.gateway import FAMILY, LIN, MEI, Gateway
from tests.rig.hermes import Hermes
from tests.rig.installs import ROOT
from tests.rig.learning import CUE, add, answer_to, replace
from tests.rig.script import Script
from tests.rig.telegram import Person
from tests.rig.waiting import eventually

SAID, CHANGE, QUESTION = (
    "ugh, the stairs to our flat in Lisbon",
    "big news, we settled in Porto",
    "Which city is the flat in?",
)
LISBON, PORTO = "The flat is in Lisbon.", "The flat is in Porto, where they settled."
# Who types each README's example, and all that the scripted model supplies for it.
EXAMPLES = {
    "README.md": (
        Person(41011, "Sam"),
        add(
            "Leo is allergic to peanuts", "Leo is allergic to peanuts.", topic="leo", name="allergy", kind="constraint"
        ),
    ),
    "README.zh.md": (
        Person(41012, "Yun"),
        add("我妈有糖尿病", "妈妈有糖尿病。", topic="妈妈", name="健康", kind="constraint"),
    ),
}


def learner(request):
    """It offers both each time, and only the one that was said counts."""
    operations = [add("our flat in Lisbon", LISBON, name="flat"), replace("Lisbon", "we settled in Porto", PORTO)]
    return answer_to(request.texts("user")[0], [one | {"occasions": ["booking a taxi"]} for one in operations])


def is_saved(hermes, scope, text):
    with hermes.open() as system:
        return text in [fact.text for fact in system.memory(scope).search("flat")]


def passes(model):
    return [request for request in model.requests if CUE in "".join(request.texts("system"))]


def test_at_the_command_line_the_next_process_learns_what_the_last_one_heard(hermes, tmp_path):
    with ScriptedModel(Script()) as other:
        # The conversation is not on the main model, and the pass must follow it.
        relay = {"name": "relay", "base_url": f"{other.url}/v1", "api_key": "k", "extra_headers": {"X-Team": "blue"}}
        hermes.configure(custom_providers=[relay], memory_os={"capture": {"model_extraction": True}})
        other.script.on_side_task(CUE, learner)
        hermes.folder = tmp_path / "kite" / "src"
        (hermes.folder.parent / ".git").mkdir(parents=True)
        hermes.folder.mkdir()
        first = hermes.run("hermes", "-z", SAID, "--provider", "custom:relay", "--model", "other")
        assert "Memory learns by itself" in first.stdout and passes(other) == []

        def once_learned(_request):
            eventually(lambda: is_saved(hermes, Scope.owner(), LISBON))
            return Reply("OK")

        assert "learns by itself" not in hermes.once(CHANGE, model_calls=[once_learned]).reply
        (request,) = passes(other)
        assert (request.body["model"], request.headers["x-team"]) == ("other", "blue")
        assert "in the project kite" in request.texts("user")[0]

    hermes.script.on_side_task(CUE, learner)
    assert hermes.run("hermes-memory-os", "learn", "--yes").stdout.startswith(
        "Read 1 message: 0 facts added, 1 replaced"
    )
    hermes.configure(memory_os={"capture": {"model_extraction": False}})
    block = hermes.once(QUESTION).block
    assert PORTO in block and "Lisbon" not in block
    assert LISBON in str(hermes.command("history", "core://home/flat"))
    hermes.command("undo")
    assert is_saved(hermes, Scope.owner(), LISBON)


def test_a_model_that_hangs_delays_no_exit(hermes):
    hangs, released, answered = threading.Event(), threading.Event(), threading.Event()

    def hang(_request):
        hangs.set()
        released.wait(120)
        answered.set()
        return "[]"

    def once_it_hangs(_request):
        eventually(hangs.is_set)
        return Reply("OK")

    hermes.configure(memory_os={"capture": {"model_extraction": True}})
    hermes.script.on_side_task(CUE, hang)
    try:
        hermes.once(SAID)
        hermes.chat(CHANGE, model_calls=[once_it_hangs])
        assert not answered.is_set()
    finally:
        released.set()
    hermes.script.on_side_task(CUE, learner)
    assert hermes.run("hermes-memory-os", "learn", "--yes").stdout.startswith("Read 2 messages")
    assert is_saved(hermes, Scope.owner(), LISBON)


@pytest.fixture(scope="module")
def gateway(install, tmp_path_factory):
    with ScriptedModel(Script()) as model:
        profile = Hermes(install, tmp_path_factory.mktemp("gateway"), model)
        profile.configure(memory_os={"capture": {"model_extraction": True}})
        configured = Gateway(profile, allowed=[LIN, MEI, *(person for person, _ in EXAMPLES.values())])
        profile.setup()
        with configured as running:
            yield running


@pytest.mark.parametrize(("chat", "sender"), [(LIN, LIN), (FAMILY, MEI)], ids=["direct", "room"])
def test_in_a_chat_a_remark_is_learned_replaced_and_restored(gateway, chat, sender):
    hermes = gateway.hermes
    hermes.script.on_side_task(CUE, learner)
    scope = Scope.direct("telegram", sender.id) if chat is sender else Scope.room("telegram", chat.id)

    def recalled_after(said, fact):
        gateway.group(chat, sender, said)
        gateway.command(sender, "/new", chat=chat)
        gateway.wait_for(lambda: is_saved(hermes, scope, fact), "the learned fact")
        return gateway.group(chat, sender, QUESTION).block

    assert LISBON in recalled_after(SAID, LISBON)
    after_the_change = recalled_after(CHANGE, PORTO)
    assert PORTO in after_the_change and "Lisbon" not in after_the_change
    assert LISBON in gateway.command(sender, "/mem history flat", chat=chat)
    assert f"{PORTO}` (was" in gateway.command(sender, "/mem recent", chat=chat).replace("\\", "")
    gateway.command(sender, "/mem undo", chat=chat)
    restored = gateway.group(chat, sender, QUESTION, new_session=True).block
    assert LISBON in restored and "Porto" not in restored
    assert not is_saved(hermes, Scope.direct("telegram", MEI.id), LISBON)


def without_dates_and_ids(text):
    return re.sub(r"\d{4}-\d\d-\d\d|(?<=#)\d+|(?<=undo )\d+", "…", text.strip())


@pytest.mark.parametrize("readme", EXAMPLES)
def test_the_readmes_example_is_what_a_chat_gives(gateway, readme):
    person, operation = EXAMPLES[readme]
    page = (ROOT / readme).read_text(encoding="utf-8")
    remark = re.search('["“](.+?)["”]', page)[1]
    recent, sent = re.findall(r"```text\n(.*?)```", page, re.DOTALL)
    gateway.hermes.script.on_side_task(CUE, lambda request: answer_to(request.texts("user")[0], [operation]))

    assert operation["text"] not in gateway.direct(person, remark).block
    gateway.command(person, "/new")
    gateway.wait_for(lambda: "core://" in gateway.command(person, "/mem recent"), "the learned fact")
    assert without_dates_and_ids(gateway.command(person, "/mem recent")) == without_dates_and_ids(recent)
    later = gateway.direct(person, sent.splitlines()[0])
    assert without_dates_and_ids(later.user_text) == without_dates_and_ids(sent)


def test_a_model_that_hangs_delays_no_reply_and_its_prose_changes_nothing(gateway):
    hangs, released = threading.Event(), threading.Event()

    def hang(request):
        if "my bees" not in request.texts("user")[0]:
            return "[]"
        hangs.set()
        released.wait(120)
        return "What lovely bees!"

    gateway.hermes.script.on_side_task(CUE, hang)
    gateway.direct(MEI, "my bees swarmed")
    gateway.command(MEI, "/new")
    gateway.wait_for(hangs.is_set, "the pass")
    assert "Done" in gateway.direct(MEI, "How do I catch a swarm?").reply and not released.is_set()
    released.set()
    gateway.wait_for(lambda: "last try failed" in gateway.command(MEI, "/mem"), "the failure in the status")
    assert "Facts in this memory: 0" in gateway.command(MEI, "/mem")
