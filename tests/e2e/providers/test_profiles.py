"""Several profiles in one process, all with the same provider's URL and key."""

import pytest

from hermes_memory_os.base.profile import PLUGIN_NAME
from tests.e2e.providers.test_headers import CALLS, tokens, tokens_by_path, walk
from tests.rig.relay import SECRET, entry, with_token

each_enables_its_own = pytest.mark.since_hermes("0.21.5", lacking="plugins that each profile enables for itself")

STEPS = ["agent_turn", "plugin_call", "async_plugin_call"]
ON_ANY_THREAD = ["load_plugins", *STEPS, "calls_on_bare_threads"]


def with_everything(server):
    return with_token("relay", server, extra_headers={"X-Team": "blue"}, max_tokens=4321)


def calls_in(resident, home, server, steps=ON_ANY_THREAD):
    server.take()
    resident.do("in_profile", home=str(home), steps=steps)
    return server.take_calls()


def outlines(calls):
    """All but the conversation, which holds the time and the profile's path."""
    return [(hit.request.path, hit.request.headers | {"content-length": ""}, sorted(hit.request.body)) for hit in calls]


def test_each_profile_in_one_process_keeps_to_its_own(plugged, other):
    plugged.begin(with_token("relay", other))
    work = plugged.add_profile("work", with_token("relay", other))
    bare = plugged.add_profile("bare", entry("relay", other))
    (work / ".env").write_text("RELAY_TOKEN=of-work\n")

    assert tokens(walk(plugged, other, ["say"])["say"]) == {SECRET}
    for home, expected in ((work, "of-work"), (bare, None)):
        plugged.do("in_profile", home=str(home), steps=STEPS)
        hits = other.take()
        assert tokens(hits) == {expected}
        assert sum(hit.is_model_call for hit in hits) == 5
    assert tokens_by_path(walk(plugged, other, CALLS)) == {path: {SECRET} for path in CALLS}


@each_enables_its_own
def test_a_named_profile_without_us_sends_what_stock_hermes_sends(without, plugged, other):
    def sent(resident):
        resident.begin(with_everything(other))
        resident.say()
        home = resident.add_profile("shop", with_everything(other), plugins={"enabled": []})
        (home / ".env").write_text("RELAY_TOKEN=of-shop\n")
        return outlines(calls_in(resident, home, other))

    stock = sent(without)
    assert len(stock) == 7
    assert sent(plugged) == stock
    assert tokens(calls_in(plugged, plugged.hermes.home, other)) == {SECRET}


@each_enables_its_own
def test_a_named_profile_keeps_its_headers_beside_a_default_profile_without_us(unshared, other):
    default = unshared.hermes.home
    unshared.begin(with_everything(other))
    work = unshared.add_profile("work", with_everything(other), plugins={"enabled": [PLUGIN_NAME]})
    (work / ".env").write_text("RELAY_TOKEN=of-work\n")
    stock = outlines(calls_in(unshared, default, other))  # the plugin is not loaded yet

    for _ in range(2):
        calls = calls_in(unshared, work, other)
        assert [(hit.token, hit.request.headers["x-team"]) for hit in calls] == [("of-work", "blue")] * 7
        assert calls[0].limit == 4321
        assert outlines(calls_in(unshared, default, other)) == stock


def test_a_profile_that_turns_the_wrap_off_gets_no_header(plugged, other):
    plugged.begin(with_token("relay", other))
    home = plugged.add_profile("off", with_token("relay", other), memory_os={"wraps": {"provider_requests": False}})
    (home / ".env").write_text("RELAY_TOKEN=of-off\n")
    assert tokens(calls_in(plugged, home, other, STEPS)) == {None}
    assert tokens(calls_in(plugged, plugged.hermes.home, other, STEPS)) == {SECRET}
