"""`--hermes PATH`. A plain venv is copied in e2e/test_updates.py."""

import json
import subprocess
import sys

import pytest

from tests.rig import installs
from tests.rig.existing import Existing

MAIN = "def main():\n    import neighbour\n    print(neighbour.__file__)\n"
PROJECT = """
[project]
version = "0.0.0"
dependencies = ["pydantic==2.13.4", "tzdata; sys_platform == 'no such system'"]
optional-dependencies = {mcp = ["mcp==1.26.0", "hermes-agent[cli]"], voice = ["numpy==2.4.3"]}
"""


def snapshot(folder):
    return {path: path.lstat().st_mtime_ns for path in folder.rglob("*")}


@pytest.mark.parametrize(
    ("venv", "named"),
    [("hermes-agent/venv", "hermes-agent"), ("elsewhere", "elsewhere"), ("installs/key/environments/1/venv", ".")],
    ids=["checkout", "editable", "managed"],
)
def test_a_checkout_is_copied_with_its_packages_and_without_its_keys(tmp_path, venv, named):
    home, copy = tmp_path / "theirs", tmp_path / "copy"
    installs.uv("venv", "--python", sys.executable, home / venv)
    packages = installs.Install("", home / venv).site_packages
    files = {
        home / "hermes-agent/hermes_cli/main.py": MAIN,
        home / "hermes-agent/pyproject.toml": PROJECT,
        home / "hermes-agent/install-stamp.json": '{"baseVersion": "0.23.5"}',
        home / "hermes-agent/.env": "OPENAI_API_KEY=made-up",
        packages / "neighbour.py": "",
        packages / "__editable__.hermes_agent-0.0.0.pth": str(home / "hermes-agent"),
        packages / "hermes_agent-0.0.0.dist-info/direct_url.json": json.dumps({"url": f"{home.as_uri()}/hermes-agent"}),
    }
    if venv.startswith("installs"):
        files[home / "installs/key/facts.json"] = json.dumps({"packages": {"venv": {"environment": str(home / venv)}}})
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    before = snapshot(home)

    copied = installs.copy_hermes(home / named, copy)
    assert subprocess.check_output(copied.program("hermes"), text=True) == f"{copied.site_packages}/neighbour.py\n"
    assert copied.version == "0.23.5" and copied.altered_files() == ([], 1)
    assert [*copy.rglob(".env"), *copy.rglob("__editable__*")] == []
    assert list(Existing.at(home / named).requirements(["mcp"])) == ["pydantic==2.13.4", "mcp==1.26.0"]
    assert snapshot(home) == before


def test_a_folder_without_hermes_is_refused(tmp_path):
    with pytest.raises(ValueError, match="is not a venv with Hermes"):
        installs.version_of(str(tmp_path))
