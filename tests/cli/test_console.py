import configparser
import shlex
import socket
import sys
from pathlib import Path

import httpx

from tests.rig.console import serving


def test_signin_gives_a_link_to_the_running_console_and_doctor_sees_it(cli, plain_home):
    def state():
        checks = cli("doctor", "--json", code=1)["checks"]
        return next(check["state"] for check in checks if check["name"] == "console")

    with serving(plain_home) as url, httpx.Client(trust_env=False, follow_redirects=True, timeout=60) as browser:
        assert "Owner" in browser.post(cli("signin", "--json")["link"]).text
        assert state() == "verified"
        assert cli("signin", "--end-all", "--json") == {"ended": 1}
        assert browser.get(url).status_code == 401
    assert state() == "off"


def test_a_port_that_is_taken_is_named(cli, plain_home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        (plain_home / "config.yaml").write_text(f"memory_os: {{console: {{port: {port}}}}}")
        assert f"Cannot listen at http://127.0.0.1:{port}" in cli("serve", code=1)


def test_service_install_writes_a_unit_that_restarts_this_profiles_console(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("HERMES_HOME", str(tmp_path / "my 100% home"))
    path = Path(cli("service", "install", "--json")["unit"])
    assert path.parent == tmp_path / "config/systemd/user"
    unit = configparser.ConfigParser()  # it reads %% as systemd does
    unit.read(path)
    assert unit["Service"]["Restart"] == "always"
    assert shlex.split(unit["Service"]["Environment"]) == [f"HERMES_HOME={tmp_path}/my 100% home"]
    assert shlex.split(unit["Service"]["ExecStart"])[:5] == [sys.executable, "-P", "-m", "hermes_memory_os", "serve"]
    cli("service", "uninstall")
    assert not path.exists()


def test_a_command_that_hermes_started_gets_no_link(cli, plain_home, monkeypatch):
    monkeypatch.setenv("HERMES_SESSION_ID", "started-by-hermes")
    assert "Only a person signs in" in cli("signin", code=1)
    assert not list(plain_home.rglob("link-*"))
    monkeypatch.delenv("HERMES_SESSION_ID")
    assert "/signin/" in cli("signin") and list(plain_home.rglob("link-*"))
