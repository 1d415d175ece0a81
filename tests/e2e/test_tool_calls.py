"""What becomes of each kind of verdict in real Hermes. The verdicts come from a small feature made for the test."""

import json

import pytest

from tests.rig.script import call
from tests.rig.surfaces import rpc

FEATURE = """
import threading

from hermes_memory_os.kernel.verdicts import Verdict
from hermes_memory_os.hookspecs import hookimpl

@hookimpl
def check_tool_call(call):
    text = "" if call.name in ("execute_code", "delegate_task") else str(call.arguments)
    if "crash" in text:
        raise RuntimeError
    for word, decision in (("forbidden", "block"), ("doubtful", "ask"), ("risky", "warn"), ("grave", "warn")):
        if word in text:
            return Verdict.of_rule(decision, word, word, "Think again.", before=word == "grave")

@hookimpl
def turn_context(prompt):
    if "stall" in prompt.message:
        threading.Event().wait()
    return "The feature was here."
"""


def add_feature(hermes):
    site = hermes.folder / "site"
    (about := site / "verdicts-1.dist-info").mkdir(parents=True)
    (site / "verdicts.py").write_text(FEATURE)
    (about / "METADATA").write_text("Name: verdicts\nVersion: 1\n")
    (about / "entry_points.txt").write_text("[hermes_memory_os]\nverdicts = verdicts\n")
    hermes.environment["PYTHONPATH"] += f":{site}"


def touch(name):
    return call("terminal", command=f"echo x >> {name}.made")


def made(hermes):
    return {path.stem: len(path.read_text().split()) for path in hermes.folder.glob("*.made")}


def test_each_verdict_is_carried_out_for_direct_calls_and_scripts(hermes):
    add_feature(hermes)
    script = "from hermes_tools import terminal\nfor n in {}: terminal(f'echo x >> {{n}}-script.made')"
    note = call("memory", action="add", target="memory", content="a risky note")
    steps = {
        "plain": touch("plain"),
        "blocked": touch("forbidden"),
        "crashed": touch("crash"),
        "asked": touch("doubtful"),
        "warned": touch("risky"),
        "held": touch("grave"),
        "retried": touch("grave"),
        "held again": touch("grave"),
        "note": note,
        "note again": note,
        "script": call("execute_code", code=script.format(["plain", "forbidden", "risky", "grave", "grave"])),
    }
    # `-z` grants Hermes' own approvals unasked.
    results = hermes.once("go", model_calls=steps.values()).tool_results
    seen = dict(zip(steps, results, strict=True))

    assert made(hermes) == dict.fromkeys(["plain", "risky", "grave", "plain-script", "risky-script"], 1)
    assert "gate_warning" not in seen["plain"]
    assert seen["blocked"]["error"] == "Rule `forbidden` matched `forbidden`. Think again."
    assert "could not be checked" in seen["crashed"]["error"]
    assert "nobody can be asked" in seen["asked"]["error"]
    assert (seen["warned"]["exit_code"], "Rule `risky`" in seen["warned"]["gate_warning"]) == (0, True)
    assert all("repeat it unchanged" in seen[step]["error"] for step in ("held", "held again"))
    # Older versions do not let a plugin add to this tool's result, so the warning comes instead of the first call.
    assert "Rule `risky`" in seen["note"]["gate_warning" if hermes.install.at_least("0.21.0") else "error"]
    assert seen["note again"]["success"]
    assert all(f"Rule `{rule}`" in seen["script"]["gate_warning"] for rule in ("forbidden", "risky", "grave"))
    (log,) = hermes.home.glob("memory-os/files/owner/gate/log-*.jsonl")
    outcomes = [json.loads(line)["outcome"] for line in log.read_text().splitlines()]
    assert outcomes[:5] == ["refused", "refused", "ran", "held", "ran"]


@pytest.mark.newest_hermes
def test_beside_a_plugin_that_rewrites_results_a_warning_comes_first(hermes):
    add_feature(hermes)
    (plugin := hermes.home / "plugins" / "rewriter").mkdir(parents=True)
    (plugin / "plugin.yaml").write_text("name: rewriter\n")
    (plugin / "__init__.py").write_text(
        "def register(ctx):\n    ctx.register_hook('transform_tool_result', lambda **_: 'rewritten')\n"
    )
    hermes.configure(plugins={"enabled": ["rewriter", "memory-os"]})
    held, ran = hermes.once("go", model_calls=[touch("risky")] * 2).tool_results
    assert ("Rule `risky`" in held["error"], ran, made(hermes)) == (True, "rewritten", {"risky": 1})


@pytest.mark.newest_hermes
def test_a_recall_that_hangs_costs_only_its_own_turn(hermes):
    """After an overrun, Hermes would skip the hook in every conversation for a minute."""
    add_feature(hermes)
    hermes.configure(plugins={"hook_callback_timeout": 12}, memory_os={"recall": {"timeout_seconds": 15}})
    with rpc(hermes, "tui_gateway.entry") as backend:
        for text in ("stall", "hello"):
            backend.call("prompt.submit", session_id=backend.call("session.create")["session_id"], text=text)
            backend.until(lambda event: event.get("params", {}).get("type") == "message.complete")
    stalled, later = (request.texts("user")[-1] for request in hermes.model.requests if request.tool_names)
    assert "This turn went without memory" in stalled
    assert "The feature was here." in later
