"""The gateway builds agents and handles `/model` in code of its own."""

from hermes_memory_os.host.live.model import ScriptedModel
from tests.rig.gateway import LIN, Gateway
from tests.rig.hermes import Hermes
from tests.rig.relay import SECRET, Refusal, entry, with_token
from tests.rig.resident import write_pools
from tests.rig.script import Script


def needs_key(hit):
    return None if hit.key == "key-of-model" else Refusal(401, "no key")


def first_key_is_spent(hit):
    return Refusal(402, "insufficient credits") if hit.is_model_call and hit.key == "blue-1" else None


def visit(install, folder, serve, *, plugin):
    """What each server gets during one conversation that moves from provider to provider."""
    keyed, relay, pooled = serve(needs_key), serve(), serve(first_key_is_spent)
    with ScriptedModel(Script()) as model:
        hermes = Hermes(install, folder, model)
        hermes.configure(
            model={"base_url": f"{keyed.url}/v1", "api_key": "key-of-model"},
            custom_providers=[
                with_token("relay", relay, max_tokens=4321),
                *(entry(name, pooled, api_key="") for name in ("red", "blue")),
            ],
            agent={"api_max_retries": 1},
        )
        (hermes.home / ".env").write_text(f"RELAY_TOKEN={SECRET}\n")
        hermes.environment["OPENROUTER_BASE_URL"] = f"{model.url}/router"
        write_pools(hermes.home, {"red": ["red-1"], "blue": ["blue-1", "blue-2"]})
        gateway = Gateway(hermes, allowed=[LIN])
        if plugin:
            hermes.setup()

        def turn(server):
            sent = len(gateway.telegram.calls)
            gateway.post(LIN, LIN, "hello")
            ends = ("OK", "403", "402", "authentication", "failed")
            gateway.wait_for(lambda: any(e in t for t in gateway.telegram.texts(LIN, sent) for e in ends), "a reply")
            return [hit for hit in server.take_calls() if hit.request.tool_names]

        def switch(command):
            """Hermes refuses until the last turn has let go of the conversation."""
            gateway.wait_for(lambda: "switched" in gateway.command(LIN, command), command)

        with gateway:
            keyed.take()
            switch("/model other")
            seen = {"probe": [hit for hit in keyed.take() if hit.request.path == "/v1/models"]}
            switch("/model custom:relay" if plugin else "/model scripted --provider custom:relay")
            seen["relay"] = turn(relay)
            switch("/model scripted --provider custom:blue")
            seen["pooled"] = turn(pooled)
    return seen


def test_stock_hermes_loses_the_header_and_the_limit_after_a_switch(install, tmp_path, serve):
    seen = visit(install, tmp_path, serve, plugin=False)
    assert {(hit.status, hit.limit) for hit in seen["relay"]} == {(403, None)}
    assert ("blue-2" in {hit.key for hit in seen["pooled"]}) == install.at_least("0.18.2")
    assert {hit.status for hit in seen["probe"]} == {200}  # needs no fix


def test_with_the_plugin_each_switch_keeps_them(install, tmp_path, serve):
    seen = visit(install, tmp_path, serve, plugin=True)
    assert [(hit.status, hit.limit) for hit in seen["relay"]] == [(200, 4321)]
    assert [hit.key for hit in seen["pooled"]] == ["blue-1", "blue-2"]
    assert {hit.status for hit in seen["probe"]} == {200}
