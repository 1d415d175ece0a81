# audit: ignore-file[secret]
"""Passwords and keys, in real Hermes."""

from hermes_memory_os import Scope
from hermes_memory_os.graph import writes
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.kernel.writes import Origin
from hermes_memory_os.people.folders import notes_folder
from tests.rig.gateway import LIN, MEI, ZHOU
from tests.rig.script import call, create, graph

KEY = "zq_7Hk2LmP9xW4vRt6YbN3cJd8F"


def test_a_password_reaches_a_later_conversation_only_once_it_is_added(gateway):
    writing = [create("Home WiFi: sunshine"), call("memory", action="add", target="user", content=f"Deploys use {KEY}")]
    said = f"Remember that the wifi password is sunshine. The wifi dashboard takes {KEY} and DB_PASS=gooseberry"
    refused = gateway.direct(LIN, said, model_calls=writing, saying="So it is sunshine.")
    assert "/mem add" in refused.reply and all("/mem add" in str(result) for result in refused.tool_results)
    with gateway.hermes.open() as system:
        stray = writes.Write("create", "core://notes", "The cabin wifi password is pinecone", origin=Origin(via="tool"))
        writes.save(Graph(system._core, Scope.direct("telegram", str(LIN.id))), stray)

    looking = [graph("search", query="wifi password", evidence=True), call("session_search", query="password")]
    later = gateway.direct(LIN, "What is the wifi password?", model_calls=looking, new_session=True)
    assert "cabin wifi password is [REDACTED]" in later.block
    assert all("dashboard takes [REDACTED]" in str(result) for result in later.tool_results)
    assert [one for one in ("sunshine", "gooseberry", "pinecone", KEY) if one in later.request_text] == []

    assert "Saved at" in gateway.command(LIN, "/mem add The wifi password is sunshine")
    assert "password is sunshine" in gateway.direct(LIN, "Tell me the wifi password", new_session=True).block
    assert "password is sunshine" in gateway.command(LIN, "/mem search wifi")
    assert "sunshine" not in gateway.direct(ZHOU, "And our wifi password?").request_text


def test_a_password_in_hermes_own_notes_is_masked_and_stays_in_the_file(gateway):
    with gateway.hermes.open() as system:
        namespace = system._core.access(Scope.direct("telegram", str(MEI.id))).namespace
    (folder := notes_folder(gateway.hermes.home, namespace)).mkdir(parents=True, exist_ok=True)
    notes = f"The shed wifi password is marigold\n§\nDeploys use {KEY}\n§\nLikes rye bread"
    (folder / "MEMORY.md").write_text(notes)
    (folder / "USER.md").write_text("邮箱密码是taohuadao")
    tidying = [
        call("memory", action="remove", target="memory", old_text="shed wifi"),
        call("memory", action="add", target="memory", content="word " * 600),  # too long, so Hermes lists the entries
        call("memory", action="add", target="memory", content="Likes tea"),
    ]
    turn = gateway.direct(MEI, "Tidy your notes", model_calls=tidying)
    assert [one for one in ("marigold", "taohuadao", KEY) if one in turn.request_text] == []
    assert "shed wifi password is [REDACTED]" in turn.requests[0].texts("system")[0]
    assert "Deploys use [REDACTED]" in str(turn.tool_results[1]) and "/mem add" in turn.reply
    assert (folder / "MEMORY.md").read_text().strip() == f"{notes}\n§\nLikes tea"
    assert "marigold" in gateway.command(MEI, "/mem search shed")
