"""What `providers check` refuses before it needs Hermes."""

import pytest

RELAY = "custom_providers:\n- name: relay\n  base_url: https://relay.example/v1\n"


@pytest.mark.parametrize(
    ("config", "code", "words"),
    [
        ("", "no_such_provider", "Add one"),
        (RELAY.replace("name: relay", "name: office"), "no_such_provider", "It has: office"),
        (RELAY, "no_model", "--model"),
        (RELAY + "  default_headers: {X-Team: 7}\n", "bad_provider", "'relay': default_headers.X-Team"),
    ],
)
def test_a_check_that_cannot_start_says_why(cli, plain_home, config, code, words):
    (plain_home / "config.yaml").write_text(config)
    failure = cli("providers", "check", "relay", "--json", code=1)
    assert failure["code"] == code
    assert words in failure["error"]
