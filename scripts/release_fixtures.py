"""Keeps a store and an export of this release, which tests/transfer/test_releases.py opens with every later one.

    python -m scripts.release_fixtures

Run it once for each release, after the last change to its migrations. Never run it for a release that is out.
"""

import json
import shutil
import sqlite3
import tempfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

from hermes_memory_os import MemoryOS, Scope
from hermes_memory_os.transfer.exporting import export
from tests.rig.stores import fill, lasting_view

FOLDER = Path(__file__).parent.parent / "tests" / "transfer" / "releases"


def main() -> None:
    target = FOLDER / version("hermes-memory-os")
    shutil.rmtree(target, ignore_errors=True)
    target.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as home:
        Path(home, ".env").write_text("MEMORY_OS_DATABASE_URL=' '\n")  # SQLite, whatever the shell exports
        with MemoryOS.open(home) as system:
            fill(system, seed=2026, steps=80)
            system.memory(Scope.owner()).create("", "before the last change", title="last")
            system.call_tool("memory_graph_update", {"uri": "last", "content": "after it"}, Scope.owner())
            expected = json.dumps(lasting_view(system), ensure_ascii=False, indent=1, sort_keys=True)
            (target / "expected.json").write_text(f"{expected}\n", encoding="utf-8")
            export(system._core, target / "export.zip", None)
        with closing(sqlite3.connect(Path(home, "memory-os", "memory.db"))) as store:
            store.execute("VACUUM")
        shutil.make_archive(str(target / "store"), "zip", home, "memory-os")
    print(f"Wrote {target}")


if __name__ == "__main__":
    main()
