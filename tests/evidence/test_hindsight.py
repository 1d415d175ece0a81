"""Against a stand-in. ``tests/hindsight/real_server.py`` holds the same story against a real server."""

from datetime import UTC, datetime

import pytest

from hermes_memory_os import MemoryOS, MemoryOSError, Scope, Turn
from hermes_memory_os.base.language import Language
from hermes_memory_os.dispatch import gather
from hermes_memory_os.evidence import forgetting
from hermes_memory_os.evidence.hindsight import sync
from hermes_memory_os.evidence.hindsight.client import client_of
from hermes_memory_os.evidence.retention import Retention
from hermes_memory_os.kernel.runner import Runner
from hermes_memory_os.recall.health import check_evidence, check_hindsight
from hermes_memory_os.recall.reindexing import reindex
from hermes_memory_os.search.breaker import Breaker
from hermes_memory_os.storage import claims, jobs
from hermes_memory_os.storage.database import EVERYONE
from hermes_memory_os.storage.erasure import Erasure
from tests.rig.servers import HindsightServer
from tests.rig.waiting import be_patient

OWNER, LIN = Scope.owner(), Scope.direct("telegram", "1")
MOLAR, REGATTA = "My molar aches", "The regatta is on Sunday"


def say(system, scope, *texts):
    system.memory(scope).record([Turn(text, text, "", text) for text in texts])


def settle(system):
    system._core.database.write(jobs.retry_now, EVERYONE)
    return system._core.service(Runner).drain([sync.SYNC])


@pytest.fixture
def server(home, configure, monkeypatch):
    be_patient(monkeypatch)
    monkeypatch.setattr(Runner, "wake", lambda *_: None)
    with HindsightServer() as running:
        configure(hindsight={"url": running.url})
        yield running


def test_each_namespace_has_its_own_bank_and_gets_only_its_own_turns_once(system, server):
    say(system, OWNER, MOLAR, "password=hunter22")
    say(system, LIN, REGATTA)
    assert settle(system) == []
    assert len(server.banks) == 2 and server.texts == [MOLAR, REGATTA, "password=[REDACTED]"]
    owner = system.memory(OWNER)
    assert [(hit.text, hit.source) for hit in owner.search_evidence("牙", 1)] == [(MOLAR, "hindsight")]
    assert owner.context_for("牙").count(MOLAR) == owner.context_for("molar").count(MOLAR) == 1
    assert owner.context_for("帆船") == system.memory(LIN).context_for("牙") == ""

    asked = len(server.requests)
    assert system.memory(Scope.direct("telegram", "2")).search_evidence("牙") == []
    assert len(server.requests) == asked, "somebody without a bank is given no other"


def test_an_outage_loses_nothing_and_is_soon_no_longer_waited_for(system, server, home):
    say(system, OWNER, REGATTA)
    settle(system)
    server.status = 503
    say(system, OWNER, MOLAR, "unretainable")
    assert [failure.code for failure in settle(system)] == ["hindsight_failed"]
    asked = len(server.requests)
    assert all(MOLAR in system.memory(OWNER).context_for("molar") for _ in range(8))
    assert len(server.requests) - asked == Breaker.FAILURES
    server.status = 200
    with MemoryOS.open(home) as later:
        assert settle(later) == []
    assert server.texts == [MOLAR, REGATTA]


def test_a_forgotten_or_aged_turn_stops_coming_back_at_once_and_its_copy_goes(system, server, configure):
    say(system, OWNER, MOLAR, REGATTA)
    system.memory(OWNER).record([Turn("old", "s", "", "long ago", datetime(2001, 1, 1, tzinfo=UTC))])
    settle(system)
    assert forgetting.erase(system._core.database, "owner", Erasure(("owner",), ("MOLAR  aches",))) == 1
    assert MOLAR in server.texts and system.memory(OWNER).context_for("牙") == ""
    configure(evidence={"retention_days": 30})
    system._core.service(Retention).apply_if_due()
    assert settle(system) == [] and server.texts == [REGATTA]


@pytest.mark.parametrize("database_url", [""])
@pytest.mark.parametrize(
    "answer",
    [
        (404, {"detail": "Not Found"}),
        (404, {"message": "no Route matched with those values"}),
        (404, "<h1>Document not found</h1>"),
        (200, {"status": "ok"}),
        (200, None),
    ],
)
def test_only_hindsights_own_word_counts_as_a_deletion(system, server, answer):
    say(system, OWNER, MOLAR)
    say(system, LIN, REGATTA)
    settle(system)
    server.answer = lambda *_: answer
    forgetting.erase(system._core.database, "owner", Erasure(("owner",), (MOLAR,)))
    system._core.database.write(lambda link: claims.erase(link, gather("claims"), "user:telegram:1"), EVERYONE)
    assert [failure.code for failure in settle(system)] == ["hindsight_failed"] * 2
    assert server.texts == [MOLAR, REGATTA]
    del server.answer
    assert settle(system) == [] and server.texts == []


