import pytest

from tests.rig import installs
from tests.rig.script import call


@pytest.mark.newest_hermes
def test_the_manuals_example_takes_part_in_a_real_turn(hermes, tmp_path):
    installs.uv("pip", "install", "--target", tmp_path / "extension", installs.ROOT / "docs/examples/house_rules")
    hermes.environment["PYTHONPATH"] += f":{tmp_path / 'extension'}"
    writes = [call("write_file", path=str(tmp_path / name), content="x") for name in ("ledger.csv", "list.csv")]
    exchange = hermes.once("When do the bins go out?", model_calls=writes)
    assert "Tuesday evening" in exchange.user_text
    assert "edited by hand" in str(exchange.tool_results[0])
    assert [path.name for path in tmp_path.glob("*.csv")] == ["list.csv"]
