"""Credential pools and `/model` in the terminal."""

import pytest

from tests.rig.relay import SECRET, Refusal, entry, lets_all_in, with_token

POOLS = {"red": ["red-1", "red-2"], "blue": ["blue-1", "blue-2"]}


def first_keys_are_spent(hit):
    return Refusal(402, "insufficient credits") if hit.is_model_call and hit.key.endswith("-1") else None


def keys(server):
    return [hit.key for hit in server.take_calls() if hit.request.tool_names]


def models(server):
    return [hit.request.body["model"] for hit in server.take_calls() if hit.request.tool_names]


def test_the_second_provider_on_a_url_rotates_in_its_own_pool(without, plugged, serve):
    def used(resident):
        shared = serve(first_keys_are_spent)
        providers = (entry(name, shared, api_key="") for name in POOLS)
        resident.begin(*providers, model={"provider": "custom:blue"}, pools=POOLS)
        resident.say()
        return keys(shared)

    assert set(used(without)) == {"blue-1"}
    assert used(plugged) == ["blue-1", "blue-2"]


def test_a_url_and_a_key_select_the_pool_that_has_the_key(without, plugged, other):
    def used(resident):
        model = {"provider": "custom", "base_url": f"{other.url}/v1", "api_key": "key-of-blue"}
        resident.begin(entry("red", other), entry("blue", other), model=model)
        resident.say()
        return keys(other)

    assert used(without) == ["key-of-red"]
    assert used(plugged) == ["key-of-blue"]


def test_a_subagent_keeps_to_its_parents_pool(install, without, plugged, other):
    def used(resident):
        providers = (entry(name, other, api_key="") for name in POOLS)
        resident.begin(*providers, model={"provider": "custom:blue"}, pools=POOLS)
        resident.say()
        other.take()
        resident.do("delegation")
        return {hit.key.partition("-")[0] for hit in other.take_calls()}

    assert used(without) == {"red" if install.at_least("0.19.0") and not install.at_least("0.21.5") else "blue"}
    assert used(plugged) == {"blue"}


@pytest.mark.parametrize("urls", ["one URL", "two URLs"])
def test_keys_rotate_after_a_switch(install, without, plugged, serve, urls):
    def used(resident):
        blue = serve(first_keys_are_spent)
        red = blue if urls == "one URL" else serve(first_keys_are_spent)
        resident.begin(entry("red", red, api_key=""), entry("blue", blue, api_key=""), pools=POOLS)
        resident.say()
        resident.command("/model scripted --provider custom:blue")
        blue.take()
        resident.say()
        return keys(blue)

    assert ("blue-2" in used(without)) == (install.at_least("0.17.0") and urls == "two URLs")
    assert used(plugged) == ["blue-1", "blue-2"]


def test_model_custom_name_switches_to_that_provider(without, plugged, serve, other):
    target = serve(lets_all_in)
    for resident, expected in ((without, []), (plugged, ["other"])):
        resident.begin(entry("open", other), entry("relay", target, model="other"))
        resident.say()
        resident.command("/model custom:relay")
        resident.say()
        assert models(target) == expected
    plugged.command("/model custom:open")
    plugged.command("/model custom:relay:listed-first")
    plugged.say()
    assert models(target) == ["listed-first"]
    assert "Unknown provider 'custom:nobody'" in plugged.command("/model custom:nobody")


def test_a_switch_to_a_provider_alone_takes_its_own_model(without, plugged, serve, other):
    target = serve(lets_all_in)
    for resident in (without, plugged):
        resident.begin(entry("open", other), entry("relay", target, model="other"))
        resident.say()
        resident.command("/model --provider custom:relay")
        resident.say()
        assert (models(target) == ["other"]) == (resident is plugged)


def test_a_switch_of_model_alone_stays_with_the_provider(without, plugged, serve):
    def used(resident):
        shared = serve(lets_all_in)
        resident.begin(entry("red", shared), entry("blue", shared), model={"provider": "custom:blue"})
        resident.say()
        shared.take()
        resident.command("/model other")
        resident.say()
        return {(hit.key, hit.request.body["model"]) for hit in shared.take_calls() if hit.request.tool_names}

    assert ("key-of-blue", "other") not in used(without)
    assert used(plugged) == {("key-of-blue", "other")}


@pytest.mark.parametrize("command", ["/model custom:中转站:other --global", "/model other --global"])
def test_a_switch_is_saved_with_the_provider_that_the_session_had_moved_to(plugged, relay, other, command):
    plugged.begin(entry("open", other), with_token("中转站", relay, api_key="key-of-relay"))
    plugged.command("/model custom:中转站")
    plugged.say()
    plugged.command(command)
    relay.take()
    plugged.do("start")
    plugged.say()
    assert (models(relay), models(other)) == (["other"], [])


def test_an_entry_of_providers_works_like_one_of_custom_providers(plugged, relay, other):
    plugged.begin(entry("open", other), providers={"office": with_token("Office Relay", relay, model="other")})
    plugged.say()
    plugged.command("/model custom:office")
    assert "OK" in plugged.say()
    assert {(hit.token, hit.key) for hit in relay.take_calls()} == {(SECRET, "key-of-Office Relay")}


@pytest.mark.since_hermes("0.21.5", lacking="pools under the key of an entry of `providers`")
def test_an_entry_of_providers_rotates_in_the_pool_under_its_key(plugged, serve):
    shared = serve(first_keys_are_spent)
    providers = {name: with_token(f"The {name} one", shared, api_key="") for name in POOLS}
    plugged.begin(model={"provider": "custom:blue"}, providers=providers, pools=POOLS)
    stored = plugged.hermes.home / "auth.json"
    stored.write_text(stored.read_text().replace("custom:", ""))
    assert "OK" in plugged.say()
    calls = [(hit.key, hit.token) for hit in shared.take_calls() if hit.request.tool_names]
    assert calls == [("blue-1", SECRET), ("blue-2", SECRET)]


def test_a_base_url_that_is_only_in_dotenv_needs_no_fix(stock, other):
    stock.configure(model={"provider": "deepseek", "base_url": "", "api_key": ""})
    (stock.home / ".env").write_text(f"DEEPSEEK_BASE_URL={other.url}/v1\nDEEPSEEK_API_KEY=key-in-dotenv\n")
    assert "OK" in stock.run("hermes", "-z", "hello").stdout
    assert keys(other) == ["key-in-dotenv"]
