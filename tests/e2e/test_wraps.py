"""The wrap machinery, inside real Hermes."""

from tests.rig.telegram import PIXEL

LOAD = "from hermes_cli.plugins import discover_plugins; discover_plugins();"


def test_a_wrap_goes_in_once_whether_its_target_loads_before_or_after_us(hermes):
    target = "import agent.agent_runtime_helpers as helpers;"
    show = "print([it.name for it in helpers.sanitize_api_messages._memory_os_wraps].count('compaction'))"
    for program in (LOAD + target, target + LOAD, LOAD + target + "discover_plugins(force=True);"):
        assert hermes.run("python", "-c", program + show).stdout.strip() == "1"


def test_when_a_targets_signature_changes_doctor_fails_and_the_turn_goes_on(hermes):
    plugin = hermes.home / "plugins" / "a-later-hermes"
    plugin.mkdir(parents=True)
    (plugin / "plugin.yaml").write_text("name: a-later-hermes\n")
    (plugin / "__init__.py").write_text(
        "import agent.agent_runtime_helpers as helpers\n"
        "original = helpers.sanitize_api_messages\n"
        "def register(ctx):\n"
        "    helpers.sanitize_api_messages = lambda renamed: original(renamed)\n"
    )
    hermes.configure(plugins={"enabled": ["a-later-hermes", "memory-os"]}, model={"supports_vision": True})
    report = hermes.command("doctor", check=False)
    (check,) = [check for check in report["checks"] if check["name"] == "wrap image_turns"]
    assert (report["ok"], check["state"]) == (False, "degraded")
    assert "no longer takes messages" in check["detail"]
    (hermes.folder / "screen.png").write_bytes(PIXEL)
    assert "a pixel" in hermes.chat("what is this?", "--image", "screen.png", then="a pixel").reply


def test_the_rig_stops_a_connection_that_would_leave_loopback(hermes):
    """Only the audit event is raised, so nothing is sent even if the guard is broken."""
    event = "import sys; sys.audit('socket.connect', None, ({!r}, 80))"
    assert hermes.run("python", "-c", event.format("127.0.0.1")).returncode == 0
    assert "tests stay on loopback" in hermes.run("python", "-c", event.format("example.invalid"), check=False).stderr
