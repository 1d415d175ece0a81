"""What the plugin adds to every `hermes` command: importing it and running `register()`, in new processes.

Run it with a Python that has both Hermes and this package.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

# Hermes' own loader runs, so we are charged for exactly the modules that it has not imported by then.
PROBE = """
import gc, time
from hermes_cli.plugins import PluginManager, discover_plugins

load = PluginManager._load_plugin
sweeps = []  # the start and end of each garbage collection of the whole process
gc.callbacks.append(lambda _, info: info["generation"] == 2 and sweeps.append(time.perf_counter()))

def timed(manager, manifest):
    start = time.perf_counter()
    sweeps.clear()
    load(manager, manifest)
    if manifest.name == "memory-os":
        print((time.perf_counter() - start) * 1000, (sum(sweeps[1::2]) - sum(sweeps[::2])) * 1000)

PluginManager._load_plugin = timed
start = time.perf_counter()
discover_plugins()
print((time.perf_counter() - start) * 1000)

from tools.registry import registry
assert registry.get_entry("memory_graph_read"), "the plugin did not load"
"""


def load_once(home: Path) -> tuple[float, ...]:
    """Milliseconds for this plugin, for full garbage collections within that, and for all plugins."""
    environment = os.environ | {"HERMES_HOME": str(home)}
    done = subprocess.run([sys.executable, "-I", "-c", PROBE], env=environment, stdout=subprocess.PIPE, check=True)
    return tuple(map(float, done.stdout.split()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=15)
    runs = parser.parse_args().runs
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        (home / "config.yaml").write_text("plugins:\n  enabled: [memory-os]\n")
        load_once(home)  # writes the bytecode
        ours, sweeps, everything = zip(*(load_once(home) for _ in range(runs)), strict=True)
    print(f"Hermes {version('hermes-agent')}, {runs} processes")
    print(f"import and register(): median {statistics.median(ours):.1f} ms, slowest {max(ours):.1f} ms")
    print(f"of which collecting all of Hermes' heap: median {statistics.median(sweeps):.1f} ms")
    print(f"share of Hermes' plugin loading: {sum(ours) / sum(everything):.0%}")


if __name__ == "__main__":
    main()
