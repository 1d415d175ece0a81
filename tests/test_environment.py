"""What a test run sees of the person who started it."""

import json
import os
import subprocess
import sys

from tests.rig.installs import ROOT

PROBE = """
import json, os
from importlib.util import find_spec
from pathlib import Path

def test_probe():
    files = [str(path.relative_to(Path.home())) for path in Path.home().glob(".*/*")]
    seen = {"variables": list(os.environ), "files": files, "hermes": bool(find_spec("hermes_cli"))}
    Path(__file__).with_suffix(".json").write_text(json.dumps(seen | {"others": bool(find_spec("neighbour"))}))
"""


def test_keys_settings_and_an_installed_hermes_are_out_of_sight_while_installs_keep_theirs(tmp_path):
    files = {
        "person/.hermes/.env": "OPENAI_API_KEY=made-up",
        "person/.config/pip/pip.conf": "",
        "packages/hermes_cli/__init__.py": "",
        "packages/hermes_agent-0.19.0.dist-info/RECORD": "hermes_cli/__init__.py,,",
        "packages/neighbour.py": "",
        "test_probe.py": PROBE,
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    private = dict.fromkeys(("OPENAI_API_KEY", "OPENAI_BASE_URL", "HF_TOKEN", "MEMORY_OS_DATABASE_URL"), "made-up")
    places = {"HOME": str(tmp_path / "person"), "PYTHONPATH": str(tmp_path / "packages")}
    command = [sys.executable, "-m", "pytest", "-p", "tests.conftest", tmp_path / "test_probe.py"]
    done = subprocess.run(command, cwd=ROOT, env=os.environ | private | places | {"PIP_RETRIES": "2"})
    assert done.returncode == 0

    seen = json.loads((tmp_path / "test_probe.json").read_text())
    assert "PIP_RETRIES" in seen["variables"] and not private.keys() & seen["variables"]
    assert seen["files"] == [".config/pip"]
    assert (seen["hermes"], seen["others"]) == (False, True)
