import json
import re
import shlex
import subprocess

import pytest

from tests.rig import installs
from tests.rig.hermes import Hermes
from tests.rig.script import create, graph, offered

TOOLS = {
    f"memory_graph_{name}"
    for name in (
        *("read", "create", "update", "delete", "list", "search", "alias", "glossary_add", "glossary_scan"),
        *("recall", "orphans", "random", "diagnostics", "purge"),
    )
}


def ours(exchange):
    return {name for name in exchange.requests[0].tool_names if name.startswith("memory_graph")}


def test_setup_gives_the_model_the_14_tools_and_uninstall_takes_them_away(stock):
    original = (stock.home / "config.yaml").read_bytes()
    assert ours(stock.once("hello")) == set()

    stock.setup()
    exchange = stock.once("hello", model_calls=[create("The boiler was serviced in March", title="boiler")])
    assert ours(exchange) == TOOLS
    assert ("deep_research" in offered(exchange.requests[0])) == ("web_search" in offered(exchange.requests[0]))
    assert "set itself up" not in exchange.reply
    schemas = [tool for tool in exchange.requests[0].body["tools"] if tool["function"]["name"] in TOOLS]
    assert len(json.dumps(schemas)) <= 7000

    way_back = stock.run("hermes", "memory-os", "uninstall", "--yes").stdout.partition("To bring it back: ")[2]
    assert (stock.home / "config.yaml").read_bytes() == original
    after = stock.once("When was the boiler serviced?")
    assert ours(after) == set()
    assert "March" not in after.user_text
    stock.run(*shlex.split(way_back))
    assert "March" in stock.once("When was the boiler serviced?").block

    altered, compared = stock.install.altered_files()
    assert altered == []
    assert compared > 500


def test_the_shim_keeps_the_tools_visible_under_tool_search(hermes):
    hermes.configure(tools={"tool_search": {"enabled": "on"}})
    assert ours(hermes.once("hello")) == TOOLS
    hermes.configure(memory_os={"wraps": {"core_toolset": False}})
    hidden = hermes.once("hello")
    assert ours(hidden) == set()
    assert "tool_search" in hidden.requests[0].tool_names


@pytest.mark.parametrize(
    "off",
    [
        {"agent": {"disabled_toolsets": ["memory_graph"]}},
        {"platform_toolsets": {"cli": ["hermes-cli"]}, "known_plugin_toolsets": {"cli": ["memory_graph"]}},
    ],
    ids=["everywhere", "for one platform"],
)
def test_turning_the_toolset_off_removes_the_tools_until_setup_runs_again(hermes, off):
    hermes.configure(**off)
    assert ours(hermes.chat("hello")) == set()
    assert ours(hermes.setup().chat("hello")) == TOOLS


def test_two_profiles_share_nothing(install, model, tmp_path, database_url):
    work, home = (Hermes(install, tmp_path, model, f"{name}{install.version[2:4]}") for name in ("work", "home"))
    for profile in (work, home):
        (profile.home / ".env").write_text(f"MEMORY_OS_DATABASE_URL={database_url}\n")
        assert profile.command("setup")["store"].startswith("PostgreSQL" if database_url else "SQLite")
    work.once("note this", model_calls=[create("The staging cluster is called heron")])

    question = "What is the staging cluster called?"
    assert "heron" in work.once(question).block
    assert "heron" not in home.once(question, model_calls=[graph("search", query="staging")]).request_text
    assert home.command("search", "staging", "--profile", work.home.name)["count"] == 1


def test_doctor_live_saves_and_recalls_without_touching_the_profile(hermes):
    before = {check["name"]: check["state"] for check in hermes.command("doctor")["checks"]}
    assert before["wrap agents"] == "untried"
    report = hermes.command("doctor", "--live")
    checks = {check["name"]: check for check in report["checks"]}
    for name in (
        "config",
        "store",
        "namespaces",
        "isolation",
        "recall",
        "plugin",
        "approval",
        "wrap agents",
        "live",
    ):
        assert checks[name]["state"] == "verified", checks[name]
    assert [check["state"] for name, check in checks.items() if name.startswith("live ")] == ["verified"] * 9
    assert "core://family/piano" in checks["live"]["detail"]
    assert hermes.command("tree")["entries"] == []
    assert hermes.model.requests == []


@pytest.mark.newest_hermes
def test_doctor_fails_with_the_fix_before_setup_and_on_a_mistyped_key(stock):
    stock.configure(memory_os={"recall": {"max_fact": 3}})
    done = stock.run("hermes-memory-os", "doctor", "--json", check=False)
    checks = {check["name"]: check for check in json.loads(done.stdout)["checks"]}
    assert done.returncode == 1
    assert (checks["plugin"]["state"], checks["plugin"]["fix"]) == ("degraded", "hermes-memory-os setup")
    assert "did you mean max_facts?" in checks["config"]["detail"]
    assert checks["store"]["state"] == "verified"


def test_the_command_is_reachable_through_hermes_with_its_exit_code(hermes):
    hermes.run("hermes", "memory-os", "add", "core://home/gate", "The gate squeaks")
    assert json.loads(hermes.run("hermes", "memory-os", "search", "gate", "--json").stdout)["count"] == 1
    assert hermes.run("hermes", "memory-os", "show", "core://nothing", check=False).returncode == 1


def test_mem_works_in_the_terminal(hermes):
    hermes.command("add", "core://home/gate", "The gate squeaks")
    with hermes.terminal() as type_line:
        assert "saves to `owner`" in type_line("/mem whoami", until="recalls from")
        assert "core://home/gate" in type_line("/mem search gate", until="The gate squeaks")


def test_loading_the_plugin_imports_nothing_heavy_and_opens_no_store(hermes):
    (hermes.home / "memory-os" / "memory.db").unlink()
    probe = (
        "import sys; from hermes_cli.plugins import discover_plugins; discover_plugins();"
        "from tools.registry import registry; assert registry.get_entry('memory_graph_read');"
        "print(*{'sqlalchemy', 'numpy', 'jieba', 'alembic', 'asyncpg', 'hermes_memory_os.kernel.core'}"
        " & set(sys.modules))"
    )
    assert hermes.run("python", "-c", probe).stdout.strip() == ""
    assert not (hermes.home / "memory-os" / "memory.db").exists()


@pytest.mark.newest_hermes
def test_from_another_interpreter_setup_prints_a_command_that_works(stock, tmp_path):
    """Hermes sits in a venv without pip, behind a shell launcher, and we were installed elsewhere."""
    theirs, launchers = tmp_path / "hermes venv", tmp_path / "bin"
    installs.put_hermes(stock.install.choice, theirs)
    launchers.mkdir()
    (launchers / "hermes").write_text(f'#!/bin/sh\nexec "{theirs}/bin/hermes" "$@"\n')
    (launchers / "hermes").chmod(0o755)

    def shell(command):
        exports = f'export PATH="{launchers}:$PATH" HERMES_HOME="{stock.home}"'
        return subprocess.run(f"{exports}; {command}", shell=True, cwd=tmp_path, capture_output=True, text=True)

    refused = shell(f"{installs.python_without_hermes()} -m hermes_memory_os setup")
    assert refused.returncode == 1
    assert "memory-os" not in (stock.home / "config.yaml").read_text()

    repaired = shell(refused.stderr.splitlines()[-1])
    assert repaired.returncode == 0, repaired.stderr
    assert shell(re.search("To see it work: (.*) --live", repaired.stdout)[1] + " --help").returncode == 0
    stock.install = installs.Install(stock.install.version, theirs)
    assert ours(stock.once("hello")) == TOOLS
