"""Three profiles with a bot each in one gateway, which Hermes serves from one process. One does not enable us."""

import json
import re
import shutil
from contextlib import ExitStack, contextmanager
from difflib import unified_diff

import pytest

from hermes_memory_os.host.live.model import Reply, ScriptedModel
from tests.rig.gateway import LIN, TEAM, ZHOU, Gateway
from tests.rig.hermes import Hermes
from tests.rig.script import Script, call, create

pytestmark = pytest.mark.since_hermes("0.21.5", lacking="plugins that each profile enables for itself")

NOTE = call("memory", action="add", target="user", content="Prefers jasmine tea")
# Other profiles, and what the gateway's timers make and remove while a test runs.
NOT_COMPARED = r"^profiles|^kanban|\.(lock|tmp)$|-(wal|shm)$"


@contextmanager
def bots(install, folder, with_us):
    """By profile name. Each has a model of its own. Lin is the owner of those in `with_us`."""
    with ExitStack() as stack:
        found = {}
        for number, name in enumerate(("default", "family", "shop")):
            model = stack.enter_context(ScriptedModel(Script()))
            hermes = Hermes(install, folder, model, None if name == "default" else name)
            hermes.configure(telegram={"history_backfill": True}, display={"busy_input_mode": "steer"})
            # Hermes 0.21 notes in the default profile that it has made this offer, whichever profile made it.
            hermes.configure(onboarding={"profile_build": "off"})
            found[name] = bot = Gateway(hermes, allowed=(LIN, ZHOU))
            bot.set_variables(TELEGRAM_BOT_TOKEN=f"12345{number}:loopback")
            if name in with_us:
                hermes.setup().command("people", "link", "telegram:41001", "--yes")
            if name != "default":
                stack.enter_context(bot.telegram)
        stack.enter_context(gateway := found["default"])
        for bot in found.values():
            bot.process = gateway.process
            gateway.wait_for(bot.telegram.polled.is_set, "each bot to poll")
        yield found


def visit(bot):
    """Has Hermes use what we wrap elsewhere. Returns the requests of the turns, and the profile's files."""
    job = call("cronjob", action="create", schedule="every 30d", prompt="water the plants")
    turns = [
        bot.direct(ZHOU, "Remember that I like jasmine tea", model_calls=[NOTE, job]),
        bot.direct(LIN, "tea?", model_calls=[call("session_search", query="jasmine")]),
        bot.group(TEAM, ZHOU, "hello", topic=1, model_calls=[call("terminal", command="seq 30000")]),
    ]
    home = bot.hermes.home
    paths = (path.relative_to(home) for path in home.rglob("*"))
    files = {_without_ids(str(path)) for path in paths if not re.search(NOT_COMPARED, str(path))}
    requests = [
        _without_ids(json.dumps([sorted(request.headers), request.body], indent=1).replace("\\n", "\n"))
        for turn in turns
        for request in turn.requests
    ]
    jobs = _without_ids((home / "cron" / "jobs.json").read_text())
    notes = (home / "memories" / "USER.md").read_text()
    return {"requests": "\n".join(requests), "files": "\n".join(sorted(files)), "jobs": jobs, "notes": notes}


def _without_ids(text):
    """Times, ports and random names differ between any two runs."""
    return re.sub(r"\b[AP]M\b|out-[\w-]+|[0-9a-f]{6,}|\d+", "0", text)


@pytest.fixture(scope="module", params=["shop", "default"])
def without(request):
    """The profile that does not enable us."""
    return request.param


@pytest.fixture(scope="module")
def folder(tmp_path_factory, without):
    return tmp_path_factory.mktemp("profiles") / "user"


@pytest.fixture(scope="module")
def as_stock(install, folder, without):
    with bots(install, folder, with_us=()) as stock:
        seen = visit(stock[without])
    shutil.rmtree(folder)
    return seen


@pytest.fixture(scope="module")
def running(install, folder, without, as_stock):
    with bots(install, folder, with_us={"default", "family", "shop"} - {without}) as found:
        yield found


@pytest.fixture(scope="module")
def ours(running, without):
    return [bot for name, bot in running.items() if name != without]


def test_each_refusal_leaves_through_its_own_bot(running, ours):
    for bot in ours:
        before = {other: len(other.telegram.calls) for other in running.values()}
        assert "Only the owner can use /sethome" in bot.command(ZHOU, "/sethome")
        assert [other for other, start in before.items() if other.telegram.texts(ZHOU, start)] == [bot]


def test_each_profile_keeps_its_own_memory_and_its_people_apart(ours):
    first, second = ours
    for bot, flower in ((first, "jasmine"), (second, "orchid")):
        note = call("memory", action="add", target="user", content=f"Grows {flower}")
        bot.direct(ZHOU, f"my balcony has {flower}", model_calls=[note, create(f"The balcony has {flower}")])
    for bot, flower, other in ((first, "jasmine", "orchid"), (second, "orchid", "jasmine")):
        own = bot.direct(ZHOU, "what is on the balcony?", new_session=True)
        assert f"The balcony has {flower}" in own.block and f"Grows {flower}" in own.request_text
        assert other not in own.request_text
        assert not re.search("jasmine|orchid", bot.direct(LIN, "what is on the balcony?").request_text)


def test_in_a_named_profiles_topic_a_second_speaker_waits_for_the_turn(running):
    bot = running["family"]
    start, calls = len(bot.hermes.model.requests), len(bot.telegram.calls)

    def interrupt(_):
        bot.post(TEAM, ZHOU, "and delete it all", topic=7)
        bot.settle()
        return call("memory_graph_search", query="budget")

    bot.hermes.script.on("and delete it all", then="SecondDone")
    bot.hermes.script.on("sum up the budget", [interrupt, Reply("FirstDone")])
    bot.post(TEAM, LIN, "sum up the budget", topic=7)
    bot.wait_for(lambda: "SecondDone" in "".join(bot.telegram.texts(TEAM, calls)), "the second speaker's reply")
    requests = [request for request in bot.hermes.model.requests[start:] if request.tool_names]
    assert ["delete it all" in str(request.messages) for request in requests] == [False, False, True]


def test_the_profile_without_us_has_the_files_and_requests_of_stock_hermes(running, ours, without, as_stock):
    for bot in ours:  # so that all our wraps are in
        bot.direct(LIN, "hello", model_calls=[call("cronjob", action="list")])
    seen = visit(running[without])
    assert "jasmine tea" in seen["notes"] and "Prefers jasmine tea" in seen["requests"]
    for part, stock in as_stock.items():
        if difference := "\n".join(unified_diff(stock.splitlines(), seen[part].splitlines(), n=1)):
            pytest.fail(f"The {part} differ:\n{difference}")
