"""A provider's headers reach it on every path, and reach nothing else."""

import pytest

from tests.rig.api_modes import API_MODES, mode_of
from tests.rig.relay import HEADER, SECRET, Refusal, entry, lets_all_in, redirects_to, with_token

CALLS = (
    *("say", "title", "compression", "vision", "goal_judge", "plugin_call", "async_plugin_call"),
    *("delegation", "background_review"),
)
# Between turns, Hermes 0.19 sends the others to the provider in config.yaml, whatever `/model` chose.
OF_THE_CONVERSATION = ("say", "title", "compression", "delegation", "background_review")
LISTINGS = ("model_listing", "model_picker", "context_lookup")


def walk(resident, server, paths=CALLS + LISTINGS):
    """What `server` gets on each path, which is never nothing."""
    seen = {}
    for path in paths:
        resident.do(path)
        seen[path] = server.take()
        assert any(hit.is_model_call or path in LISTINGS for hit in seen[path]), f"{path} made no call"
    return seen


def tokens(hits):
    return {hit.token for hit in hits}


def tokens_by_path(seen):
    return {path: tokens(hits) for path, hits in seen.items()}


@pytest.mark.parametrize("api_mode", API_MODES)
def test_default_headers_are_sent_on_every_path(without, plugged, relay, api_mode):
    provider = with_token("relay", relay, api_mode)
    without.begin(provider, model={"provider": "custom:relay", "base_url": provider["base_url"]})
    assert tokens_by_path(walk(without, relay)) == {path: {None} for path in CALLS + LISTINGS}

    plugged.begin(provider)
    seen = walk(plugged, relay)
    assert tokens_by_path(seen) == {path: {SECRET} for path in CALLS + LISTINGS}
    assert api_mode in {mode_of(hit.request) for hit in seen["say"]}
    assert "OK" in plugged.say()


def test_vision_finds_a_provider_that_is_only_named(install, without, plugged, other):
    """Between turns, as for a picture pasted into the terminal. The rig's own model stands in for OpenRouter."""
    stock_finds_it = install.at_least("0.18.2") and not install.at_least("0.21.5")
    for resident, finds_it in ((without, stock_finds_it), (plugged, True)):
        resident.begin(entry("relay", other))
        resident.say()
        other.take()
        router = resident.hermes.model.requests
        router.clear()
        resident.do("vision")
        assert (len(other.take_calls()), len(router)) == ((1, 0) if finds_it else (0, 1))
    assert plugged.do("vision_is_offered")


def test_extra_headers_reach_side_tasks(without, plugged, relay):
    for resident, expected in ((without, None), (plugged, SECRET)):
        resident.begin(entry("relay", relay, extra_headers={HEADER: "${RELAY_TOKEN}"}))
        resident.say()
        relay.take()
        assert tokens(walk(resident, relay, ["title"])["title"]) == {expected}


def test_anthropic_beta_joins_the_betas_that_hermes_asks_for(without, plugged, other):
    def betas(resident):
        resident.begin(entry("relay", other, "anthropic_messages", anthropic_beta=["long-context", "files"]))
        resident.say()
        return other.take_calls()[0].request.headers["anthropic-beta"].split(",")

    assert betas(plugged) == [*betas(without), "long-context", "files"]


@pytest.mark.parametrize("api_mode", API_MODES)
def test_the_headers_follow_a_switch_there_and_back(without, plugged, relay, other, api_mode):
    for resident, expected in ((without, None), (plugged, SECRET)):
        resident.begin(entry("open", other), with_token("relay", relay, api_mode))
        resident.say()
        resident.command("/model scripted --provider custom:relay")
        assert tokens(relay.take()) == {expected}
        assert tokens_by_path(walk(resident, relay, ["say", "title"])) == {"say": {expected}, "title": {expected}}
        resident.command("/model scripted --provider custom:open")
        assert tokens_by_path(walk(resident, other, ["say", "title"])) == {"say": {None}, "title": {None}}


