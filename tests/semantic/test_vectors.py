import json

import pytest
from sqlalchemy import select

from hermes_memory_os import MemoryOS, MemoryOSError, Scope, Turn
from hermes_memory_os.base.language import Language
from hermes_memory_os.cli import output
from hermes_memory_os.cli.main import main
from hermes_memory_os.evidence import forgetting
from hermes_memory_os.graph.searching import FACTS
from hermes_memory_os.recall.health import check_embeddings
from hermes_memory_os.recall.reindexing import reindex
from hermes_memory_os.search import feed
from hermes_memory_os.semantic import vectors
from hermes_memory_os.semantic.model import model_of
from hermes_memory_os.storage.erasure import Erasure
from tests.rig.sentences import fill
from tests.rig.waiting import eventually

pytestmark = pytest.mark.usefixtures("patient")
OWNER = Scope.owner()


def models(system):
    query = select(feed.vectors.c.model)
    return system._core.database.read(
        lambda connection: [tag.split("@")[0] for tag in connection.scalars(query)], "owner"
    )


def test_vectors_come_in_the_background_serve_other_processes_and_go_with_their_text(
    system, home, tool, embed_with, server
):
    memory = system.memory(OWNER)
    memory.create("", "The regatta is on Sunday", title="race")
    assert memory.search("帆船") == []
    embed_with(**server.settings())
    memory.record([Turn("1", "s", "", "My molar aches"), Turn("2", "t", "", "Rent is due")])
    eventually(lambda: memory.search("帆船") and memory.search_evidence("牙"))
    assert [hit.id for hit in memory.search_evidence("牙")] == ["1"]
    assert "regatta" in memory.context_for("帆船") and memory.context_for("钢琴") == ""
    with MemoryOS.open(home) as other:
        assert "molar" in other.memory(OWNER).context_for("牙")
        assert other.memory(Scope.direct("telegram", "2")).search("帆船") == []

    tool("update", uri="race", content="Nothing is planned")
    assert memory.search("帆船") == []
    eventually(lambda: len(models(system)) == 3)
    forgetting.erase(system._core.database, "owner", Erasure(("owner",), ("molar",)))
    assert memory.search_evidence("牙") == [] and len(models(system)) == 2


def test_after_a_change_of_model_words_still_find_and_old_vectors_are_not_used(plain, embed_with, server, monkeypatch):
    memory = plain.memory(OWNER)
    memory.create("", "The regatta is on Sunday")
    embed_with(**server.settings("first"))
    plain.reindex()
    assert memory.search("帆船")
    monkeypatch.setattr(vectors.Background, "want", lambda *_: None)
    # The same vectors under another name: only the tag can keep them apart.
    monkeypatch.setattr(server, "_vector", lambda _, text, made=server._vector: made("first", text))
    embed_with(**server.settings("second"))
    assert memory.search("regatta") and not memory.search("帆船")
    plain.reindex()
    assert memory.search("帆船") and models(plain) == ["openai:second"]


def test_reindex_shows_progress_resumes_after_a_failure_and_passes_a_refused_text(
    plain, embed_with, server, capsys, monkeypatch
):
    monkeypatch.setattr(output, "QUIET_SECONDS", 0)
    monkeypatch.setattr(output, "LOG_SECONDS", 0)
    fill(plain, OWNER, [f"note {number}" for number in range(149)] + ["unembeddable"])
    embed_with(**server.settings())
    with pytest.raises(MemoryOSError, match="HTTP 503"):
        reindex(plain._core, lambda *_: setattr(server, "status", 503))
    assert len(models(plain)) == 10
    server.status = 200

    def run(*flags):
        assert main(["reindex", "--json", *flags]) == 0
        printed = capsys.readouterr()
        return json.loads(printed.out)["vectors"], printed.err

    made, shown = run()
    assert made == 140 and shown.splitlines()[::13] == ["vectors: 10 / 140 (7%)", "vectors: 140 / 140 (100%)"]
    assert run() == (0, "")
    assert run("--all")[0] == 150
    assert plain.memory(OWNER).search("unembeddable")[0].text == "unembeddable"


def test_a_fact_that_changes_while_it_is_embedded_does_not_get_the_old_vector(plain, embed_with, server, monkeypatch):
    plain.memory(OWNER).create("", "The regatta is on Sunday", title="race")
    embed_with(**server.settings())
    core, model = plain._core, model_of(plain._core)
    todo = core.database.read(lambda connection: vectors.waiting(connection, "owner", FACTS.kind, ""), "owner")

    def slowly(texts, passages=model.passages):
        plain.call_tool("memory_graph_delete", {"uri": "race"}, OWNER)
        return passages(texts)

    monkeypatch.setattr(model, "passages", slowly)
    assert list(vectors.fill(core, model, FACTS, "owner", todo)) == [1]
    assert models(plain) == []


def test_with_a_failing_endpoint_words_still_find_and_doctor_says_why(plain, embed_with, server):
    plain.memory(OWNER).create("", "The regatta is on Sunday")
    assert check_embeddings(plain._core, Language.EN).state == "off"
    embed_with(**server.settings())
    server.TOPICS = (("tooth",),)
    assert "1 of the owner's records" in check_embeddings(plain._core, Language.EN).detail
    server.status = 500
    assert "Sunday" in plain.memory(OWNER).context_for("When is the regatta?")
    with pytest.raises(MemoryOSError, match="HTTP 500"):
        check_embeddings(plain._core, Language.EN)


def test_a_room_is_searched_by_meaning_only_within_a_stay(plain, embed_with, server):
    embed_with(**server.settings())
    for number, (speaker, text) in enumerate(
        [("1", "Sailing is off"), ("2", "The regatta is on"), ("1", "Go sailing")]
    ):
        plain.memory(Scope.room("telegram", "-5", speaker=speaker)).record([Turn(f"{number}", "s", "", text)])
    plain.reindex()

    def quoted(user):
        found = plain.call_tool("memory_graph_search", {"query": "帆船"}, Scope.direct("telegram", user))
        return {one["quotation"] for one in found["quotations"]}

    assert (len(quoted("1")), quoted("2")) == (3, {"The regatta is on"})
