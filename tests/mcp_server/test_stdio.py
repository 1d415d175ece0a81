"""The command as a client starts it."""

import json
import subprocess
import sys
from importlib.metadata import Distribution

import pytest

from hermes_memory_os import MemoryOS, Scope
from hermes_memory_os.base import installation
from hermes_memory_os.cli import caller
from hermes_memory_os.cli.commands import mcp as command
from hermes_memory_os.cli.main import main
from hermes_memory_os.host.tools import describe_tools
from tests.rig.mcp_client import COMMAND, connected, environment
from tests.rig.servers import EmbeddingServer
from tests.rig.waiting import be_patient, eventually

OWNER = Scope.owner()
GREETING = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "script", "version": "1"}}


def test_a_client_gets_the_tools_and_saves_in_its_profile_and_repository(plain, plain_home, tmp_path):
    (work := plain_home / "profiles" / "work").mkdir(parents=True)
    (tmp_path / "kite" / ".git").mkdir(parents=True)
    (folder := tmp_path / "kite" / "src").mkdir()
    plain.memory(OWNER).create("core://ops", "The staging server is called heron")
    with connected([*COMMAND, "-p", "work", "mcp"], environment(plain_home), folder) as client:
        assert "memory_context" in client.greeting["instructions"]
        tools = client.tools()
        ours = [tool["schema"] for tool in describe_tools() if tool["toolset"] == "memory_graph"]
        assert len(ours) == 14 and len(tools) == 15
        for schema in ours:
            listed = tools[schema["name"]]
            assert (listed["description"], listed["inputSchema"]) == (schema["description"], schema["parameters"])
        hints = {name.removeprefix("memory_graph_"): tool["annotations"] for name, tool in tools.items()}
        writing = {name: hint["destructiveHint"] for name, hint in hints.items() if not hint["readOnlyHint"]}
        assert writing == dict.fromkeys(["create", "alias", "glossary_add"], False) | dict.fromkeys(
            ["update", "delete", "purge"], True
        )

        uri = client.graph("create", parent_uri="core://ops", content="The staging server is called 白鹭")["uri"]
        recalled = client.recall("What is the staging server called?")
        assert "白鹭" in recalled and "heron" not in recalled
        assert "白鹭" not in client.recall("What is the staging server called?", project="another")
        assert client.graph("create", parent_uri="rules://", content="Reply in French")["proposal"] == 1
        assert client.graph("read", url=uri)["code"] == "bad_argument"
        assert client.call("deep_research", question="anything")["code"] == "unknown_tool"
    with MemoryOS.open(work) as system:
        assert system.call_tool("memory_graph_read", {"uri": uri}, OWNER)["author"] == "mcp:claude-code"
        assert "project kite" in system.memory(OWNER).context_for("What is the staging server called?")
    assert plain.memory(OWNER).search("白鹭") == []


NOISY_EXTENSION = """
import os
from hermes_memory_os import hookimpl

@hookimpl
def before_write():
    print("noise from print")
    os.write(1, b"noise from a library")
"""