@pytest.mark.parametrize("api_mode", API_MODES)
def test_a_fallback_gets_its_own_headers(without, plugged, serve, relay, api_mode):
    broken = serve(lambda hit: Refusal(401, "invalid key"))
    fallback = [{"provider": "custom:relay", "model": "scripted"}]
    for resident, expected in ((without, None), (plugged, SECRET)):
        first = entry("broken", broken, default_headers={"X-First": "only mine"})
        resident.begin(first, with_token("relay", relay, api_mode), fallback_providers=fallback)
        resident.say()
        calls = relay.take_calls()
        assert tokens(calls) == {expected}
        assert not any("x-first" in hit.request.headers for hit in calls)
    assert broken.take_calls()[-1].request.headers["x-first"] == "only mine"


@pytest.mark.newest_hermes
def test_a_conversation_keeps_its_headers_while_the_files_are_edited(plugged, relay):
    paths = ["say_to_agent", "title", "compression"]
    plugged.begin(with_token("relay", relay))
    plugged.say()
    plugged.reconfigure(
        model={"provider": "custom:relay"}, custom_providers=[with_token("relay", relay, api_key="new")]
    )
    assert tokens_by_path(walk(plugged, relay, paths)) == {path: {SECRET} for path in paths}
    (plugged.hermes.home / "config.yaml").write_text("custom_providers: [half written")
    assert tokens_by_path(walk(plugged, relay, paths)) == {path: {SECRET} for path in paths}


def test_side_tasks_on_another_provider_get_no_header(plugged, relay, other):
    elsewhere = {"provider": "custom:open", "model": "scripted"}
    tasks = dict.fromkeys(("title_generation", "compression", "vision", "goal_judge"), elsewhere)
    plugged.begin(with_token("relay", relay), entry("open", other), auxiliary=tasks, delegation=elsewhere)
    assert "OK" in plugged.say()
    seen = walk(plugged, other, ["title", "compression", "vision", "goal_judge", "delegation", "model_picker"])
    assert set().union(*map(tokens, seen.values())) == {None}
    assert tokens(relay.take()) == {SECRET}


@pytest.mark.newest_hermes
@pytest.mark.parametrize("path", ["/v1beta", "/v1/tenant", "/v1/tenant/v1"])
def test_a_longer_path_gets_no_header_even_with_the_same_key(plugged, other, path):
    model = {"provider": "custom", "base_url": other.url + path, "api_key": "key-of-relay"}
    plugged.begin(with_token("relay", other), model=model)
    hits = [hit for hits in walk(plugged, other, ["say", "title", "model_listing"]).values() for hit in hits]
    assert tokens(hit for hit in hits if hit.request.path.startswith(path)) == {None}
    plugged.command("/model custom:relay")
    other.take()
    assert tokens(walk(plugged, other, ["say"])["say"]) == {SECRET}


@pytest.mark.parametrize("api_mode", API_MODES)
def test_a_redirect_to_another_origin_drops_the_headers(plugged, serve, other, api_mode):
    moved = serve(redirects_to(other.url))
    plugged.begin(entry("relay", moved, api_mode, extra_headers={HEADER: "${RELAY_TOKEN}"}))
    seen = walk(plugged, moved)
    assert tokens_by_path(seen) == {path: {SECRET} for path in CALLS + LISTINGS}
    assert tokens(other.take()) == {None}


@pytest.mark.since_hermes("0.21.5", lacking="`extra_headers` on the client that follows redirects")
def test_stock_hermes_lets_extra_headers_follow_a_redirect(without, serve, other):
    moved = serve(redirects_to(other.url))
    without.begin(entry("relay", moved, "anthropic_messages", extra_headers={HEADER: "${RELAY_TOKEN}"}))
    without.say()
    assert SECRET in tokens(other.take_calls())


@pytest.mark.newest_hermes
def test_a_redirect_within_the_provider_keeps_them(plugged, serve):
    moved = serve(lambda hit: None if "?" in hit.request.path else Refusal(307, headers={"Location": "?moved"}))
    plugged.begin(with_token("relay", moved, "anthropic_messages"))
    for hits in walk(plugged, moved, ["say", "model_listing", "context_lookup"]).values():
        assert tokens(hit for hit in hits if hit.status == 200) == {SECRET}


