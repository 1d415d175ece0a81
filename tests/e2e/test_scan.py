"""The scan that `hermes plugins install` runs on the package's folder."""

import json

import pytest

from tests.rig.installs import ROOT

SCAN = """
import json, pathlib, sys
from tools.plugin_guard import scan_plugin

findings = scan_plugin(pathlib.Path(sys.argv[1])).findings
print(json.dumps([[finding.severity, finding.pattern_id, finding.file] for finding in findings]))
"""


@pytest.mark.newest_hermes
@pytest.mark.since_hermes("0.21.5", lacking="a scan of plugins")
def test_the_scan_finds_nothing_critical_and_asks_only_about_sudo(stock):
    findings = json.loads(stock.run("python", "-c", SCAN, ROOT / "hermes_memory_os").stdout)
    serious = [finding for finding in findings if finding[0] in ("critical", "high")]
    # The gate has to know that word, to see the command behind it.
    assert {(severity, pattern) for severity, pattern, _file in serious} == {("high", "sudo_usage")}, serious