def test_only_the_protocol_is_on_stdout_and_a_write_outlasts_a_client_that_leaves(
    plain, plain_home, configure, tmp_path, monkeypatch
):
    (tmp_path / "noisy.py").write_text(NOISY_EXTENSION)
    (metadata := tmp_path / "noisy-1.dist-info").mkdir()
    (metadata / "METADATA").write_text("Name: noisy\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text("[hermes_memory_os]\nnoisy = noisy\n")
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with (
        EmbeddingServer() as embeddings,
        subprocess.Popen([*COMMAND, "mcp"], env=environment(plain_home), cwd=tmp_path, **pipes) as server,
    ):
        configure(embeddings=embeddings.settings())

        def send(method, **fields):
            server.stdin.write(json.dumps({"jsonrpc": "2.0", "method": method, **fields}).encode() + b"\n")
            server.stdin.flush()

        def save(number, text):
            arguments = {"parent_uri": "core://notes", "content": text}
            send("tools/call", id=number, params={"name": "memory_graph_create", "arguments": arguments})

        send("initialize", id=1, params=GREETING)
        lines = [server.stdout.readline()]
        send("notifications/initialized")
        server.stdin.write(b"\xff not JSON\n")
        save(2, "The regatta is on Sunday")
        while json.loads(lines[-1]).get("id") != 2:
            lines.append(server.stdout.readline())
        rest, log = server.communicate(timeout=120)

        assert {json.loads(line)["jsonrpc"] for line in [*lines, *rest.splitlines()]} == {"2.0"}
        assert b"noise from print" in log and b"noise from a library" in log
        assert (server.returncode, b"Traceback" in log) == (0, False), log
        be_patient(monkeypatch)
        eventually(lambda: plain.memory(OWNER).search("帆船"))


# Starts its arguments without any of Hermes' variables, as an MCP client does.
LAUNCHER = """
import os, subprocess, sys
kept = {name: os.environ[name] for name in ("HERMES_HOME", "PYTHONPATH")}
sys.exit(subprocess.call([sys.executable, "-m", "hermes_memory_os", "mcp"], env=kept, stdin=subprocess.DEVNULL))
"""


@pytest.mark.parametrize(
    ("parent", "variables", "is_refused"),
    [("client", {}, False), ("client", {"HERMES_SESSION_KEY": "telegram:2"}, True), ("hermes", {}, True)],
)
def test_it_does_not_start_below_hermes(plain_home, tmp_path, parent, variables, is_refused):
    (tmp_path / parent).write_text(LAUNCHER)
    done = subprocess.run(
        [sys.executable, tmp_path / parent], env=environment(plain_home) | variables, capture_output=True, text=True
    )
    assert (done.returncode, "from within Hermes" in done.stderr, done.stdout) == (is_refused, is_refused, "")


@pytest.mark.parametrize(
    ("line", "is_hermes"),
    [
        ("/venv/bin/python3 /venv/bin/hermes gateway run", True),
        ("python -X utf8 -m hermes_cli.main gateway run", True),
        ("python3.14 -u /src/tui_gateway/entry.py", True),
        ("hermes.exe chat", True),
        ("hermes.exe -p work memory-os mcp", False),
        ("hermes-memory-os.exe mcp", False),
        ("code /src/hermes", False),
        ("node /opt/claude/cli.js hermes_cli", False),
        ("", False),
    ],
)
def test_hermes_is_known_by_its_command_line(line, is_hermes):
    assert caller._is_hermes(line.split()) == is_hermes


@pytest.mark.parametrize(
    ("installed", "is_managed", "advice"),
    [
        ({}, False, "'mcp>=1.26,<3'`"),
        ({"mcp": "Version: 1.2.0"}, False, "'mcp>=1.26,<3'`"),
        ({"hermes-agent": 'Requires-Dist: mcp==1.26.0; extra == "mcp"'}, False, " mcp==1.26.0`"),
        ({"hermes-agent": 'Requires-Dist: mcp==2.2.0; extra == "mcp"'}, True, "#addons/mcp' --enable`"),
    ],
)
def test_without_the_sdk_it_names_the_command_for_this_install(
    plain_home, tmp_path, monkeypatch, capsys, installed, is_managed, advice
):
    for name, line in installed.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "METADATA").write_text(f"Name: {name}\n{line}\n")
    monkeypatch.setattr(command, "distributions", lambda name: [Distribution.at(tmp_path / name)] * (name in installed))
    monkeypatch.setattr(installation, "is_managed", lambda: is_managed)
    assert main(["mcp"]) == 1
    printed = capsys.readouterr()
    assert printed.out == "" and advice in printed.err


def test_typed_in_a_terminal_it_says_what_it_is_for(plain_home, monkeypatch, capsys):
    monkeypatch.setattr(command, "can_ask", lambda: True)
    (plain_home / "profiles" / "work").mkdir(parents=True)
    assert main(["-p", "work", "mcp"]) == 0
    assert capsys.readouterr().out.endswith(" -p work mcp\n")
