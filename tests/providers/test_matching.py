import pytest

from hermes_memory_os.providers.addresses import Address
from hermes_memory_os.providers.matching import provider_of_call

CHAT = "https://relay.example/v1/chat/completions"


def name_for(catalog, url, key="", **hints):
    call = Address.of(url)
    return (found := call and provider_of_call(catalog, call, key, **hints)) and found.name


@pytest.mark.parametrize(
    "url",
    [
        CHAT,
        "https://RELAY.example:443/v1/responses?stream=1",
        "https://relay.example/v1/messages",
        "https://relay.example/v1/models/vendor/name",
        "https://relay.example/models",
        "https://relay.example/api/show",
    ],
)
def test_a_providers_endpoints_are_its_own(catalog, url):
    assert name_for(catalog({"api_key": "k"}), url, "k") == "relay"


@pytest.mark.parametrize(
    "url",
    [
        "http://relay.example/v1/chat/completions",
        "https://relay.example:8443/v1/chat/completions",
        "https://relay.example.test/v1/chat/completions",
        "https://sub.relay.example/v1/chat/completions",
        "https://relay.example@else.example/v1/chat/completions",
        "https://relay.example/v10/chat/completions",
        "https://relay.example/v1/tenant/chat/completions",
        "https://relay.example/v1/models/%2e%2e/%2e%2e/admin",
        "https://relay.example/v1/files/picture.png",
        "https://relay.example/",
    ],
)
def test_a_url_that_only_starts_alike_is_not_even_if_the_caller_names_the_provider(catalog, url):
    assert name_for(catalog({"api_key": "k"}), url, "k", named="relay") is None


def test_a_server_on_localhost_is_also_asked_at_its_number(catalog):
    known = catalog({"base_url": "http://localhost:8080/v1", "api_key": "k"})
    assert name_for(known, "http://127.0.0.1:8080/api/tags") == "relay"
    assert name_for(known, "http://127.0.0.1:8080/v1/models/small", "k") == "relay"
    assert name_for(known, "http://127.0.0.1:8080/v1/chat/completions", "a stranger's key") is None
    assert name_for(known, "http://127.0.0.1:8081/api/tags") is None


def test_the_deeper_of_two_base_urls_has_its_own_calls(catalog):
    known = catalog({"base_url": "https://relay.example"}, {"name": "team", "base_url": "https://relay.example/team"})
    assert name_for(known, "https://relay.example/team/chat/completions") == "team"
    assert name_for(known, "https://relay.example/chat/completions") == "relay"


def test_on_one_url_the_name_decides_then_the_key_then_the_hint(catalog):
    known = catalog(*({"name": name, "api_key": key} for name, key in (("a", "k1"), ("b", "k2"), ("c", "k2"))))
    assert name_for(known, CHAT, "k1", named="custom:c") == "c"
    assert name_for(known, CHAT, "k1", likely=["c"]) == "a"
    assert name_for(known, CHAT, "k2", likely=["c"]) == "c"
    assert name_for(known, CHAT, "a stranger's key") is None


def test_without_its_key_only_a_probe_counts_beside_the_base_url(catalog):
    known = catalog({"api_key": "k"})
    assert name_for(known, "https://relay.example/api/tags") == "relay"
    assert name_for(known, "https://relay.example/anthropic/v1/messages") is None
