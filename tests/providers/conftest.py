import pytest
import yaml

from hermes_memory_os.providers.catalog import read_catalog


@pytest.fixture
def catalog(plain_home):
    """Writes these entries, each by default with one URL, and reads them back."""

    def write(*entries, **config):
        providers = [{"name": "relay", "base_url": "https://relay.example/v1", **entry} for entry in entries]
        (plain_home / "config.yaml").write_text(yaml.safe_dump({"custom_providers": providers, **config}))
        return read_catalog(plain_home)

    return write
