"""A sole user's recall, capture and gate rest on Hermes' public hooks alone."""

import pytest

from hermes_memory_os.host import shim
from hermes_memory_os.host.wrapping import installer as wrapping
from tests.rig.gateway import LIN, Gateway
from tests.rig.script import call, create

POLICY = """
rules:
  no-touch: {command: touch, instead: Use mkdir.}
  ask-first: {command: tee, decision: ask}
"""
BLOCKED, ASKED = (call("terminal", command=command) for command in ("touch blocked.made", "echo x | tee asked.made"))


@pytest.fixture
def unwrapped(stock):
    names = {shim.NAME, *(wrap.name for wrap in wrapping.table())}
    stock.configure(memory_os={"wraps": dict.fromkeys(names, False)})
    (stock.home / "memory_policy.yaml").write_text(POLICY)
    return stock


def made(hermes):
    return [path.stem for path in hermes.folder.glob("*.made")]


def test_in_the_terminal(unwrapped):
    hermes = unwrapped.setup()
    hermes.script.on("note the key", [create("The spare key is under the fern"), BLOCKED, ASKED], then="Finished")
    with hermes.terminal() as type_line:
        type_line("Remember that the kettle is blue", until="Saved: ")
        type_line("note the key", until="ask-first")
        assert made(hermes) == []
        type_line("1", until="Finished")
    assert made(hermes) == ["asked"]
    recalled = hermes.once("What colour is the kettle, and where is the spare key?").block
    assert ("the kettle is blue" in recalled, "under the fern" in recalled) == (True, True)


def test_in_a_gateway(unwrapped):
    configured = Gateway(unwrapped, allowed=[LIN])
    unwrapped.setup()
    with configured as gateway:
        assert "Saved: " in gateway.direct(LIN, "Remember that the kettle is blue").reply
        steps = [create("The spare key is under the fern"), BLOCKED]
        created, refused = gateway.direct(LIN, "note the key", model_calls=steps).tool_results
        assert (created["created"], "Use mkdir." in refused["error"]) == (True, True)

        unwrapped.script.on("go on", [ASKED], then="Finished")
        gateway.post(LIN, LIN, "go on")
        gateway.wait_for(lambda: "asked.made" in str(gateway.telegram.texts(LIN)), "the question")
        assert made(unwrapped) == []
        gateway.command(LIN, "/approve")
        gateway.wait_for(lambda: "Finished" in str(gateway.telegram.texts(LIN)), "the reply")
        assert made(unwrapped) == ["asked"]

        gateway.settle()
        recalled = gateway.direct(LIN, "What colour is the kettle, and where is the spare key?", new_session=True).block
        assert ("the kettle is blue" in recalled, "under the fern" in recalled) == (True, True)
        assert "under the fern" in gateway.command(LIN, "/mem search key")
