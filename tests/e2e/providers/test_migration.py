import yaml

from tests.rig.relay import HEADER, SECRET, with_token


def test_a_provider_keeps_its_header_and_limit_through_hermes_migration(stock, relay):
    (stock.home / ".env").write_text(f"RELAY_TOKEN={SECRET}\nOTHER_URL={relay.url}/other/\n")
    providers = [with_token("relay", relay, max_tokens=7000), with_token("My Other", relay, base_url="${OTHER_URL}")]
    stock.configure(model={"provider": "custom:relay", "base_url": "", "api_key": ""}, custom_providers=providers)
    stock.setup().run("hermes", "config", "migrate", stdin="n\n" * 20)
    path = stock.home / "config.yaml"
    assert HEADER not in path.read_text(), "Hermes has dropped it"

    assert "OK" in stock.run("hermes", "-z", "hello").stdout
    assert {(hit.token, hit.limit) for hit in relay.take_calls() if hit.request.tool_names} == {(SECRET, 7000)}
    moved = yaml.safe_load(path.read_text())["providers"]
    assert [entry["default_headers"] for entry in moved.values()] == [{HEADER: "${RELAY_TOKEN}"}] * 2
