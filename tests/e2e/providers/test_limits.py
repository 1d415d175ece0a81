"""The output limit of calls to a custom provider."""

import pytest

from tests.rig.api_modes import API_MODES
from tests.rig.relay import Refusal, entry

SWITCH = "/model scripted --provider custom:relay"


def needs_limit(hit):
    return Refusal(400, "max_tokens: Field required") if hit.is_model_call and hit.limit is None else None


def limits(server):
    """Of the agent's own calls."""
    return [hit.limit for hit in server.take_calls() if hit.request.tool_names]


@pytest.mark.parametrize("api_mode", API_MODES)
def test_the_providers_limit_is_sent_also_after_a_switch(without, plugged, other, api_mode):
    def sent(resident):
        resident.begin(entry("small", other, api_mode, max_tokens=1234), entry("relay", other, max_tokens=4321))
        resident.say()
        resident.command(SWITCH)
        resident.do("say_to_agent")
        resident.say()
        return limits(other)

    assert not {1234, 4321} & set(sent(without))
    assert sent(plugged) == [1234, 4321, 4321]


def test_a_default_is_sent_only_after_a_400_that_asks_for_one(without, plugged, serve, other):
    strict = serve(needs_limit)
    for resident in (without, plugged):
        resident.begin(entry("open", other), entry("relay", strict))
        resident.say()
        resident.command(SWITCH)
    assert without.do("say_to_agent") != "OK"
    assert set(limits(strict)) == {None}

    assert [plugged.do("say_to_agent") for _ in range(2)] == ["OK", "OK"]
    assert limits(strict) == [None, 32_000, 32_000]

    other.take()
    plugged.command("/model scripted --provider custom:open")
    plugged.do("say_to_agent")
    assert limits(other) == [None]


def test_an_asynchronous_call_lowers_the_default_until_the_model_takes_it(without, plugged, serve):
    def rule(hit):
        return Refusal(400, "max_tokens must be at most 8192") if (hit.limit or 0) > 8192 else needs_limit(hit)

    strict = serve(rule)
    without.begin(entry("relay", strict))
    assert "Field required" in without.do("async_plugin_call")
    strict.take()
    plugged.begin(entry("relay", strict))
    assert plugged.do("async_plugin_call") == "Untitled"
    assert [hit.limit for hit in strict.take_calls()] == [None, 32_000, 16_384, 8_192]


@pytest.mark.newest_hermes
def test_another_400_is_passed_on_unchanged(plugged, serve):
    failing = serve(lambda hit: Refusal(400, "messages: 格式不对"))
    plugged.begin(entry("relay", failing))
    assert "messages: 格式不对" in plugged.do("plugin_call")
    assert [hit.limit for hit in failing.take_calls()] == [None]


def test_a_limit_that_the_user_set_is_never_replaced(plugged, other):
    providers = entry("small", other, max_tokens=1234), entry("relay", other, max_output_tokens=4321)
    plugged.begin(*providers, model={"provider": "custom:small", "max_tokens": 9000})
    plugged.say()
    plugged.command(SWITCH)
    plugged.say()
    assert limits(other) == [9000, 9000]

    plugged.begin(entry("relay", other, max_tokens=4321, extra_body={"max_tokens": 77}))
    plugged.say()
    assert limits(other) == [77]


def test_the_users_limit_is_sent_to_a_provider_that_has_none(install, without, plugged, other):
    def sent(resident):
        resident.begin(entry("relay", other), model={"provider": "custom:relay", "max_tokens": 9000})
        resident.say()
        return limits(other)

    assert sent(without) == [None if install.at_least("0.21.5") else 9000]
    assert sent(plugged) == [9000]


def test_an_endpoint_without_a_name_gets_the_default_too(without, plugged, serve):
    strict = serve(needs_limit)
    model = {"provider": "custom", "base_url": f"{strict.url}/v1", "api_key": "key-of-model"}
    without.begin(model=model)
    assert "Field required" in without.do("plugin_call")
    plugged.begin(model=model)
    assert plugged.do("plugin_call") == "Untitled"
    assert "OK" in plugged.say()
