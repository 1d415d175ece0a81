# audit: ignore-file[secret]
"""Passwords and keys, in real Hermes."""

from hermes_memory_os import Scope
from hermes_memory_os.graph import writes
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.graph.origins import Origin
from tests.rig.gateway import LIN, ZHOU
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