@pytest.mark.parametrize("keys", ["own keys", "one key", "no keys"])
def test_two_providers_on_one_url_each_get_their_own(plugged, serve, keys):
    shared = serve(lets_all_in)
    key = {"own keys": {}, "one key": {"api_key": "the-same-key"}, "no keys": {"api_key": ""}}[keys]
    red, blue = (entry(name, shared, extra_headers={HEADER: name, f"X-{name}": "1"}, **key) for name in ("red", "blue"))
    plugged.begin(red, blue, entry("plain", shared, **key), model={"provider": "custom:blue"})
    for name, expected in (("blue", "blue"), ("red", "red"), ("plain", None)):
        if name != "blue":
            plugged.command(f"/model custom:{name}")
            assert tokens(shared.take()) == {expected}
        paths = CALLS if name == "blue" else OF_THE_CONVERSATION
        seen = walk(plugged, shared, paths)
        assert tokens_by_path(seen) == {path: {expected} for path in paths}
        sent = {name for hits in seen.values() for hit in hits for name in hit.request.headers}
        assert sent & {"x-red", "x-blue"} == ({f"x-{expected}"} if expected else set())


def test_a_side_task_that_names_another_provider_with_the_same_url_and_key_gets_that_ones(plugged, other):
    red, blue = (entry(name, other, extra_headers={HEADER: name}, api_key="the-same-key") for name in ("red", "blue"))
    elsewhere = {"provider": "custom:blue", "model": "scripted"}
    plugged.begin(red, blue, auxiliary={"vision": elsewhere, "goal_judge": elsewhere}, delegation=elsewhere)
    expected = {"say": {"red"}, "vision": {"blue"}, "goal_judge": {"blue"}, "delegation": {"blue"}, "title": {"red"}}
    seen = walk(plugged, other, expected)
    assert {path: tokens(hit for hit in hits if hit.is_model_call) for path, hits in seen.items()} == expected


@pytest.mark.since_hermes("0.21.5", lacking="agents that are told which provider was asked for")
def test_an_agent_keeps_the_provider_that_it_was_made_for(plugged, other):
    plugged.begin(*(entry(name, other, extra_headers={HEADER: name}, api_key="same-key") for name in ("red", "blue")))
    assert plugged.do("turn_on", provider="custom:blue", resolved_meanwhile="custom:red") == "OK"
    assert tokens(other.take_calls()) == {"blue"}


def test_the_picker_lists_each_provider_on_a_url_with_its_own_headers(plugged, other):
    plugged.begin(*(entry(name, other, extra_headers={HEADER: name}) for name in ("red", "blue")))
    plugged.do("model_picker")
    assert {(hit.key, hit.token) for hit in other.take()} == {("key-of-red", "red"), ("key-of-blue", "blue")}


def test_no_log_or_request_dump_holds_a_value(plugged, serve):
    failing = serve(lambda hit: Refusal(400, "the relay is unwell"))
    plugged.begin(with_token("relay", failing, extra_headers={"X-Team": "team-secret-55"}))
    plugged.do("log_everything")
    assert tokens_by_path(walk(plugged, failing, ["say", "title"])) == {"say": {SECRET}, "title": {SECRET}}
    logs = plugged.logs()
    assert "the relay is unwell" in logs
    assert "Request options" in logs  # the SDK's own debug line, which lists headers
    assert SECRET not in logs
    assert "team-secret-55" not in logs
    assert "unknown config keys" not in logs


@pytest.mark.newest_hermes
@pytest.mark.parametrize(
    ("value", "cause"), [("a\nb", "line break"), (7731, "not text"), ("${NO_SUCH_TOKEN}", "NO_SUCH_TOKEN")]
)
def test_a_bad_header_stops_the_call_and_names_the_provider_and_the_key(plugged, other, serve, value, cause):
    sound = serve()
    plugged.begin(entry("office", other, extra_headers={HEADER: value}), with_token("relay", sound))
    reply = plugged.say()
    assert f"Provider 'office': extra_headers.{HEADER}" in reply
    assert cause in reply
    assert other.take() == []
    plugged.command("/model custom:relay")
    assert "OK" in plugged.say()
