import pytest

from tests.rig.api_modes import API_MODES, mode_of, speak
from tests.rig.script import create, graph

FACT = "周宁把NAS备份改到了周六"


@pytest.mark.parametrize("api_mode", API_MODES)
def test_a_saved_fact_is_recalled_in_a_new_process(hermes, api_mode):
    speak(hermes, api_mode)
    steps = [create(FACT, "core://home", title="nas"), graph("read", uri="core://home/nas")]
    saving = hermes.once("记一下备份的安排", model_calls=steps, then="记好了")
    assert [result["uri"] for result in saving.tool_results] == ["core://home/nas"] * 2
    assert "记好了" in saving.reply
    assert FACT not in saving.user_text

    asking = hermes.chat("备份是哪天来着？")
    assert FACT in asking.block
    assert FACT not in asking.requests[0].texts("system")[0]
    assert {mode_of(request) for request in saving.requests + asking.requests} == {api_mode}
