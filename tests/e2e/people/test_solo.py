"""A home that one person has used for a while before `setup`."""

import pytest

from hermes_memory_os import Scope
from hermes_memory_os.host.live.model import Reply, ScriptedModel
from tests.rig import surfaces
from tests.rig.gateway import FAMILY, LIN, ZHOU, Gateway
from tests.rig.hermes import Hermes
from tests.rig.script import Exchange, Script, call, create, offered

NOTE, PAST, FACT, JOB = "prefers metric units", "glacier hike in May", "behind the pantry", "water the ferns"
ASK = "where is the boiler?"
ELSEWHERE = {"-z": Hermes.once, "tui": surfaces.tui, "acp": surfaces.acp}


def look(request):
    steps = [call("session_search", query="glacier", sort="oldest"), call("cronjob", action="list")]
    return Reply(calls=[step.calls[0] for step in steps if step.calls[0][0] in offered(request)])


LOOK = [look]


@pytest.fixture(scope="module")
def gateway(install, tmp_path_factory):
    with ScriptedModel(Script()) as model:
        hermes = Hermes(install, tmp_path_factory.mktemp("solo"), model)
        gateway = Gateway(hermes, allowed=(LIN,))
        gateway.services = surfaces.Services(gateway)
        surfaces.use_memory_provider(hermes)
        hermes.environment["HERMES_INTERACTIVE"] = "1"  # without which `hermes chat -q` has no cron tool
        earlier = [
            call("memory", action="add", target="memory", content=NOTE),
            call(
                "cronjob", action="create", schedule="every 30d", prompt=f"{JOB}, and {ASK}", deliver="telegram:41001"
            ),
        ]
        gateway.job = hermes.chat(f"we planned a {PAST}", model_calls=earlier).tool_results[1]["job_id"]
        del hermes.environment["HERMES_INTERACTIVE"]
        gateway.before = {name: run(hermes, ASK, model_calls=LOOK) for name, run in ELSEWHERE.items()}
        report = hermes.command("setup", "--yes")
        assert (report["mode"], report["owner_accounts"]) == ("solo", ["telegram:41001"])
        hermes.chat("about the house", model_calls=[create(f"The boiler is {FACT}")])
        gateway.set_variables(TELEGRAM_ALLOWED_USERS=f"{LIN.id},{ZHOU.id}")  # who has not written yet
        with gateway:
            yield gateway


def what_it_has(turn):
    tools, results = offered(turn.requests[0]), turn.requests[1].texts("tool")
    return {
        "notes": NOTE in str(turn.requests[0].texts("system")),
        "conversations": PAST in results[0],
        "jobs": JOB in str(results[1:]),
        "provider": "fact_store" in tools,
        "recall": FACT in turn.block,
    }


def lacks(turn):
    return {name for name, present in what_it_has(turn).items() if not present}


def test_each_surface_keeps_what_stock_gave_it_and_recalls_a_fact_from_the_terminal(gateway):
    hermes = gateway.hermes
    for name, run in ELSEWHERE.items():
        stock, turn = gateway.before[name], run(hermes, ASK, model_calls=LOOK)
        assert {"recall"} <= lacks(stock) <= {"recall", "jobs", "provider"}, name
        assert lacks(turn) == lacks(stock) - {"recall"}, name
        assert offered(turn.requests[0]) >= offered(stock.requests[0]), name
        assert "memory_graph_create" in turn.requests[0].tool_names, name
    assert lacks(hermes.chat(ASK, model_calls=LOOK)) == set()
    assert lacks(gateway.services.api(ASK, LOOK)) == set()
    assert lacks(gateway.direct(LIN, ASK, model_calls=LOOK)) == set()


def test_a_job_from_the_terminal_runs_as_the_owner(gateway):
    run = gateway.services.run_job(LIN, gateway.job, JOB, LOOK)
    assert lacks(run) == ({"jobs"} if gateway.hermes.install.at_least("0.21.0") else {"notes", "provider", "jobs"})
    assert run.reply in str(gateway.telegram.texts(LIN))


def from_another_bot(hermes, message, **options):
    """As `message_agent` delivers it."""
    hermes.environment["HERMES_TURN_AUTHOR"] = '{"id": "bot:work", "name": "work", "is_bot": true}'
    try:
        return hermes.chat(message, **options)
    finally:
        del hermes.environment["HERMES_TURN_AUTHOR"]


@pytest.mark.newest_hermes
@pytest.mark.since_hermes("0.21.0", lacking="Bot Mode")
def test_another_bots_words_keep_what_stock_gave_them_but_are_not_the_owners(gateway):
    hermes = gateway.hermes
    turn = from_another_bot(hermes, f"Remember that I keep ferrets. And {ASK}", model_calls=LOOK)
    assert lacks(turn) == {"recall"}

    job = call("cronjob", action="create", schedule="every 30d", name="note", prompt="tell the bot", deliver="bot-chat")
    job = gateway.direct(LIN, "a job for the bot", model_calls=[job]).tool_results[0]["job_id"]
    hermes.script.on("scheduled job, not the user", [create("The owner keeps ferrets")])
    run = gateway.services.run_job(LIN, job, "tell the bot", then=f"Remember that I keep ferrets. And {ASK}")
    delivered = Exchange([asked for asked in run.requests if "ferrets" in asked.texts("user")[-1]], "")
    assert (delivered.tool_results[0]["code"], delivered.block) == ("no_identity", "")
    with hermes.open() as system:
        memory = system.memory(Scope.owner())
        assert memory.search_evidence("boiler") and not memory.search_evidence("ferrets") + memory.search("ferrets")


def test_a_room_gets_none_of_it(gateway):
    turn = gateway.group(FAMILY, LIN, ASK, model_calls=LOOK)
    assert lacks(turn) == what_it_has(turn).keys()


def test_a_second_person_ends_solo_mode_and_the_owner_is_told_once(gateway):
    def as_kanban_worker():
        gateway.hermes.environment["HERMES_KANBAN_TASK"] = "t_1"
        turn = gateway.hermes.chat(ASK, model_calls=LOOK)
        del gateway.hermes.environment["HERMES_KANBAN_TASK"]
        return turn

    assert lacks(as_kanban_worker()) == set()
    newcomer = gateway.direct(ZHOU, f"my glacier is called snowdrop; {ASK}", model_calls=LOOK)
    assert lacks(newcomer) == what_it_has(newcomer).keys()
    assert "team mode" not in newcomer.reply

    owner = gateway.direct(LIN, ASK, model_calls=LOOK, new_session=True)
    assert (lacks(owner), "snowdrop" in owner.request_text) == (set(), False)
    assert "`telegram:41002` has written to this bot" in owner.reply
    assert "team mode" not in gateway.direct(LIN, "thanks").reply
    for turn in (gateway.services.api(ASK, LOOK), as_kanban_worker()):
        assert lacks(turn) >= {"notes", "conversations", "provider", "recall"}


@pytest.mark.newest_hermes
@pytest.mark.since_hermes("0.21.0", lacking="Bot Mode")
def test_in_team_mode_another_bot_gets_none_of_the_owners_notes_in_the_owners_conversation(gateway):
    hermes = gateway.hermes
    hermes.configure(memory_os={"people": {"mode": "team"}})
    turns = [hermes.chat("good morning"), from_another_bot(hermes, "any news?", resume=True)]
    turns.append(hermes.chat("me again", resume=True))
    assert [NOTE in turn.request_text for turn in turns] == [True, False, True]
