import json
import shutil
import subprocess
from pathlib import Path

import pytest
from uv import find_uv_bin

from tests.rig import installs, watch
from tests.rig.gateway import FAMILY, LIN, ZHOU, Gateway
from tests.rig.hermes import Hermes
from tests.rig.script import create

QUESTION = "When was the boiler serviced?"


def doctor(hermes, python):
    done = hermes.run(python, "-m", "hermes_memory_os", "doctor", "--json", check=False)
    return {check["name"]: check for check in json.loads(done.stdout)["checks"]}


@pytest.mark.newest_hermes
def test_memory_outlasts_an_upgrade_and_a_lost_package_is_noticed(install, model, tmp_path):
    hermes = Hermes(installs.install("0.16.0"), tmp_path, model)
    Gateway(hermes, allowed=[LIN])
    hermes.setup().once("note this", model_calls=[create("The boiler was serviced in March")])

    hermes = Hermes(install, tmp_path, model)
    upgraded = hermes.once(QUESTION)
    assert "March" in upgraded.block
    assert "[memory-os]" not in upgraded.reply

    # An update has rebuilt the venv, without us.
    hermes = Hermes(installs.copy_hermes(install.venv, tmp_path / "venv"), tmp_path, model)
    hermes.environment["PATH"] += f":{Path(find_uv_bin()).parent}"  # since this venv has no pip

    def pip(command, *packages):
        installs.uv("pip", command, "--python", hermes.install.program("python"), *packages)

    lost = hermes.once(QUESTION)
    assert lost.block == ""
    assert "running without hermes-memory-os" in lost.reply

    with Gateway(hermes, allowed=[LIN, ZHOU]) as gateway:
        assert "running without hermes-memory-os" in gateway.direct(LIN, "anyone there?").reply
        for chat, sender in ((ZHOU, ZHOU), (FAMILY, LIN)):
            gateway.post(chat, sender, "what do you know about Lin?", mention=chat is FAMILY)
            [refusal] = gateway.wait_for(lambda chat=chat: gateway.telegram.texts(chat, 0), "a refusal")
            assert "not loaded" in refusal
        assert not any("know about Lin" in str(request.body) for request in model.requests)

        assert doctor(hermes, python=install.program("python"))["gateway"]["fix"] == "hermes gateway restart"

        gateway.stop()
        subprocess.run(watch.commands_in(lost.reply)[0], shell=True, check=True, capture_output=True)
        gateway.start()
        assert "March" in gateway.direct(LIN, QUESTION, new_session=True).block
        assert doctor(hermes, "python")["gateway"]["state"] == "verified"

        pip("install", "--reinstall-package", "hermes-memory-os", installs.wheel(), "--no-cache", "--no-deps")
        pip("uninstall", "tree-sitter-bash")
        (hermes.home / "memory-os").chmod(0o755)
        (hermes.home / "plugins/memory-os-watch/__init__.py").unlink()
        checks = doctor(hermes, "python")
    assert {checks[name]["state"] for name in ("gateway", "dependencies", "permissions", "watch")} == {"degraded"}
    assert "tree-sitter-bash" in checks["dependencies"]["detail"]
    shutil.rmtree(hermes.install.venv)  # several hundred megabytes


def test_after_uninstall_the_requests_are_those_of_stock_hermes(stock):
    before = stock.once(QUESTION).requests[0].body
    assert stock.setup().once(QUESTION).requests[0].body != before
    stock.command("uninstall", "--yes")
    assert stock.once(QUESTION).requests[0].body == before
    assert not any((stock.home / "plugins").iterdir())
