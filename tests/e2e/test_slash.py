from tests.rig.surfaces import rpc


def test_loading_the_plugin_leaves_the_command_table_alone_until_it_is_needed(hermes):
    probe = """
import sys
from hermes_cli.plugins import get_plugin_commands
print("mem" in get_plugin_commands(), "prompt_toolkit" in sys.modules)
import hermes_cli.commands
print("mem" in get_plugin_commands())
"""
    assert hermes.run("python", "-c", probe).stdout.split() == ["False", "False", "True"]


def test_the_backend_of_the_tui_answers_mem(hermes):
    with rpc(hermes, "tui_gateway.entry") as backend:
        assert "saves to `owner`" in backend.call("command.dispatch", name="mem", arg="whoami")["output"]
