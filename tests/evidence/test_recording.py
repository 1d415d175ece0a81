from datetime import UTC, datetime, timedelta

import pytest

from hermes_memory_os import MemoryOSError, Scope, Turn
from hermes_memory_os.dispatch import ask, gather
from hermes_memory_os.kernel.runner import Runner
from hermes_memory_os.kernel.turns import FinishedTurn, Prompt
from tests.rig.stored import rows_of

LIN = Scope.direct("telegram", "1")
WHEN = datetime(2026, 3, 1, tzinfo=UTC)


def finish(system, said, reply="OK", scope=LIN):
    turn = FinishedTurn(Prompt(said, said=said, conversation="s", turn_id="t"), reply)
    ask("after_turn", core=system._core, scope=scope, turn=turn)


def stored(system):
    return rows_of(system._core, "user:telegram:1")


def test_a_turn_is_found_in_its_own_scope_only_and_can_be_replaced(system):
    memory = system.memory(LIN)
    memory.record([Turn("t1", "s1", "Lin", "the piano lesson moved", WHEN), Turn("t1", "s2", "Lin", "a violin", WHEN)])
    [hit] = memory.search_evidence("piano")
    assert (hit.id, hit.session, hit.speaker, hit.text, hit.time) == ("t1", "s1", "Lin", "the piano lesson moved", WHEN)
    assert system.memory(Scope.owner()).search_evidence("piano") == []
    memory.record([Turn("t1", "s1", "Lin", "the cello lesson moved", WHEN)])
    assert [len(memory.search_evidence(word)) for word in ("piano", "cello", "violin")] == [0, 1, 1]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ({"id": "t"}, "not a Turn"),
        (Turn("", "s", "", "x"), "id is empty"),
        (Turn("t", "s", "", "a\x00"), "NUL"),
        (Turn("t", "s", "", None), "text must be text"),
        (Turn("t", "s", "", "x", "2026-01-01"), "must be a datetime"),
    ],
)
def test_one_bad_turn_records_nothing(system, bad, cause):
    with pytest.raises(MemoryOSError, match=rf"turns\[1\].*{cause}"):
        system.memory(LIN).record([Turn("ok", "s", "", "kettle"), bad])
    assert system.memory(LIN).search_evidence("kettle") == []


def test_a_finished_turn_waits_in_the_job_table_with_its_secrets_masked(system):
    finish(system, "the router password is hunter2!x \x00\ud800", "Noted: token=abcd1234")
    assert "the router password" in str(stored(system)["jobs"]) and stored(system)["turns"] == []
    assert "hunter2" not in str(stored(system))
    system._core.service(Runner).drain(gather("job_kinds"))
    assert [job["kind"] for job in stored(system)["jobs"]] == ["learn"]
    assert [(row["role"], row["text"]) for row in stored(system)["turns"]] == [
        ("person", "the router password is [REDACTED]  ?"),
        ("assistant", "Noted: token=[REDACTED]"),
    ]


def test_nothing_is_recorded_for_a_prompt_that_no_person_wrote_or_while_recording_is_off(system, configure):
    finish(system, "", "a reply to a goal continuation")
    finish(system, "a task", scope=Scope(audience="direct", platform="telegram", speaker="1", run="subagent"))
    configure(evidence={"enabled": False})
    finish(system, "off the record")
    assert stored(system)["jobs"] == []


def test_turns_past_their_retention_are_hidden_at_once_and_deleted_after_anybodys_turn(system, configure):
    memory, now = system.memory(LIN), datetime.now(UTC)
    memory.record([Turn(str(days), "s", "", "kettle", now - timedelta(days=days)) for days in (40, 20)])
    assert len(memory.search_evidence("kettle")) == 2
    configure(evidence={"retention_days": 30})
    assert [hit.id for hit in memory.search_evidence("kettle")] == ["20"]
    finish(system, "hello", scope=Scope.owner())
    assert [row["turn_id"] for row in stored(system)["turns"]] == ["20"]
