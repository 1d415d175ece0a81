# audit: ignore-file[secret]
"""``learn``."""

import json
import re
from datetime import UTC, datetime, timedelta

import pytest

from hermes_memory_os import Scope, Turn
from hermes_memory_os.host.adapters.models import HermesModels
from tests.learning.conftest import Learner
from tests.rig.learning import add, replace
from tests.rig.stored import rows_of

OWNER, LIN = Scope.owner(), Scope.direct("telegram", "1")
LISBON = add("our flat in Lisbon", "User's flat is in Lisbon.", name="flat", occasions=["taxi"])
PORTO = replace("Lisbon", "we settled in Porto", "User's flat is in Porto, where they settled.", occasions=["taxi"])


@pytest.fixture
def model(monkeypatch):
    learner = Learner()
    monkeypatch.setattr(HermesModels, "complete", lambda _self, request: learner.complete(request))
    return learner


@pytest.fixture
def recorded(plain):
    """More than one request holds, with the change in the second. They are recorded out of order."""
    texts = ["our flat in Lisbon is cold", *(f"write poem number {n}" for n in range(40)), "we settled in Porto"]
    start = datetime(2024, 1, 1, tzinfo=UTC)
    turns = [Turn(str(n), str(n // 5), "", text, start + timedelta(n), project="kite") for n, text in enumerate(texts)]
    plain.memory(OWNER).record(reversed(turns))
    return plain.memory(OWNER)


def test_it_shows_the_cost_and_asks_before_it_sends_anything(cli, recorded, model):
    assert re.search(r"42 messages .* about 2 calls and [\d,]+ tokens.*add --yes", cli("learn", code=1))
    assert cli("learn", "--dry-run", "--json")["estimate"]["messages"] == 42 and model.requests == []


def test_earlier_turns_are_read_in_the_order_they_were_said_and_it_resumes(cli, recorded, model):
    def interrupted(request):
        if "Porto" in request.text.partition("New, ")[2]:
            raise KeyboardInterrupt
        return [LISBON]

    model.answer = interrupted
    assert "What was learned is kept" in cli("learn", "--yes", code=1)
    assert [fact.text for fact in recorded.search("flat")] == [LISBON["text"]]
    model.answer = [PORTO]
    assert "Read 12 messages: 0 facts added, 1 replaced" in cli("learn", "--yes")
    assert "When: 2024-02-11" in cli("why", "core://home/flat") and "Every message is read" in cli("learn")


def test_an_unusable_answer_leaves_its_turns_for_the_next_time(cli, recorded, model):
    model.answer = lambda request: "What a lovely poem!" if "cold" in request.text else []
    assert "30 of them could not be used" in cli("learn", "--yes", code=1)
    assert cli("learn", "--dry-run", "--json")["estimate"]["messages"] == 30


def test_facts_get_labels_and_keep_their_words(cli, plain, model):
    plain.memory(OWNER).create(
        "core://family", "Leo has piano on Thursdays, door password: hunter2hunter2", title="piano"
    )
    plain.memory(OWNER).create("rules://", "Answer briefly")
    plain.memory(LIN).create("core://notes", "Lin is vegan")
    labels = {"kind": "routine", "repeat": "weekly:thu", "occasions": ["school pickup"], "text": "Leo has a violin"}
    model.answer = json.dumps([{"op": "label", "fact": "F1", **labels}])
    assert "Labelled 1 fact." in cli("learn", "--yes", "--person", "telegram:1") and len(model.requests) == 1
    cli("learn", "--yes")
    assert not any(words in model.requests[1].text for words in ("hunter2", "briefly", "vegan"))
    fact = rows_of(plain._core)["versions"][0]
    assert (fact["kind"], fact["repeats"], fact["content"][:26]) == (
        "routine",
        "weekly:thu",
        "Leo has piano on Thursdays",
    )
    assert [fact.uri for fact in plain.memory(OWNER).search("pickup")] == ["core://family/piano"]


@pytest.mark.parametrize("off", [{"model_extraction": False}, {"mode": "off"}, {"mode": "shadow"}])
def test_it_sends_nothing_while_learning_is_off(cli, recorded, model, configure, off):
    configure(capture=off)
    assert "Learning is turned off" in cli("learn", "--yes", code=1) and model.requests == []


def test_labels_and_what_was_read_come_along_in_an_export(cli, plain, recorded, model, tmp_path):
    model.answer = [LISBON]
    cli("learn", "--yes")
    cli("export", tmp_path / "all.zip")
    before = rows_of(plain._core)
    cli("restore", tmp_path / "all.zip", "--yes")
    after = rows_of(plain._core)
    assert all(before[table] and before[table] == after[table] for table in ("versions", "turns", "fact_sources"))
    cli("export", tmp_path / "pages", "--markdown")
    assert "kind: identity" in next((tmp_path / "pages").rglob("flat.md")).read_text()
