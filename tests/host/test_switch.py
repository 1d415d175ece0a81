import pytest
import yaml

from hermes_memory_os import MemoryOSError
from hermes_memory_os.host.install import switch

TOOLSETS = ["memory_graph"]
CONFIG = """\
# 我的配置
model:
  default: "some/model"  # the usual one
  api_key: null
  streaming: off
plugins:
  enabled:
  - other  # keep me
"""


@pytest.fixture
def config(plain_home):
    return plain_home / "config.yaml"


@pytest.mark.parametrize(("mark", "line_end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_setup_adds_two_lines_makes_a_backup_and_is_safe_to_repeat(config, mark, line_end):
    def saved(text):
        return (mark + text.replace("\n", line_end)).encode()

    config.write_bytes(saved(CONFIG))
    config.chmod(0o640)
    outcome = switch.turn_on(config.parent, TOOLSETS)
    assert config.read_bytes() == saved(CONFIG + "  - memory-os\n  - memory-os-watch\n")
    assert config.stat().st_mode & 0o777 == 0o640
    assert outcome.backup.read_bytes() == saved(CONFIG)
    assert switch.turn_on(config.parent, TOOLSETS) == switch.ConfigChange([])
    switch.turn_off(config.parent, TOOLSETS)
    assert config.read_bytes() == saved(CONFIG)


def test_uninstall_keeps_what_was_edited_after_setup(config):
    config.write_text(CONFIG)
    switch.turn_on(config.parent, TOOLSETS)
    config.write_text(config.read_text() + "platform_toolsets:\n  cli: [web, memory_graph]\n")
    switch.turn_off(config.parent, TOOLSETS)
    assert config.read_text() == CONFIG + "platform_toolsets:\n  cli: [web]\n"


def test_uninstall_does_not_leave_the_toolset_looking_turned_off(config):
    config.write_text("platform_toolsets: {cli: [web, memory_graph]}\nknown_plugin_toolsets: {cli: [memory_graph]}\n")
    switch.turn_off(config.parent, TOOLSETS)
    assert yaml.safe_load(config.read_text())["known_plugin_toolsets"] == {"cli": []}


@pytest.mark.parametrize("text", [None, "", "# only a comment\n", "plugins:\n", "plugins: {disabled: [memory-os]}\n"])
def test_setup_copes_with_a_config_that_has_little_in_it(config, text):
    if text is not None:
        config.write_text(text)
    switch.turn_on(config.parent, TOOLSETS)
    plugins = yaml.safe_load(config.read_text())["plugins"]
    assert plugins["enabled"] == ["memory-os", "memory-os-watch"]
    assert not plugins.get("disabled")
    assert ("# only a comment" in config.read_text()) == (text == "# only a comment\n")


def test_a_linked_config_stays_a_link(config, tmp_path):
    (tmp_path / "dotfile.yaml").write_text(CONFIG)
    config.symlink_to(tmp_path / "dotfile.yaml")
    switch.turn_on(config.parent, TOOLSETS)
    assert config.is_symlink()
    assert "memory-os" in (tmp_path / "dotfile.yaml").read_text()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"a: 1\napi_key: hunter2: x\n", "line 2"),
        (b"plugins:\n  enabled: other\n", "`plugins.enabled` must be a list"),
        (b"key: hunter2\nkey: hunter2\n", "line 2: `key` is already given on line 1"),
        (b"- a\n", "top level"),
        ("a: 1\n".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_config_that_cannot_be_edited_safely_is_left_alone(config, content, cause):
    config.write_bytes(content)
    with pytest.raises(MemoryOSError) as refused:
        switch.turn_on(config.parent, TOOLSETS)
    assert cause in str(refused.value)
    assert "hunter2" not in str(refused.value)
    assert config.read_bytes() == content
