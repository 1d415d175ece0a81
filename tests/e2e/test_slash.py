import json
import subprocess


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
    asked = {"jsonrpc": "2.0", "id": 1, "method": "command.dispatch", "params": {"name": "mem", "arg": "whoami"}}
    backend = [hermes.install.program("python"), "-m", "tui_gateway.entry"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(backend, env=hermes.environment, cwd=hermes.folder, **pipes) as process:
        print(json.dumps(asked), file=process.stdin, flush=True)
        answer = next(found for line in process.stdout if (found := json.loads(line)).get("id") == 1)
        process.kill()
    assert "saves to `owner`" in answer["result"]["output"]
