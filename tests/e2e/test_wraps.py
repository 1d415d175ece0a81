"""The wrap machinery, inside real Hermes."""

import ast
import re

import pytest

from tests.rig import installs
from tests.rig.surfaces import add_plugin

LOAD = "from hermes_cli.plugins import discover_plugins; discover_plugins();"
CHANGES_TWO_TARGETS = """
import agent.agent_runtime_helpers as helpers
import toolsets

original = helpers.sanitize_api_messages

def register(ctx):
    helpers.sanitize_api_messages = lambda renamed: original(renamed)
    toolsets._HERMES_CORE_TOOLS = tuple(toolsets._HERMES_CORE_TOOLS)
"""


def test_a_wrap_goes_in_once_whether_its_target_loads_before_or_after_us(hermes):
    target = "import agent.agent_runtime_helpers as helpers;"
    show = "print([it.name for it in helpers.sanitize_api_messages._memory_os_wraps].count('compaction'))"
    for program in (LOAD + target, target + LOAD, LOAD + target + "discover_plugins(force=True);"):
        assert hermes.run("python", "-c", program + show).stdout.strip() == "1"


def test_when_a_targets_signature_changes_doctor_fails_and_the_turn_goes_on(hermes):
    add_plugin(hermes, "a-later-hermes", CHANGES_TWO_TARGETS)
    hermes.configure(plugins={"enabled": ["a-later-hermes", "memory-os"]})  # in this order
    report = hermes.command("doctor", check=False)
    checks = {check["name"]: check for check in report["checks"]}
    assert report["ok"] is False
    assert {checks[name]["state"] for name in ("wrap compaction", "wrap core_toolset")} == {"degraded"}
    assert "no longer takes messages" in checks["wrap compaction"]["detail"]
    # Doctor has tried this one itself, which does not show that Hermes goes through it.
    assert (checks["isolation"]["state"], checks["wrap session_search"]["state"]) == ("verified", "untried")
    assert "still here" in hermes.chat("hello", then="still here").reply


@pytest.mark.newest_hermes
def test_no_string_in_the_source_spells_out_an_attribute_of_hermes(install):
    """Hermes 0.21 refuses to load a plugin that names a moved internal, even in a dotted string."""

    def spells_attribute(text):
        module, _, name = text.rpartition(".")
        source = install.site_packages / f"{module.replace('.', '/')}.py"
        return source.is_file() and re.search(rf"^(?:(?:async )?def |class )?{name}\b", source.read_text(), re.M)

    assert spells_attribute("tools.registry.ToolRegistry") and not spells_attribute("tools.registry")
    strings = {
        node.value
        for path in installs.ROOT.glob("hermes_memory_os/**/*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    }
    dotted = {name for text in strings for name in re.findall(r"\b[a-z_]+(?:\.\w+)+", text)}
    assert "tools.approval" in dotted
    assert sorted(filter(spells_attribute, dotted)) == []


def test_the_rig_stops_a_connection_that_would_leave_loopback(hermes):
    """Only the audit event is raised, so nothing is sent even if the guard is broken."""
    event = "import sys; sys.audit('socket.connect', None, ({!r}, 80))"
    assert hermes.run("python", "-c", event.format("127.0.0.1")).returncode == 0
    assert "tests stay on loopback" in hermes.run("python", "-c", event.format("example.invalid"), check=False).stderr
