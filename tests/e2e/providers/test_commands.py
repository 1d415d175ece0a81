"""`providers check` and `doctor`, and Hermes as people start it."""

import json

import pytest

from hermes_memory_os.host.providers import MARK
from tests.rig.api_modes import API_MODES
from tests.rig.hermes import Hermes
from tests.rig.relay import HEADER, SECRET, Refusal, entry, with_token

WRAPS = {"wrap provider_names", "wrap provider_pools", "wrap provider_requests", "wrap provider_switch"}
WRAPPED = """
import httpx, requests.adapters, urllib.request
from hermes_cli.plugins import discover_plugins
discover_plugins()
senders = (httpx.HTTPTransport.handle_request, httpx.AsyncHTTPTransport.handle_async_request,
           requests.adapters.HTTPAdapter.send, urllib.request.AbstractHTTPHandler.do_open)
print(sum(hasattr(sender, "_memory_os_wraps") for sender in senders))
from hermes_memory_os.cli.main import main
main(["doctor", "--json"])
"""
# Something else has taken the place of the function that sends requests, in a form that cannot be wrapped.
UNWRAPPABLE = """
import functools, httpx
httpx.HTTPTransport.handle_request = functools.partialmethod(httpx.HTTPTransport.handle_request)
"""
BROKEN_SENDER = """
from hermes_memory_os.host.providers import sending
del sending.through_httpx
"""
ONE_TURN = """
import sys
from hermes_cli.main import main
sys.argv = ["hermes", "chat", "--quiet", "--query", "hello"]
main()
"""
OWN_CALL = """
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.host.adapters.models import HermesModels
from hermes_memory_os.kernel.ports import ModelRequest
from hermes_memory_os.base.profile import find_home
HermesModels(Core(find_home())).complete(ModelRequest(instructions="Answer.", text="hello", seconds=200))
"""


@pytest.fixture
def hermes(hermes):
    (hermes.home / ".env").write_text(f"RELAY_TOKEN={SECRET}\n")
    return hermes


def test_check_makes_one_call_and_shows_names_but_no_values(plugged, relay):
    plugged.begin(*(with_token(mode, relay, mode) for mode in API_MODES))
    relay.script.on_side_task("OK", "OK from the relay")
    for mode in API_MODES:
        report = plugged.do("our_command", words=["providers", "check", mode])
        assert (report["ok"], report["api_mode"], report["answer"]) == (True, mode, "OK from the relay")
        (call,) = relay.take_calls()
        assert call.token == SECRET
        assert {name.lower() for name in report["headers"]} == set(call.request.headers)
        assert SECRET not in str(report)


@pytest.mark.newest_hermes
def test_check_fails_with_the_relays_words_less_the_secrets(hermes, serve):
    echoing = serve(lambda hit: Refusal(403, f"{hit.token} with {hit.key} is not welcome"))
    hermes.configure(custom_providers=[with_token("relay", echoing)])
    done = hermes.run("hermes", "memory-os", "providers", "check", "custom:relay", check=False)
    assert done.returncode == 1
    assert all(part in done.stdout for part in (HEADER, "status: 403", "is not welcome"))
    assert not any(secret in done.stdout + done.stderr for secret in (SECRET, "key-of-relay"))


@pytest.mark.newest_hermes
def test_check_calls_an_endpoint_without_a_name_custom(plugged, other):
    plugged.begin(model={"provider": "custom", "base_url": f"{other.url}/v1", "api_key": "key-of-model"})
    assert plugged.do("our_command", words=["providers", "check", "custom"])["ok"]
    assert [hit.key for hit in other.take_calls()] == ["key-of-model"]


def test_the_wraps_go_in_only_with_a_custom_provider(hermes, relay):
    def states():
        senders, _, report = hermes.run("python", "-c", WRAPPED, check=False).stdout.partition("\n")
        return senders, {it["name"]: it["state"] for it in json.loads(report)["checks"] if it["name"] in WRAPS}

    assert states() == ("0", dict.fromkeys(WRAPS, "off"))
    # In any profile, since this one's gateway may serve it.
    Hermes(hermes.install, hermes.folder, hermes.model, "work").configure(custom_providers=[entry("relay", relay)])
    assert states() == ("4", dict.fromkeys(WRAPS, "untried"))


@pytest.mark.since_hermes("0.19.0", lacking="`extra_headers` of its own")
def test_where_requests_pass_us_by_none_is_marked_and_hermes_sends_its_own_headers(hermes, relay):
    model = {"provider": "custom:relay", "base_url": "", "api_key": ""}
    hermes.configure(model=model, custom_providers=[entry("relay", relay, extra_headers={HEADER: SECRET})])
    assert "OK" in hermes.run("python", "-c", UNWRAPPABLE + ONE_TURN).stdout
    assert {hit.token for hit in relay.take_calls() if hit.request.tool_names} == {SECRET}


@pytest.mark.newest_hermes
def test_when_our_part_of_sending_fails_the_request_leaves_without_the_mark(hermes, other):
    model = {"provider": "custom:relay", "base_url": "", "api_key": ""}
    hermes.configure(model=model, custom_providers=[entry("relay", other)])
    assert "OK" in hermes.run("python", "-c", BROKEN_SENDER + ONE_TURN).stdout
    assert "wrap `provider_requests` on handle_request failed" in hermes.whole_log("errors")
    assert MARK not in other.header_names


@pytest.mark.newest_hermes
def test_hermes_starts_without_calling_our_keys_unknown(stock, other):
    def warnings():
        printed = stock.run("hermes", "chat", "--quiet", "--query", "hello").stderr
        return (printed + stock.whole_log("errors")).count("unknown config keys ignored: default_headers")

    stock.configure(custom_providers=[entry("relay", other, default_headers={HEADER: SECRET})])
    assert warnings()
    stock.setup()
    (stock.home / "logs" / "errors.log").write_text("")
    assert not warnings()


def test_a_command_from_the_shell_carries_the_header_from_its_first_request(hermes, relay):
    model = {"provider": "custom:relay", "base_url": "", "api_key": ""}
    hermes.configure(model=model, custom_providers=[with_token("relay", relay)])
    assert "OK" in hermes.run("hermes", "-z", "hello").stdout
    assert {hit.token for hit in relay.take()} == {SECRET}
    assert hermes.command("providers", "check", "relay")["ok"]
    assert {hit.token for hit in relay.take()} == {SECRET}
    hermes.run("python", "-c", OWN_CALL)  # our own call, with no Hermes to load the plugin
    assert {hit.token for hit in relay.take()} == {SECRET}
