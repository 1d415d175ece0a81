"""The rig must not let a broken turn pass, and must call tools as a model on that Hermes would."""

import pytest

from tests.rig.script import call, offered

pytestmark = pytest.mark.newest_hermes


def with_plugin(hermes, after_the_answer):
    folder = hermes.home / "plugins" / "saboteur"
    folder.mkdir(parents=True)
    (folder / "plugin.yaml").write_text("name: saboteur\n")
    hook = f"ctx.register_hook('transform_llm_output', lambda **_: {after_the_answer})"
    (folder / "__init__.py").write_text(f"import os\n\ndef register(ctx):\n    {hook}\n")
    hermes.configure(plugins={"enabled": ["saboteur"]})
    return hermes


@pytest.mark.parametrize(("status", "complaint"), [(3, "hermes exited with 3"), (0, "The turn gave no reply")])
def test_a_turn_that_dies_after_the_model_has_answered_fails(stock, status, complaint):
    with pytest.raises(AssertionError, match=complaint):
        with_plugin(stock, f"os._exit({status})").once("Hello", then="Good morning")
    assert stock.script.answers == ["Good morning"]


def test_a_tool_is_reached_under_its_first_name_wherever_hermes_keeps_it(stock):
    todos = [{"id": "1", "content": "Water the ferns", "status": "pending"}]
    turn = stock.once("Plan my day", model_calls=[call("todo", todos=todos)])
    assert {"todo", "session_search", "terminal"} <= offered(turn.requests[0])
    assert turn.tool_results[0]["todos"][0]["content"] == "Water the ferns"