def test_a_copy_that_hindsight_no_longer_has_is_not_waited_for(system, server):
    say(system, OWNER, MOLAR, REGATTA)
    settle(system)
    server.banks.clear()
    assert client_of(system._core).recall(sync.new_bank("owner"), "molar") == []
    forgetting.erase(system._core.database, "owner", Erasure(("owner",), (MOLAR,)))
    assert settle(system) == [] and system._core.database.read(jobs.backlog, EVERYONE) == []


def test_a_merge_moves_the_copies_and_an_erase_deletes_the_bank(system, server):
    def run(action, *names):
        system._core.database.write(lambda connection: action(connection, gather("claims"), *names), EVERYONE)
        assert settle(system) == []

    say(system, OWNER, MOLAR)
    say(system, LIN, REGATTA)
    settle(system)
    run(claims.merge, "user:telegram:1", "owner")
    assert len(server.banks) == 1 and REGATTA in system.memory(OWNER).context_for("帆船")
    run(claims.erase, "owner")
    assert server.banks == {}


def test_beside_hermes_own_provider_nothing_is_sent_or_asked_until_it_is_off(system, server, configure):
    configure({"memory": {"provider": "hindsight"}})
    say(system, OWNER, MOLAR)
    assert settle(system) == [] and MOLAR in system.memory(OWNER).context_for("molar")
    assert check_hindsight(system._core, Language.EN).state == "off"
    assert server.requests == []
    configure()
    assert reindex(system._core, hindsight=True).sent == 1 and server.texts == [MOLAR]


def test_a_reindex_that_says_nothing_was_changed_queues_nothing(system, server, configure):
    say(system, OWNER, MOLAR)
    settle(system)
    configure(hindsight={"url": server.url, "api_key": "${NOT_SET}"})
    with pytest.raises(MemoryOSError, match=r"NOT_SET.*Nothing was changed"):
        reindex(system._core, hindsight=True)
    assert settle(system) == []


def test_doctor_makes_a_round_trip_and_leaves_no_bank(system, server):
    assert [check(system._core, Language.EN).state for check in (check_evidence, check_hindsight)] == ["verified"] * 2
    assert settle(system) == [] and server.requests and server.banks == {}


@pytest.mark.parametrize("database_url", [""])
@pytest.mark.parametrize(("limit", "requests"), [(500, 1), (100, 2)])
def test_a_long_chinese_query_is_cut_to_what_the_server_takes(system, server, limit, requests):
    say(system, OWNER, MOLAR)
    settle(system)
    server.query_limit, asked = limit, len(server.requests)
    assert [hit.text for hit in system.memory(OWNER).search_evidence("牙" + "齒還隱隱作痛" * 100)] == [MOLAR]
    assert len(server.requests) - asked == requests


@pytest.mark.parametrize("database_url", [""])
@pytest.mark.parametrize("texts", [[MOLAR], [MOLAR, REGATTA]])
def test_a_server_that_refuses_every_turn_loses_none(system, server, texts):
    server.answer = lambda *_: (400, {"detail": "Batch API is enabled but async=false."})
    say(system, OWNER, *texts)
    assert ["Batch API" in str(failure) for failure in settle(system)] == [True]
    del server.answer
    assert settle(system) == [] and server.texts == texts


@pytest.mark.parametrize("database_url", [""])
def test_doctor_notices_a_server_without_scores(system, server):
    server._result = lambda item, _: {**item, "scores": {"semantic": 0}}
    server.answer = lambda *request, usual=server.answer: without_scores(*usual(*request))

    def without_scores(status, answer):
        for result in answer.get("results", ()):
            del result["scores"]
        return status, answer

    health = check_hindsight(system._core, Language.EN)
    assert health.state == "degraded" and "0.8.4" in health.fix
    del server.answer
    assert check_hindsight(system._core, Language.EN).state == "verified"


@pytest.mark.parametrize("database_url", [""])
def test_doctor_names_the_servers_logs_that_keep_forgotten_text(system, server):
    server.features = {"llm_trace": False, "audit_log": False}
    assert check_hindsight(system._core, Language.EN).fix == ""
    server.features["llm_trace"] = True
    assert check_hindsight(system._core, Language.EN).fix == "Start it with HINDSIGHT_API_LLM_TRACE_ENABLED=false."
