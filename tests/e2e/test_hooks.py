"""One callback for each of Hermes' hooks, behind which each feature and extension still stands by itself."""

import json

import pytest

from hermes_memory_os import MemoryOS, Scope
from tests.rig.script import call

EXTENSIONS = {
    "sloppy": "def turn_context(): return ['a list']",
    "finder": "def turn_context(system, scope): return 'Found: ' + system.memory(scope).search('kettle')[0].text",
    "mistyped": "def check_tool_call(cal): return None",
    "wordy": "def turn_context(): return 'x' * 9_950",  # under Hermes' limit for one plugin, but not with the others
}
CALLBACKS = """
import json
from hermes_cli.plugins import discover_plugins, get_plugin_manager
discover_plugins()
ours = lambda callback: callback.__module__.startswith("hermes_memory_os.")
print(json.dumps({hook: sum(map(ours, callbacks)) for hook, callbacks in get_plugin_manager()._hooks.items()}))
"""


@pytest.mark.newest_hermes
def test_faulty_extensions_are_named_while_recall_and_the_sound_ones_go_on(hermes, tmp_path):
    counts = json.loads(hermes.run("python", "-c", CALLBACKS).stdout)
    assert counts["pre_llm_call"] == max(counts.values()) == 1

    (info := tmp_path / "site" / "mine-1.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Name: mine\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        "[hermes_memory_os]\n" + "".join(f"{name} = {name}\n" for name in EXTENSIONS)
    )
    for name, hook in EXTENSIONS.items():
        (info.parent / f"{name}.py").write_text(f"from hermes_memory_os import hookimpl\n@hookimpl\n{hook}\n")
    hermes.environment["PYTHONPATH"] += f":{info.parent}"
    with MemoryOS.open(hermes.home) as system:
        system.memory(Scope.owner()).create("core://family", "Piano is on Thursday")
        system.memory(Scope.owner()).create("core://home", "The kettle is blue")

    write = call("write_file", path=str(tmp_path / "list.txt"), content="x")
    exchange = hermes.once("When is piano?", model_calls=[write])
    for piece in ("Piano is on Thursday", "Found: The kettle is blue", "x" * 9_950):
        assert piece in exchange.user_text
    assert "`mistyped` failed in `check_tool_call`" in str(exchange.tool_results[0])
    assert not (tmp_path / "list.txt").exists()
    assert "`sloppy` failed in `turn_context`" in exchange.reply and "without memory" not in exchange.reply
