import pytest
import yaml

from hermes_memory_os.host.providers.migration import NOTE, keep_keys

URL = "http://127.0.0.1:1/v1"
OURS = {"default_headers": {"X-Token": "${TOKEN}"}, "anthropic_beta": ["a"], "max_tokens": 9000}
EXTRA = {"extra_headers": {"X-Team": "kite"}}
LISTED = {"name": "Office (EU)", "base_url": URL, **OURS, **EXTRA}
MOVED = {"name": "Office (EU)", "api": URL}


@pytest.fixture
def see(plain_home):
    """Writes config.yaml, lets the plugin see it, and returns what it then has under `providers`."""

    def write(**config):
        (path := plain_home / "config.yaml").write_text("# mine\n" + yaml.safe_dump(config))
        keep_keys(plain_home)
        assert path.read_text().startswith("# mine\n")
        return yaml.safe_load(path.read_text()).get("providers")

    return write


@pytest.mark.parametrize("carried", [{}, EXTRA])
def test_the_keys_come_back_once(plain_home, see, carried):
    see(custom_providers=[LISTED])
    assert (plain_home / "memory-os" / NOTE).stat().st_mode & 0o077 == 0
    assert see(providers={"office-eu": MOVED | carried}) == {"office-eu": MOVED | OURS | EXTRA}
    assert not (plain_home / "memory-os" / NOTE).exists()
    assert see(providers={"office-eu": MOVED}) == {"office-eu": MOVED}


@pytest.mark.parametrize(
    "change", [{"api": "http://127.0.0.1:2/v1"}, {"name": "Home"}, {"max_tokens": 1}, {"extra_headers": {"X": "y"}}]
)
def test_another_provider_or_one_that_was_moved_by_hand_is_left_alone(see, change):
    see(custom_providers=[LISTED])
    assert see(providers={"office-eu": MOVED | change}) == {"office-eu": MOVED | change}


def test_a_namesake_that_was_there_before_gets_nothing(see):
    see(custom_providers=[LISTED], providers={"office-eu": MOVED})
    after = see(providers={"office-eu": MOVED, "office-eu-0": dict(MOVED)})
    assert after == {"office-eu": MOVED, "office-eu-0": MOVED | OURS | EXTRA}


def test_keys_that_the_owner_took_out_stay_out(see):
    see(custom_providers=[LISTED])
    see(custom_providers=[{"name": "Office (EU)", "base_url": URL}])
    assert see(providers={"office-eu": MOVED}) == {"office-eu": MOVED}
